// Merkle trees.
