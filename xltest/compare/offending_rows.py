"""The tables that show a tester which rows offend."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from xltest.compare.by_key import Differences
from xltest.compare.column_pair import SIDES, SOURCE, TARGET, Pair
from xltest.model.limits import EVIDENCE_ROWS
from xltest.model.results import EvidenceTable
from xltest.model.table import NUMBERS, Row
from xltest.table.column import Values, fetch, stream
from xltest.values.canonical import family_of
from xltest.values.column_format import Family, Unsettled
from xltest.values.numbers import show_number
from xltest.values.times import show_duration
from xltest.values.within import gap_between
from xltest.workspace import Workspace

# Past this many, the columns that never differ are left out.
_COLUMNS_SIDE_BY_SIDE = 12
_COLUMNS_SORTED_BY_VALUE = 4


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

    def every_row() -> Iterator[Row]:
        return (show(row).cells for row in stream(space, sql))

    return EvidenceTable(
        title,
        tuple(heading.text for heading in headings),
        tuple(line.cells for line in lines),
        total,
        tuple(heading.origins for heading in headings),
        frozenset((number, position) for number, line in enumerate(lines) for position in line.marked),
        frozenset(position for position, heading in enumerate(headings) if heading.numeric),
        every_row,
        frozenset((number, position) for number, line in enumerate(lines) for position in line.blank),
    )


class SideBySide:
    """Rows of a comparison, with source beside target. `words` names the two sides."""

    def __init__(
        self, pairs: Sequence[Pair], key: Sequence[Pair], found: Differences, words: tuple[str, str], *, paired: bool
    ) -> None:
        self.found, self.words = found, words
        self.once = list(key) if paired else [pair for pair in pairs if not pair.allowances]
        self.twice = [pair for pair in pairs if pair not in self.once]
        if len(self.twice) > _COLUMNS_SIDE_BY_SIDE and found.by_column:
            self.twice = [pair for pair in self.twice if pair.number in found.by_column]

    def table(self, title: str, where: str, total: int, space: Workspace) -> EvidenceTable:
        headings = [Heading("Finding")]
        headings += [_heading(pair) for pair in self.once]
        for pair in self.twice:
            headings += [_heading(pair, f"{pair.values[side].name} ({self.words[side]})") for side in SIDES]
            headings += [Heading(f"{pair.name} variance", pair.names)] if pair.allowances else []
        once = [f"if(in_source, {pair.text_sql(SOURCE)}, {pair.text_sql(TARGET)})" for pair in self.once]
        twice = [
            each
            for pair in self.twice
            for each in (*pair.cells, f"d{pair.number}" if pair.number in self.found.by_column else "false")
        ]
        order = in_order([*once, *(pair.text_sql(side) for pair in self.twice for side in SIDES), "in_target"])
        cells = ", ".join(["in_source", "in_target", "differs", *once, *twice])
        sql = f"select {cells} from {self.found.table} where {where} order by {order}"
        return table_of(title, headings, sql, total, space, self._show)

    def _show(self, row: tuple[Any, ...]) -> ShownRow:
        in_source, in_target, differs, *cells = row
        shown: list[str | None] = ["Different" if differs else "Equal", *cells[: len(self.once)]]
        marked, blank = [], []
        if not (in_source and in_target):
            shown[0] = "Missing" if in_source else "Extra"
            marked = list(range(1, len(shown)))
        for position, pair in enumerate(self.twice):
            start = len(self.once) + 3 * position
            *both, at_fault = cells[start : start + 3]
            marked += [len(shown), len(shown) + 1] if at_fault else []
            blank += [len(shown) + side for side in SIDES if not row[side]]
            shown += [pair.values[side].split(both[side])[1] if row[side] else "" for side in SIDES]
            if pair.allowances:
                shown.append(variance(pair, both))
                blank += [] if shown[-1] else [len(shown) - 1]
                shown[0] = "Within tolerance" if shown[0] == "Equal" and shown[-1] not in ("", "0") else shown[0]
        return ShownRow(tuple(shown), marked, blank)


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


def repeated_keys(key: Sequence[Pair], side: int, table: str, total: int, word: str, space: Workspace) -> EvidenceTable:
    cells = [pair.text_sql(side) for pair in key]
    headings = [*map(_heading, key), Heading("Rows", numeric=True)]
    sql = f"select {', '.join(cells)}, n::varchar from {table} order by {in_order(cells)}"
    return table_of(
        f"Keys repeated in the {word}", headings, sql, total, space, lambda row: ShownRow(row, range(len(key)))
    )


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
