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

include(CheckSymbolExists)
check_symbol_exists(mallinfo2 malloc.h HASHJIT_HAS_GLIBC)
if(NOT HASHJIT_HAS_GLIBC)
  set_source_files_properties(memory.cpp pthreads.cpp stack.cpp PROPERTIES HEADER_FILE_ONLY ON)
  add_test(NAME embedding_glibc COMMAND ${CMAKE_COMMAND} -E echo
           "SKIPPED: failing threads, cancelling, counting memory and backtraces: their tests need glibc 2.33")
  set_tests_properties(embedding_glibc PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
endif()
