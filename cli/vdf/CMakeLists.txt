target_sources(hashjit_command PRIVATE
  claims.cpp proof_feed.cpp proof_file.cpp prove.cpp stop_signals.cpp vdf.cpp verify.cpp)
