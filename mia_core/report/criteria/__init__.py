"""Singling out, linkability and inference, in words and charts."""
