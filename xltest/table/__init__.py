"""Rows from any source, in the one form that checks take."""
