"""From members and a seed to a release."""
