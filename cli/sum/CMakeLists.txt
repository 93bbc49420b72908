target_sources(hashjit_command PRIVATE
  algorithm.cpp check.cpp checksum_line.cpp console.cpp file_hasher.cpp names_file.cpp options.cpp print.cpp
  read_ahead.cpp source_file.cpp sum.cpp walk.cpp)
