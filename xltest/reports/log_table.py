"""`[log]`: append every result to a database table, and read them back."""

import re
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime

from msgspec.structs import replace

from xltest.databases.session import Session
from xltest.model.options import Options
from xltest.model.problems import CannotCheck, CannotRun, NotFound
from xltest.model.results import Outcome, Run
from xltest.model.sheets import Field
from xltest.model.table import Column, Kind, Row, Table
from xltest.model.verdicts import Verdict
from xltest.reports.wording import printable
from xltest.settings import Settings
from xltest.sql import name_parts
from xltest.table.collect import every_row
from xltest.values.dates import read_moment
from xltest.values.numbers import read_number
from xltest.workspace import Scratch, Workspace

# No name is a reserved word in any database, so that a team can query the table without quotes.
COLUMNS = (
    Column("run_id", length=36),
    Column("run_started_at", Kind.TIMESTAMP),
    Column("workbook", length=255),
    Column("environment", length=255),
    Column("run_by", length=255),
    Column("sheet", length=255),
    Column("sheet_row", Kind.INTEGER),
    Column("case_id", length=255),
    Column("purpose"),
    Column("verdict", length=10),
    Column("actual"),
    Column("executed_at", Kind.TIMESTAMP),
    Column("seconds", Kind.FLOAT),
)
TEXT_CHARACTERS = 16_000  # Fits MySQL's TEXT in any alphabet.
_LOGGED = "workbook case_id verdict executed_at run_started_at seconds environment purpose sheet_row"
_COPY_SUFFIX = re.compile(r"(\.results-[\d-]+)*(\.xls[xm])?$", re.IGNORECASE)
_VERDICTS = {verdict.value: verdict for verdict in Verdict}


def vet(settings: Settings) -> None:
    """Raise CannotRun if `[log]` cannot work. Contacts no database."""
    connection, table = settings.log_table()
    if connection in settings.flagged:
        raise CannotRun(
            f"[log] in {settings.path.name} writes to '{connection}', but a connection from --db is read-only. "
            "Give the log a connection of its own, or choose the database with --env."
        )
    try:
        name_parts(table)
    except CannotCheck as error:
        raise CannotRun(f"{settings.path}: log.table: {error}") from error


@contextmanager
def _session(settings: Settings, connection: str) -> Iterator[tuple[Session, Workspace]]:
    with Scratch() as scratch, Workspace(scratch) as space, closing(settings.new_pool()) as databases:
        yield databases.borrow(connection), space


def append(run: Run, settings: Settings) -> None:
    """All of the run's results or none. The table is created if it is missing."""
    connection, table = settings.log_table()
    rows = _rows(run)
    # `[log]` is itself the permission to write. It covers this session alone, which no row of a workbook ever uses.
    permitted = replace(settings, connections={connection: replace(settings.connections[connection], writable=True)})
    try:
        with _session(permitted, connection) as (session, space):
            _ensure_table(session, table, space)
            session.insert(table, Table(COLUMNS, len(rows), rows), Options(), space)
    except CannotCheck as error:
        raise CannotRun(f"The results were not added to the log table {table} on '{connection}': {error}") from None


def _ensure_table(session: Session, table: str, space: Workspace) -> None:
    if not _exists(session, table, space):
        try:
            session.create_table(table, COLUMNS, space)
        except CannotCheck:
            if not _exists(session, table, space):  # Another run may have been quicker.
                raise


def _exists(session: Session, table: str, space: Workspace) -> bool:
    try:
        session.table_sql(table, space)
    except NotFound:
        return False
    return True


def _rows(run: Run) -> tuple[Row, ...]:
    shared = (str(uuid.uuid4()), _utc(run.started), _text(run.name), _text(run.environment), _text(run.user))
    return tuple(
        (
            *shared,
            _text(result.case.row.sheet),
            str(result.case.row.row),
            _text(result.id),
            _text(result.case.row.text(Field.PURPOSE), TEXT_CHARACTERS),
            result.verdict.value,
            _text(result.actual, TEXT_CHARACTERS),
            _utc(result.executed_at) if result.executed_at else None,
            None if result.seconds is None else repr(round(float(result.seconds), 6)),
        )
        for result in run.results
    )


def _text(text: str, limit: int = 255) -> str | None:
    return printable(text)[:limit] or None


def _utc(moment: datetime) -> str:
    return str(moment.astimezone(UTC).replace(tzinfo=None))


def read_log(settings: Settings) -> list[Outcome]:
    """Every logged result of a case that xltest runs. If several workbooks share the log, each ID names its own."""
    connection, table = settings.log_table()
    try:
        with _session(settings, connection) as (session, space):
            rows = session.run(session.table_sql(table, space, _LOGGED.split()), space, whole=True)
            assert isinstance(rows, Table)
            logged = [entry for row in every_row(rows, space) if (entry := _entry(rows, row))]
    except NotFound:
        raise CannotRun(f"There is no log table {table} on '{connection}' yet. The first run creates it.") from None
    except CannotCheck as error:
        raise CannotRun(f"The log table {table} on '{connection}' cannot be read: {error}") from None
    logged.sort(key=lambda entry: entry[:2])
    if len({workbook for workbook, _, _ in logged}) == 1:
        return [outcome for _, _, outcome in logged]
    return [replace(outcome, id=f"{workbook}: {outcome.id}") for workbook, _, outcome in logged]


def _entry(rows: Table, row: Row) -> tuple[str, int, Outcome] | None:
    """A row's workbook, its place there, and its outcome."""
    texts = [text or "" for text in rows.untagged(row)]
    workbook, case_id, word, executed_at, started_at, seconds, environment, purpose, sheet_row = texts
    verdict, moment, took = _VERDICTS.get(word), read_moment(executed_at or started_at), read_number(seconds)
    if verdict is None or moment is None:
        raise CannotCheck(
            f"the row for '{case_id}' has no verdict or time as xltest writes them. Correct or delete it."
        )
    if verdict is Verdict.MANUAL:
        return None
    moment = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone()
    outcome = Outcome(case_id, verdict, moment, None if took is None else float(took), environment, purpose)
    return _COPY_SUFFIX.sub("", workbook), int(read_number(sheet_row) or 0), outcome
