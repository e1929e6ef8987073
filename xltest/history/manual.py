"""Where and when a manual verdict was given. Nothing sees a tester type, so each run notes what the cells say."""

from datetime import datetime, time

from msgspec import Struct

from xltest.history.copies import Copy, Line
from xltest.history.fingerprints import Present
from xltest.model.records import Stamp
from xltest.model.sheets import Field
from xltest.model.verdicts import Verdict

DECIDED = (Verdict.PASS, Verdict.FAIL, Verdict.SKIPPED)


class Origin(Struct, frozen=True):
    stamp: Stamp | None = None  # The run that wrote the copy that it was typed in, or else the first to see it.
    in_copy: bool = False
    void: str = ""  # Why it does not count.


def origin_of(line: Line, copy: Copy, present: Present) -> Origin:
    stamps = copy.records.stamps
    if not stamps or line.verdict not in DECIDED:
        return Origin()
    latest, record = stamps[0], line.record
    if record is None or (seen := record.manual) is None:
        # Format 1 noted no manual rows, so this one may be older than the copy.
        return Origin(latest, bool(latest.config))
    retested = line.dated not in (None, seen.dated) and line.dated and line.dated.date() >= latest.started.date()
    if line.verdict is not seen.verdict or retested:
        origin = Origin(latest, True)
    else:
        origin = Origin(stamps[record.stamp], seen.in_copy, seen.void)
    void = origin.void
    # With no steps, the purpose is all that says what to test.
    retitled = line.name.purpose != record.name.purpose and not line.row.entries.keys() & {Field.PROCEDURE, Field.INPUT}
    if line.edited or retitled:
        void = "The row was edited, and its verdict may be from before that."
    elif origin.stamp and (places := origin.stamp.unlike(latest)):
        void = f"Its verdict is from another environment: {places[0]}."
    elif thing := present.changed(record.rests_on, latest):
        void = f"{thing} has changed, and its verdict may be from before that."
    return Origin(origin.stamp, origin.in_copy, void)


def tested_at(line: Line, origin: Origin) -> datetime | None:
    """By the tester's clock. A day with no time, or no date at all, is as late as the copy that it was typed in."""
    written = origin.stamp.started.replace(tzinfo=None) if origin.stamp and origin.in_copy else None
    if written and line.dated == datetime.combine(written, time()):
        return written
    return line.dated or (None if line.row.text(Field.EXECUTED_AT).strip() else written)
