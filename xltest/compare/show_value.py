"""A value as a sentence shows it."""

from xltest.model.table import Kind
from xltest.table.column import Values
from xltest.values.canonical import canonical
from xltest.values.column_format import ColumnFormat

_LONGEST_VALUE = 200


def shown(text: str | None) -> str:
    """A value in a sentence, where padding and the word NULL must not go unseen."""
    if text is None:
        return "NULL"
    if len(text) > _LONGEST_VALUE:
        return text[:_LONGEST_VALUE] + "…"
    return f'"{text}"' if text != text.strip() or text.upper() in ("", "NULL") else text


def shown_value(values: Values, row: int = 0) -> str:
    """One of a column's first values. A binary float is shown to the digits that count."""
    kind, text = values.head[row]
    if text and kind is Kind.FLOAT and len(text) > 16 and "e" not in text.lower():
        return canonical(kind, text, ColumnFormat(has_floats=True)) or text
    return shown(text)
