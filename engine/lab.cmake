# The tools for experiments with round counts.
target_sources(hashjit_objects PRIVATE
  lab_avalanche.cpp lab_flips.cpp lab_picture.cpp lab_statistics.cpp lab_trace.cpp)
