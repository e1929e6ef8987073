"""Which column goes with which, what pairs the rows, and where a tolerance applies."""

from collections.abc import Sequence

from msgspec import Struct

from xltest.compare.column_pair import Pair
from xltest.compare.tolerance_limits import leaves_out_id
from xltest.model.cases import Allowance, Pairing, Tolerance, Unit
from xltest.model.problems import CannotCheck
from xltest.model.table import Kind
from xltest.table.column import SPELLINGS, Values, find_column, unknown_column
from xltest.table.settle_format import Formats, looks_like_amounts, looks_like_dates
from xltest.values.column_format import Family
from xltest.values.within import allowance_for

Columns = tuple[Values, Values]


class Paired(Struct, frozen=True):
    """The columns of two sides, by position."""

    pairs: tuple[tuple[int, int], ...]
    by_position: tuple[tuple[str, str], ...]
    unpaired: tuple[tuple[str, ...], tuple[str, ...]]


def pair_columns(source: Sequence[str], target: Sequence[str], pairing: Pairing, *, positional: bool) -> Paired:
    free_source, free_target = dict(enumerate(source)), dict(enumerate(target))
    pairs = []

    def take(free: dict[int, str], names: Sequence[str], name: str, where: str) -> int:
        found = find_column(names, name)
        if not found:
            raise unknown_column(name, names, where)
        if len(found) > 1 or found[0] not in free:
            raise CannotCheck(f"Map cannot tell which column '{name}'{where} is meant.")
        del free[found[0]]
        return found[0]

    for left, right in pairing.map:
        pairs.append(
            (take(free_source, source, left, " in the source"), take(free_target, target, right, " in the target"))
        )
    for spelling in SPELLINGS:
        waiting: dict[str, list[int]] = {}
        for index, name in free_target.items():
            waiting.setdefault(spelling(name), []).append(index)
        for index, name in list(free_source.items()):
            if others := waiting.get(spelling(name)):
                pairs.append((index, others.pop(0)))
                del free_source[index], free_target[pairs[-1][1]]

    for name in pairing.ignore:
        in_source, in_target = find_column(source, name), find_column(target, name)
        if not in_source and not in_target:
            raise unknown_column(name, [*source, *target], " to ignore")
        if not find_column(pairing.key, name):
            pairs = [(left, right) for left, right in pairs if left not in in_source and right not in in_target]
            free_source = {index: each for index, each in free_source.items() if index not in in_source}
            free_target = {index: each for index, each in free_target.items() if index not in in_target}

    left_over = tuple(free_source.values()), tuple(free_target.values())
    if positional and len(free_source) == len(free_target):
        pairs += zip(free_source, free_target, strict=True)
        return Paired(tuple(sorted(pairs)), tuple(zip(*left_over, strict=True)), ((), ()))
    return Paired(tuple(sorted(pairs)), (), left_over)


def find_pair(columns: Sequence[Columns], name: str, sides: Sequence[int] = (0, 1)) -> int | None:
    for side in sides:
        if found := find_column([each[side].name for each in columns], name):
            return found[0]
    return None


def named_pair(columns: Sequence[Columns], name: str, purpose: str) -> int:
    found = find_pair(columns, name)
    if found is None:
        names = [each.name for both in columns for each in both]
        raise unknown_column(name, names, f" on both sides for the {purpose}")
    return found


def choose_key(
    columns: Sequence[Columns], typed: Sequence[str], natural: Sequence[tuple[int, Sequence[str]]]
) -> list[int]:
    """The `Key:` line, else the first natural key whose columns are all compared. Each of those is of one side."""
    if typed:
        return list(dict.fromkeys(named_pair(columns, name, "Key") for name in typed))
    for side, names in natural:
        found = [find_pair(columns, name, [side]) for name in names]
        if found and None not in found:
            return [index for index in dict.fromkeys(found) if index is not None]
    return []


def make_pairs(
    columns: Sequence[Columns], key: Sequence[int], tolerance: Tolerance, formats: Formats, *, aggregate: bool
) -> list[Pair]:
    allowed: dict[int, tuple[Allowance, ...]] = {}
    for name, allowance in tolerance.columns:
        index = named_pair(columns, name, "Tolerance")
        if index in key:
            raise CannotCheck(f"'{name}' pairs the rows, so it cannot have a Tolerance.")
        allowed[index] = (*allowed.get(index, ()), allowance)
    named = set(allowed)

    free = [(index, _families(both)) for index, both in enumerate(columns) if tolerance.plain and index not in key]
    numbers = [index for index, families in free if Family.NUMBER in families and Family.BOOLEAN not in families]
    for allowance in tolerance.plain:
        if allowance.unit is Unit.SECONDS:
            covered = [index for index, families in free if families & {Family.MOMENT, Family.TIME}]
        elif allowance.unit is Unit.AMOUNT and allowance.amount < 1:
            covered = [index for index in numbers if any(each.kinds != {Kind.INTEGER} for each in columns[index])]
        elif aggregate or len(numbers) <= 1 or named.issuperset(numbers):
            covered = numbers
        else:
            names = [columns[index][0].name for index in numbers]
            raise CannotCheck(
                f"The Tolerance '{allowance.text}' could cover {', '.join(names)}. "
                f"Name its columns, as in '{names[-1]}: {allowance.text}'."
            )
        covered = [index for index in covered if index not in named and not leaves_out_id(allowance, *columns[index])]
        allowed |= {index: (*allowed.get(index, ()), allowance) for index in covered}

    pairs = [Pair(index, *both, formats, allowed.get(index, ())) for index, both in enumerate(columns)]
    for index in named:
        pair = pairs[index]
        for allowance in allowed[index]:
            if not any(allowance_for((allowance,), family) for family in pair.families):
                raise CannotCheck(f"The Tolerance '{allowance.text}' does not fit the values of {pair.name}.")
    return pairs


def _families(both: Columns) -> set[Family]:
    """What a plain tolerance takes two columns for."""
    families = both[0].families | both[1].families
    if families != {Family.TEXT}:
        return families
    if any(map(looks_like_dates, both)):
        return {Family.MOMENT}
    return {Family.NUMBER} if any(map(looks_like_amounts, both)) else families
