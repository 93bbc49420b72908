# These tests run the host's compilers, and load what those make.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

hashjit_test(outputs hashjit_static hashjit_audit hashjit_codegen hashjit_runtime hashjit_fmt ${CMAKE_DL_LIBS})
add_dependencies(test_outputs hashjit_command)
target_compile_definitions(test_outputs PRIVATE
  COMMAND_PATH="$<TARGET_FILE:hashjit_command>" WITH_LLVM=$<BOOL:${HASHJIT_LLVM}> WITH_OPENCL=$<BOOL:${HASHJIT_OPENCL}>)

set(mock_driver_path "")
if(HASHJIT_OPENCL)
  add_library(mock_opencl_driver MODULE mock_driver/driver.cpp)
  hashjit_configure(mock_opencl_driver)
  target_compile_options(mock_opencl_driver PRIVATE -O0 -idirafter ${HASHJIT_OPENCL_HEADERS})
  target_link_libraries(mock_opencl_driver PRIVATE hashjit_static hashjit_fmt)
  add_dependencies(test_outputs mock_opencl_driver)
  set(mock_driver_path $<TARGET_FILE:mock_opencl_driver>)
endif()
target_compile_definitions(test_outputs PRIVATE MOCK_DRIVER_PATH="${mock_driver_path}")

add_test(NAME outputs_slow COMMAND test_outputs --test-suite=slow --no-skip)
set_tests_properties(outputs_slow PROPERTIES LABELS slow)
set_tests_properties(outputs outputs_slow PROPERTIES ENVIRONMENT POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl)
