"""Rows from a database or a file."""

from xltest.sources.databases import Databases
from xltest.sources.session import Session
from xltest.sources.spool import collect, every_row

__all__ = ["Databases", "Session", "collect", "every_row"]
