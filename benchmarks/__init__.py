"""Measurements of quality and speed. They use only the public API."""
