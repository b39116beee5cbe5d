"""A search for a safer release, in words and charts."""
