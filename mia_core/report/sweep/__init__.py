"""A sweep over k: its words, charts and section."""
