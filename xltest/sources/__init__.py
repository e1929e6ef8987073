"""Rows from a database or a file."""

from xltest.databases.pool import Databases
from xltest.databases.session import Session
from xltest.table.collect import collect, every_row

__all__ = ["Databases", "Session", "collect", "every_row"]
