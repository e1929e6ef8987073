"""Values and their differences, as a sentence shows them."""

from decimal import Context, Decimal

from xltest.model.table import Kind
from xltest.table.column import Values
from xltest.values.canonical import UNROUNDED, ColumnFormat, Family, amount, canonical, family_of, plain
from xltest.values.numbers import show_count

_LONGEST_VALUE = 200
_UNITS = ((86400, "day"), (3600, "hour"), (60, "minute"))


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


def shown_length(seconds: Decimal) -> str:
    """2 hours, or 90 s."""
    for size, unit in _UNITS:
        if seconds and seconds % size == 0:
            return show_count(int(seconds // size), unit)
    return f"{plain(seconds)} s"


def gap_between(expected: str | None, actual: str | None) -> tuple[Decimal, str] | None:
    """How far one form is above another, and for numbers and times that as a percentage."""
    if not expected or not actual or (family := family_of(expected)) is not family_of(actual):
        return None
    if family not in (Family.NUMBER, Family.MOMENT, Family.TIME):
        return None
    base, found = amount(expected), amount(actual)
    if not (base.is_finite() and found.is_finite()):
        return None
    gap = UNROUNDED.subtract(found, base)
    if family is Family.MOMENT or not base:
        return gap, ""
    share = Context(prec=20).divide(gap * 100, base).copy_abs()
    return gap, f"{share:.1f}%" if share >= Decimal("0.1") or not share else f"{plain(Context(prec=2).plus(share))}%"
