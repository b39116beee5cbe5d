"""The protection rate, Hidden Rate and their companions; usefulness."""
