hashjit_test(foreign hashjit_static hashjit_runtime)
target_link_options(test_foreign PRIVATE LINKER:--wrap=_ZN7hashjit7runtime8host_cpuEv)
target_compile_options(test_foreign PRIVATE -Wno-missing-field-initializers)

set(check_platform -P ${PROJECT_SOURCE_DIR}/cmake/platform.cmake)
add_test(NAME foreign_system COMMAND ${CMAKE_COMMAND} -DCMAKE_SYSTEM_NAME=FreeBSD ${check_platform})
set_tests_properties(foreign_system PROPERTIES PASS_REGULAR_EXPRESSION "needs Linux, not FreeBSD")
add_test(NAME foreign_byte_order COMMAND ${CMAKE_COMMAND} -DCMAKE_SYSTEM_NAME=Linux
         -DCMAKE_CXX_BYTE_ORDER=BIG_ENDIAN ${check_platform})
set_tests_properties(foreign_byte_order PROPERTIES PASS_REGULAR_EXPRESSION "needs a little-endian CPU")
