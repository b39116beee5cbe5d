"""A comparison of releases: its words, charts and section."""
