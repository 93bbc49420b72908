find_package(fmt REQUIRED)
hashjit_room(hashjit_planner planner.cpp cores.cpp)
target_link_libraries(hashjit_planner PUBLIC hashjit_codegen PRIVATE fmt::fmt)
