"""Literals and small expressions in DuckDB's SQL."""

from collections.abc import Iterable, Mapping
from pathlib import Path


def text_sql(value: str | Path | None) -> str:
    """Any value as a VARCHAR for DuckDB, whose literals cannot hold a NUL."""
    if value is None:
        return "null::varchar"
    text = str(value)
    return f"decode(unhex('{text.encode().hex()}'))" if "\0" in text else "'" + text.replace("'", "''") + "'"


def let(name: str, value: str, body: str) -> str:
    """Names a value, so that neither its SQL nor its work is repeated."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"


def fits(text: str, pattern: str) -> str:
    return f"regexp_full_match({text}, {text_sql(pattern)})"


def look_up(text: str, table: Mapping[str, object]) -> str:
    keys, results = (", ".join(f"'{each}'" for each in side) for side in (table, table.values()))
    return f"[{results}][list_position([{keys}], {text})]"


def with_groups(text: str, pattern: str, fields: Iterable[str], body: str) -> str:
    """`body` over the pattern's groups as m.field, which are all empty if the text does not fit."""
    groups = f"regexp_extract({text}, {text_sql(f'^(?:{pattern})$')}, {list(fields)})"
    return let("m", groups, body)
