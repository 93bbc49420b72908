hashjit_test(foreign hashjit_static hashjit_runtime)
target_link_options(test_foreign PRIVATE LINKER:--wrap=_ZN7hashjit7runtime8host_cpuEv)
target_compile_options(test_foreign PRIVATE -Wno-missing-field-initializers)

# These try CMake's own refusals, with the host's compiler.
if(CMAKE_CROSSCOMPILING)
  return()
endif()
add_test(NAME foreign_system COMMAND ${CMAKE_COMMAND} --fresh -G ${CMAKE_GENERATOR} -S ${PROJECT_SOURCE_DIR}
         -B ${CMAKE_CURRENT_BINARY_DIR}/freebsd -DCMAKE_SYSTEM_NAME=FreeBSD
         -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
set_tests_properties(foreign_system PROPERTIES PASS_REGULAR_EXPRESSION "Windows, not FreeBSD")
add_test(NAME foreign_byte_order COMMAND ${CMAKE_COMMAND} -DCMAKE_SYSTEM_NAME=Linux
         -DCMAKE_CXX_BYTE_ORDER=BIG_ENDIAN -P ${PROJECT_SOURCE_DIR}/cmake/platform.cmake)
set_tests_properties(foreign_byte_order PROPERTIES PASS_REGULAR_EXPRESSION "needs a little-endian CPU")
