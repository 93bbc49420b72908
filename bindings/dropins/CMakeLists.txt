# Apart from libhashjit, which exports no names but its own.
add_library(hashjit_dropins STATIC rsha256_fast.cpp sha256_90r.c ../../runtime/${hashjit_system}/privileges.c)
hashjit_configure(hashjit_dropins)
hashjit_publish(hashjit_dropins dropins)
set_target_properties(hashjit_dropins PROPERTIES OUTPUT_NAME hashjit-dropins)
target_include_directories(hashjit_dropins PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(hashjit_dropins PRIVATE hashjit_shared pthread)
