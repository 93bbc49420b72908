// Hashes each row of a column.
