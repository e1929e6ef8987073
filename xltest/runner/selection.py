"""Which rows `--only`, `--tag` and `--failed` leave in."""

from collections.abc import Collection, Sequence

from xltest.model.cases import Case
from xltest.model.problems import CannotRun, did_you_mean


def select(
    cases: Sequence[Case], *, only: Collection[str] = (), tags: Collection[str] = (), failed: Collection[str] | None
) -> set[str]:
    """The IDs of the rows that meet every filter given. A name that fits no row is refused, being likely a typo."""
    chosen = {case.id for case in cases}
    if only:
        chosen &= _named(cases, only)
    if tags:
        chosen &= _with_their_steps(cases, _tagged(cases, tags))
    if failed is not None:
        chosen &= _with_their_steps(cases, failed)
    return chosen


def _named(cases: Sequence[Case], only: Collection[str]) -> set[str]:
    rows: dict[str, list[str]] = {}
    for case in cases:
        for name in (case.id, case.row.case):
            bare = name.removeprefix(f"{case.row.sheet}!")
            for spelling in (bare, f"{case.row.sheet}!{bare}"):
                rows.setdefault(spelling.casefold(), []).append(case.id)
    for name in only:
        if name.casefold() not in rows:
            raise CannotRun(f"--only: there is no case '{name}'. {did_you_mean(name, (case.id for case in cases))}")
    return {each for name in only for each in rows[name.casefold()]}


def _tagged(cases: Sequence[Case], tags: Collection[str]) -> set[str]:
    known = {tag.casefold(): tag for case in cases for tag in case.tags}
    for tag in tags:
        if tag.casefold() not in known:
            hint = did_you_mean(tag, known.values()) or "Tags go in a column headed Tags."
            raise CannotRun(f"--tag: no case has the tag '{tag}'. {hint}")
    wanted = {tag.casefold() for tag in tags}
    return {case.id for case in cases if wanted.intersection(tag.casefold() for tag in case.tags)}


def _with_their_steps(cases: Sequence[Case], ids: Collection[str]) -> set[str]:
    whole = {case.row.case for case in cases if case.id in ids}
    return {case.id for case in cases if case.row.case in whole}
