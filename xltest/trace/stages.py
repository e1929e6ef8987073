"""Read each stage in turn, for one record or only to count its rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from xltest import sql
from xltest.databases.duckdb import DuckDB
from xltest.model import LOCAL
from xltest.model.cases import Stage
from xltest.model.observations import Journey
from xltest.model.problems import CannotCheck, did_you_mean
from xltest.model.table import Table
from xltest.sources.query import Query
from xltest.sources.reader import Reader
from xltest.sources.source import EarlierResults, Request, Source
from xltest.trace.fields import Fields
from xltest.trace.side_by_side import side_by_side
from xltest.workspace import Workspace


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
    return Journey(counts, side_by_side(found, fields, space))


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
        raise CannotCheck(f"Stage {stage.name}: {error}", f"Stage {stage.name}: {error.discreet}") from error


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
        reader.sources.local.keep(kept, side.read(Request(reader, space, whole=True, options=stage.options)), space)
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
