"""The audit of a scikit-learn classifier or regression."""
