target_sources(hashjit_command PRIVATE avalanche.cpp chance.cpp compress.cpp)
