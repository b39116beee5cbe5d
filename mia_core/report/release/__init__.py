"""The audit of a release: its words, charts and sections."""
