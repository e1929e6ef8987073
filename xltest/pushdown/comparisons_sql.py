"""SQL for the rows of two sides that are not certainly identical. None of it can become a nested loop."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from xltest.pushdown.common_sql import Place, statement
from xltest.pushdown.engines import TEXTS, Engine
from xltest.pushdown.filters import Identical

ONLY_SOURCE, ONLY_TARGET, BOTH = 1, 2, 3
_ALIASES = ("s", "t")


class Plan(Struct, frozen=True):
    sql: str
    positions: tuple[Sequence[int], Sequence[int]]  # For each side, where each pair's value is among those selected.


class Sides:
    def __init__(self, engine: Engine, source: Place, target: Place, sieve: Identical) -> None:
        self._engine, self._places, self._sieve = engine, (source, target), sieve
        self._columns = [(source.columns[left], target.columns[right]) for left, right in sieve.pairs]
        for both in self._columns:
            engine.need_comparable(*both)
        self._values = [
            [f"{alias}.{place.cells[pair[side]]}" for pair in sieve.pairs]
            for side, (alias, place) in enumerate(zip(_ALIASES, self._places, strict=True))
        ]
        self._tokens = [
            [engine.token(value, both[side]) for value, both in zip(values, self._columns, strict=True)]
            for side, values in enumerate(self._values)
        ]

    def are_indexed(self) -> bool:
        """Whether each side's primary key rules out a repeated key."""
        return all(
            place.primary_key and {self._sieve.pairs[at][side] for at in self._sieve.key} >= set(place.primary_key)
            for side, place in enumerate(self._places)
        )

    def joined(self, cuts: Sequence[int] = ()) -> Plan:
        """For sides that `are_indexed`. `cuts` are values of the first column of both primary keys."""
        engine, (source, target), width = self._engine, self._places, len(self._columns)
        first = [
            f"{alias}.{each.cells[each.primary_key[0]]}" for alias, each in zip(_ALIASES, self._places, strict=True)
        ]
        same = " and ".join(engine.same.format(*both) for both in zip(*self._tokens, strict=True))
        tag = f"case when {first[1]} is null then {ONLY_SOURCE} when {first[0]} is null then {ONLY_TARGET}"
        outputs = ", ".join(f"{value} v{at}" for at, value in enumerate(self._values[0] + self._values[1]))
        # Only the values themselves can use an index, and without full joins an index is all that there is.
        keys = self._tokens if engine.sorts else self._values
        on = " and ".join(f"{keys[0][at]} = {keys[1][at]}" for at in self._sieve.key)
        if engine.sorts:
            # PostgreSQL runs the parts of a union side by side, but no full join on several cores.
            # It takes `= 1` to be rare, and so expects to pass few rows between its workers.
            branches = [
                f"select ({tag} else {BOTH} end)::bigint tag, {outputs}"
                f" from {_between(source, *ends)} s full join {_between(target, *ends)} t on {on}"
                f" where case when {same} then 0 else 1 end = 1"
                for ends in pairwise([None, *cuts, None])
            ]
        else:
            start = f"select {tag} else {BOTH} end tag, {outputs} from"
            branches = [
                f"{start} {source.name} s left join {target.name} t on {on} where not ({same})",
                f"{start} {target.name} t left join {source.name} s on {on} where {first[0]} is null",
            ]
        return Plan(statement(branches, 2 * width, source), (range(width), range(width, 2 * width)))

    def sorted(self) -> Plan:
        """Both sides in one list, where identical rows are neighbours. It takes any key, repeated or NULL, or none."""
        width = len(self._columns)
        # A token is as good as its value, unless the two sides write theirs with different numbers of decimals.
        apart = [at for at, (left, right) in enumerate(self._columns) if left.declared != right.declared]
        apart = [at for at in apart if self._columns[at][0].kind not in TEXTS]
        halves = []
        for side, (alias, place) in enumerate(zip(_ALIASES, self._places, strict=True)):
            cells = [f"{token} k{at}" for at, token in enumerate(self._tokens[side])]
            for each in _ALIASES:
                cells += [f"{self._values[side][at] if each == alias else 'null'} {each}{at}" for at in apart]
            halves.append(f"select {(1, -1)[side]} side, {', '.join(cells)} from {place.name} {alias}")
        key = [f"k{at}" for at in self._sieve.key]
        tokens = ", ".join(dict.fromkeys([*key, *(f"k{at}" for at in range(width))]))
        net, rows = f"sum(side) over (partition by {tokens}) net", f"({' union all '.join(halves)}) u"
        if key:
            sharing = f"count(*) over (partition by {', '.join(key)}) sharing"
            kept = f"(select u.*, {sharing}, {net} from {rows}) w where net <> 0 or sharing <> 2"
        else:
            surplus = f"(select u.*, {net} from {rows}) n where net * side > 0"
            numbered = f"select n.*, row_number() over (partition by {tokens}) nth from {surplus}"
            kept = f"({numbered}) w where nth <= abs(net)"
        outputs = [
            f"s{at}" if at in apart else self._engine.text_of_token.format(f"k{at}") if left.kind in TEXTS else f"k{at}"
            for at, (left, _) in enumerate(self._columns)
        ] + [f"t{at}" for at in apart]
        tag = f"case side when 1 then {ONLY_SOURCE} else {ONLY_TARGET} end"
        sql = statement(
            [f"select {tag}, {', '.join(outputs)} from {kept}"], len(outputs), self._places[0], self._places[1:]
        )
        return Plan(sql, (range(width), [width + apart.index(at) if at in apart else at for at in range(width)]))


def _between(place: Place, low: int | None, high: int | None) -> str:
    first = place.cells[place.primary_key[0]]
    limits = [f"{first} {sign} {end}" for sign, end in ((">=", low), ("<", high)) if end is not None]
    return f"(select * from {place.name} where {' and '.join(limits)})" if limits else place.name
