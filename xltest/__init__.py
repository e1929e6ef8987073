"""Run a workbook of data tests and fill a copy of it."""
