"""Cleaning, languages and tokens."""
