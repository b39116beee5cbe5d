"""The audit of any model, from a table of its losses."""
