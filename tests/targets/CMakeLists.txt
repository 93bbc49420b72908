add_subdirectory(foreign)

# The other tests run generated code, so there are none for other architectures.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  return()
endif()

hashjit_test(targets hashjit_static hashjit_codegen hashjit_runtime hashjit_zydis)
add_test(NAME targets_slow COMMAND test_targets --test-suite=slow --no-skip)
set_tests_properties(targets_slow PROPERTIES LABELS slow)

# .ci/stages/bochs builds and runs this one.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_executable(test_bochs EXCLUDE_FROM_ALL bochs/avx512.cpp watch.cpp)
  hashjit_configure(test_bochs)
  target_compile_options(test_bochs PRIVATE -O0)
  target_link_libraries(test_bochs PRIVATE hashjit_test_main hashjit_static hashjit_codegen)
endif()
