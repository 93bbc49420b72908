find_package(Threads REQUIRED)

hashjit_room(hashjit_runtime
  cpu.cpp executable.cpp files.cpp locks.cpp memory.cpp quota.cpp threads.cpp traces.cpp unwinding.cpp)
# Link-time optimisation doesn't see the symbols that assembly defines.
set_source_files_properties(unwinding.cpp PROPERTIES COMPILE_OPTIONS -fno-lto SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(hashjit_runtime PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
