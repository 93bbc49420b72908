find_package(Threads REQUIRED)

# The headers here say what a system must do, and each system's folders say how.
list(TRANSFORM hashjit_system_folders APPEND /*.c* OUTPUT_VARIABLE system_sources)
file(GLOB sources CONFIGURE_DEPENDS *.cpp ${system_sources})
hashjit_room(hashjit_runtime ${sources})
set_target_properties(hashjit_runtime PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(hashjit_runtime PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# Link-time optimisation doesn't see the symbols that assembly defines, and a static program can't hold the loader.
set_source_files_properties(${hashjit_system}/unwinding.cpp posix/shared_library.cpp PROPERTIES
  COMPILE_OPTIONS -fno-lto SKIP_UNITY_BUILD_INCLUSION ON)
