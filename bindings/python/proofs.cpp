// Proofs of sequential work.
