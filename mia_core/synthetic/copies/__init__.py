"""Real rows in the release, beyond what chance explains."""
