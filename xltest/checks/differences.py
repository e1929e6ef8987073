"""Pair the rows of two sides in DuckDB, and keep those that differ.

Rows that are certainly equal are dropped by cheap tests, and exact forms are only worked out for the rest.
No hash ever stands in for a value.
"""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from xltest.checks.arithmetic_sql import digits_of, rough_room_sql
from xltest.checks.forms_sql import let
from xltest.checks.pairs import SIDES, SOURCE, TARGET, Pair
from xltest.checks.tables import fetch, relation, store
from xltest.workspace import Workspace

PRESENT = ("in_source", "in_target")
_CLUSTERED_COLUMNS = 4

Sides = tuple[str, str]  # A subquery for each, with its cells.


class Differences(Struct, frozen=True):
    # Has `PRESENT`, every pair's cells, `differs`, and for each pair in `by_column` its forms and d0, d1 and so on.
    table: str = ""
    missing: int = 0
    extra: int = 0
    different: int = 0
    by_column: dict[int, int] = {}
    tolerated: int = 0  # Rows that would differ but for the tolerance.
    repeated: tuple[tuple[str, int], tuple[str, int]] = (("", 0), ("", 0))  # Each side's repeated keys: table, count.


class Matcher:
    def __init__(self, pairs: Sequence[Pair], space: Workspace) -> None:
        self.pairs, self.space = pairs, space
        self.counts = [pairs[0].values[side].rows.count for side in SIDES]
        self.sides = self._side(SOURCE), self._side(TARGET)

    def _side(self, side: int) -> str:
        cells = ", ".join(f"c{pair.values[side].index} {pair.cells[side]}" for pair in self.pairs)
        return f"(select {cells} from {relation(self.pairs[0].values[side].rows)})"

    def _cells(self, side: int) -> str:
        return ", ".join(pair.cells[side] for pair in self.pairs)

    def by_key(self, key: Sequence[Pair], *, keep_equal: bool = False) -> Differences:
        """With no key at all, each side must have one row."""
        compared = [pair for pair in self.pairs if pair not in key]
        keyed = [f"(select *, {_forms(key, side)} from {self.sides[side]})" for side in SIDES]
        rows, tally = self._join(keyed, len(key), compared, keep_equal)
        # A repeated key that has a partner makes the join repeat that partner. The others are among the rows kept.
        repeats = list(tally[:2]) != self.counts or any(
            fetch(self.space, f"{_repeated(key, side, f'(from {rows} where not {PRESENT[1 - side]})')} limit 1")
            for side in SIDES
            if tally[2 + side] > 1
        )
        if not repeats:
            return self._settle(rows, tally, compared)
        repeated = [store(self.space, _repeated(key, side, self.sides[side])) for side in SIDES]
        surplus = self._surplus()
        numbered = [
            f"""(select *, row_number() over (partition by {_keys(len(key))} order by {self._cells(side)}) k{len(key)}
                from (select *, {_forms(key, side)} from {surplus[side]}))"""
            for side in SIDES
        ]
        found = self._settle(*self._join(numbered, len(key) + 1, compared), compared)
        return replace(found, repeated=(repeated[SOURCE], repeated[TARGET]))

    def as_bags(self, *, extra_offends: bool) -> Differences:
        surplus = self._surplus()
        if not any(pair.allowances for pair in self.pairs):
            table, _ = store(
                self.space,
                f"""select true in_source, false in_target, false differs, * from {surplus[SOURCE]}
                union all by name select false in_source, true in_target, false differs, * from {surplus[TARGET]}""",
            )
            return Differences(table, *fetch(self.space, f"select {_UNPAIRED} from {table}")[0])

        def offenders(found: Differences) -> int:
            return found.missing + found.different + found.extra * extra_offends

        found = self._nearest(surplus)
        # Pairing equal rows first can strand others: 1 and 2 against 2 and 3, within 1. Either pairing is sound.
        return min(found, self._nearest(self.sides), key=offenders) if offenders(found) else found

    def _nearest(self, sides: Sides) -> Differences:
        """Pair rows that agree in the exact columns and lie close together in the others, in order of size."""
        loose = [pair for pair in self.pairs if pair.allowances]
        exact = [pair for pair in self.pairs if not pair.allowances]
        halves = []
        for side in SIDES:
            sizes = ", ".join(f"{_size(pair, side)} z{pair.number}" for pair in loose)
            forms = ", ".join(pair.form_sql(side) for pair in exact)
            halves.append(f"select {side} side, *, [{forms}]::varchar[] cluster, {sizes} from {sides[side]}")
        rows = " union all by name ".join(halves)
        for pair in loose[:_CLUSTERED_COLUMNS]:
            size, order = f"z{pair.number}", f"over (order by cluster, z{pair.number})"
            larger = f"greatest(abs({size}), abs(earlier))"
            room = rough_room_sql(larger, next(iter(pair.allowances.values())))
            near = f"({size} is not distinct from earlier or {size} - earlier <= {room} + {larger} * 1e-14::double)"
            rows = f"""select * exclude (earlier, same, cluster), count(*) filter ((same and {near}) is not true) {order} cluster
                from (select *, lag({size}) {order} earlier, lag(cluster) {order} = cluster same from ({rows}))"""
        table, _ = store(self.space, rows)
        sizes = ", ".join(f"z{pair.number}" for pair in loose)
        numbered = [
            f"""(select {self._cells(side)}, cluster k0, row_number() over (partition by cluster order by {sizes},
                {self._cells(side)}) k1 from {table} where side = {side})"""
            for side in SIDES
        ]
        return self._settle(*self._join(numbered, 2, loose), loose)

    def _surplus(self) -> Sides:
        """The rows that are left when each has cancelled an equal one on the other side."""
        sides = self._without_same_text()
        width = len(self.pairs)
        formed = [f"(select *, {_forms(self.pairs, side)} from {sides[side]})" for side in SIDES]
        signed = " union all ".join(f"select {_keys(width)}, {1 - 2 * side} n from {formed[side]}" for side in SIDES)
        if sides == self._nothing():
            return sides
        table, count = store(
            self.space, f"select {_keys(width)}, sum(n) n from ({signed}) group by all having sum(n) <> 0"
        )
        if not count:
            return self._nothing()
        source, target = (
            store(
                self.space,
                f"""select {self._cells(side)} from {formed[side]} s
                join (select rowid id, * from {table} where n {"><"[side]} 0) t on {_same_keys(width)}
                qualify row_number() over (partition by id order by {self._cells(side)}) <= abs(n)""",
            )[0]
            for side in SIDES
        )
        return source, target

    def _nothing(self) -> Sides:
        source, target = (", ".join(f"null::varchar {pair.cells[side]}" for pair in self.pairs) for side in SIDES)
        return f"(select {source} limit 0)", f"(select {target} limit 0)"

    def _without_same_text(self) -> Sides:
        if any(pair.same_text_sql() != "true" or pair.values[0].mixed != pair.values[1].mixed for pair in self.pairs):
            return self.sides
        signed = " union all ".join(f"select *, {1 - 2 * side} n from {self.sides[side]}" for side in SIDES)
        table, count = store(
            self.space,
            f"select {self._cells(SOURCE)}, sum(n)::bigint n from ({signed}) group by all having sum(n) <> 0",
        )
        source, target = (
            f"""(select {", ".join(f"{pair.cells[SOURCE]} {pair.cells[side]}" for pair in self.pairs)}
                from (select *, unnest(range({"+-"[side]}n)) from {table}))"""
            for side in SIDES
        )
        return (source, target) if count else self._nothing()

    def _join(
        self, sides: Sequence[str], keys: int, compared: Sequence[Pair], keep_equal: bool = False
    ) -> tuple[str, tuple[int, ...]]:
        """A subquery with the rows that may differ, and the counts of each side's rows, missing, extra and suspect rows."""
        cells = [cell for pair in self.pairs for cell in pair.cells]
        suspect = " or ".join(
            [str(keep_equal), "in_source is null", "in_target is null", *map(Pair.suspect_sql, compared)]
        )
        # One scan must both count the rows and keep the suspects, so each other row leaves a NULL.
        # The limit ends a join that repeated keys would make enormous.
        table, _ = store(
            self.space,
            f"""select in_source is not null in_source, in_target is not null in_target,
                case when {suspect} then [{", ".join(cells)}] end cells
            from (select true in_source, * from {sides[SOURCE]}) s
            full join (select true in_target, * from {sides[TARGET]}) t on {_same_keys(keys)}
            limit {sum(self.counts) + 1}""",
        )
        tally = (
            f"select count(*) filter (in_source), count(*) filter (in_target), {_UNPAIRED}, count(cells) from {table}"
        )
        unpacked = ", ".join(f"cells[{position}] {cell}" for position, cell in enumerate(cells, 1))
        return f"(select in_source, in_target, {unpacked} from {table} where cells is not null)", fetch(
            self.space, tally
        )[0]

    def _settle(self, rows: str, tally: Sequence[int], compared: Sequence[Pair]) -> Differences:
        """Decide exactly, in the columns that have a suspect."""
        *_, missing, extra, kept = tally
        if not kept:
            return Differences()
        both = "in_source and in_target"
        if compared and kept > missing + extra:
            anywhere = ", ".join(f"bool_or({pair.suspect_sql()})" for pair in compared)
            flags = fetch(self.space, f"select {anywhere} from {rows} where {both}")[0]
            compared = [pair for pair, flag in zip(compared, flags, strict=True) if flag]
        else:
            compared = []
        suspects = "".join(f", if({both}, {pair.suspect_sql()}, false) m{pair.number}" for pair in compared)
        forms = "".join(
            f", if(m{pair.number}, {pair.form_sql(side)}, null) {pair.form_name(side)}"
            for pair in compared
            for side in SIDES
        )
        verdicts = "".join(f", {pair.differs_sql()} d{pair.number}" for pair in compared)
        differs = " or ".join(["false", *(f"d{pair.number}" for pair in compared)])
        table, _ = store(
            self.space,
            f"select *, {differs} differs from (select * {verdicts} from (select * {forms} from (select * {suspects} from {rows})))",
        )
        unequal = " or ".join(
            ["false", *(f"{pair.form_name(SOURCE)} <> {pair.form_name(TARGET)}" for pair in compared)]
        )
        filters = ["differs", f"not differs and ({unequal})", *(f"d{pair.number}" for pair in compared)]
        totals = ", ".join(f"count(*) filter ({each})" for each in filters)
        different, tolerated, *counts = fetch(self.space, f"select {totals} from {table}")[0]
        by_column = {pair.number: count for pair, count in zip(compared, counts, strict=True) if count}
        return Differences(table, missing, extra, different, by_column, tolerated)


_UNPAIRED = "count(*) filter (not in_target), count(*) filter (not in_source)"


def _forms(pairs: Sequence[Pair], side: int) -> str:
    return ", ".join(f"{pair.form_sql(side)} k{position}" for position, pair in enumerate(pairs)) or "0 k0"


def _keys(count: int) -> str:
    return ", ".join(f"k{position}" for position in range(count))


def _same_keys(count: int) -> str:
    return " and ".join(f"s.k{position} is not distinct from t.k{position}" for position in range(max(count, 1)))


def _repeated(key: Sequence[Pair], side: int, rows: str) -> str:
    """The keys that more than one row has, with `n` for how many."""
    cells = ", ".join(pair.cells[side] for pair in key)
    return f"""select {cells}, count(*) over same n from (select {cells}, {_forms(key, side)} from {rows})
        window same as (partition by {_keys(len(key))})
        qualify n > 1 and row_number() over (same order by {cells}) = 1"""


def _size(pair: Pair, side: int) -> str:
    sizes = ", ".join(digits_of("f", family) for family in pair.allowances)
    return f"try_cast({let('f', pair.form_sql(side), f'coalesce({sizes})')} as double)"
