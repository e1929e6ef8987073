"""Fetch what a row's checks need to see, and no more."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from xltest import sql, trace
from xltest.checks.check import Need, needs_of
from xltest.checks.column_rules import ExistsIn
from xltest.checks.contents import shared_counts
from xltest.checks.match import SidesMatch
from xltest.model import LOCAL
from xltest.model.cases import Comparison, Stage
from xltest.model.observations import Absent, Executed, Fetched, FetchedSide, Journey, TwoSides
from xltest.model.problems import CannotCheck, NotFound, Rejected
from xltest.model.quoted_data import data
from xltest.model.results import Judgement
from xltest.model.table import Counted, Table
from xltest.sources.query import Query
from xltest.sources.source import Request, Source

if TYPE_CHECKING:
    from xltest.pushdown.plan import AlreadyRead
    from xltest.runner.step import Step


def fetch(step: "Step", side: Source, before: Table | None) -> Fetched | Absent | Executed:
    case, space, needs, now = step.case, step.space, needs_of(step.case), step.context.now
    wanted_later = case.id in step.context.wanted
    # A statement that writes cannot be run again for its evidence.
    keeps_evidence = bool(step.context.evidence) and Need.EVIDENCE in needs and side.writes(step.context.settings)
    whole = Need.EVERY_ROW in needs or Need.BAD_ROWS in needs or wanted_later or keeps_evidence
    step.reader.connect(side, space)
    started = time.perf_counter()
    pushed = None
    if whole and side.table and not wanted_later:
        pushed = _push_down(step, [side], lambda rows: Fetched(rows, 0, now()))
    unused = dict(space.unused)
    try:
        rows = (pushed and pushed.sides.get(side)) or step.execute(side, whole=whole)
    except NotFound as error:
        if side.sql or Need.ABSENCE not in needs:
            raise
        return Absent(str(error))
    except Rejected as error:
        step.masking.note_error(error)
        if not (Need.REJECTION in needs or (case.writes and Need.REJECTED_WRITE in needs)):
            raise
        return Executed(time.perf_counter() - started, rejection=str(error), constraint=error.constraint)
    seconds = time.perf_counter() - started
    if isinstance(rows, Executed):
        return rows
    if not (side.connection or whole or case.save_as) and {check.needs for check in case.expected} == {Need.ABSENCE}:
        # That a file is there does not rest on how it was read.
        space.unused, rows = unused, replace(rows, doubts=())
    if not whole and rows.count > len(rows.head) and _needs_rest(step, Fetched(rows, seconds, now(), query=side.sql)):
        rows = _read_again(step, side, rows)
    count_only = Need.RUN_TIME in needs and (shape := _shape(step, side)) is not None and shape.count_only
    others, by_rule = _others(step, pushed), pushed.by_rule if pushed else {}
    fetched = Fetched(rows, seconds, now(), before, others, by_rule=by_rule, query=side.sql, count_only=count_only)
    if Need.KEY in needs:
        reading = _described(step, side, rows)
        return replace(fetched, key=reading.grouped_by or reading.primary_key, aggregate=reading.aggregate)
    return fetched


def fetch_both(step: "Step", comparison: Comparison) -> TwoSides:
    sides = source, target = comparison.source, comparison.target
    for side in sides:
        step.reader.connect(side, step.space)
        step.masking.note_statement(side, step.space)  # In this order, whichever is read first.
    started = time.perf_counter()
    pushed = None

    def observe(left: Table, right: Table) -> TwoSides:
        return TwoSides(_described(step, source, left), _described(step, target, right), 0)

    def read(side: Source) -> FetchedSide:
        rows = (pushed and pushed.sides.get(side)) or step.read(side, whole=_needs_every_row(step, side))
        return _described(step, side, rows)

    if source.connection == target.connection != "":
        if all(_needs_every_row(step, side) for side in sides):
            pushed = _push_down(step, sides, observe)
        left, right = read(source), read(target)
    else:
        with ThreadPoolExecutor(1) as pool:
            coming = pool.submit(read, source)
            try:
                right = read(target)
            except Exception as error:
                step.space.stop(error)  # There is no point in waiting for the other side.
                raise
            left = coming.result()
    if Need.COUNTS in needs_of(step.case) and shared_counts(step.case, left.rows, right.rows):
        # Their figures are compared too.
        left = replace(left, rows=_read_again(step, source, left.rows))
        right = replace(right, rows=_read_again(step, target, right.rows))
    return TwoSides(left, right, time.perf_counter() - started)


def _needs_rest(step: "Step", first: Fetched) -> bool:
    case = step.case
    if any(check.needs_rest(first, case) for check in case.expected):
        return True
    listing = [check for check in case.expected if step.context.evidence and Need.EVIDENCE in check.needs]
    return any(check.judge(first, case, step.space).tables for check in listing)


def _read_again(step: "Step", side: Source, rows: Table) -> Table:
    """Whole, if they were only counted. A statement that writes is never run twice."""
    is_due = isinstance(rows.storage, Counted) and not side.writes(step.context.settings)
    return step.read(side, whole=True) if is_due else rows


def _push_down(
    step: "Step", sides: Sequence[Source], observe: Callable[..., Fetched | TwoSides]
) -> "AlreadyRead | None":
    needs = needs_of(step.case)
    # A count that fails has every row for its evidence.
    lists_rows = step.context.evidence and Need.EVIDENCE in needs
    if not step.case.expected or lists_rows or Need.EVERY_ROW in needs or Need.RUN_TIME in needs:
        return None
    from xltest.pushdown.plan import push_down

    pushed = push_down(step.case, sides, step.reader, step.space, observe)
    for rows in pushed.sides.values() if pushed else ():
        step.masking.note_table(rows)
    return pushed


def _others(step: "Step", pushed: "AlreadyRead | None") -> dict[Source, Table]:
    others: dict[Source, Table] = {}
    referred: dict[Source, dict[str, None]] = {}
    for check in step.case.expected:
        if isinstance(check, ExistsIn):
            referred.setdefault(check.table, {})[check.other] = None
            step.masking.note_pairs([(check.column, check.other)])
        elif source := check.other_source:
            others[source] = step.read(source, whole=True)
    if pushed and pushed.referred:
        return dict(pushed.referred)
    for table, columns in referred.items():
        query = step.reader.session(table.connection).table_sql(table.table, step.space, list(columns))
        others[table] = Query(query, table.connection).read(Request(step.reader, step.space, whole=True))
    return others


def _shape(step: "Step", side: Source) -> sql.Shape | None:
    return sql.shape(side.sql, step.context.settings.dialect(side.connection)) if side.sql else None


def _needs_every_row(step: "Step", side: Source) -> bool:
    shape = _shape(step, side)
    # Only a query that certainly lists plain rows can be counted without being read.
    plain = not side.sql or (shape is not None and not _aggregates(shape))
    enough = {Need.COUNTS, Need.SCHEMA} if plain else {Need.SCHEMA}
    return any(check.needs not in enough for check in step.case.expected)


def _described(step: "Step", side: Source, rows: Table) -> FetchedSide:
    if not side.connection:
        return FetchedSide(rows)
    reading = FetchedSide(rows, dialect=step.context.settings.dialect(side.connection).name)
    if side.table:
        session = step.reader.session(side.connection)
        if Need.SCHEMA in needs_of(step.case):
            schema = session.schema(side.table, step.space)
            return replace(reading, primary_key=schema.primary_key, declared=schema.columns)
        # Only the target's key pairs rows.
        subject = step.case.subject
        if step.case.pairing.key or (isinstance(subject, Comparison) and side != subject.target):
            return reading
        return replace(reading, primary_key=session.primary_key(side.table, step.space))
    if (shape := _shape(step, side)) is None:
        # A query that cannot be parsed may be an aggregate. Its one row must then not pass as a count of 1.
        return replace(reading, aggregate=True)
    grouped_by = tuple(rows.columns[position].name for position in shape.group_by)
    return replace(reading, aggregate=_aggregates(shape), count_only=shape.count_only, grouped_by=grouped_by)


def _aggregates(shape: sql.Shape) -> bool:
    return shape.aggregate or shape.grouped or shape.count_only


def sides_are_the_same(step: "Step", comparison: Comparison) -> bool:
    """Whether both sides are one thing under two spellings or addresses, which only the databases know."""
    case, reader, space = step.case, step.reader, step.space
    source, target, settings = comparison.source, comparison.target, reader.sources.settings
    if case.pairing.map:
        return False  # It may hold one column against another.
    if not (source.connection or target.connection) and source.files() and target.files():
        return [*map(settings.folders.find, source.files())] == [*map(settings.folders.find, target.files())]
    if not (source.connection and target.connection):
        return False
    dialect = settings.dialect(source.connection)
    if LOCAL in (source.connection, target.connection) or dialect != settings.dialect(target.connection):
        return False
    first, second = reader.session(source.connection), reader.session(target.connection)
    if first is not second and first.place(space) != second.place(space):
        return False
    texts = [each.sql or f"select * from {sql.quote(each.table, dialect)}" for each in (source, target)]
    tables, others = (sql.table_names(text, dialect) for text in texts)
    with suppress(CannotCheck):  # A name that is no table's.
        same = (first.identity(a, space) == second.identity(b, space) for a, b in zip(tables, others, strict=True))
        if tables and len(tables) == len(others) and all(same):
            from xltest.sql.analyse import ask_the_same

            counting = all(check.needs == Need.COUNTS for check in case.expected if isinstance(check, SidesMatch))
            return ask_the_same(texts[0], texts[1], dialect, counting=counting)
    return False


def stages_of(step: "Step", stop_at: str | None = None) -> list[Stage]:
    stages = trace.until(step.context.stages(), stop_at)
    return [replace(stage, side=stage.side.fill(step.variables)) for stage in stages]


def fetch_trace(step: "Step", condition: str, stop_at: str | None = None) -> Journey:
    stages = stages_of(step, stop_at)
    for stage in stages:
        step.masking.note_query(stage.side, step.space)
    return trace.follow(stages, condition, step.reader, step.space)


def trace_first_missing(step: "Step", judgement: Judgement, comparison: Comparison) -> Judgement:
    """The comparison's verdict stands whatever the trace finds, also if the stages are about other data."""
    condition = trace.condition_for(judgement.first_missing)
    try:
        stages = stages_of(step)
        if not any(trace.is_a_stage(side, stages, step.reader) for side in (comparison.source, comparison.target)):
            return judgement
        journey = fetch_trace(step, condition)
    except CannotCheck:
        return judgement
    if not journey.dropped_at:
        return judgement
    step.masking.note_columns(name for names in journey.table.origins for name in names)
    said = f"The first missing row{data(f' ({condition})')} was dropped at {journey.dropped_at}."
    return replace(judgement, actual=f"{judgement.actual}\n{said}", tables=(*judgement.tables, journey.table))
