"""`Columns match`: names, types and lengths, also between different kinds of database."""

import re

from xltest.checks.comparing import unpaired_words
from xltest.checks.pairing import pair_columns
from xltest.model.cases import Pairing
from xltest.model.limits import EVIDENCE_ROWS
from xltest.model.observations import Reading
from xltest.model.results import EvidenceTable, Judgement
from xltest.model.rows import MOMENTS, Column, Kind
from xltest.model.verdicts import Verdict
from xltest.values import show_count

_COLUMNS_IN_A_SENTENCE = 5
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
    typeless = source.rows.from_file or target.rows.from_file
    both = [(left[one], right[other]) for one, other in paired.pairs]
    unlike = [
        (one.name, _words(one), _words(other))
        for one, other in both
        if not (typeless and not (one.declared and other.declared))
        and not _alike((one, other), (source.dialect, target.dialect))
    ]
    faults = unpaired_words(paired, ("source", "target"))
    faults += [
        f"{name} is {one} in the source and {other} in the target"
        for name, one, other in unlike[:_COLUMNS_IN_A_SENTENCE]
    ]
    if not faults:
        said = f"{show_count(len(both), 'column')} {'matches' if len(both) == 1 else 'match'}"
        said += " by name (a file has no types)" if typeless else ""
        return Judgement(Verdict.PASS if both else Verdict.REVIEW, said, said)
    only_source, only_target = paired.unpaired
    rows = (
        *((each.name, _words(each), "") for each in left if each.name in only_source),
        *((each.name, "", _words(each)) for each in right if each.name in only_target),
        *unlike,
    )
    shown = rows[:EVIDENCE_ROWS]
    marked = frozenset((number, position) for number in range(len(shown)) for position in (1, 2))
    header = ("Column", "Source", "Target")
    table = EvidenceTable(
        "Columns that differ", header, shown, len(rows), ((), (), ()), marked, every_row=lambda: iter(rows)
    )
    said = "\n".join(faults + ["…"] * (len(unlike) > _COLUMNS_IN_A_SENTENCE))
    return Judgement(Verdict.FAIL, said, said, (table,))


def _words(column: Column) -> str:
    return column.declared or column.kind.name.lower()


def _alike(columns: tuple[Column, Column], dialects: tuple[str, str]) -> bool:
    one, other = columns
    same_database = dialects[0] == dialects[1] and bool(one.declared and other.declared)
    if one.kind is not other.kind:
        return not (same_database and Kind.MIXED not in (one.kind, other.kind)) and (
            _stands_in(one, other, dialects[0]) or _stands_in(other, one, dialects[1])
        )
    if one.kind is Kind.INTEGER:
        bits = [
            None if dialect == "sqlite" else _BITS.get(_type_name(each))
            for each, dialect in zip(columns, dialects, strict=True)
        ]
        return not (bits[0] and bits[1]) or (bits[0] == bits[1] if same_database else bits[0] <= bits[1])
    source, target = map(_size, columns)
    if same_database or (source and target):
        return source == target
    return not target or dialects[0] in _WITHOUT_LENGTHS or not one.declared


def _stands_in(one: Column, other: Column, dialect: str) -> bool:
    """Whether `one`, in its dialect, can be how `other`'s type is held."""
    if one.kind is Kind.MIXED:
        return True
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
