"""The audit of a generator by rounds, and the request to a vendor."""
