"""One open connection to a database. A module for each kind that has a route of its own, and one for all others."""
