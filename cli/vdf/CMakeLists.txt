target_sources(hashjit_command PRIVATE vdf.cpp)
