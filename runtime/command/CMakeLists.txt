# What only the command needs of a system. The headers here say what, and each system's folders say how.
list(TRANSFORM hashjit_system_folders APPEND /*.cpp OUTPUT_VARIABLE system_sources)
file(GLOB sources CONFIGURE_DEPENDS ${system_sources})
hashjit_room(hashjit_command_runtime ${sources})
include(${CMAKE_CURRENT_SOURCE_DIR}/${hashjit_system}/settings.cmake OPTIONAL)
