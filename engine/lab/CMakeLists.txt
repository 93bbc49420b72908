target_sources(hashjit_objects PRIVATE
  findings.cpp flips.cpp picture.cpp statistics.cpp)
