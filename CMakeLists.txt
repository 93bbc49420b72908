cmake_minimum_required(VERSION 3.25)

# A parent project in C alone can't be asked for a C++ standard.
set(users_have_cxx ON)
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR AND NOT CMAKE_CXX_COMPILER_LOADED)
  set(users_have_cxx OFF)
endif()

project(hashjit VERSION 0.2.0 DESCRIPTION "Compiles hash specs to machine code at run time" LANGUAGES C CXX)
include(cmake/platform.cmake)

option(HASHJIT_COMMAND "Build the command" ${PROJECT_IS_TOP_LEVEL})
option(HASHJIT_INSTALL "Make the install rules" ${PROJECT_IS_TOP_LEVEL})
option(HASHJIT_TESTS "Build the tests and the examples" OFF)
option(HASHJIT_BENCH "Build the benchmarks" OFF)
option(HASHJIT_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

include(cmake/targets.cmake)
include(cmake/dependencies.cmake)

set(rooms spec runtime codegen engine bindings/dropins)
if(HASHJIT_COMMAND OR HASHJIT_TESTS)
  list(APPEND rooms cli)
endif()
if(HASHJIT_TESTS)
  enable_testing()
  list(APPEND rooms examples tests)
endif()
if(HASHJIT_BENCH)
  list(APPEND rooms bench)
endif()
foreach(room IN LISTS rooms)
  add_subdirectory(${room})
endforeach()

if(HASHJIT_INSTALL)
  include(cmake/install.cmake)
endif()
