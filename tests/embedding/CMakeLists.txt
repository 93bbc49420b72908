# These tests fork, and watch the library's calls to the system, so they don't run under an emulator.
if(NOT hashjit_system STREQUAL linux OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
  return()
endif()

find_package(Threads REQUIRED)
hashjit_test(embedding hashjit_static hashjit_spec Threads::Threads)
target_link_options(test_embedding PRIVATE
  LINKER:--wrap=mmap,--wrap=munmap,--wrap=mprotect,--wrap=pthread_mutex_lock)
add_test(NAME embedding_slow COMMAND test_embedding --test-suite=slow --no-skip)
set_tests_properties(embedding_slow PROPERTIES LABELS slow)
