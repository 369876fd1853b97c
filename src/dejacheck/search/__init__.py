"""One post's way, from its text to its answer. Start at pipeline.py."""
