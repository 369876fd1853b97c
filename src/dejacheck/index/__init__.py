"""Building and reading the index: segments, terms and vectors."""
