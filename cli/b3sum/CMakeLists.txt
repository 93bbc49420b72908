target_sources(hashjit_command PRIVATE b3sum.cpp check.cpp options.cpp print.cpp)
