"""Bytes to cells: file formats, the table's place in a file, and limits."""
