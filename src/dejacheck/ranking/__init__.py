"""The engine: prepare, retrieve, compute features, score."""
