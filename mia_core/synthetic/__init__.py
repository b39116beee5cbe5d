"""One assessment of a release, and its result."""
