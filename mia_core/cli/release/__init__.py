"""The commands about a synthetic release."""
