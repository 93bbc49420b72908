# An outside project that fetches hashjit from the git URL in REPOSITORY. With no hashjit, `bystander` gives the
# flags to compare with.
cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES ${LANGUAGES})
enable_testing()

if(REPOSITORY)
  # The project has libraries of its own that hashjit uses too, some before it and some after.
  if(CXX IN_LIST LANGUAGES)
    find_package(fmt REQUIRED GLOBAL)
    add_library(utf8cpp INTERFACE)
  endif()
  include(FetchContent)
  FetchContent_Declare(hashjit GIT_REPOSITORY ${REPOSITORY} GIT_TAG HEAD)
  FetchContent_MakeAvailable(hashjit)

  add_executable(shared ../digest.c)
  target_link_libraries(shared PRIVATE hashjit::hashjit)
  if(CXX IN_LIST LANGUAGES)
    find_package(asmjit REQUIRED GLOBAL)
    add_library(tomlplusplus INTERFACE)
    add_library(tomlplusplus::tomlplusplus ALIAS tomlplusplus)
    add_executable(static ../beside.cpp)
    target_link_libraries(static PRIVATE hashjit::static asmjit::asmjit fmt::fmt)
  endif()
endif()
add_library(bystander OBJECT EXCLUDE_FROM_ALL ../digest.c)
# A unity source's path would differ between the two builds.
set_target_properties(bystander PROPERTIES UNITY_BUILD OFF)
