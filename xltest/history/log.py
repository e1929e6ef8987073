"""Read the `[log]` table back, for `xltest history`."""

import re
from contextlib import closing
from datetime import UTC

from msgspec.structs import replace

from xltest.model.problems import CannotCheck, CannotRun, NotFound
from xltest.model.results import Outcome
from xltest.model.table import Row, Table
from xltest.model.verdicts import Verdict
from xltest.settings import Settings
from xltest.table.collect import every_row
from xltest.values.dates import read_moment
from xltest.values.numbers import read_number
from xltest.workspace import Workspace

_COLUMNS = (
    "workbook",
    "case_id",
    "verdict",
    "executed_at",
    "run_started_at",
    "seconds",
    "environment",
    "purpose",
    "sheet_row",
)
_COPY_SUFFIX = re.compile(r"(\.results-[\d-]+)*(\.xls[xm])?$", re.IGNORECASE)
_VERDICTS = {verdict.value: verdict for verdict in Verdict}


def read_log(settings: Settings, space: Workspace) -> list[Outcome]:
    """Every logged result of a case that xltest runs. If several workbooks share the log, each ID names its own."""
    connection, table = settings.log_table()
    try:
        with closing(settings.new_pool()) as databases:
            session = databases.borrow(connection)
            rows = session.run(session.table_sql(table, space, _COLUMNS), space, whole=True)
        assert isinstance(rows, Table)
        logged = [entry for row in every_row(rows, space) if (entry := _entry(rows, row))]
    except NotFound:
        raise CannotRun(f"There is no log table {table} on '{connection}' yet. The first run creates it.") from None
    except CannotCheck as error:
        message = f"The log table {table} on '{connection}' cannot be read: {error}"
        raise CannotRun(settings.secrets.scrub(message)) from None
    logged.sort(key=lambda entry: entry[:2])
    if len({workbook for workbook, _, _ in logged}) == 1:
        return [outcome for _, _, outcome in logged]
    return [replace(outcome, id=f"{workbook}: {outcome.id}") for workbook, _, outcome in logged]


def _entry(rows: Table, row: Row) -> tuple[str, int, Outcome] | None:
    """A row's workbook, its place there, and its outcome."""
    texts = [column.untag(text)[1] if text else "" for column, text in zip(rows.columns, row, strict=True)]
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
