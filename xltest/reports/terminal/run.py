"""What `xltest run` prints."""

from collections.abc import Iterator
from pathlib import Path

from xltest.model.results import Run
from xltest.model.sheets import Field
from xltest.model.verdicts import UNDECIDED, Verdict
from xltest.reports.terminal.screen import Screen
from xltest.reports.wording import one_line, printable
from xltest.values.numbers import show_count
from xltest.values.times import show_seconds

ROWS_LISTED = 100


def run_lines(run: Run, copy: Path | None, screen: Screen) -> Iterator[str]:
    totals = run.totals
    unpassed = [result for result in run.results if result.verdict is Verdict.FAIL or result.verdict in UNDECIDED]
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
    yield from (f"Note: {printable(notice)}" for notice in run.notices)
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
