hashjit_test(audit hashjit_audit hashjit_static hashjit_planner hashjit_runtime)

add_test(NAME audit_more COMMAND test_audit "--test-case=*random specs*")
set_tests_properties(audit_more PROPERTIES LABELS slow ENVIRONMENT HASHJIT_TEST_SCALE=4)

add_test(NAME audit_command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command.py $<TARGET_FILE:hashjit_command>)

# .ci/stages/valgrind runs it.
find_path(VALGRIND_HEADERS valgrind/memcheck.h)
if(VALGRIND_HEADERS)
  add_executable(secret_probe valgrind/secret_probe.cpp)
  hashjit_configure(secret_probe)
  target_link_libraries(secret_probe PRIVATE hashjit::hashjit)
endif()
