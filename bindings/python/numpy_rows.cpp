// Reads the rows of a NumPy array.
