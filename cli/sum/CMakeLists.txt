target_sources(hashjit_command PRIVATE
  algorithm.cpp check.cpp checksum_line.cpp console.cpp file_hasher.cpp file_job.cpp hash_arguments.cpp
  names_file.cpp option_table.cpp options.cpp print.cpp read_ahead.cpp sum.cpp walk.cpp)
