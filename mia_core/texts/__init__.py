"""Files to texts, and texts to words."""
