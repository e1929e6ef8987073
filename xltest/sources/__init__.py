"""Rows from a database or a file."""
