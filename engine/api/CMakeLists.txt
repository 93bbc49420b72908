target_sources(hashjit_objects PRIVATE
  avalanche.cpp hashes.cpp layouts.cpp proofs.cpp status.cpp streams.cpp trace.cpp trees.cpp)
