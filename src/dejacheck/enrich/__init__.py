"""Text and facts that come from outside the post: OCR, translation, entities, WordNet."""
