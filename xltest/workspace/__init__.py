"""Where a row does its work: temporary files, the judge's DuckDB, and the means to stop it."""

from xltest.workspace.leftovers import temporary_prefix
from xltest.workspace.scratch import Scratch, duckdb_text
from xltest.workspace.space import Workspace

__all__ = ["Scratch", "Workspace", "duckdb_text", "temporary_prefix"]
