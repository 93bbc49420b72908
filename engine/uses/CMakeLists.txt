target_sources(hashjit_objects PRIVATE
  explain.cpp hmac.cpp hmac_many.cpp merkle_folder.cpp merkle_leaves.cpp merkle_roots.cpp merkle_rules.cpp merkle_tree.cpp
  merkle_verify.cpp pbkdf2.cpp proof.cpp proof_text.cpp prover.cpp saved_state.cpp stream.cpp table.cpp)
