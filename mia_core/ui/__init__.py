"""The dashboard, but for its pages."""
