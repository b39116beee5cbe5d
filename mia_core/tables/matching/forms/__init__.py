"""Brings a released column and its real one to the same scale, precision and codes."""
