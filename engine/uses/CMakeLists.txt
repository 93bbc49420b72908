target_sources(hashjit_objects PRIVATE
  explain.cpp hmac.cpp pbkdf2.cpp merkle.cpp proof.cpp proof_text.cpp prover.cpp saved_state.cpp stream.cpp
  table.cpp)
