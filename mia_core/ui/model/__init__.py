"""The parts of the pages about a model."""
