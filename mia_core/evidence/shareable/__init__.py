"""Figures that are safe to share: none describes only a few people."""
