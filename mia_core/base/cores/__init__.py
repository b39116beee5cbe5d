"""Threads and processes that share this machine's cores."""
