"""What shows a leak to people. None of it moves a verdict."""
