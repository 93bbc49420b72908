# An outside project, in the one language that SOURCE needs, on an installed hashjit.
cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES ${LANGUAGE})
find_package(hashjit 0.2 REQUIRED)

add_executable(shared ../${SOURCE})
target_link_libraries(shared PRIVATE hashjit::hashjit)
add_executable(static ../${SOURCE})
target_link_libraries(static PRIVATE hashjit::static)
if(LANGUAGE STREQUAL CXX)
  add_executable(dropins ../dropins.cpp)
  target_link_libraries(dropins PRIVATE hashjit::dropins)
endif()
