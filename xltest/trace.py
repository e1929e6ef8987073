"""Follow a record through the stages of a load. Nothing here writes, even on a writable connection."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec import Struct
from msgspec.structs import replace

from xltest import sql
from xltest.compare.column_pair import SOURCE, TARGET, Pair
from xltest.databases.duckdb import DuckDB
from xltest.model import LOCAL
from xltest.model.cases import Stage
from xltest.model.observations import Journey
from xltest.model.problems import CannotCheck, did_you_mean
from xltest.model.results import EvidenceTable
from xltest.model.table import Column, Doubt, InMemory, Kind, Row, Table, plain_name
from xltest.sources.query import Query
from xltest.sources.reader import Reader
from xltest.sources.source import EarlierResults, Request, Source
from xltest.table.column import Values
from xltest.table.settle_format import Formats
from xltest.workspace import Workspace

ABSENT = "(not there)"
ROWS_A_STAGE = 4  # Enough for a record's history rows, and few enough to fit side by side.


class TracedField(Struct):
    names: list[str]  # In the order met. The last is its name now.
    positions: dict[str, int] = {}  # By stage.


class Fields:
    def __init__(self) -> None:
        self.all: list[TracedField] = []

    def meet(self, stage: Stage, columns: Sequence[Column]) -> None:
        """Take in the next stage's columns. One continues the field that Map names, or else that of its own name."""
        names = [column.name for column in columns]
        here = {plain_name(name) for name in names}
        renamed: dict[str, TracedField] = {}
        for before, after in stage.map:
            field = self._now_called(before) or self.first_called(before)
            if field is None:
                known = [each.names[-1] for each in self.all]
                raise CannotCheck(f"Map names '{before}', which no earlier stage has. {did_you_mean(before, known)}")
            if plain_name(after) not in here:
                raise CannotCheck(f"Map names '{after}', which this stage does not have. {did_you_mean(after, names)}")
            renamed[plain_name(after)] = field
        for position, name in enumerate(names):
            field = renamed.get(plain_name(name)) or self._now_called(name)
            taken = plain_name(name) not in renamed and any(field is each for each in renamed.values())
            if field is None or taken or stage.name in field.positions:
                field = TracedField([name])
                self.all.append(field)
            elif plain_name(name) != plain_name(field.names[-1]):
                field.names.append(name)
            field.positions[stage.name] = position

    def first_called(self, name: str) -> TracedField | None:
        """The field that a condition means. It is the same one at every stage, whatever takes the name later."""
        return next((field for field in self.all if plain_name(name) in map(plain_name, field.names)), None)

    def _now_called(self, name: str) -> TracedField | None:
        return next((field for field in reversed(self.all) if plain_name(name) == plain_name(field.names[-1])), None)


def until(stages: Sequence[Stage], last: str | None) -> Sequence[Stage]:
    """The stages up to and including `last`."""
    names = [stage.name.casefold() for stage in stages]
    if not stages:
        raise CannotCheck("There are no stages. Add a sheet named Stages, with the columns Stage and Input.")
    if last is not None and last.casefold() not in names:
        raise CannotCheck(f"There is no stage '{last}'. {did_you_mean(last, (stage.name for stage in stages))}")
    return stages if last is None else stages[: names.index(last.casefold()) + 1]


def count(stages: Sequence[Stage], reader: Reader, space: Workspace) -> tuple[tuple[str, int], ...]:
    counts = []
    for stage in stages:
        with _at(stage):
            counts.append((stage.name, _read(stage.side, stage, reader, space).count))
    return tuple(counts)


def follow(stages: Sequence[Stage], condition: str, reader: Reader, space: Workspace) -> Journey:
    fields = Fields()
    found = []
    for stage in stages:
        with _at(stage):
            found.append((stage, _find(stage, condition, fields, reader, space)))
    counts = tuple((stage.name, rows.count) for stage, rows in found)
    return Journey(counts, _side_by_side(found, fields, space))


def condition_for(key: Sequence[tuple[str, str | None]]) -> str:
    return " and ".join(
        f"{name if name.isidentifier() else sql.quote(name, DuckDB.dialect)} "
        + ("is null" if value is None else f"= {sql.text_literal(value, DuckDB.dialect)}")
        for name, value in key
    )


def is_a_stage(side: Source, stages: Sequence[Stage], reader: Reader) -> bool:
    """Whether a side reads what one of the stages reads."""

    def read_by(side: Source) -> set[object]:
        if side.table:
            return {(side.connection, sql.name_parts(side.table)[-1][0].casefold())}
        if side.sql:
            names = sql.table_names(side.sql, reader.sources.settings.dialect(side.connection))
            return {(side.connection, name.rpartition(".")[2].casefold()) for name in names}
        return {side}

    return any(read_by(side) & read_by(stage.side) for stage in stages)


@contextmanager
def _at(stage: Stage) -> Iterator[None]:
    try:
        yield
    except CannotCheck as error:
        raise CannotCheck(f"Stage {stage.name}: {error.message}") from error


def _read(side: Source, stage: Stage, reader: Reader, space: Workspace, results: EarlierResults = ()) -> Table:
    if side.writes(reader.sources.settings):
        raise CannotCheck("A trace only reads, and this SQL may write.")
    return side.read(Request(reader, space, whole=False, options=stage.options, results=results))


def _find(stage: Stage, condition: str, fields: Fields, reader: Reader, space: Workspace) -> Table:
    """The stage's rows that meet the condition. Its own database looks for them, so only they travel."""
    side = stage.side
    results: EarlierResults = ()
    if side.table:
        side = Query(reader.session(side.connection).table_sql(side.table, space), side.connection)
    elif not side.sql:
        kept = f"stage {reader.sources.scratch.new_name()}"
        rows = side.read(Request(reader, space, whole=True, options=stage.options))
        for doubt, why in rows.doubts:
            # The condition names a column, which settles the names. Only a test for NULL could find an empty record.
            if doubt in (Doubt.EMPTY_RECORD, Doubt.EMPTY_END) and re.search(r"(?i)null|coalesce", condition):
                space.stop_pass(why)
        reader.sources.local.keep(kept, rows, space)
        side, results = Query("select * from stage_rows", LOCAL), [("stage_rows", kept)]

    def where(test: str) -> Table:
        # Line breaks end any comment that the stage's query or the condition finishes with.
        query = Query(f"select * from (\n{side.sql}\n) traced where (\n{test}\n)", side.connection)
        return _read(query, stage, reader, space, results)

    columns = where("1 = 0").columns
    fields.meet(stage, columns)

    def name_here(name: str) -> str | None:
        field = fields.first_called(name)
        if field and stage.name not in field.positions:
            raise CannotCheck(f"It has no column '{name}'. If it is renamed here, write '{name} = new_name' under Map.")
        return columns[field.positions[stage.name]].name if field else None

    return where(sql.rename(condition, name_here, reader.sources.settings.dialect(side.connection)))


def _side_by_side(found: Sequence[tuple[Stage, Table]], fields: Fields, space: Workspace) -> EvidenceTable:
    """A line for each row found at each stage. A value is marked if no row had it when its field was last seen."""
    lines: list[dict[int, str | None]] = []  # By column, for those that the stage has.
    marked: set[tuple[int, int]] = set()
    last_seen: dict[int, list[Values]] = {}
    for stage, rows in found:
        here = {
            column: [_cell(rows, row, field.positions[stage.name], space) for row in rows.head]
            for column, field in enumerate(fields.all, 1)
            if rows.count and stage.name in field.positions
        }
        if not rows.count:
            marked.add((len(lines), 0))
            lines.append({0: f"{stage.name} {ABSENT}"})
        for number in range(min(rows.count, ROWS_A_STAGE)):
            lines.append({0: stage.name if rows.count == 1 else f"{stage.name} ({number + 1} of {rows.count:,})"})
            for column, cells in here.items():
                cell, earlier = cells[number], last_seen.get(column)
                lines[-1][column] = cell.head[0][1]
                if earlier and not any(_same(each, cell, Formats(stage.options)) for each in earlier):
                    marked.add((len(lines) - 1, column))
        last_seen |= here
    columns = range(len(fields.all) + 1)
    return EvidenceTable(
        "The record at each stage",
        ("Stage", *(" → ".join(field.names) for field in fields.all)),
        tuple(tuple(line.get(column, "") for column in columns) for line in lines),
        len(lines),
        ((), *(tuple(field.names) for field in fields.all)),
        frozenset(marked),
        blank=frozenset((at, column) for at, line in enumerate(lines) for column in columns if column not in line),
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
