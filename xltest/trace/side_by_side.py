"""Lay a record out stage by stage, and mark the values that changed."""

from collections.abc import Sequence

from msgspec.structs import replace

from xltest.compare.column_pair import SOURCE, TARGET, Pair
from xltest.model.cases import Stage
from xltest.model.problems import CannotCheck
from xltest.model.results import EvidenceTable
from xltest.model.table import InMemory, Kind, Row, Table
from xltest.table.column import Values
from xltest.table.settle_format import Formats
from xltest.trace.fields import Fields
from xltest.workspace import Workspace

ABSENT = "(not there)"
ROWS_A_STAGE = 4  # Enough for a record's history rows, and few enough to fit side by side.


def side_by_side(found: Sequence[tuple[Stage, Table]], fields: Fields, space: Workspace) -> EvidenceTable:
    """A line for each row found at each stage. A value is marked if no row had it when its field was last seen."""
    lines: list[Row] = []
    marked: set[tuple[int, int]] = set()
    blank: set[tuple[int, int]] = set()
    last_seen: dict[int, list[Values]] = {}
    for stage, rows in found:
        if not rows.count:
            marked.add((len(lines), 0))
            blank.update((len(lines), index + 1) for index in range(len(fields.all)))
            lines.append((f"{stage.name} {ABSENT}", *[""] * len(fields.all)))
        here = {
            index: [_cell(rows, row, position, space) for row in rows.head]
            for index, field in enumerate(fields.all)
            if rows.count and (position := field.positions.get(stage.name)) is not None
        }
        for number in range(min(rows.count, ROWS_A_STAGE)):
            line: list[str | None] = [
                stage.name if rows.count == 1 else f"{stage.name} ({number + 1} of {rows.count:,})"
            ]
            for index in range(len(fields.all)):
                if index not in here:
                    blank.add((len(lines), len(line)))
                    line.append("")
                    continue
                cell, earlier = here[index][number], last_seen.get(index)
                if earlier and not any(_same(each, cell, Formats(stage.options)) for each in earlier):
                    marked.add((len(lines), len(line)))
                line.append(cell.head[0][1])
            lines.append(tuple(line))
        last_seen |= here
    return EvidenceTable(
        "The record at each stage",
        ("Stage", *(" → ".join(field.names) for field in fields.all)),
        tuple(lines),
        len(lines),
        ((), *(tuple(field.names) for field in fields.all)),
        frozenset(marked),
        blank=frozenset(blank),
    )


def _cell(rows: Table, row: Row, position: int, space: Workspace) -> Values:
    """A column that starts with this row's value. The first rows follow, as they settle how its text is read."""
    head = (row,) if rows.columns[position].kind is Kind.MIXED else (row, *rows.head)
    return Values(replace(rows, count=len(head), head=head, storage=InMemory()), position, space)


def _same(one: Values, other: Values, formats: Formats) -> bool:
    """As a comparison would find them. If their format is in doubt, only the same text is the same value."""
    left, right = (each.rows.head[0][each.index] for each in (one, other))
    try:
        pair = Pair(0, one, other, formats)
    except CannotCheck:
        return left == right
    return pair.canonical(SOURCE, left) == pair.canonical(TARGET, right)
