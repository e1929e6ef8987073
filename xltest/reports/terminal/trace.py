"""What `xltest trace` prints."""

from collections.abc import Iterator
from itertools import pairwise

from xltest.model.observations import Journey
from xltest.model.verdicts import Verdict
from xltest.reports.terminal.screen import Screen
from xltest.reports.wording import printable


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
