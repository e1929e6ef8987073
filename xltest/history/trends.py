"""Each case's verdicts and run times across runs, and reading them from a folder of copies."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from statistics import median

from xltest.history.copies import pair, read_copy
from xltest.history.diff import RAN_THROUGH, slowed
from xltest.history.records import Records, RowName
from xltest.model.problems import CannotRun
from xltest.model.results import Outcome, Trend
from xltest.model.verdicts import Verdict
from xltest.settings import Settings


def trend(outcomes: Iterable[Outcome]) -> tuple[Trend, ...]:
    by_id: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        by_id.setdefault(outcome.id, []).append(outcome)
    return tuple(_trend(sorted(each, key=lambda outcome: outcome.executed_at)) for each in by_id.values())


def _trend(outcomes: list[Outcome]) -> Trend:
    last = outcomes[-1]
    passes = sum(each.verdict is Verdict.PASS for each in outcomes)
    is_slower = last.verdict in RAN_THROUGH and slowed(_usual_seconds(outcomes[:-1]), last.seconds)
    return Trend(last.id, last.purpose, tuple(outcomes), passes, _usual_seconds(outcomes), is_slower)


def _usual_seconds(outcomes: Iterable[Outcome]) -> float | None:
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
