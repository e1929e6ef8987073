"""Lay a record out stage by stage, and mark the values that changed."""

from collections.abc import Sequence

from xltest.checks.measure import same_value
from xltest.model.cases import Stage
from xltest.model.results import EvidenceTable
from xltest.model.table import Column, Row, Table
from xltest.trace.fields import Fields
from xltest.workspace import Workspace

ABSENT = "(not there)"
ROWS_A_STAGE = 4  # Enough for a record's history rows, and few enough to fit side by side.

Sighted = tuple[str | None, Column, Table]


def side_by_side(sightings: Sequence[tuple[Stage, Table]], fields: Fields, space: Workspace) -> EvidenceTable:
    """A line for each row found at each stage. A value is marked if no row had it when its field was last seen."""
    lines: list[Row] = []
    marked: set[tuple[int, int]] = set()
    blank: set[tuple[int, int]] = set()
    last_seen: dict[int, list[Sighted]] = {}
    for stage, rows in sightings:
        if not rows.count:
            marked.add((len(lines), 0))
            blank.update((len(lines), index + 1) for index in range(len(fields.all)))
            lines.append((f"{stage.name} {ABSENT}", *[""] * len(fields.all)))
        here = {
            index: [(row[position], rows.columns[position], rows) for row in rows.head]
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
                value, column, _ = sighted = here[index][number]
                earlier = last_seen.get(index)
                if earlier and not any(same_value(*each, *sighted, stage.options, space) for each in earlier):
                    marked.add((len(lines), len(line)))
                line.append(value and column.untag(value)[1])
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
