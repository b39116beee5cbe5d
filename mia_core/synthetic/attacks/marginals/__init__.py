"""An attack on generators that learn counts: Bayesian networks, MST, AIM and their kin."""
