"""What broke, was fixed, appeared, vanished or slowed between two runs."""

from collections.abc import Iterator, Sequence

from xltest.history.copies import BAD, Line
from xltest.history.find_rows import pair
from xltest.history.waivers import has_grown, sizes_of, waiver_of
from xltest.model.results import Change, Shift
from xltest.model.verdicts import Verdict
from xltest.values.times import show_seconds

_ORDER = (Shift.BROKE, Shift.FIXED, Shift.SLOWED, Shift.APPEARED, Shift.VANISHED, Shift.CHANGED)
RAN_THROUGH = frozenset({Verdict.PASS, Verdict.FAIL, Verdict.REVIEW})


def slowed(before: float | None, after: float | None) -> bool:
    """Half as long again, and by enough that a busy moment on a quick query does not count."""
    return before is not None and after is not None and after >= max(before * 1.5, before + 0.5)


def changes_between(old: Sequence[Line], new: Sequence[Line]) -> tuple[Change, ...]:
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


def _shown(line: Line) -> str:
    return str(line.verdict or line.word or "No verdict")


def _result(line: Line) -> str:
    return line.record.digest and line.record.digest + line.name.fingerprint if line.record and not line.edited else ""


def _shifts(old: Line | None, new: Line) -> Iterator[tuple[Shift, str, str]]:
    if old is None:
        yield Shift.APPEARED, "", _shown(new)
        return
    if _shown(old) != _shown(new):
        yield _shift(old, new), _shown(old), _shown(new)
    elif new.verdict is Verdict.FAIL and _grew(old, new):
        yield Shift.BROKE, _shown(old), "Fail, and it has grown"
    if {old.verdict, new.verdict} <= RAN_THROUGH and slowed(old.seconds, new.seconds):
        yield Shift.SLOWED, show_seconds(old.seconds or 0), show_seconds(new.seconds or 0)


def _grew(old: Line, new: Line) -> bool:
    """Only a Fail with a defect can break: any other is in the way already."""
    if not (old.record and new.record and (defect := new.defect or old.defect)):
        return False
    waiver = waiver_of(defect, old.record)
    return bool(waiver and has_grown(waiver.sizes, new.record)) and has_grown(sizes_of(old.record), new.record)


def _shift(old: Line, new: Line) -> Shift:
    if old.verdict in BAD:
        return Shift.FIXED if new.verdict is Verdict.PASS else Shift.CHANGED
    if new.verdict in BAD:
        return Shift.BROKE
    if old.verdict is Verdict.PASS and new.verdict is Verdict.REVIEW:
        # The same result is back in Review if the later run was only not given the approval.
        unchanged = _result(new) and _result(old) == _result(new)
        return Shift.CHANGED if unchanged else Shift.BROKE
    return Shift.CHANGED
