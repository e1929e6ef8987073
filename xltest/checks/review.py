"""What a person is shown when they must decide, and the digest that their approval is tied to."""

import hashlib
import re

import msgspec

from xltest.checks.contents import is_single, size_of
from xltest.compare.evaluate import shown_value
from xltest.model.observations import Absent, Executed, Fetched, JobRun, Journey, Observation, Timed, TwoSides
from xltest.model.quoted_data import data
from xltest.model.results import EvidenceTable, Judgement
from xltest.model.table import NUMBERS, Row, Table
from xltest.model.verdicts import Verdict
from xltest.table.collect import every_row
from xltest.table.column import Values, fetch, relation
from xltest.values.numbers import show_count
from xltest.values.times import show_seconds
from xltest.workspace import Workspace

_VALUES_IN_A_SENTENCE = 6


def status(seen: Observation) -> str:
    """How it went, in a few words."""
    match seen:
        case Absent():
            return seen.message
        case JobRun():
            return f"Job {seen.name} {seen.status}"
        case Executed() if seen.rejection:
            return "Rejected" + data(f": {seen.rejection}", " by the database")
        case Executed() if seen.changed is not None:
            return f"Succeeded, {show_count(seen.changed)} changed"
        case Timed():
            return show_seconds(seen.seconds)
        case Journey() if any(count for _, count in seen.counts):
            counts = ", ".join(f"{stage}: {count:,}" for stage, count in seen.counts)
            return f"Dropped at {seen.dropped_at} ({counts})" if seen.dropped_at else f"Found ({counts})"
        case Journey():
            return "Not found at any stage"
    return "Succeeded"


def what_came_back(seen: Observation, space: Workspace) -> Judgement:
    match seen:
        case Fetched(rows=rows, before=before):
            sides = {"Before": before, "After": rows} if before else {"Rows returned": rows}
        case TwoSides(source=source, target=target):
            sides = {"Source": source.rows, "Target": target.rows}
        case JobRun():
            said = status(seen) + "".join(f", {name} = {value}" for name, value in seen.figures.items())
            return Judgement(Verdict.PASS, said)
        case _:
            return Judgement(Verdict.PASS, status(seen), (seen.table,) if isinstance(seen, Journey) else ())
    labels = {name: f"{name}: " if len(sides) > 1 else "" for name in sides}
    return Judgement(
        Verdict.PASS,
        "; ".join(labels[name] + data(_in_brief(rows, space), show_count(rows.count)) for name, rows in sides.items()),
        tuple(first_rows(rows, name, space) for name, rows in sides.items() if rows.count),
    )


def first_rows(rows: Table, title: str, space: Workspace) -> EvidenceTable:
    return EvidenceTable(
        title,
        tuple(rows.names),
        tuple(map(rows.untagged, rows.head)),
        rows.count,
        tuple((column.name,) for column in rows.columns),
        numeric=frozenset(index for index, column in enumerate(rows.columns) if column.kind in NUMBERS),
        every_row=(lambda: map(rows.untagged, every_row(rows, space))) if rows.is_whole else None,
    )


def _in_brief(rows: Table, space: Workspace) -> str:
    if not rows.count:
        return "No rows"
    columns = [Values(rows, index, space) for index in range(len(rows.columns))]
    if is_single(rows):
        return shown_value(columns[0])
    if rows.count == 1 and len(columns) <= _VALUES_IN_A_SENTENCE:
        return ", ".join(f"{each.name} = {shown_value(each)}" for each in columns)
    if len(columns) == 1 and rows.count <= _VALUES_IN_A_SENTENCE:
        return f"{show_count(rows.count)}: " + ", ".join(shown_value(columns[0], row) for row in range(len(rows.head)))
    return size_of(rows)


def digest(seen: Observation, job: JobRun | None, space: Workspace) -> str:
    """Empty when there is nothing lasting to approve: a run time, or rows that were only counted.

    Approvals in saved copies hold these digests, so the recipe must never change.
    """
    parts: list[object] = []
    results: list[Table] = []
    match seen:
        case Fetched(rows=rows, before=before, others=others):
            results = [rows, *([before] if before else []), *others.values()]
        case TwoSides(source=source, target=target):
            results = [source.rows, target.rows]
        case Absent():
            parts = ["absent"]
        case Executed(changed=changed, rejection=rejection):
            parts = ["executed", changed, rejection]
        case JobRun():
            job = seen
        case Timed():
            return ""
        case Journey(counts=counts, table=table):
            parts = [counts, table.header, sorted(map(_encoded, table.rows))]
    if not all(rows.is_whole for rows in results) or (job and job.cut_short):
        return ""
    parts += [(rows.names, rows.count, _row_sums(rows, space)) for rows in results]
    if job:
        parts += [job.name, job.exit_code, job.succeeded, sorted(job.figures.items()), _all_output(job)]
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:32]


def _all_output(job: JobRun) -> str:
    if job.whole is None:
        return _timeless(job.tail)
    total = hashlib.sha256()
    for piece in job.whole():
        total.update(_timeless(piece).encode(errors="backslashreplace"))
    return total.hexdigest()


def _timeless(output: str) -> str:
    """A job's output without the clock times and run times that differ on every run."""
    date = r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[ T]+|\w{3} \w{3} +\d\d? )?"
    return re.sub(rf"{date}\d\d?:\d\d:\d\d(?:[.,]\d+)?|\b\d+(?:\.\d+)? ?(?:ms|s|secs?|seconds?)\b", "", output)


def _encoded(row: Row) -> str:
    return "".join("-" if text is None else f"{len(text.encode())}:{text}" for text in row)


def _row_sums(rows: Table, space: Workspace) -> list[str]:
    """Sums of the two halves of each row's MD5: blind to the order of rows, but not to repeats."""
    if rows.in_memory:
        hashes = [hashlib.md5(_encoded(rows.untagged(row)).encode(), usedforsecurity=False) for row in rows.head]
        return [str(sum(int(each.hexdigest()[half : half + 16], 16) for each in hashes)) for half in (0, 16)]
    cells = [Values(rows, index, space).untagged_sql(f"c{index}") for index in range(len(rows.columns))]
    encoded = ", ".join(f"coalesce(strlen({cell}) || ':' || {cell}, '-')" for cell in cells)
    sums = "sum(('0x' || h[:16])::ubigint), sum(('0x' || h[17:])::ubigint)"
    [halves] = fetch(space, f"select {sums} from (select md5(concat({encoded})) h from {relation(rows)})")
    return list(map(str, halves))
