"""What each command prints: tables and colour on a terminal, and plain text when piped."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TextIO

from xltest.model.checked import Checked, Understood
from xltest.model.observations import Journey
from xltest.model.release import Status, Trend
from xltest.model.results import Change, Finding, Run, Shift
from xltest.model.sheets import CaseTable, Field
from xltest.model.verdicts import Verdict
from xltest.reports.wording import PASS_FIRST, not_passed, one_line, printable, shortened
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


class Screen:
    def __init__(self, stream: TextIO) -> None:
        self._colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._width = shutil.get_terminal_size().columns if stream.isatty() else None

    def paint(self, text: str, like: str = "") -> str:
        """In the colour of the verdict or change that it is, or is like."""
        code = _COLOURS.get(like or text)
        return f"\x1b[{code}m{text}\x1b[0m" if code and self._colour else text

    def totals(self, totals: Mapping[Verdict, int]) -> str:
        return ", ".join(self.paint(f"{totals[each]:,} {each}", each) for each in PASS_FIRST if totals.get(each))

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]], *, painted: int | None = None) -> str:
        """Text from a cell or a database cannot steer the terminal: control characters are spelt out."""
        from tabulate import tabulate

        header = [one_line(name, LONGEST_CELL) for name in header]
        cells = [[_flat(cell) for cell in row] for row in rows]
        widths = self._widths(header, cells)
        if painted is not None:
            for row in cells:
                row[painted] = self.paint(row[painted])
        return tabulate(cells, header, disable_numparse=True, maxcolwidths=widths, preserve_whitespace=True)

    def _widths(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int | None] | None:
        """Wrap the widest columns until the table fits."""
        if self._width is None or not rows:
            return None
        natural = [max(len(name) + 2, *(len(row[index]) for row in rows)) for index, name in enumerate(header)]
        limit = max(natural)
        while limit > NARROWEST_COLUMN and sum(min(width, limit) + 2 for width in natural) > self._width:
            limit -= 1
        return [limit if width > limit else None for width in natural]


def _flat(cell: str) -> str:
    return shortened(printable(cell.replace("\r", "").replace("\n", " ").replace("\t", " ")), LONGEST_CELL)


def _notes(notices: Sequence[str]) -> list[str]:
    return [f"Note: {printable(notice)}" for notice in notices]


def run_lines(run: Run, copy: Path | None, screen: Screen) -> Iterator[str]:
    totals = run.totals
    unpassed = not_passed(run)
    if unpassed:
        worst = {result.id for result in sorted(unpassed, key=lambda each: each.verdict.rank)[:ROWS_LISTED]}
        rows = [
            (result.id, result.verdict.value, one_line(result.case.row.text(Field.PURPOSE), 50), result.actual)
            for result in unpassed
            if result.id in worst
        ]
        yield screen.table(("ID", "Verdict", "Purpose", "Actual Results"), rows, painted=1)
        if len(unpassed) > len(rows):
            yield f"… and {len(unpassed) - len(rows):,} more in the copy."
        yield ""
    yield from _notes(run.notices)
    if run.interrupted:
        yield screen.paint("Interrupted. Rows that did not finish are Blocked.", Verdict.BLOCKED)
    elif not unpassed and not totals[Verdict.PASS]:
        yield screen.paint("No automated row ran, so nothing was checked.", Verdict.REVIEW)
    approved = sum(result.approved for result in run.results)
    parts = [
        f"{screen.totals(totals) or 'No rows'} in {show_seconds((run.finished - run.started).total_seconds())}.",
        f"{approved:,} passed as approved." if approved else "",
        f"{show_count(run.left_out)} left out." if run.left_out else "",
    ]
    yield " ".join(filter(None, parts))
    if copy:
        yield f"Results: {copy}"


def check_lines(checked: Checked, screen: Screen) -> Iterator[str]:
    cases = {each.case.id: each for each in checked.cases}
    for table in checked.tables:
        yield from _table_lines(table, [cases[row.id] for row in table.rows])
        yield ""
    for name, fault in checked.connections.items():
        state = screen.paint(printable(fault), Verdict.ERROR) if fault else screen.paint("connected", Verdict.PASS)
        yield f"Connection {name}: {state}"
    yield from _notes(checked.notices)
    for each in checked.cases:
        for doubt in each.doubts:
            yield f"Note: {printable(doubt.brief())} A job or a Setup may yet create it."
    problems = checked.problems
    for problem in problems:
        yield screen.paint(printable(str(problem)), Verdict.ERROR) + "\n"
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


def status_lines(status: Status, screen: Screen) -> Iterator[str]:
    sections = {
        "Typed over xltest's verdict": status.typed_over,
        "Accepted": status.waived,
        "In the way": status.refusals,
    }
    for title, findings in sections.items():
        if findings:
            yield from (f"{title}:", _findings(findings, screen), "")
    yield from _notes(status.notices)
    totals = screen.totals({verdict: count for verdict, count in status.totals.items() if verdict})
    blank = status.totals.get(None, 0)
    yield ", ".join(filter(None, [totals, (blank and f"{blank:,} with no verdict") or ""])) + "."
    if status.passed:
        yield screen.paint("Ready to release.", Verdict.PASS)
    else:
        yield screen.paint("Not ready to release.", Verdict.FAIL)


def _findings(findings: Sequence[Finding], screen: Screen) -> str:
    rows = [(each.id, str(each.at or ""), each.verdict, each.reason) for each in findings]
    return screen.table(("ID", "Cell", "Verdict", "Why"), rows, painted=2)


def diff_lines(changes: Sequence[Change], screen: Screen) -> Iterator[str]:
    if not changes:
        yield "Nothing changed."
        return
    rows = [(each.shift.value, each.id, one_line(each.purpose, 50), each.before, each.after) for each in changes]
    yield screen.table(("Change", "ID", "Purpose", "Before", "After"), rows, painted=0)
    totals = Counter(each.shift for each in changes)
    yield ""
    yield ", ".join(screen.paint(f"{totals[each]:,} {each.lower()}", each) for each in Shift if totals[each]) + "."


def history_lines(trends: Sequence[Trend], notices: Sequence[str], screen: Screen) -> Iterator[str]:
    yield from _notes(notices)
    if not trends:
        yield "There are no results yet."
        return
    header = ("ID", "Purpose", "Runs", "Passed", "Last", "On", "Last time", "Usual time")
    yield screen.table(header, [_trend(trend) for trend in trends], painted=4)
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


def count_lines(journey: Journey, screen: Screen) -> Iterator[str]:
    counts = [count for _, count in journey.counts]
    changes = ["", *(f"{after - before:+,}" * (after != before) for before, after in pairwise(counts))]
    rows = [(stage, f"{count:,}", change) for (stage, count), change in zip(journey.counts, changes, strict=True)]
    yield screen.table(("Stage", "Rows", "Change"), rows)


def journey_lines(journey: Journey, screen: Screen) -> Iterator[str]:
    table = journey.table
    found = [stage for stage, count in journey.counts if count]
    if found and table.rows:
        # A terminal is tall and narrow, so the stages go across and the fields down.
        def cell(line: int, column: int) -> str:
            value = table.rows[line][column]
            return ("NULL" if value is None else value) + " *" * ((line, column) in table.marked)

        lines = range(len(table.rows))
        rows = [(name, *(cell(line, column) for line in lines)) for column, name in enumerate(table.header) if column]
        yield screen.table(("", *(table.rows[line][0] or "" for line in lines)), rows)
        if any(column for _, column in table.marked):
            yield "* changed since the stage before"
    else:
        yield from count_lines(journey, screen)
    yield ""
    if journey.dropped_at:
        yield screen.paint(f"Dropped at {printable(journey.dropped_at)}.", Verdict.FAIL)
    elif found:
        yield screen.paint(f"Reaches {printable(found[-1])}.", Verdict.PASS)
    else:
        yield screen.paint("Not found at any stage.", Verdict.REVIEW)
