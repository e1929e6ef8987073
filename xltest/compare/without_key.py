"""Set two sides against each other without a key to pair their rows."""

from collections.abc import Sequence

from xltest.compare.column_pair import SIDES, SOURCE, TARGET, Pair, Sides, cells_of, keyed, keys, same_keys
from xltest.table.column import CELLS_IN_MEMORY, COLUMNS_THAT_SPILL, store, store_sliced
from xltest.values.literals import let
from xltest.values.within import digits_of, rough_room_sql
from xltest.workspace import Workspace

# Each costs two sorts, and by then a cluster seldom has more than one row of each side.
_CLUSTERED_COLUMNS = 4


def surplus(pairs: Sequence[Pair], sides: Sides, size: int, space: Workspace) -> Sides | None:
    """The rows that are left when each has cancelled an equal one on the other side. None if none are."""
    as_text = [pair for pair in pairs if pair.written_alike()]
    for stage in [as_text, []] if as_text else [[]]:
        if size:
            sides, size = _cancel(pairs, stage, sides, size, space)
    return sides if size else None


def _cancel(
    pairs: Sequence[Pair], as_text: Sequence[Pair], rows: Sides, size: int, space: Workspace
) -> tuple[Sides, int]:
    """Rows cancel if they have the same text in `as_text`, and the same canonical values in the other columns.

    `size` is how many different rows there are, at most.
    """
    keys_of = [[pair.cells[side] if pair in as_text else pair.canonical_sql(side) for pair in pairs] for side in SIDES]
    hashed = len(pairs) > COLUMNS_THAT_SPILL and size * len(pairs) > CELLS_IN_MEMORY
    if hashed:
        keys_of = [[_hash(each)] for each in keys_of]
    width = len(keys_of[SOURCE])
    sides = [keyed(rows[side], keys_of[side]) for side in SIDES]
    signed = " union all ".join(
        f"select {keys(width)}, {sign} n from {sides[side]}" for side, sign in enumerate((1, -1))
    )

    def net(within: str) -> str:
        return f"select {keys(width)}, sum(n)::bigint n from ({signed}) where {within} group by all having sum(n) <> 0"

    table, count = store_sliced(space, net, keys(width), size, width)

    def left(side: int) -> str:
        cells, times = cells_of(pairs, side), "n" if side == SOURCE else "-n"
        if len(as_text) == width and not hashed:
            return f"(select {cells} from (select {keys(width)}, unnest(range({times})) from {table}) v({cells}))"

        def originals(within: str) -> str:
            # A canonical value cannot be turned back into the text that the tester wants, so the side is read again.
            return f"""select {cells} from (from {sides[side]} where {within}) s
                join (select rowid id, * from {table} where {times} > 0 and {within}) t on {same_keys(width)}
                qualify row_number() over (partition by id order by {cells}) <= {times}"""

        return store_sliced(space, originals, keys(width), count, len(pairs))[0]

    return (left(SOURCE), left(TARGET)) if count else rows, count


def _hash(texts: Sequence[str]) -> str:
    """Stands for a row that is too wide to group. A sort key tells NULL from text, and where each text ends."""
    ordered = ", ".join(f"{text}, 'asc nulls last'" for text in texts)
    return f"sha256(create_sort_key({ordered}))"


def with_same_exact_values(pairs: Sequence[Pair], sides: Sides, some: Sides) -> Sides:
    """The rows of `sides` that agree with one of `some` in every column that has no tolerance."""
    canonicals = [[pair.canonical_sql(side) for pair in pairs if not pair.allowances] for side in SIDES]
    width = len(canonicals[SOURCE])
    known = " union ".join(f"select {keys(width)} from {keyed(some[side], canonicals[side])}" for side in SIDES)
    return [
        f"""(select {cells_of(pairs, side)} from {keyed(sides[side], canonicals[side])} s
            semi join ({known}) t on {same_keys(width)})"""
        for side in SIDES
    ]


def by_size(pairs: Sequence[Pair], sides: Sides, space: Workspace) -> Sides:
    """Gives rows two keys that pair those which agree in the exact columns and lie close together in the others.

    The first is a cluster of rows with no gap wider than the tolerance. The second is a place in it, by size.
    """
    tolerant = [pair for pair in pairs if pair.allowances]
    exact = [pair for pair in pairs if not pair.allowances]
    halves = []
    for side in SIDES:
        sizes = ", ".join(f"{_size(pair, side)} z{pair.number}" for pair in tolerant)
        rows = keyed(sides[side], [pair.canonical_sql(side) for pair in exact])
        halves.append(f"select {side} side, *, {sizes} from {rows}")
    whole, _ = store(space, " union all by name ".join(halves))
    sizes = ", ".join(f"z{pair.number}" for pair in tolerant)
    rows = f"select rowid id, side, {sizes}, dense_rank() over (order by {keys(len(exact))}) cluster from {whole}"
    for pair in tolerant[:_CLUSTERED_COLUMNS]:
        size, order = f"z{pair.number}", f"order by cluster, z{pair.number}, id"
        larger = f"greatest(abs({size}), abs(earlier))"
        room = rough_room_sql(larger, next(iter(pair.allowances.values())))
        near = f"({size} is not distinct from earlier or {size} - earlier <= {room} + {larger} * 1e-14::double)"
        rows = f"""select id, side, {sizes},
                sum(((same and {near}) is not true)::int) over ({order} rows unbounded preceding)::bigint cluster
            from (select *, lag({size}) over w earlier, lag(cluster) over w = cluster same
                from ({rows}) window w as ({order}))"""
    place = f"row_number() over (partition by cluster, side order by {sizes}, id)"
    places, _ = store(space, f"select id, side, cluster, {place} place from ({rows})")
    return [
        f"""(select {cells_of(pairs, side)}, cluster k0, place k1
            from {whole} w join {places} p on p.id = w.rowid where w.side = {side} and p.side = {side})"""
        for side in SIDES
    ]


def _size(pair: Pair, side: int) -> str:
    sizes = ", ".join(digits_of("f", family) for family in pair.allowances)
    return f"try_cast({let('f', pair.canonical_sql(side), f'coalesce({sizes})')} as double)"
