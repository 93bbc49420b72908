# Cross-builds static programs for Linux with musl. They run on any x86-64 Linux.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(zig_target x86_64-linux-musl)
include(${CMAKE_CURRENT_LIST_DIR}/zig.cmake)
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-z,stack-size=131072) # musl's own size for threads, which zig would raise
set(CMAKE_CROSSCOMPILING_EMULATOR env)
