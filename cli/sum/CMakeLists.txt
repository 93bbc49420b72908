target_sources(hashjit_command PRIVATE algorithm.cpp check.cpp checksum_line.cpp console.cpp file_hasher.cpp options.cpp sum.cpp)
