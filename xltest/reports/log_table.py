"""`[log]`: append every result to a database table."""

import uuid
from contextlib import closing
from datetime import UTC, datetime

from msgspec.structs import replace

from xltest.databases.session import Session
from xltest.model.options import Options
from xltest.model.problems import CannotCheck, CannotRun, NotFound
from xltest.model.results import Run
from xltest.model.sheets import Field
from xltest.model.table import Column, Kind, Row, Table
from xltest.reports.wording import printable
from xltest.settings import Settings
from xltest.sql import name_parts
from xltest.workspace import Workspace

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


def append(run: Run, settings: Settings, space: Workspace) -> None:
    """All of the run's results or none. The table is created if it is missing."""
    vet(settings)
    connection, table = settings.log_table()
    rows = _rows(run)
    # `[log]` is itself the permission to write. It covers this session alone, which no row of a workbook ever uses.
    permitted = replace(settings, connections={connection: replace(settings.connections[connection], writable=True)})
    try:
        with closing(permitted.new_pool()) as databases:
            session = databases.borrow(connection)
            _ensure_table(session, table, space)
            session.insert(table, Table(COLUMNS, len(rows), rows), Options(), space)
    except CannotCheck as error:
        message = f"The results were not added to the log table {table} on '{connection}': {error}"
        raise CannotRun(settings.secrets.scrub(message)) from None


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
