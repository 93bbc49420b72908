# Builds with conda-forge's GCC for `conda_processor`, from the PATH. With the sysroot that packaging/dist pins, what
# it links runs on glibc 2.28 and later.
set(conda_target ${conda_processor}-conda-linux-gnu)
find_program(CMAKE_C_COMPILER ${conda_target}-gcc REQUIRED)
find_program(CMAKE_CXX_COMPILER ${conda_target}-g++ REQUIRED)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_C_COMPILER CMAKE_CXX_COMPILER)
cmake_path(SET conda_sysroot NORMALIZE ${CMAKE_C_COMPILER}/../../${conda_target}/sysroot)
list(APPEND CMAKE_FIND_ROOT_PATH ${conda_sysroot})
include(${CMAKE_CURRENT_LIST_DIR}/apart.cmake)

# An old system's libstdc++ is too old, but its libgcc_s must stay: glibc ends a thread with that unwinder.
# GCC's own specs replace conda-forge's, which give every file a run path into the compiler's folder.
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT
      "-static-libstdc++ -Wl,--exclude-libs=libstdc++.a,--gc-sections -specs=builtin.specs")
endforeach()
