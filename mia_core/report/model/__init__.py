"""The audit of a model, and its defences: their words, charts and sections."""
