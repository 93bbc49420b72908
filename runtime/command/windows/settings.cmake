target_compile_definitions(hashjit_command_runtime PRIVATE _WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN)
# No symbol would pull the manifest out of an archive, so the program itself compiles it.
target_sources(hashjit_command_runtime INTERFACE ${CMAKE_CURRENT_LIST_DIR}/command.rc)
# The command needs none of mingw's DLLs.
target_link_options(hashjit_command_runtime INTERFACE -static)
