"""Fetch what a row's conditions need to see, and no more."""

import time
from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace

from xltest import checks, sql
from xltest.model.cases import Case, Comparison
from xltest.model.expected import (
    Agreement,
    Changes,
    ExactRows,
    Exists,
    ExistsIn,
    Fails,
    ForReview,
    Says,
    SidesMatch,
    Succeeds,
)
from xltest.model.observations import Absent, Executed, Fetched, Reading, TwoSides
from xltest.model.problems import NotFound, Rejected
from xltest.model.rows import Rows
from xltest.model.sides import Options, Query, Side, TableName
from xltest.runner.context import Context
from xltest.runner.disclosure import Disclosure
from xltest.sources.sides import Reader
from xltest.workspace import Workspace


class Observer:
    def __init__(self, case: Case, reader: Reader, space: Workspace, context: Context, disclosure: Disclosure) -> None:
        self._case = case
        self._reader = reader
        self._space = space
        self._context = context
        self._disclosure = disclosure

    def rows(self, side: Side, *, whole: bool, options: Options | None = None) -> Rows:
        case = self._case
        if isinstance(side, Query):
            self._disclosure.ran(side, self._space)
        rows = self._reader.rows(
            side, self._space, whole=whole, options=options or case.options, results=case.reads_results
        )
        self._disclosure.saw(rows)
        return rows

    def one(self, side: Side, before: Rows | None) -> Fetched | Absent | Executed:
        case = self._case
        whole = checks.needs_every_row(case) or case.id in self._context.wanted
        self._reader.connect(side, self._space)
        started = time.perf_counter()
        try:
            rows = self._statement(side, whole) if isinstance(side, Query) else self.rows(side, whole=whole)
        except NotFound as error:
            if isinstance(side, Query) or not self._expects(Exists):
                raise
            return Absent(str(error))
        except Rejected as error:
            self._disclosure.met(error)
            # Prose beside a statement that writes may well describe its rejection.
            if not (self._expects(Fails, Says, Succeeds) or (case.writes and self._expects(ForReview))):
                raise
            return Executed(time.perf_counter() - started, rejection=str(error))
        seconds = time.perf_counter() - started
        if isinstance(rows, Executed):
            return rows
        fetched = Fetched(rows, seconds, self._context.now(), before, self._others())
        if self._expects(ExactRows, Changes):
            reading = self._described(side, rows, self._shape(side))
            return replace(fetched, key=reading.grouped_by or reading.primary_key, aggregate=reading.aggregate)
        return fetched

    def two(self, comparison: Comparison) -> TwoSides:
        source, target = comparison.source, comparison.target
        for side in (source, target):
            self._reader.connect(side, self._space)
            if isinstance(side, Query):
                self._disclosure.ran(side, self._space)
        started = time.perf_counter()
        if _connection(source) == _connection(target) != "":
            readings = self._reading(source), self._reading(target)
        else:
            with ThreadPoolExecutor(1) as pool:
                coming = pool.submit(self._reading, source)
                try:
                    target_reading = self._reading(target)
                except Exception as error:
                    self._space.stop(error)  # There is no point in waiting for the other side.
                    raise
                readings = coming.result(), target_reading
        return TwoSides(*readings, time.perf_counter() - started)

    def _expects(self, *kinds: type) -> bool:
        return any(isinstance(line, kinds) for line in self._case.expected)

    def _agreements(self) -> set[Agreement | None]:
        """With None for a line of any other kind."""
        return {line.agreement if isinstance(line, SidesMatch) else None for line in self._case.expected}

    def _statement(self, query: Query, whole: bool) -> Rows | Executed:
        case = self._case
        self._disclosure.ran(query, self._space)
        outcome = self._reader.run(query, self._space, whole=whole, options=case.options, results=case.reads_results)
        if isinstance(outcome, Rows):
            self._disclosure.saw(outcome)
        return outcome

    def _others(self) -> dict[Side, Rows]:
        others: dict[Side, Rows] = {}
        referred: dict[TableName, dict[str, None]] = {}
        for line in self._case.expected:
            if isinstance(line, ExactRows):
                others[line.golden] = self.rows(line.golden, whole=True)
            elif isinstance(line, ExistsIn):
                referred.setdefault(line.table, {})[line.other] = None
                self._disclosure.renames([(line.column, line.other)])
        for table, columns in referred.items():
            query = self._reader.session(table.connection).table_sql(table.name, self._space, list(columns))
            others[table] = self._reader.rows(Query(query, table.connection), self._space, whole=True)
        return others

    def _shape(self, side: Side) -> sql.Shape | None:
        if isinstance(side, Query):
            return sql.shape(side.sql, self._context.settings.dialect(side.connection))
        return None

    def _reading(self, side: Side) -> Reading:
        shape = self._shape(side)
        # Only a query that certainly lists plain rows can be counted without being read.
        plain = not isinstance(side, Query) or (shape is not None and not _aggregates(shape))
        enough = {Agreement.COUNTS, Agreement.COLUMNS} if plain else {Agreement.COLUMNS}
        whole = not self._agreements() <= enough
        return self._described(side, self.rows(side, whole=whole), shape)

    def _described(self, side: Side, rows: Rows, shape: sql.Shape | None) -> Reading:
        if not isinstance(side, Query | TableName):
            return Reading(rows)
        reading = Reading(rows, dialect=self._context.settings.dialect(side.connection))
        if isinstance(side, TableName):
            if self._case.pairing.key and Agreement.COLUMNS not in self._agreements():
                return reading
            schema = self._reader.session(side.connection).schema(side.name, self._space)
            return replace(reading, primary_key=schema.primary_key, declared=schema.columns)
        if shape is None:
            # A query that cannot be parsed may be an aggregate. Its one row must then not pass as a count of 1.
            return replace(reading, aggregate=True)
        grouped_by = tuple(rows.columns[position].name for position in shape.group_by)
        return replace(reading, aggregate=_aggregates(shape), count_only=shape.count_only, grouped_by=grouped_by)


def _aggregates(shape: sql.Shape) -> bool:
    return shape.aggregate or shape.grouped or shape.count_only


def _connection(side: Side) -> str:
    return side.connection if isinstance(side, Query | TableName) else ""
