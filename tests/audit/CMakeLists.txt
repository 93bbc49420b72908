# These tests run the host's assemblers, and the auditor reads any target's code on any host.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

hashjit_test(audit hashjit_audit hashjit_static hashjit_codegen hashjit_runtime)

add_test(NAME audit_more COMMAND test_audit "--test-case=*with random *")
set_tests_properties(audit_more PROPERTIES LABELS slow ENVIRONMENT HASHJIT_TEST_SCALE=4)

# The compiler makes nothing that fails, so a copy of the command is linked with a decoder that finds a leak.
find_package(Threads REQUIRED)
add_executable(hashjit_leaky leaky/decoder.cpp $<TARGET_OBJECTS:hashjit_command>)
hashjit_configure(hashjit_leaky)
get_target_property(command_libraries hashjit_command LINK_LIBRARIES)
target_link_libraries(hashjit_leaky PRIVATE ${command_libraries})
add_dependencies(hashjit_leaky hashjit_command)

add_test(NAME audit_command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command.py
                                    $<TARGET_FILE:hashjit_command> $<TARGET_FILE:hashjit_leaky>)

# .ci/stages/valgrind runs it.
find_path(VALGRIND_HEADERS valgrind/memcheck.h)
if(VALGRIND_HEADERS)
  add_executable(secret_probe valgrind/secret_probe.cpp)
  hashjit_configure(secret_probe)
  target_link_libraries(secret_probe PRIVATE hashjit::hashjit)
endif()
