# Cross-builds for macOS 12, with no SDK.
set(CMAKE_SYSTEM_NAME Darwin)
# CMake asks the host whether macOS has run paths. Without them it would name the library by its path here.
set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG -Wl,-rpath,)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(zig_target aarch64-macos.12.0)
include(${CMAKE_CURRENT_LIST_DIR}/zig.cmake)
