if(CMAKE_CROSSCOMPILING)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_test(NAME manual COMMAND Python3::Interpreter -B -m unittest test_manual test_library_code
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(manual PROPERTIES
  ENVIRONMENT "HASHJIT_BUILD=${PROJECT_BINARY_DIR};HASHJIT_DROPINS=$<TARGET_FILE:hashjit_dropins>")
