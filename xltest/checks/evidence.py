"""The tables that show a tester which rows offend."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from xltest.checks.differences import Differences
from xltest.checks.findings import gap_between, shown_length
from xltest.checks.forms import Family, family_of, plain
from xltest.checks.pairs import SIDES, SOURCE, TARGET, Pair
from xltest.checks.tables import Values, fetch, stream
from xltest.model.limits import EVIDENCE_ROWS
from xltest.model.results import EvidenceTable
from xltest.model.rows import NUMBERS, Row
from xltest.workspace import Workspace

# Past this many, the columns that never differ are left out.
_COLUMNS_SIDE_BY_SIDE = 12
_COLUMNS_SORTED_BY_VALUE = 4

Line = tuple[Row, Sequence[int]]  # A row as it is shown, and the positions of its cells at fault.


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
    show: Callable[[tuple[Any, ...]], Line],
) -> EvidenceTable:
    lines = [show(row) for row in fetch(space, f"{sql} limit {EVIDENCE_ROWS}")]

    def every_row() -> Iterator[Row]:
        return (show(row)[0] for row in stream(space, sql))

    return EvidenceTable(
        title,
        tuple(heading.text for heading in headings),
        tuple(row for row, _ in lines),
        total,
        tuple(heading.origins for heading in headings),
        frozenset((number, position) for number, (_, marked) in enumerate(lines) for position in marked),
        frozenset(position for position, heading in enumerate(headings) if heading.numeric),
        every_row,
    )


class SideBySide:
    """Rows of a comparison, with source beside target. `words` names the two sides."""

    def __init__(
        self, pairs: Sequence[Pair], key: Sequence[Pair], found: Differences, words: tuple[str, str], *, paired: bool
    ) -> None:
        self.found, self.words = found, words
        others = [pair for pair in pairs if pair not in key]
        if not paired:
            self.once, self.twice = (
                [pair for pair in pairs if not pair.allowances],
                [pair for pair in pairs if pair.allowances],
            )
        elif len(others) > _COLUMNS_SIDE_BY_SIDE:
            self.once, self.twice = (
                list(key),
                [pair for pair in others if pair.number in found.by_column or pair.allowances],
            )
        else:
            self.once, self.twice = list(key), others

    def table(self, title: str, where: str, total: int, space: Workspace) -> EvidenceTable:
        headings = [Heading("Finding")]
        headings += [Heading(pair.name, pair.names, _numeric(pair)) for pair in self.once]
        for pair in self.twice:
            headings += [
                Heading(f"{pair.values[side].name} ({self.words[side]})", pair.names, _numeric(pair)) for side in SIDES
            ]
            headings += [Heading(f"{pair.name} variance", pair.names)] if pair.allowances else []
        once = [f"if(in_source, {_text(pair, SOURCE)}, {_text(pair, TARGET)})" for pair in self.once]
        twice = [
            each
            for pair in self.twice
            for each in (*pair.cells, f"d{pair.number}" if pair.number in self.found.by_column else "false")
        ]
        order = in_order([*once, *(_text(pair, side) for pair in self.twice for side in SIDES), "in_target"])
        cells = ", ".join(["in_source", "in_target", "differs", *once, *twice])
        sql = f"select {cells} from {self.found.table} where {where} order by {order}"
        return table_of(title, headings, sql, total, space, self._show)

    def _show(self, row: tuple[Any, ...]) -> Line:
        in_source, in_target, differs, *cells = row
        shown: list[str | None] = ["Different" if differs else "Equal", *cells[: len(self.once)]]
        marked = []
        if not (in_source and in_target):
            shown[0] = "Missing" if in_source else "Extra"
            marked = list(range(1, len(shown)))
        for position, pair in enumerate(self.twice):
            start = len(self.once) + 3 * position
            *both, at_fault = cells[start : start + 3]
            marked += [len(shown), len(shown) + 1] if at_fault else []
            shown += [pair.values[side].split(both[side])[1] if row[side] else "" for side in SIDES]
            if pair.allowances:
                shown.append(variance(pair, both))
                shown[0] = "Within tolerance" if shown[0] == "Equal" and shown[-1] not in ("", "0") else shown[0]
        return tuple(shown), marked


def variance(pair: Pair, cells: Sequence[str | None]) -> str:
    """The target less the source: +10 (5.0%)."""
    source, target = (pair.form(side, cells[side]) for side in SIDES)
    if not source or not (apart := gap_between(source, target)):
        return ""
    gap, share = apart
    size = plain(gap.copy_abs()) if family_of(source) is Family.NUMBER else shown_length(gap.copy_abs())
    return f"{'+-'[gap < 0]}{size}{f' ({share})' if share else ''}" if gap else "0"


def repeated_keys(key: Sequence[Pair], side: int, table: str, total: int, word: str, space: Workspace) -> EvidenceTable:
    cells = [_text(pair, side) for pair in key]
    headings = [*(Heading(pair.name, pair.names, _numeric(pair)) for pair in key), Heading("Rows", numeric=True)]
    sql = f"select {', '.join(cells)}, n::varchar from {table} order by {in_order(cells)}"
    return table_of(f"Keys repeated in the {word}", headings, sql, total, space, lambda row: (row, range(len(key))))


def _text(pair: Pair, side: int) -> str:
    return pair.values[side].untagged_sql(pair.cells[side])


def _numeric(pair: Pair) -> bool:
    return Family.NUMBER in pair.families and all(each.kinds <= NUMBERS for each in pair.values)
