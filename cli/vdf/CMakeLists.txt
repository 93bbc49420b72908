target_sources(hashjit_command PRIVATE
  claims.cpp growing_proof.cpp proof_feed.cpp proof_file.cpp proof_writer.cpp prove.cpp segment_check.cpp vdf.cpp
  verify.cpp)
