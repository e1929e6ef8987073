"""What broke, was fixed, appeared, vanished or slowed between two runs, and whether a Fail with a defect has grown."""

import re
from collections.abc import Iterator, Sequence

from xltest.history.copies import BAD, FilledRow, pair
from xltest.history.records import Record, Waiver
from xltest.model.results import Change, Shift
from xltest.model.verdicts import Verdict
from xltest.values.times import show_seconds

_ORDER = (Shift.BROKE, Shift.FIXED, Shift.SLOWED, Shift.APPEARED, Shift.VANISHED, Shift.CHANGED)
RAN_THROUGH = frozenset({Verdict.PASS, Verdict.FAIL, Verdict.REVIEW})


def slowed(before: float | None, after: float | None) -> bool:
    """Half as long again, and by enough that a busy moment on a quick query does not count."""
    return before is not None and after is not None and after >= max(before * 1.5, before + 0.5)


def changes_between(old: Sequence[FilledRow], new: Sequence[FilledRow]) -> tuple[Change, ...]:
    pairs = pair([line.name for line in new], [line.name for line in old])
    kept = set(pairs.values())
    changes = [
        Change(line.name.id, shift, before, after, line.name.purpose)
        for place, line in enumerate(new)
        for shift, before, after in _shifts(old[pairs[place]] if place in pairs else None, line)
    ]
    changes += [
        Change(line.name.id, Shift.VANISHED, _shown(line), "", line.name.purpose)
        for place, line in enumerate(old)
        if place not in kept
    ]
    return tuple(sorted(changes, key=lambda change: _ORDER.index(change.shift)))


def _shown(line: FilledRow) -> str:
    return str(line.verdict or line.word or "No verdict")


def _result(line: FilledRow) -> str:
    return line.record.digest and line.record.digest + line.name.fingerprint if line.record and not line.edited else ""


def _shifts(old: FilledRow | None, new: FilledRow) -> Iterator[tuple[Shift, str, str]]:
    if old is None:
        yield Shift.APPEARED, "", _shown(new)
        return
    if _shown(old) != _shown(new):
        yield _shift(old, new), _shown(old), _shown(new)
    elif new.verdict is Verdict.FAIL and _grew(old, new):
        yield Shift.BROKE, _shown(old), "Fail, and it has grown"
    if {old.verdict, new.verdict} <= RAN_THROUGH and slowed(old.seconds, new.seconds):
        yield Shift.SLOWED, show_seconds(old.seconds or 0), show_seconds(new.seconds or 0)


def _grew(old: FilledRow, new: FilledRow) -> bool:
    """Only a Fail with a defect can break: any other is in the way already."""
    if not (old.record and new.record and (defect := new.defect or old.defect)):
        return False
    waiver = waiver_of(defect, old.record)
    return bool(waiver and has_grown(waiver.sizes, new.record)) and has_grown(sizes_of(old.record), new.record)


def _shift(old: FilledRow, new: FilledRow) -> Shift:
    if old.verdict in BAD:
        return Shift.FIXED if new.verdict is Verdict.PASS else Shift.CHANGED
    if new.verdict in BAD:
        return Shift.BROKE
    if old.verdict is Verdict.PASS and new.verdict is Verdict.REVIEW:
        # The same result is back in Review if the later run was only not given the approval.
        unchanged = _result(new) and _result(old) == _result(new)
        return Shift.CHANGED if unchanged else Shift.BROKE
    return Shift.CHANGED


def waiver_of(defect: str, *records: Record | None) -> Waiver | None:
    """From the row's records, latest first: the one that was noted for this defect, or else its last Fail."""
    words = set(re.findall(r"[^\s,;]+", defect))
    known = [record for record in records if record] if words else []
    for record in known:
        if record.waiver and words <= set(record.waiver.words):
            return record.waiver
    failed = next((record for record in known if record.verdict is Verdict.FAIL), None)
    return Waiver(tuple(sorted(words)), failed.at, sizes_of(failed)) if failed else None


def sizes_of(record: Record) -> dict[str, float]:
    """Format 1 has only the figures in Actual Results to go by, which are named by their place."""
    return record.sizes or _figures(record.actual)


def has_grown(before: dict[str, float], record: Record) -> bool:
    if record.verdict is not Verdict.FAIL:
        return False
    now = _figures(record.actual) if all(map(str.isdigit, before)) else record.sizes
    return any(name not in before or size > before[name] for name, size in now.items())


def _figures(actual: str) -> dict[str, float]:
    found = re.findall(r"(?<![\w.])-?[0-9][0-9,]{0,30}(?:\.[0-9]+)?", actual.replace("No rows", "0 rows"))
    figures = [float(figure.replace(",", "")) for figure in found]
    if len(figures) == 2 and " of " not in actual:  # What was found, and what it should have been.
        figures = [abs(figures[0] - figures[1])]
    return {str(place): figure for place, figure in enumerate(figures)}
