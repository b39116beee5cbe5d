"""From rows to people: the person's key, linked tables, and a summary of each person."""
