"""Find the case tables in a workbook, and patch results into a copy of it."""

from xltest.workbook.book import Book
from xltest.workbook.own_sheets import checksum_cells
from xltest.workbook.verdict_words import read_verdict

__all__ = ["Book", "checksum_cells", "read_verdict"]
