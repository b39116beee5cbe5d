"""The words, charts and sections that several kinds of report share."""
