# An outside project that fetches hashjit from the git URL in REPOSITORY. With no hashjit, `bystander` gives the
# flags to compare with.
cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES ${LANGUAGES})
enable_testing()

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(hashjit GIT_REPOSITORY ${REPOSITORY} GIT_TAG HEAD)
  FetchContent_MakeAvailable(hashjit)

  add_executable(shared ../digest.c)
  target_link_libraries(shared PRIVATE hashjit::hashjit)
  if(CXX IN_LIST LANGUAGES)
    add_executable(static ../digest.cpp)
    target_link_libraries(static PRIVATE hashjit::static)
  endif()
endif()
add_library(bystander OBJECT EXCLUDE_FROM_ALL ../digest.c)
# A unity source's path would differ between the two builds.
set_target_properties(bystander PROPERTIES UNITY_BUILD OFF)
