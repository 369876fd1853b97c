"""Judging one post against one fact-check. Nothing here knows what else an archive holds."""
