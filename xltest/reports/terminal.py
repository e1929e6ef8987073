"""What each command prints: tables and colour on a terminal, and plain text when piped."""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from xltest.model.observations import Journey
from xltest.model.results import Change, Checked, Run, Shift, Status, Trend, Understood
from xltest.model.sheets import CaseTable, Field
from xltest.model.verdicts import Verdict
from xltest.reports.wording import not_passed, one_line, pass_first, printable, shortened
from xltest.values.numbers import show_count
from xltest.values.times import show_seconds

_COLOURS = {
    **dict.fromkeys([Verdict.PASS, "Fixed"], "32"),
    **dict.fromkeys([Verdict.FAIL, Verdict.ERROR, "Broke"], "31"),
    **dict.fromkeys([Verdict.REVIEW, Verdict.BLOCKED, "Slowed", "Vanished"], "33"),
}
LONGEST_CELL = 400
NARROWEST_COLUMN = 16
ROWS_LISTED = 100
RUNS_SHOWN = 15


def _paint(text: str, like: str = "") -> str:
    """In the colour of the verdict or change that it is, or is like."""
    code = _COLOURS.get(like or text)
    in_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{code}m{text}\x1b[0m" if code and in_colour else text


def _totals(totals: Mapping[Any, int]) -> str:
    return ", ".join(_paint(f"{count:,} {verdict}", verdict) for verdict, count in pass_first(totals).items())


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], *, painted: int | None = None) -> str:
    """Text from a cell or a database cannot steer the terminal: control characters are spelt out."""
    from tabulate import tabulate

    header = [one_line(name, LONGEST_CELL) for name in header]
    cells = [[_flat(cell) for cell in row] for row in rows]
    widths = _widths(header, cells) if cells and sys.stdout.isatty() else None
    if painted is not None:
        for row in cells:
            row[painted] = _paint(row[painted])
    return tabulate(cells, header, disable_numparse=True, maxcolwidths=widths, preserve_whitespace=True)


def _widths(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int | None]:
    """Wrap the widest columns until the table fits."""
    natural = [max(len(name) + 2, *(len(row[index]) for row in rows)) for index, name in enumerate(header)]
    limit, room = max(natural), shutil.get_terminal_size().columns
    while limit > NARROWEST_COLUMN and sum(min(width, limit) + 2 for width in natural) > room:
        limit -= 1
    return [limit if width > limit else None for width in natural]


def _flat(cell: str) -> str:
    return shortened(printable(cell.replace("\r", "").replace("\n", " ").replace("\t", " ")), LONGEST_CELL)


def _notes(notices: Sequence[str]) -> list[str]:
    return [f"Note: {printable(notice)}" for notice in notices]


def run_lines(run: Run, copy: Path | None) -> Iterator[str]:
    totals = run.totals
    unpassed = not_passed(run)
    if unpassed:
        worst = {result.id for result in sorted(unpassed, key=lambda each: each.verdict.rank)[:ROWS_LISTED]}
        rows = [
            (result.id, result.verdict.value, one_line(result.case.row.text(Field.PURPOSE), 50), result.actual)
            for result in unpassed
            if result.id in worst
        ]
        yield _table(("ID", "Verdict", "Purpose", "Actual Results"), rows, painted=1)
        if len(unpassed) > len(rows):
            yield f"… and {len(unpassed) - len(rows):,} more in the copy."
        yield ""
    yield from _notes(run.notices)
    if run.interrupted:
        yield _paint("Interrupted. Rows that did not finish are Blocked.", Verdict.BLOCKED)
    elif not unpassed and not totals[Verdict.PASS]:
        yield _paint("No automated row ran, so nothing was checked.", Verdict.REVIEW)
    approved = sum(result.approved for result in run.results)
    parts = [
        f"{_totals(totals) or 'No rows'} in {show_seconds((run.finished - run.started).total_seconds())}.",
        f"{approved:,} passed as approved." if approved else "",
        f"{show_count(run.left_out)} left out." if run.left_out else "",
    ]
    yield " ".join(filter(None, parts))
    if copy:
        yield f"Results: {copy}"


def check_lines(checked: Checked) -> Iterator[str]:
    cases = {each.case.id: each for each in checked.cases}
    for table in checked.tables:
        yield from _table_lines(table, [cases[row.id] for row in table.rows])
        yield ""
    for name, fault in checked.connections.items():
        state = _paint(printable(fault), Verdict.ERROR) if fault else _paint("connected", Verdict.PASS)
        yield f"Connection {name}: {state}"
    yield from _notes(checked.notices)
    for each in checked.cases:
        for doubt in each.doubts:
            yield f"Note: {printable(doubt.brief())} A job or a Setup may yet create it."
    problems = checked.problems
    for problem in problems:
        yield _paint(printable(str(problem)), Verdict.ERROR) + "\n"
    skipped = sum(each.case.skipped for each in checked.cases)
    automated = sum(each.case.automated and not each.case.skipped for each in checked.cases)
    manual = len(cases) - automated - skipped
    kinds = f"{automated:,} automated, {manual:,} manual" + f", {skipped:,} skipped" * bool(skipped)
    faults = len(problems) + sum(map(bool, checked.connections.values()))
    yield f"{show_count(len(cases))}: {kinds}. {show_count(faults, 'problem') if faults else 'No problems'}."


def _table_lines(table: CaseTable, cases: list[Understood]) -> Iterator[str]:
    yield f"Sheet {printable(table.sheet)}, header in row {table.header_row}"
    for field, letter in sorted(table.columns.items(), key=lambda pair: (len(pair[1]), pair[1])):
        role = field.replace("_", " ").title().replace("Id", "ID")
        yield f"  {letter:>2}  {one_line(table.headers.get(field, ''), 40):<28}  taken as {role}"
    yield ""
    width = min(max((len(each.case.id) for each in cases), default=0), 24)
    for each in cases:
        meaning = printable(each.meaning).replace("\n", "\n" + " " * (width + 4))
        yield f"  {one_line(each.case.id, 80):<{width}}  {meaning}"


def status_lines(status: Status) -> Iterator[str]:
    sections = {
        "Typed over xltest's verdict": status.typed_over,
        "Accepted": status.waived,
        "In the way": status.refusals,
    }
    for title, findings in sections.items():
        if findings:
            rows = [(each.id, str(each.at or ""), each.verdict, each.reason) for each in findings]
            yield from (f"{title}:", _table(("ID", "Cell", "Verdict", "Why"), rows, painted=2), "")
    yield from _notes(status.notices)
    blank = status.totals.get(None, 0)
    yield ", ".join(filter(None, [_totals(status.totals), f"{blank:,} with no verdict" if blank else ""])) + "."
    if status.passed:
        yield _paint("Ready to release.", Verdict.PASS)
    else:
        yield _paint("Not ready to release.", Verdict.FAIL)


def diff_lines(changes: Sequence[Change]) -> Iterator[str]:
    if not changes:
        yield "Nothing changed."
        return
    rows = [(each.shift.value, each.id, one_line(each.purpose, 50), each.before, each.after) for each in changes]
    yield _table(("Change", "ID", "Purpose", "Before", "After"), rows, painted=0)
    totals = Counter(each.shift for each in changes)
    yield ""
    yield ", ".join(_paint(f"{totals[each]:,} {each.lower()}", each) for each in Shift if totals[each]) + "."


def history_lines(trends: Sequence[Trend], notices: Sequence[str]) -> Iterator[str]:
    yield from _notes(notices)
    if not trends:
        yield "There are no results yet."
        return
    header = ("ID", "Purpose", "Runs", "Passed", "Last", "On", "Last time", "Usual time")
    yield _table(header, [_trend(trend) for trend in trends], painted=4)
    yield ""
    letters = ", ".join(f"{verdict[0]} {verdict}" for verdict in Verdict if verdict is not Verdict.MANUAL)
    yield f"{show_count(len(trends), 'case')}. Runs shows the last {RUNS_SHOWN}, oldest first: {letters}."


def _trend(trend: Trend) -> tuple[str, ...]:
    last = trend.outcomes[-1]
    return (
        trend.id,
        one_line(trend.purpose, 40),
        "".join(outcome.verdict[0] for outcome in trend.outcomes[-RUNS_SHOWN:]),
        f"{trend.passes} of {len(trend.outcomes)}",
        last.verdict.value,
        f"{last.executed_at:%Y-%m-%d %H:%M}",
        "" if last.seconds is None else show_seconds(last.seconds) + " (slower)" * trend.slowed,
        "" if trend.usual_seconds is None else show_seconds(trend.usual_seconds),
    )


def count_lines(journey: Journey) -> Iterator[str]:
    counts = [count for _, count in journey.counts]
    changes = ["", *(f"{after - before:+,}" * (after != before) for before, after in pairwise(counts))]
    rows = [(stage, f"{count:,}", change) for (stage, count), change in zip(journey.counts, changes, strict=True)]
    yield _table(("Stage", "Rows", "Change"), rows)


def journey_lines(journey: Journey) -> Iterator[str]:
    table = journey.table
    found = [stage for stage, count in journey.counts if count]
    if found and table.rows:
        # A terminal is tall and narrow, so the stages go across and the fields down.
        def cell(line: int, column: int) -> str:
            value = table.rows[line][column]
            return ("NULL" if value is None else value) + " *" * ((line, column) in table.marked)

        lines = range(len(table.rows))
        rows = [(name, *(cell(line, column) for line in lines)) for column, name in enumerate(table.header) if column]
        yield _table(("", *(table.rows[line][0] or "" for line in lines)), rows)
        if any(column for _, column in table.marked):
            yield "* changed since the stage before"
    else:
        yield from count_lines(journey)
    yield ""
    if journey.dropped_at:
        yield _paint(f"Dropped at {printable(journey.dropped_at)}.", Verdict.FAIL)
    elif found:
        yield _paint(f"Reaches {printable(found[-1])}.", Verdict.PASS)
    else:
        yield _paint("Not found at any stage.", Verdict.REVIEW)
