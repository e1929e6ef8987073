"""What one line of Expected came to, and how the lines add up."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from xltest.model.results import EvidenceTable, Judgement
from xltest.model.table import NUMBERS, Row, Table
from xltest.model.verdicts import Verdict, worst
from xltest.table.column import relation, shown_row, stream
from xltest.workspace import Workspace


def for_review(why: str) -> Judgement:
    return Judgement(Verdict.REVIEW, why, why)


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


def first_rows(rows: Table, title: str, space: Workspace) -> EvidenceTable:
    """A result's head."""

    def every_row() -> Iterator[Row]:
        found = rows.head if rows.in_memory else stream(space, f"from {relation(rows)}")
        return (shown_row(rows, row) for row in found)

    return EvidenceTable(
        title,
        tuple(column.name for column in rows.columns),
        tuple(shown_row(rows, row) for row in rows.head),
        rows.count,
        tuple((column.name,) for column in rows.columns),
        numeric=frozenset(index for index, column in enumerate(rows.columns) if column.kind in NUMBERS),
        every_row=every_row if rows.is_whole else None,
    )
