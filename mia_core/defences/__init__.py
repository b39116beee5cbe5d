"""Defences for trained models, and the measure of what each one buys."""
