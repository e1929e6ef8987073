"""`Columns match`: names, types and lengths, also between different kinds of database."""

import re
from collections.abc import Sequence

from xltest.checks.comparing import unpaired_words
from xltest.checks.findings import for_review
from xltest.checks.pairing import pair_columns
from xltest.model.cases import Pairing
from xltest.model.limits import EVIDENCE_ROWS
from xltest.model.observations import Reading
from xltest.model.results import EvidenceTable, Judgement
from xltest.model.rows import MOMENTS, NUMBERS, Column, Kind, Row
from xltest.model.verdicts import Verdict
from xltest.values import show_count

_COLUMNS_IN_A_SENTENCE = 5
_USUAL_LONG_TEXT = 255
_WITHOUT_LENGTHS = ("sqlite", "duckdb")
_BITS = {"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "integer": 32, "bigint": 64}
# Where one database lacks a type, what a faithful migration uses for it.
_STAND_INS = {
    frozenset(kinds)
    for kinds in [
        (Kind.TIMESTAMP, Kind.INSTANT),
        (Kind.UUID, Kind.TEXT),
        (Kind.UUID, Kind.BINARY),
        (Kind.JSON, Kind.TEXT),
    ]
}
# SQLite has only these three for every other type.
_IN_SQLITE = {Kind.FLOAT: {Kind.DECIMAL}, Kind.INTEGER: {Kind.BOOLEAN}, Kind.TEXT: {*MOMENTS, Kind.TIME}}


def judge_columns(source: Reading, target: Reading, pairing: Pairing) -> Judgement:
    left, right = (side.declared or side.rows.columns for side in (source, target))
    paired = pair_columns([each.name for each in left], [each.name for each in right], pairing, positional=False)
    typeless = any(side.rows.from_file and not side.rows.columns[0].declared for side in (source, target))
    unseen = [left[one].name for one, other in paired.pairs if _unseen(source, one) or _unseen(target, other)]
    typed = [(left[one], right[other]) for one, other in paired.pairs if not (typeless or left[one].name in unseen)]
    unlike = [both for both in typed if not _alike(both, (source.dialect, target.dialect))]
    if unlike or any(paired.unpaired):
        only_source, only_target = paired.unpaired
        return _failure(
            unpaired_words(paired, ("source", "target")),
            [(one.name, _words(one), _words(other)) for one, other in unlike],
            [(each.name, _words(each), "") for each in left if each.name in only_source]
            + [(each.name, "", _words(each)) for each in right if each.name in only_target],
        )
    if not paired.pairs:
        return for_review("Every column is ignored, so nothing was compared.")
    if unseen and not typeless:
        return for_review(f"The names match, but no value shows the type of {', '.join(unseen)}. Compare the tables.")
    said = f"{show_count(len(paired.pairs), 'column')} {'matches' if len(paired.pairs) == 1 else 'match'}"
    if typeless:
        said += " by name (a file has no types)"
    elif limited := [one.name for one, other in typed if _size(other) and not _size(one) and one.kind is other.kind]:
        said += f" (only the target limits the size of {', '.join(limited)})"
    return Judgement(Verdict.PASS, said, said)


def _unseen(side: Reading, index: int) -> bool:
    """SQLite reports no types for a query, so they are known only from its values."""
    return side.dialect == "sqlite" and not side.declared and all(row[index] is None for row in side.rows.head)


def _failure(faults: list[str], unlike: Sequence[Row], unpaired: Sequence[Row]) -> Judgement:
    named = unlike[:_COLUMNS_IN_A_SENTENCE]
    faults += [f"{name} is {one} in the source and {other} in the target" for name, one, other in named]
    said = "\n".join(faults + ["…"] * (named != unlike))
    rows = (*unpaired, *unlike)
    shown = rows[:EVIDENCE_ROWS]
    marked = frozenset((number, position) for number in range(len(shown)) for position in (1, 2))
    header = ("Column", "Source", "Target")
    table = EvidenceTable("Columns that differ", header, shown, len(rows), ((),) * 3, marked, every_row=rows.__iter__)
    return Judgement(Verdict.FAIL, said, said, (table,))


def _words(column: Column) -> str:
    return column.declared or column.kind.name.lower()


def _alike(columns: tuple[Column, Column], dialects: tuple[str, str]) -> bool:
    one, other = columns
    same_database = dialects[0] == dialects[1] and bool(one.declared and other.declared)
    if one.kind is not other.kind:
        return not same_database and (_stands_in(one, other, dialects[0]) or _stands_in(other, one, dialects[1]))
    if one.kind is Kind.INTEGER:
        bits = [
            None if dialect == "sqlite" else _BITS.get(_type_name(each))
            for each, dialect in zip(columns, dialects, strict=True)
        ]
        return not (bits[0] and bits[1]) or (bits[0] == bits[1] if same_database else bits[0] <= bits[1])
    source, target = map(_size, columns)
    if same_database or (source and target):
        return source == target
    if not target or dialects[0] in _WITHOUT_LENGTHS or not one.declared:
        return True
    # Most databases have no decimal without a size, and some cannot key a text without one.
    return one.kind is Kind.DECIMAL or target[0] >= _USUAL_LONG_TEXT


def _stands_in(one: Column, other: Column, dialect: str) -> bool:
    """Whether `one`, in its dialect, can be how `other`'s type is held."""
    if one.kind is Kind.MIXED:
        return not one.declared or other.kind in NUMBERS
    if dialect == "sqlite" and other.kind in _IN_SQLITE.get(one.kind, ()):
        return True
    if other.kind is Kind.BOOLEAN:
        return _type_name(one) in ("tinyint", "bit") or (one.precision == 1 and not one.scale)
    if one.kind is Kind.DECIMAL and other.kind is Kind.INTEGER:
        return one.scale == 0 or (dialect == "oracle" and one.scale is None)
    if one.kind is Kind.DATE and dialect == "oracle":
        return other.kind is Kind.TIMESTAMP
    too_short = any(each.kind is Kind.TEXT and each.length and each.length < 32 for each in (one, other))
    return frozenset({one.kind, other.kind}) in _STAND_INS and not too_short


def _type_name(column: Column) -> str:
    return re.split(r"[ (]", column.declared.lower())[0]


def _size(column: Column) -> tuple[int, int] | None:
    """None where there is no limit."""
    if column.kind is Kind.DECIMAL:
        return (column.precision, column.scale or 0) if column.precision else None
    limited = column.kind in (Kind.TEXT, Kind.BINARY) and not _type_name(column).endswith(("text", "lob"))
    return (column.length, 0) if limited and column.length else None
