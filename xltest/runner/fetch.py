"""Fetch what a row's conditions need to see, and no more."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from msgspec.structs import replace

from xltest import sql
from xltest.checks.check import Check, Need, needs_of
from xltest.checks.contents import shared_counts
from xltest.model.cases import Case, Comparison
from xltest.model.observations import Absent, Executed, Fetched, Reading, TwoSides
from xltest.model.problems import NotFound, Rejected
from xltest.model.table import Counted, Table
from xltest.runner.context import Context
from xltest.runner.masking import Masking
from xltest.sources.query import Query
from xltest.sources.reader import Reader
from xltest.sources.source import Request, Source
from xltest.workspace import Workspace

if TYPE_CHECKING:
    from xltest.pushdown.plan import AlreadyRead


class Observer:
    def __init__(self, case: Case, reader: Reader, space: Workspace, context: Context, masking: Masking) -> None:
        self._case = case
        self._needs = needs_of(case)
        self._reader = reader
        self._space = space
        self._context = context
        self._masking = masking
        self._pushed: AlreadyRead | None = None

    def rows(self, side: Source, *, whole: bool) -> Table:
        case = self._case
        if side.sql:
            self._masking.ran(side, self._space)
        rows = self._pushed.sides.get(side) if self._pushed else None
        rows = rows or side.read(Request(self._reader, self._space, whole, case.options, case.reads_results))
        self._masking.saw(rows)
        return rows

    def one(self, side: Source, before: Table | None) -> Fetched | Absent | Executed:
        case = self._case
        whole = Need.EVERY_ROW in self._needs or case.id in self._context.wanted
        self._reader.connect(side, self._space)
        started = time.perf_counter()
        if whole and side.table and case.id not in self._context.wanted:
            self._push_down([side], lambda rows: Fetched(rows, 0, self._context.now()))
        unused = dict(self._space.unused)
        try:
            rows = self._statement(side, whole) if side.sql else self.rows(side, whole=whole)
        except NotFound as error:
            if side.sql or Need.ABSENCE not in self._needs:
                raise
            return Absent(str(error))
        except Rejected as error:
            self._masking.met(error)
            if not (Need.REJECTION in self._needs or (case.writes and Need.REJECTED_WRITE in self._needs)):
                raise
            return Executed(time.perf_counter() - started, rejection=str(error), constraint=error.constraint)
        seconds = time.perf_counter() - started
        if isinstance(rows, Executed):
            return rows
        if (
            not side.connection
            and {check.needs for check in case.expected} == {Need.ABSENCE}
            and not (whole or case.save_as)
        ):
            # That a file is there does not rest on how it was read.
            self._space.unused, rows = unused, replace(rows, doubts=())
        query = side.sql
        if (
            not whole
            and rows.count > len(rows.head)
            and any(check.needs_rest(rows, query, case) for check in case.expected)
            and not side.writes(self._context.settings)
        ):
            rows = self.rows(side, whole=True)
        count_only = Need.RUN_TIME in self._needs and (shape := self._shape(side)) is not None and shape.count_only
        fetched = Fetched(
            rows, seconds, self._context.now(), before, self._others(), query=query, count_only=count_only
        )
        if self._pushed:
            fetched = replace(fetched, by_rule=self._pushed.by_rule)
        if Need.KEY in self._needs:
            reading = self._described(side, rows)
            return replace(fetched, key=reading.grouped_by or reading.primary_key, aggregate=reading.aggregate)
        return fetched

    def two(self, comparison: Comparison) -> TwoSides:
        source, target = comparison.source, comparison.target
        for side in (source, target):
            self._reader.connect(side, self._space)
            if side.sql:
                self._masking.ran(side, self._space)
        started = time.perf_counter()
        if source.connection == target.connection != "":
            readings = self._on_one_connection(source, target)
        else:
            with ThreadPoolExecutor(1) as pool:
                coming = pool.submit(self._reading, source)
                try:
                    target_reading = self._reading(target)
                except Exception as error:
                    self._space.stop(error)  # There is no point in waiting for the other side.
                    raise
                readings = coming.result(), target_reading
        if Need.COUNTS in self._needs and shared_counts(self._case, readings[0].rows, readings[1].rows):
            # Their figures are compared too.
            readings = self._whole(source, readings[0]), self._whole(target, readings[1])
        return TwoSides(*readings, time.perf_counter() - started)

    def _whole(self, side: Source, reading: Reading) -> Reading:
        rows = reading.rows
        if not isinstance(rows.storage, Counted) or side.writes(self._context.settings):
            return reading
        return replace(reading, rows=self.rows(side, whole=True))

    def _push_down(self, sides: Sequence[Source], observe: Callable[..., Fetched | TwoSides]) -> None:
        lines = self._case.expected
        # A count that fails has every row for its evidence.
        lists_rows = self._context.evidence and Need.EVIDENCE in self._needs
        if lines and not lists_rows and all(type(line).server_filter is not Check.server_filter for line in lines):
            from xltest.pushdown.plan import push_down

            self._pushed = push_down(self._case, sides, self._reader, self._space, observe)

    def _on_one_connection(self, source: Source, target: Source) -> tuple[Reading, Reading]:
        def observe(left: Table, right: Table) -> TwoSides:
            return TwoSides(self._described(source, left), self._described(target, right), 0)

        if self._needs_every_row(source) and self._needs_every_row(target):
            self._push_down([source, target], observe)
        return self._reading(source), self._reading(target)

    def _statement(self, query: Source, whole: bool) -> Table | Executed:
        case = self._case
        self._masking.ran(query, self._space)
        outcome = query.run(Request(self._reader, self._space, whole, case.options, case.reads_results))
        if isinstance(outcome, Table):
            self._masking.saw(outcome)
        return outcome

    def _others(self) -> dict[Source, Table]:
        others: dict[Source, Table] = {}
        referred: dict[Source, dict[str, None]] = {}
        for check in self._case.expected:
            if (source := check.other_source) and check.joined_on:
                referred.setdefault(source, {})[check.joined_on[1]] = None
                self._masking.renames([check.joined_on])
            elif source:
                others[source] = self.rows(source, whole=True)
        if self._pushed and self._pushed.referred:
            return dict(self._pushed.referred)
        for table, columns in referred.items():
            query = self._reader.session(table.connection).table_sql(table.table, self._space, list(columns))
            others[table] = Query(query, table.connection).read(Request(self._reader, self._space, whole=True))
        return others

    def _shape(self, side: Source) -> sql.Shape | None:
        if side.sql:
            return sql.shape(side.sql, self._context.settings.dialect(side.connection))
        return None

    def _needs_every_row(self, side: Source) -> bool:
        shape = self._shape(side)
        # Only a query that certainly lists plain rows can be counted without being read.
        plain = not side.sql or (shape is not None and not _aggregates(shape))
        enough = {Need.COUNTS, Need.SCHEMA} if plain else {Need.SCHEMA}
        return any(check.needs not in enough for check in self._case.expected)

    def _reading(self, side: Source) -> Reading:
        return self._described(side, self.rows(side, whole=self._needs_every_row(side)))

    def _described(self, side: Source, rows: Table) -> Reading:
        if not side.connection:
            return Reading(rows)
        reading = Reading(rows, dialect=self._context.settings.dialect(side.connection).name)
        if side.table:
            session = self._reader.session(side.connection)
            if Need.SCHEMA in self._needs:
                schema = session.schema(side.table, self._space)
                return replace(reading, primary_key=schema.primary_key, declared=schema.columns)
            # Only the target's key pairs rows.
            subject = self._case.subject
            if self._case.pairing.key or (isinstance(subject, Comparison) and side != subject.target):
                return reading
            return replace(reading, primary_key=session.primary_key(side.table, self._space))
        if (shape := self._shape(side)) is None:
            # A query that cannot be parsed may be an aggregate. Its one row must then not pass as a count of 1.
            return replace(reading, aggregate=True)
        grouped_by = tuple(rows.columns[position].name for position in shape.group_by)
        return replace(reading, aggregate=_aggregates(shape), count_only=shape.count_only, grouped_by=grouped_by)


def _aggregates(shape: sql.Shape) -> bool:
    return shape.aggregate or shape.grouped or shape.count_only
