"""Serving an archive to an assistant, by the Model Context Protocol."""
