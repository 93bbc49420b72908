// Reads the rows of an Arrow column where they lie.
