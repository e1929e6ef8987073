"""Text as it is written in DuckDB's SQL."""

from pathlib import Path


def duckdb_text(text: str | Path) -> str:
    """A string literal for DuckDB."""
    return "'" + str(text).replace("'", "''") + "'"


def text_sql(text: str | None) -> str:
    """Any value as a VARCHAR for DuckDB, whose literals cannot hold a NUL."""
    if text is None:
        return "null::varchar"
    return duckdb_text(text) if "\0" not in text else f"decode(unhex('{text.encode().hex()}'))"
