# Builds on x86-64 Linux for older systems of that kind. The host runs the result, so this is no cross build.
set(conda_processor x86_64)
include(${CMAKE_CURRENT_LIST_DIR}/conda.cmake)
