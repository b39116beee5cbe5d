"""The attacks on people who have several rows."""
