"""Find a row again after the sheet was sorted, or rows were inserted or deleted."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence

from xltest.model.records import Name
from xltest.model.sheets import CaseRow, Field

_PURPOSE = 200


def names_of(rows: Iterable[CaseRow]) -> list[Name]:
    names = []
    typed = ""
    for row in rows:
        step = row.id != row.case
        if not step:
            # The ID may stand on a row of its own, above the case.
            made_up = row.id == f"{row.sheet}!{row.row}"
            typed = row.text(Field.ID).strip() or ("" if made_up else row.id.removeprefix(f"{row.sheet}!"))
        purpose = " ".join(row.text(Field.PURPOSE)[:_PURPOSE].split())
        names.append(Name(row.id, row.sheet, typed, step, purpose, row.fingerprint()))
    return names


def _has_own_id(name: Name) -> bool:
    return bool(name.typed) and not name.step


# From the surest sign that two rows are the same to the weakest. None means that the sign does not apply.
_SIGNS: tuple[Callable[[Name], Hashable], ...] = (
    lambda name: (name.sheet, name.typed, name.step, name.purpose, name.fingerprint),
    lambda name: (name.sheet, name.typed, name.step, name.fingerprint),
    lambda name: name.id if _has_own_id(name) else None,
    # The same ID was since typed on another sheet too, or no longer is.
    lambda name: (name.sheet, name.typed) if _has_own_id(name) else None,
    # The sheet was renamed.
    lambda name: (name.typed, name.step, name.purpose, name.fingerprint),
    # The row was edited.
    lambda name: (name.sheet, name.typed, name.step, name.purpose) if name.purpose else None,
    lambda name: name.id,
)


def pair(now: Sequence[Name], before: Sequence[Name]) -> dict[int, int]:
    """The place in `before` of each row of `now` that was there. Rows that look alike pair in order."""
    pairs: dict[int, int] = {}
    unpaired, free = list(range(len(now))), list(range(len(before)))
    for sign in _SIGNS:
        if not unpaired or not free:
            break
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for place in free:
            waiting[sign(before[place])].append(place)
        waiting.pop(None, None)
        for place in unpaired:
            if alike := waiting.get(sign(now[place])):
                pairs[place] = alike.popleft()
        taken = set(pairs.values())
        unpaired = [place for place in unpaired if place not in pairs]
        free = [place for place in free if place not in taken]
    return pairs
