"""What `xltest status`, `xltest diff` and `xltest history` print."""

from collections import Counter
from collections.abc import Iterator, Sequence

from xltest.model.release import Status, Trend
from xltest.model.results import Change, Finding, Shift
from xltest.model.verdicts import Verdict
from xltest.reports.terminal.screen import Screen
from xltest.reports.wording import one_line, printable
from xltest.values.numbers import show_count
from xltest.values.times import show_seconds

RUNS_SHOWN = 15


def status_lines(status: Status, screen: Screen) -> Iterator[str]:
    sections = {
        "Typed over xltest's verdict": status.typed_over,
        "Accepted": status.waived,
        "In the way": status.refusals,
    }
    for title, findings in sections.items():
        if findings:
            yield from (f"{title}:", _findings(findings, screen), "")
    yield from (f"Note: {printable(notice)}" for notice in status.notices)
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
    yield from (f"Note: {printable(notice)}" for notice in notices)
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
