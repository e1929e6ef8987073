"""Where a row does its work: temporary files, the judge's DuckDB, and the means to stop it."""

from xltest.table.spooled import FIRST_LINE, Spooled
from xltest.workspace.scratch import Scratch, duckdb_text, text_sql
from xltest.workspace.space import Workspace
from xltest.workspace.temporary_files import temporary_prefix

__all__ = ["FIRST_LINE", "Scratch", "Spooled", "Workspace", "duckdb_text", "temporary_prefix", "text_sql"]
