"""Every model that turns text into vectors."""
