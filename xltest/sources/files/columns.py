"""Settle a file's columns, and put several files together by column name."""

import re
from collections.abc import Sequence
from itertools import chain, compress, islice

from msgspec.structs import replace

from xltest.model.limits import EVIDENCE_ROWS
from xltest.model.problems import CannotCheck
from xltest.model.quoted_data import data
from xltest.model.table import Column, InMemory, Kind, OnDisk, Table, plain_name
from xltest.table.collect import collect
from xltest.table.column import fetch, relation
from xltest.workspace import Workspace

NO_ROWS = Table((), 0, (), from_file=True)
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")  # One in a name: OrderID and order_id each have two.


def named(rows: Table, file: str, space: Workspace) -> Table:
    """A column with no name is left out if it is empty, and is called `column 3` if not. No two may share a name."""
    if unnamed := [at for at, column in enumerate(rows.columns) if not column.name]:
        used = {at for at in unnamed if any(row[at] is not None for row in rows.head)}
        if rows.on_disk and len(used) < len(unnamed):
            [counts] = fetch(space, f"select {', '.join(f'count(c{at})' for at in unnamed)} from {relation(rows)}")
            used = set(compress(unnamed, counts))
        kept = {at: each for at, each in enumerate(rows.columns) if each.name or at in used}
        rows = pick(rows, [*kept], [replace(each, name=each.name or f"column {at + 1}") for at, each in kept.items()])
    seen: dict[str, int] = {}
    for at, column in enumerate(rows.columns, 1):
        if (first := seen.setdefault(plain_name(column.name), at)) != at:
            fault = f"{file}: columns {first} and {at} have the same name"
            raise CannotCheck(fault + data(f", '{column.name}'") + ". Rename one.")
    return rows


def stack(files: Sequence[tuple[str, Table]], space: Workspace) -> Table:
    """All must have the same columns, in any order. A file with nothing in it, not even names, adds nothing."""
    files = [(file, rows) for file, rows in files if rows.columns] or files[:1]
    first, model = files[0]
    if len(files) == 1:
        return model
    names = [plain_name(column.name) for column in model.columns]
    orders = []
    for file, rows in files:
        places = {plain_name(name): at for at, name in enumerate(rows.names)}
        if odd := [name for name in (*model.names, *rows.names) if plain_name(name) in places.keys() ^ names]:
            fault = f"{first} and {file} do not have the same columns"
            raise CannotCheck(fault + data(f": only one has '{odd[0]}'") + ".")
        orders.append((rows, [places[name] for name in names]))
    columns = []
    for at, column in enumerate(model.columns):
        kinds = {rows.columns[order[at]].kind for rows, order in orders if _has_values(rows, order[at])}
        kind = Kind.MIXED if len(kinds) > 1 else min(kinds, default=column.kind)
        columns.append(column if kinds <= {column.kind} else Column(column.name, kind))
    parts = [pick(rows, order, columns) for rows, order in orders]
    count = sum(part.count for part in parts)
    return Table(
        tuple(columns),
        count,
        tuple(islice(chain.from_iterable(part.head for part in parts), EVIDENCE_ROWS)),
        OnDisk(_union(parts, space)) if count > EVIDENCE_ROWS else InMemory(),
        from_file=all(part.from_file for part in parts),
        delimiter=model.delimiter if all(part.delimiter == model.delimiter for part in parts) else "",
        doubts=tuple(doubt for part in parts for doubt in part.doubts),
    )


def _has_values(rows: Table, at: int) -> bool:
    return rows.on_disk or any(row[at] is not None for row in rows.head)


def pick(rows: Table, order: Sequence[int], columns: Sequence[Column]) -> Table:
    """These of its columns, with their values tagged where they join a column of mixed kinds."""
    picks = []
    for at, column in zip(order, columns, strict=True):
        own = rows.columns[at].kind
        picks.append((at, own.value if column.kind is Kind.MIXED and own is not Kind.MIXED else ""))
    head = tuple(tuple(None if row[at] is None else f"{tag}{row[at]}" for at, tag in picks) for row in rows.head)
    outputs = (f"'{tag}' || c{at} as c{to}" if tag else f"c{at} as c{to}" for to, (at, tag) in enumerate(picks))
    storage = OnDisk(f"(select {', '.join(outputs)} from {relation(rows)})") if rows.on_disk else rows.storage
    return replace(rows, columns=tuple(columns), head=head, storage=storage)


def _union(parts: Sequence[Table], space: Workspace) -> str:
    """The rows of the big files, and then those of all the small ones."""
    # As text, since any tags are on already.
    columns = [Column("")] * len(parts[0].columns)
    small = collect(columns, (part.head for part in parts if not part.on_disk), space, whole=True)
    tables = [relation(part) for part in parts if part.on_disk]
    tables.append(relation(small))
    if len(tables) <= 8:
        return f"({' union all '.join(tables)})"
    # Each file that DuckDB reads at once has its buffers, so many are gathered one by one.
    gathered = space.new_table()
    space.duckdb().execute(f"create table {gathered} as from {tables[0]}")
    for table in tables[1:]:
        space.duckdb().execute(f"insert into {gathered} from {table}")
        space.check()
    return f"(select * from {gathered})"
