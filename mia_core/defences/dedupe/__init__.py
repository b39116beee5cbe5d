"""Exact and near duplicates in training data."""
