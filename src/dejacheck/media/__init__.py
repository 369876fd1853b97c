"""Pictures, clips and speech. Only `pictures` and `table` work without the extra `media`."""
