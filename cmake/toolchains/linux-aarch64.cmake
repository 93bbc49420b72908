# Cross-builds for arm64 Linux, and runs tests under qemu.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(conda_processor aarch64)
include(${CMAKE_CURRENT_LIST_DIR}/conda.cmake)
# The sysroot has no libgcc_s.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-libgcc-file-name OUTPUT_VARIABLE libgcc)
cmake_path(GET libgcc PARENT_PATH libgcc_folder)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${conda_sysroot} -E LD_LIBRARY_PATH=${libgcc_folder}:/lib64)
