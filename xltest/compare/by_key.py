"""Pair the rows of two sides in DuckDB, and keep those that differ.

Rows that are certainly equal are dropped by quick tests, and canonical values are only worked out for the rest.
No hash ever stands in for a value.
"""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from xltest.compare import without_key
from xltest.compare.column_pair import SIDES, SOURCE, TARGET, Pair, Sides, cells_of, keyed, keys, same_keys
from xltest.compare.identical_lines import drop_identical
from xltest.table.column import COLUMNS_THAT_SPILL, fetch, relation, store, store_sliced

_ALONE = ("not in_target", "not in_source")  # A row that only the source has, and one that only the target has.
_UNPAIRED = ", ".join(f"count(*) filter ({alone})" for alone in _ALONE)


class Differences(Struct, frozen=True):
    # It has in_source, in_target, differs and every pair's cells. For a pair in `by_column` it also has
    # the canonical values, and d0, d1 and so on for whether they differ.
    table: str = ""
    missing: int = 0
    extra: int = 0
    different: int = 0
    by_column: dict[int, int] = {}
    tolerated: int = 0  # Rows that would differ but for the tolerance.
    repeated: dict[int, tuple[str, int]] = {}  # By side, a table of the keys that repeat there, and their number.


class _Joined(Struct, frozen=True):
    suspects: str  # A subquery with the rows that may differ.
    count: int
    rows: list[int]  # Of each side, in the whole join.
    alone: tuple[int, int]


class RowMatcher:
    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.pairs, self.space = pairs, pairs[0].space
        self.counts = [each.rows.count for each in pairs[0].values]
        self.whole = self.sides = [self._cells(side, relation(pairs[0].values[side].rows)) for side in SIDES]
        self.dropped = 0  # Rows that each of `whole` has and `sides` has not, as they are identical.

    def _cells(self, side: int, rows: str) -> str:
        cells = ", ".join(f"c{pair.values[side].index} {pair.cells[side]}" for pair in self.pairs)
        return f"(select {cells} from {rows})"

    def _drop_identical_lines(self, *, keyed: bool) -> None:
        if rest := drop_identical(self.pairs, self.space, keyed=keyed):
            self.sides, self.dropped = list(map(self._cells, SIDES, rest[0])), rest[1]
            self.counts = [count - self.dropped for count in self.counts]

    def by_key(self, key: Sequence[Pair], *, keep_equal: bool = False) -> Differences:
        """With no key at all, each side must have one row."""
        if not keep_equal:
            self._drop_identical_lines(keyed=True)
        compared = [pair for pair in self.pairs if pair not in key]
        canonicals = [[pair.canonical_sql(side) for pair in key] for side in SIDES]
        joined = self._join(list(map(keyed, self.sides, canonicals)), len(key), compared, keep_equal)
        # A repeated key that has a partner makes the join repeat that partner. The others are among the suspects.
        repeats = joined.rows != self.counts or any(
            fetch(self.space, _repeated(key, side, f"(from {joined.suspects} where {_ALONE[side]})") + " limit 1")
            for side in SIDES
            if joined.alone[side] > 1
        )
        if not (repeats or (self.dropped and self._may_repeat_a_dropped_key(canonicals, joined))):
            return self._decide(joined, compared)
        stored = [store(self.space, _repeated(key, side, self.whole[side])) for side in SIDES]
        repeated = {side: (table, count) for side, (table, count) in enumerate(stored) if count}
        surplus = without_key.surplus(self.pairs, self.sides, sum(self.counts), self.space)
        if not surplus:
            return Differences(repeated=repeated)
        numbered = [
            f"""(select *, row_number() over (partition by {keys(len(key))} order by {cells_of(self.pairs, side)})
                k{len(key)} from {keyed(surplus[side], canonicals[side])})"""
            for side in SIDES
        ]
        return replace(self._decide(self._join(numbered, len(key) + 1, compared), compared), repeated=repeated)

    def _may_repeat_a_dropped_key(self, canonicals: Sequence[Sequence[str]], joined: _Joined) -> bool:
        """The rest has no repeats, so one whole side and the other's unpaired rows must all have different keys.

        Two keys with the same hash only cost the time to find that they are not the same.
        """
        # A database's keys are the quicker to read.
        side = TARGET if self.pairs[0].values[SOURCE].rows.from_file else SOURCE
        other = 1 - side
        parts = (self.whole[side], side), (f"(from {joined.suspects} where {_ALONE[other]})", other)
        hashes = " union all ".join(f"select hash({', '.join(canonicals[of])}) from {rows}" for rows, of in parts)
        [(different,)] = fetch(self.space, f"select count(*) from (select distinct * from ({hashes}))")
        return bool(different != self.dropped + self.counts[side] + joined.alone[other])

    def without_key(self, *, extra_offends: bool) -> Differences:
        """Each row needs an equal one of its own on the other side."""
        self._drop_identical_lines(keyed=False)
        surplus = without_key.surplus(self.pairs, self.sides, sum(self.counts), self.space)
        if not surplus:
            return Differences()
        tolerant = [pair for pair in self.pairs if pair.allowances]
        if not tolerant:
            halves = (
                f"select {side == SOURCE} in_source, {side == TARGET} in_target, false differs, * from {surplus[side]}"
                for side in SIDES
            )
            table, _ = store(self.space, " union all by name ".join(halves))
            return Differences(table, *fetch(self.space, f"select {_UNPAIRED} from {table}")[0])

        def nearest(sides: Sides) -> Differences:
            return self._decide(self._join(without_key.by_size(self.pairs, sides, self.space), 2, tolerant), tolerant)

        def offenders(found: Differences) -> int:
            return found.missing + found.different + found.extra * extra_offends

        found = nearest(surplus)
        if not offenders(found):
            return found
        # Pairing equal rows first can strand others: 1 and 2 against 2 and 3, within 1. Either pairing is sound.
        return min(found, nearest(without_key.with_same_exact_values(self.pairs, self.whole, surplus)), key=offenders)

    def _join(self, sides: Sides, width: int, compared: Sequence[Pair], keep_equal: bool = False) -> _Joined:
        cells = [cell for pair in self.pairs for cell in pair.cells]
        suspect = [str(keep_equal), "in_source is null", "in_target is null", *map(Pair.suspect_sql, compared)]
        narrow = len(self.pairs) <= COLUMNS_THAT_SPILL

        def carried(side: int) -> str:
            """DuckDB can spill a wide row only as one list."""
            return "*" if narrow else f"{keys(width)}, [{cells_of(self.pairs, side)}] cells{side}"

        spread = (f"cells{side}[{at}] {pair.cells[side]}" for at, pair in enumerate(self.pairs, 1) for side in SIDES)
        outputs = ", ".join(["in_source", "in_target", *(cells if narrow else spread)])

        def join(within: str) -> str:
            # One scan must both count the rows and keep the suspects, so each other row leaves a NULL.
            # The limit ends a join that repeated keys would make enormous. It allows for both whole sides.
            return f"""select in_source is not null in_source, in_target is not null in_target,
                    case when {" or ".join(suspect)} then [{", ".join(cells)}] end cells
                from (select {outputs}
                    from (select true in_source, {carried(SOURCE)} from {sides[SOURCE]} where {within}) s
                    full join (select true in_target, {carried(TARGET)} from {sides[TARGET]} where {within}) t
                    on {same_keys(width)})
                limit {sum(self.counts) + 2 * self.dropped + 1}"""

        table, _ = store_sliced(self.space, join, keys(width), max(self.counts), 1)
        tally = f"select count(cells), count(*) filter (in_source), count(*) filter (in_target), {_UNPAIRED}"
        [(count, source_rows, target_rows, missing, extra)] = fetch(self.space, f"{tally} from {table}")
        unpacked = ", ".join(f"cells[{position}] {cell}" for position, cell in enumerate(cells, 1))
        suspects = f"(select in_source, in_target, {unpacked} from {table} where cells is not null)"
        return _Joined(suspects, count, [source_rows, target_rows], (missing, extra))

    def _decide(self, joined: _Joined, compared: Sequence[Pair]) -> Differences:
        """Decide exactly, in the columns that have a suspect."""
        if not joined.count:
            return Differences()
        rows, both = joined.suspects, "in_source and in_target"
        if joined.count == sum(joined.alone):
            compared = []
        elif len(compared) > 1:
            anywhere = ", ".join(f"bool_or({pair.suspect_sql()})" for pair in compared)
            [flags] = fetch(self.space, f"select {anywhere} from {rows} where {both}")
            compared = [pair for pair, flag in zip(compared, flags, strict=True) if flag]
        differs = [f"d{pair.number}" for pair in compared]
        for layer in (
            [f"if({both}, {pair.suspect_sql()}, false) m{pair.number}" for pair in compared],
            [
                f"if(m{pair.number}, {pair.canonical_sql(side)}, null) {pair.canonical_name(side)}"
                for pair in compared
                for side in SIDES
            ],
            [f"{pair.differs_sql()} d{pair.number}" for pair in compared],
            [f"{_any(differs)} differs"],
        ):
            rows = f"(select {', '.join(['*', *layer])} from {rows})"
        table, _ = store(self.space, rows)
        unequal = _any([f"{pair.canonical_name(SOURCE)} <> {pair.canonical_name(TARGET)}" for pair in compared])
        totals = ", ".join(f"count(*) filter ({each})" for each in ["differs", f"not differs and {unequal}", *differs])
        [(different, tolerated, *counts)] = fetch(self.space, f"select {totals} from {table}")
        by_column = {pair.number: count for pair, count in zip(compared, counts, strict=True) if count}
        return Differences(table, *joined.alone, different, by_column, tolerated)


def _any(conditions: Sequence[str]) -> str:
    return f"({' or '.join(conditions) or 'false'})"


def _repeated(key: Sequence[Pair], side: int, rows: str) -> str:
    """The keys that more than one row has, with `n` for how many."""
    cells, with_keys = cells_of(key, side), keyed(rows, [pair.canonical_sql(side) for pair in key])
    return f"""select {cells}, count(*) over same n from {with_keys} window same as (partition by {keys(len(key))})
        qualify n > 1 and row_number() over (same order by {cells}) = 1"""
