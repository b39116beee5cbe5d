"""Avatars generated and assessed over a range of k."""
