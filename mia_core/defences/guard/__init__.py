"""The output filter, which blocks replies that copy the training texts."""
