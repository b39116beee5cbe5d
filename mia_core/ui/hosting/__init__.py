"""Serving the dashboard to a team: its settings, the login, and the share of each browser."""
