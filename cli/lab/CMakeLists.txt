target_sources(hashjit_command PRIVATE avalanche.cpp compress.cpp)
