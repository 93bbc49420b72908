if(CMAKE_CROSSCOMPILING)
  return()
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME examples COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_examples.py)
set_tests_properties(examples PROPERTIES ENVIRONMENT "HASHJIT_EXAMPLES=$<TARGET_FILE_DIR:example_embed>")
