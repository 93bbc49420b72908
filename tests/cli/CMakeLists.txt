find_package(Python3 REQUIRED COMPONENTS Interpreter)

# One test of ctest's from unittest's modules, classes or tests: hashjit_command_test(sum test_sum).
function(hashjit_command_test name)
  # CMake would run the target Python3::Interpreter under the emulator, and wine would hide its status.
  add_test(NAME cli_${name} COMMAND ${Python3_EXECUTABLE} -B -m unittest ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(cli_${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

set(environment HASHJIT=$<TARGET_FILE:hashjit_command>)
if(NOT CMAKE_CROSSCOMPILING)
  file(GLOB files CONFIGURE_DEPENDS test_*.py)
  foreach(file ${files})
    string(REGEX REPLACE ".*/test_(.*)[.]py" "\\1" name ${file})
    hashjit_command_test(${name} test_${name})
  endforeach()
elseif(WIN32 AND CMAKE_CROSSCOMPILING_EMULATOR)
  include(wine.cmake)
elseif(CMAKE_CROSSCOMPILING_EMULATOR STREQUAL env)
  # The command runs on this machine with another C library, so these are the tests that lean on that.
  hashjit_command_test(options test_messages test_sum_trees.Spellings test_sum_b3sum
    test_sum.BesideCoreutils.test_spellings_of_options)
endif()
