"""Rows from records that each name their own fields, so that the columns are known only at the end."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice, takewhile
from types import NoneType

from msgspec import json

from xltest.model.problems import CannotCheck
from xltest.model.table import Column, Kind, Table
from xltest.sources.files.columns import named
from xltest.table.collect import collect
from xltest.workspace import Workspace

Fields = dict[str, object]

MOST_COLUMNS = 16_384
BATCH = 1_000
_ENCODER = json.Encoder(decimal_format="number")


def rows_of_fields(read: Callable[[], Iterator[Fields]], file: str, space: Workspace) -> Table:
    """A field that a record lacks is NULL. A column that holds a list anywhere is JSON throughout.

    The records are read a second time if the first of them did not show every column.
    """
    survey = _Survey(file)
    while True:
        batches = survey.batches(read(), space)
        first = list(islice(batches, 1))
        columns, survey.changed = survey.columns, False
        steady = takewhile(lambda _: not survey.changed, chain(first, batches))
        rows = collect(columns, map(partial(_rows, columns), steady) if columns else (), space, whole=True)
        deque(batches, maxlen=0)
        if not survey.changed:
            if first and not columns:
                raise CannotCheck(f"{file} has records, but none of them has a field.")
            return named(rows, file, space)


class _Survey:
    """The columns of the records so far."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._types: dict[str, set[type]] = {}
        self.columns: list[Column] = []
        self.changed = False

    def batches(self, records: Iterator[Fields], space: Workspace) -> Iterator[list[Fields]]:
        types = self._types
        while batch := list(islice(records, BATCH)):
            space.check()
            for fields, kinds in dict.fromkeys([(tuple(each), tuple(map(type, each.values()))) for each in batch]):
                for field, kind in zip(fields, kinds, strict=True):
                    types.setdefault(field, set()).add(kind)
            if len(types) > MOST_COLUMNS:
                raise CannotCheck(
                    f"{self._file} has over {MOST_COLUMNS:,} different fields. Name its rows with 'record='."
                )
            # `"address": null` only says that address.city is null.
            parents = {name[:at] for name in types for at, sign in enumerate(name) if sign == "."}
            columns = [
                Column(name, Kind.JSON if list in seen else Kind.MIXED)
                for name, seen in types.items()
                if seen != {NoneType} or name not in parents
            ]
            self.changed |= columns != self.columns
            self.columns = columns
            yield batch


def _rows(columns: list[Column], batch: list[Fields]) -> list[tuple[object, ...]]:
    for name in (column.name for column in columns if column.kind is Kind.JSON):
        for record in batch:
            if record.get(name) is not None:
                record[name] = _ENCODER.encode(record[name]).decode()
    names = [column.name for column in columns]
    return [tuple(map(record.get, names)) for record in batch]
