# Every test that ctest starts inherits this, and so fails if a kernel falls back.
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/strict.cmake)

# Python writes the random programs, and their answers, that tests/support/random_program.hpp gives out.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(programs ${CMAKE_CURRENT_BINARY_DIR}/random-programs)
file(GLOB writers CONFIGURE_DEPENDS programs/*.py)
add_custom_command(OUTPUT ${programs}/count DEPENDS ${writers} COMMENT "Writing random programs"
  COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/programs/write_cases.py ${programs} 128)
set_source_files_properties(support/random_program.cpp PROPERTIES COMPILE_DEFINITIONS PROGRAMS="${programs}")

list(TRANSFORM hashjit_system_folders REPLACE .+ support/\\0/*.cpp OUTPUT_VARIABLE system_support)
file(GLOB system_support ${system_support})
add_library(hashjit_test_main OBJECT main.cpp support/random_program.cpp ${system_support} ${programs}/count)
hashjit_configure(hashjit_test_main)
target_link_libraries(hashjit_test_main PUBLIC hashjit_doctest)

if(MINGW)
  target_link_options(hashjit_test_main INTERFACE -static)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}) # Windows looks for the DLL beside a program.
endif()

# A cross build has no OpenSSL to compare with, and its tests say so.
add_library(hashjit_test_openssl INTERFACE)
if(NOT CMAKE_CROSSCOMPILING)
  find_package(OpenSSL REQUIRED COMPONENTS Crypto)
  target_link_libraries(hashjit_test_openssl INTERFACE OpenSSL::Crypto)
  target_compile_definitions(hashjit_test_openssl INTERFACE WITH_OPENSSL)
endif()

# One program from the .cpp files of the current folder: hashjit_test(spec hashjit_spec).
function(hashjit_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  hashjit_configure(test_${name})
  # Test code takes longer to optimise than to run, and most of its compile time is in shared headers.
  target_compile_options(test_${name} PRIVATE -O0)
  set_target_properties(test_${name} PROPERTIES UNITY_BUILD ON)
  target_compile_definitions(test_${name} PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
  target_link_libraries(test_${name} PRIVATE hashjit_test_main ${ARGN})
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(area IN LISTS areas)
  cmake_path(GET area PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
