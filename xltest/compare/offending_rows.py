"""Show a tester which rows offend, and what the differences in a column have in common."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from msgspec import Struct

from xltest.compare.by_key import Differences
from xltest.compare.column_pair import SIDES, SOURCE, TARGET, Pair
from xltest.model.limits import EVIDENCE_ROWS
from xltest.model.quoted_data import data
from xltest.model.results import EvidenceTable
from xltest.model.table import NUMBERS, Row
from xltest.table.column import Values, fetch, stream
from xltest.table.settle_format import looks_like_dates
from xltest.values.canonical import family_of, read_sql
from xltest.values.column_format import ColumnFormat, Family, Unsettled
from xltest.values.numbers import show_number
from xltest.values.text import trim_sql
from xltest.values.times import NANOS, show_duration
from xltest.values.within import digits_of, gap_between, places
from xltest.workspace import Workspace

# Past this many, the columns that never differ are left out.
_COLUMNS_SIDE_BY_SIDE = 12
_COLUMNS_SORTED_BY_VALUE = 4
Words = tuple[str, str]  # What to call the two sides.


class ShownRow(NamedTuple):
    """A row as it is shown, with the positions of its cells at fault and of those that have nothing to show."""

    cells: Row
    marked: Sequence[int]
    blank: Sequence[int] = ()


class Heading(Struct, frozen=True):
    text: str
    origins: tuple[str, ...] = ()
    numeric: bool = False


def heading_of(values: Values) -> Heading:
    return Heading(values.name, (values.name,), values.kinds <= NUMBERS)


def in_order(cells: Sequence[str]) -> str:
    """An ORDER BY that is the same on every run, with 9 before 10."""
    return ", ".join(
        f"try_cast({cell} as double), {cell}" if position < _COLUMNS_SORTED_BY_VALUE else cell
        for position, cell in enumerate(cells)
    )


def table_of(
    title: str,
    headings: Sequence[Heading],
    sql: str,
    total: int,
    space: Workspace,
    show: Callable[[tuple[Any, ...]], ShownRow],
) -> EvidenceTable:
    lines = [show(row) for row in fetch(space, f"{sql} limit {EVIDENCE_ROWS}")]
    return EvidenceTable(
        title,
        tuple(heading.text for heading in headings),
        tuple(line.cells for line in lines),
        total,
        tuple(heading.origins for heading in headings),
        frozenset((number, position) for number, line in enumerate(lines) for position in line.marked),
        frozenset(position for position, heading in enumerate(headings) if heading.numeric),
        lambda: (show(row).cells for row in stream(space, sql)),
        frozenset((number, position) for number, line in enumerate(lines) for position in line.blank),
    )


def side_by_side(
    title: str, where: str, total: int, pairs: Sequence[Pair], once: Sequence[Pair], found: Differences, words: Words
) -> EvidenceTable:
    """Rows of a comparison, with source beside target in all but the columns `once`."""
    twice = [pair for pair in pairs if pair not in once]
    if len(twice) > _COLUMNS_SIDE_BY_SIDE and found.by_column:
        twice = [pair for pair in twice if pair.number in found.by_column]
    headings = [Heading("Finding"), *map(_heading, once)]
    cells = [f"if(in_source, {pair.text_sql(SOURCE)}, {pair.text_sql(TARGET)})" for pair in once]
    order = in_order([*cells, *(pair.text_sql(side) for pair in twice for side in SIDES), "in_target"])
    for pair in twice:
        headings += [_heading(pair, f"{pair.values[side].name} ({words[side]})") for side in SIDES]
        headings += [Heading(f"{pair.name} variance", pair.names)] if pair.allowances else []
        cells += [*pair.cells, f"d{pair.number}" if pair.number in found.by_column else "false"]

    def show(row: tuple[Any, ...]) -> ShownRow:
        in_source, in_target, differs, *cells = row
        shown: list[str | None] = ["Different" if differs else "Equal", *cells[: len(once)]]
        marked, blank = [], []
        if not (in_source and in_target):
            shown[0] = "Missing" if in_source else "Extra"
            marked = list(range(1, len(shown)))
        for pair, start in zip(twice, range(len(once), len(cells), 3), strict=True):
            *both, at_fault = cells[start : start + 3]
            marked += [len(shown), len(shown) + 1] if at_fault else []
            blank += [len(shown) + side for side in SIDES if not row[side]]
            shown += [pair.values[side].split(both[side])[1] if row[side] else "" for side in SIDES]
            if pair.allowances:
                shown.append(variance(pair, both))
                blank += [] if shown[-1] else [len(shown) - 1]
                shown[0] = "Within tolerance" if shown[0] == "Equal" and shown[-1] not in ("", "0") else shown[0]
        return ShownRow(tuple(shown), marked, blank)

    sql = f"select in_source, in_target, differs, {', '.join(cells)} from {found.table} where {where} order by {order}"
    return table_of(title, headings, sql, total, pairs[0].space, show)


def variance(pair: Pair, cells: Sequence[str | None]) -> str:
    """The target less the source: +10 (5.0%)."""
    try:
        source, target = (pair.canonical(side, cells[side]) for side in SIDES)
    except Unsettled:
        return ""  # A cell whose format never came to matter, as in a missing row.
    if not source or not (apart := gap_between(source, target)):
        return ""
    gap, share = apart
    size = show_number(gap.copy_abs()) if family_of(source) is Family.NUMBER else show_duration(gap.copy_abs())
    return f"{'+-'[gap < 0]}{size}{f' ({share})' if share else ''}" if gap else "0"


def repeated_keys(key: Sequence[Pair], side: int, table: str, total: int, word: str) -> EvidenceTable:
    cells = [pair.text_sql(side) for pair in key]
    headings = [*map(_heading, key), Heading("Rows", numeric=True)]
    sql = f"select {', '.join(cells)}, n::varchar from {table} order by {in_order(cells)}"
    title = f"Keys repeated in the {word}"
    return table_of(title, headings, sql, total, key[0].space, lambda row: ShownRow(row, range(len(key))))


def _heading(pair: Pair, text: str = "") -> Heading:
    return Heading(text or pair.name, pair.names, all(each.kinds <= NUMBERS for each in pair.values))


def per_column(pairs: Sequence[Pair], found: Differences, causes: dict[int, str]) -> EvidenceTable:
    differing = [pairs[number] for number in found.by_column]
    rows = tuple((pair.name, str(found.by_column[pair.number]), causes[pair.number]) for pair in differing)
    # A diagnosis can give the size of a shift.
    origins = tuple(name for pair in differing if causes[pair.number] for name in pair.names)
    return EvidenceTable(
        "Differences per column",
        ("Column", "Rows", "How"),
        rows[:EVIDENCE_ROWS],
        len(rows),
        ((), (), origins),
        numeric=frozenset({1}),
        every_row=lambda: iter(rows),
        blank=frozenset((number, 2) for number, row in enumerate(rows) if not row[2]),
    )


def diagnose(pair: Pair, table: str) -> str:
    """What all the differences in a column have in common, if anything."""
    source, target = map(pair.canonical_name, SIDES)
    signs = {
        "always NULL in the target": f"{target} is null and {source} <> 't'",
        "always NULL in the source": f"{source} is null and {target} <> 't'",
    }
    if Family.TEXT in pair.families:
        left, right = (f"if(starts_with({each}, 't'), substr({each}, 2), null)" for each in (source, target))
        signs |= {
            "only by NULL against empty text": f"coalesce({source}, 't') = coalesce({target}, 't')",
            "only by trailing spaces": f"rtrim({left}, ' ') = rtrim({right}, ' ')",
            "only by padding": f"{trim_sql(left)} = {trim_sql(right)}",
            "only by case": f"lower({left}) = lower({right})",
            "only by case and padding": f"lower({trim_sql(left)}) = lower({trim_sql(right)})",
            "only in how the numbers are written": f"{_as_number(left)} = {_as_number(right)}",
            "cut short in the target": f"starts_with({left}, {right})",
        }
    if Family.NUMBER in pair.families:
        left, right = digits_of(source, Family.NUMBER), digits_of(target, Family.NUMBER)
        half_a_place = f"0.5000001::double * pow(10, -least({places(source)}, {places(target)}))"
        near = f"abs({left}::double - {right}::double) <= {half_a_place}"
        signs["only by rounding"] = f"{places(source)} <> {places(target)} and {near}"
    family = min(pair.families & {Family.MOMENT, Family.TIME}, default=None)
    shift = "null::int"
    if pair.families == {Family.TEXT} and all(map(looks_like_dates, pair.values)):
        family = Family.MOMENT
        source, target = (read_sql(pair.text_sql(side), ColumnFormat((family,))) for side in SIDES)
    if family:
        shift = f"{digits_of(target, family)}::hugeint - {digits_of(source, family)}::hugeint"
        signs["only in how the times are written"] = "shift = 0"
        signs["only by fractions of a second"] = f"abs(shift) < {NANOS}"
    tests = "".join(f", bool_and(({test}) is true)" for test in signs.values())
    rows = f"select *, {shift} shift from {table} where d{pair.number}"
    [(count, shifted, least, most, *held)] = fetch(
        pair.space, f"select count(*), count(shift), min(shift), max(shift) {tests} from ({rows})"
    )
    if words := next((words for words, always in zip(signs, held, strict=True) if always), ""):
        return words.removeprefix("always ") if count == 1 else words
    if count == shifted and least == most:
        size = f"{show_duration(Decimal(abs(least)).scaleb(-9))} {'later' if least > 0 else 'earlier'} in the target"
        return "always " + data(size, "by the same time") if count > 1 else data(size, "by some time")
    return ""


def _as_number(text: str) -> str:
    return f"case when strlen({text}) <= 16 then try_cast(replace({text}, ',', '.') as double) end"
