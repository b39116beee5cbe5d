"""Singling out, linkability and inference: attacks tried on members and outsiders alike."""
