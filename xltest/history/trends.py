"""Each case's verdicts and run times across runs, from a folder of copies or from the `[log]` table."""

import re
from collections.abc import Iterable
from contextlib import closing
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from xltest.history.copies import pair, read_copy
from xltest.history.diff import RAN_THROUGH, slowed
from xltest.history.records import Records, RowName
from xltest.model.problems import CannotCheck, CannotRun, NotFound
from xltest.model.release import Trend
from xltest.model.results import Outcome
from xltest.model.table import Row, Table
from xltest.model.verdicts import Verdict
from xltest.settings import Settings
from xltest.table.collect import every_row
from xltest.values.dates import read_moment
from xltest.values.numbers import read_number
from xltest.workspace import Workspace

_LOGGED = "workbook case_id verdict executed_at run_started_at seconds environment purpose sheet_row"
_COPY_SUFFIX = re.compile(r"(\.results-[\d-]+)*(\.xls[xm])?$", re.IGNORECASE)
_VERDICTS = {verdict.value: verdict for verdict in Verdict}


def trend(outcomes: Iterable[Outcome]) -> tuple[Trend, ...]:
    by_id: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        by_id.setdefault(outcome.id, []).append(outcome)
    return tuple(_trend(sorted(each, key=lambda outcome: outcome.executed_at)) for each in by_id.values())


def _trend(outcomes: list[Outcome]) -> Trend:
    last = outcomes[-1]
    passed = [
        each.verdict is Verdict.PASS for each in outcomes if each.verdict not in (Verdict.SKIPPED, Verdict.MANUAL)
    ]
    flips = sum(before != after for before, after in pairwise(passed))
    is_slower = last.verdict in RAN_THROUGH and slowed(_usual_seconds(outcomes[:-1]), last.seconds)
    return Trend(last.id, last.purpose, tuple(outcomes), sum(passed), flips, _usual_seconds(outcomes), is_slower)


def _usual_seconds(outcomes: Iterable[Outcome]) -> float | None:
    from statistics import median

    times = [each.seconds for each in outcomes if each.seconds is not None and each.verdict in RAN_THROUGH]
    return median(times) if times else None


def read_folder(folder: Path, settings: Settings) -> tuple[list[Outcome], list[str]]:
    """xltest's verdicts in every copy in a folder, each once, and what could not be read."""
    try:
        paths = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in (".xlsx", ".xlsm")]
    except OSError as error:
        raise CannotRun(f"{folder}: {error.strerror}. Give a folder that holds filled copies.") from None
    copies, notices = [], []
    for path in paths:
        try:
            if not path.name.startswith(("~$", ".")) and (records := read_copy(path, settings).records).stamps:
                copies.append(records)
        except CannotRun as error:
            notices.append(f"Left out: {error}")
    return _outcomes(sorted(copies, key=lambda records: records.stamps[0].started, reverse=True)), notices


def _outcomes(latest_first: list[Records]) -> list[Outcome]:
    """Rows go by their latest names. A verdict that a later copy only carried over counts once."""
    known: list[RowName] = []
    outcomes: dict[tuple[int, datetime], Outcome] = {}
    for records in latest_first:
        pairs = pair([record.name for record in records.rows], known)
        for place, record in enumerate(records.rows):
            if place not in pairs:
                pairs[place] = len(known)
                known.append(record.name)
            name, stamp = known[pairs[place]], records.stamps[record.stamp]
            if record.verdict:
                at = max(record.at, stamp.started)
                outcome = Outcome(name.id, record.verdict, at, record.seconds, stamp.environment, name.purpose)
                outcomes[pairs[place], stamp.started] = outcome
    return list(outcomes.values())


def read_log(settings: Settings, space: Workspace) -> list[Outcome]:
    """Every logged result of a case that xltest runs. If several workbooks share the log, each ID names its own."""
    connection, table = settings.log_table()
    try:
        with closing(settings.new_pool()) as databases:
            session = databases.borrow(connection)
            rows = session.run(session.table_sql(table, space, _LOGGED.split()), space, whole=True)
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
