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
  hashjit_command_test(options test_messages.OddBytes.test_sum_names_the_fault_in_an_option
    test_sum.BesideCoreutils.test_spellings_of_options test_sum_b3sum.BesideB3sum.test_options_and_their_misuse
    test_sum_lengths.BesideB2sum.test_every_abbreviation_of_every_option test_sum_trees.Spellings)
  hashjit_command_test(files test_output_files.Picture test_sum_trees.Walks test_vdf_verify
    test_sum.BesideCoreutils.test_closed_and_full_streams test_commands.EveryCommand.test_lost_output_is_an_error)
  hashjit_command_test(signals test_lost_work test_stream.Stream.test_a_reader_that_stops_ends_it_quietly)
endif()
