# Cross-builds for macOS 12, with no SDK.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_USER_MAKE_RULES_OVERRIDE ${CMAKE_CURRENT_LIST_DIR}/run_paths.cmake)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(zig_target aarch64-macos.12.0)
include(${CMAKE_CURRENT_LIST_DIR}/zig.cmake)
