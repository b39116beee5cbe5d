"""Cells to numbers, dates, times and levels, and the role of each column."""
