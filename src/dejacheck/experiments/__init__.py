"""The two papers' tables, and the SemEval shared task."""
