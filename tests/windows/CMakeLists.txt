# What tests/embedding checks on Linux, as far as Windows has it.
if(hashjit_system STREQUAL windows)
  hashjit_test(windows hashjit_static hashjit_spec)
  target_sources(test_windows PRIVATE ../embedding/wiping.cpp)
  target_compile_definitions(test_windows PRIVATE LIBRARY_PATH="$<TARGET_FILE:hashjit_shared>")
  add_dependencies(test_windows hashjit_shared)
endif()
