"""The filled copy: results in the tester's cells, and three sheets of xltest's own."""

from xltest.reports.excel.assembly import build_copy

__all__ = ["build_copy"]
