find_package(Threads REQUIRED)
# Debian's CMake config for cpuinfo is broken.
find_path(CPUINFO_INCLUDE_DIR cpuinfo.h REQUIRED)
find_library(CPUINFO_LIBRARY cpuinfo REQUIRED)

hashjit_room(hashjit_runtime cpu.cpp executable.cpp threads.cpp traces.cpp)
target_include_directories(hashjit_runtime SYSTEM PRIVATE ${CPUINFO_INCLUDE_DIR})
target_link_libraries(hashjit_runtime PRIVATE ${CPUINFO_LIBRARY} Threads::Threads)
