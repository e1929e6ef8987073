"""Where a row does its work: temporary files, the judge's DuckDB, and the means to stop it."""

from xltest.workspace.scratch import Scratch
from xltest.workspace.space import Workspace
from xltest.workspace.temporary_files import temporary_prefix

__all__ = ["Scratch", "Workspace", "temporary_prefix"]
