add_test(NAME bench_report COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/ratios.py)

# The benchmark compares its own kernels' results, but isn't cross-built. This checks those for Arm.
if(NOT CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  return()
endif()
hashjit_test(bench_kernels hashjit_spec)
set(kernels ${PROJECT_SOURCE_DIR}/bench/static/hardware.cpp)
target_sources(test_bench_kernels PRIVATE ${kernels})
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS -march=armv8-a+crypto)
