"""What broke, was fixed, appeared, vanished or slowed between two runs."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from xltest.history.copies import BAD, Copy, Line
from xltest.history.find_rows import pair
from xltest.history.waivers import defects_of, has_grown, sizes_of, waiver_of
from xltest.model.records import Name, Record
from xltest.model.results import Change, Shift
from xltest.model.sheets import Field
from xltest.model.verdicts import Verdict
from xltest.values.numbers import read_number, show_seconds

_ORDER = (Shift.BROKE, Shift.FIXED, Shift.SLOWED, Shift.APPEARED, Shift.VANISHED, Shift.CHANGED)
RAN_THROUGH = frozenset({Verdict.PASS, Verdict.FAIL, Verdict.REVIEW})


class State(Struct, frozen=True):
    name: Name
    verdict: Verdict | None
    word: str
    seconds: float | None
    digest: str
    record: Record | None = None
    defect: str = ""

    @property
    def shown(self) -> str:
        return str(self.verdict or self.word or "No verdict")


def states_of(copy: Copy) -> list[State]:
    return list(map(_state, copy.lines, defects_of(copy.lines)))


def _state(line: Line, defect: str) -> State:
    seconds = read_number(line.row.text(Field.DURATION))
    digest = line.record.digest if line.record and not line.edited else ""
    return State(
        line.name, line.verdict, line.word, None if seconds is None else float(seconds), digest, line.record, defect
    )


def slowed(before: float | None, after: float | None) -> bool:
    """Half as long again, and by enough that a busy moment on a quick query does not count."""
    return before is not None and after is not None and after >= max(before * 1.5, before + 0.5)


def diff(old: Copy, new: Copy) -> tuple[Change, ...]:
    return compare(states_of(old), states_of(new))


def compare(old: Sequence[State], new: Sequence[State]) -> tuple[Change, ...]:
    pairs = pair([state.name for state in new], [state.name for state in old])
    kept = set(pairs.values())
    changes = [
        Change(state.name.id, shift, before, after, state.name.purpose)
        for place, state in enumerate(new)
        for shift, before, after in _shifts(old[pairs[place]] if place in pairs else None, state)
    ]
    changes += [
        Change(state.name.id, Shift.VANISHED, state.shown, "", state.name.purpose)
        for place, state in enumerate(old)
        if place not in kept
    ]
    return tuple(sorted(changes, key=lambda change: _ORDER.index(change.shift)))


def _shifts(old: State | None, new: State) -> Iterator[tuple[Shift, str, str]]:
    if old is None:
        yield Shift.APPEARED, "", new.shown
        return
    if old.shown != new.shown:
        yield _shift(old, new), old.shown, new.shown
    elif new.verdict is Verdict.FAIL and _grew(old, new):
        yield Shift.BROKE, old.shown, "Fail, and it has grown"
    if {old.verdict, new.verdict} <= RAN_THROUGH and slowed(old.seconds, new.seconds):
        yield Shift.SLOWED, show_seconds(old.seconds or 0), show_seconds(new.seconds or 0)


def _grew(old: State, new: State) -> bool:
    """Only a Fail with a defect can break: any other is in the way already."""
    if not (old.record and new.record and (defect := new.defect or old.defect)):
        return False
    waiver = waiver_of(defect, old.record)
    return bool(waiver and has_grown(waiver.sizes, new.record)) and has_grown(sizes_of(old.record), new.record)


def _shift(old: State, new: State) -> Shift:
    if old.verdict in BAD:
        return Shift.FIXED if new.verdict is Verdict.PASS else Shift.CHANGED
    if new.verdict in BAD:
        return Shift.BROKE
    if old.verdict is Verdict.PASS and new.verdict is Verdict.REVIEW:
        # The same result is back in Review if the later run was only not given the approval.
        unchanged = new.digest and (old.digest, old.name.fingerprint) == (new.digest, new.name.fingerprint)
        return Shift.CHANGED if unchanged else Shift.BROKE
    return Shift.CHANGED
