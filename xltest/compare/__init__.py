"""Set two tables against each other, and find the rows that differ."""
