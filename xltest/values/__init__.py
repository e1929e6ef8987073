"""Numbers, dates and text: how they may be written, and when two are equal.

A function that ends in `_sql` does for a column in DuckDB what its namesake does for one value in Python.
Each pattern means the same to Python's re and to DuckDB's RE2.
"""
