"""Rows from records that each name their own fields, so that the columns are known only at the end."""

import pickle
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO

from msgspec import json

from xltest.model.problems import CannotCheck
from xltest.model.rows import Column, Kind, Rows
from xltest.sources.files.columns import named
from xltest.sources.spool import collect
from xltest.workspace import Workspace

Fields = dict[str, object]

MOST_COLUMNS = 16_384
BATCH = 1_000
_ENCODER = json.Encoder(decimal_format="number")


def rows_of_fields(records: Iterator[Fields], file: str, space: Workspace) -> Rows:
    """A field that a record lacks is NULL. A column that holds a list anywhere is JSON throughout."""
    types: dict[str, set[type]] = {}
    with space.new_file().open("w+b") as waiting:
        batches = 0
        while batch := list(islice(records, BATCH)):
            space.check()
            for fields, kinds in dict.fromkeys((tuple(record), tuple(map(type, record.values()))) for record in batch):
                for field, kind in zip(fields, kinds, strict=True):
                    types.setdefault(field, set()).add(kind)
            if len(types) > MOST_COLUMNS:
                raise CannotCheck(f"{file} has over {MOST_COLUMNS:,} different fields. Name its rows with 'record='.")
            pickle.dump(batch, waiting)
            batches += 1
        if batches and not types:
            raise CannotCheck(f"{file} has records, but none of them has a field.")
        # `"address": null` only says that address.city is null.
        parents = {name[:at] for name in types for at, sign in enumerate(name) if sign == "."}
        names = [name for name, seen in types.items() if seen != {type(None)} or name not in parents]
        lists = {name for name in names if list in types[name]}
        columns = [Column(name, Kind.JSON) if name in lists else name for name in names]
        waiting.seek(0)
        rows = collect(columns, (_rows(waiting, names, lists) for _ in range(batches)), space, whole=True)
    return named(rows, file, space)


def _rows(waiting: IO[bytes], names: list[str], lists: Iterable[str]) -> list[tuple[object, ...]]:
    batch: list[Fields] = pickle.load(waiting)
    for name in lists:
        for record in batch:
            if record.get(name) is not None:
                record[name] = _ENCODER.encode(record[name]).decode()
    return [tuple(map(record.get, names)) for record in batch]
