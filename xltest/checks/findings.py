"""What one line of Expected came to, and how the lines add up."""

from collections.abc import Iterator, Sequence
from decimal import Context, Decimal

from msgspec.structs import replace

from xltest.model.expected import Condition
from xltest.model.results import EvidenceTable, Judgement
from xltest.model.table import NUMBERS, Kind, Row, Table
from xltest.model.verdicts import Verdict, worst
from xltest.table.column import Values, all_in_head, is_whole, relation, shown_row, stream
from xltest.values.canonical import UNROUNDED, Family, Lens, amount, family_of, form, plain
from xltest.values.numbers import show_count
from xltest.workspace import Workspace

_LONGEST_VALUE = 200
_UNITS = ((86400, "day"), (3600, "hour"), (60, "minute"))


def decided(held: bool, condition: Condition, actual: str, discreet: str | None = None) -> Judgement:
    """`actual` is taken to be free of data unless there is a `discreet` one."""
    if held:
        return Judgement(Verdict.PASS, actual, actual if discreet is None else discreet)
    expected = f" (expected: {condition.line})" if condition.line else ""
    # What was expected of a masked value is as telling as the value.
    return Judgement(Verdict.FAIL, actual + expected, actual + expected if discreet is None else discreet)


def for_review(why: str) -> Judgement:
    return Judgement(Verdict.REVIEW, why, why)


def misfit(condition: Condition, subject: str) -> Judgement:
    return for_review(f"'{condition.line}' cannot be checked against {subject}.")


def proves_nothing(what: str) -> Judgement:
    return for_review(f"{what}, which proves nothing. If that is right, add the line 'may be empty'.")


def with_tables(finding: Judgement, *tables: EvidenceTable) -> Judgement:
    return replace(finding, tables=finding.tables + tables)


def combined(findings: Sequence[Judgement]) -> Judgement:
    """The worst verdict, with the failures first and nothing said twice."""
    if len(findings) == 1:
        return findings[0]
    ranked = sorted(findings, key=lambda each: (each.verdict is not Verdict.FAIL, each.verdict is Verdict.REVIEW))
    return Judgement(
        worst(each.verdict for each in findings),
        _joined([each.actual for each in ranked]),
        _joined([each.discreet for each in ranked]),
        tuple({(table.title, table.rows): table for each in ranked for table in each.tables}.values()),
        next((each.comparison for each in ranked if each.comparison), None),
        next((each.first_missing for each in ranked if each.first_missing), ()),
    )


def _joined(parts: Sequence[str]) -> str:
    kept: list[str] = []
    for part in parts:
        if part and not any(
            each == part or each.startswith((part + " (expected", part + " of ", part + ": ")) for each in kept
        ):
            kept.append(part)
    return "\n".join(kept)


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
        return form(kind, text, Lens(rounds=True)) or text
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


def first_rows(rows: Table, title: str, space: Workspace) -> EvidenceTable:
    """A result's head."""

    def every_row() -> Iterator[Row]:
        found = rows.head if all_in_head(rows) else stream(space, f"from {relation(rows)}")
        return (shown_row(rows, row) for row in found)

    return EvidenceTable(
        title,
        tuple(column.name for column in rows.columns),
        tuple(shown_row(rows, row) for row in rows.head),
        rows.count,
        tuple((column.name,) for column in rows.columns),
        numeric=frozenset(index for index, column in enumerate(rows.columns) if column.kind in NUMBERS),
        every_row=every_row if is_whole(rows) else None,
    )
