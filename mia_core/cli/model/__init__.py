"""The commands that audit or defend a model."""
