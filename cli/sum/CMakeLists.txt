target_sources(hashjit_command PRIVATE
  algorithm.cpp check.cpp checksum_line.cpp console.cpp file_hasher.cpp file_job.cpp names_file.cpp options.cpp
  print.cpp read_ahead.cpp sum.cpp walk.cpp)
