"""What JSON and XML share: records that each name their own fields, and names that tell which part holds the rows."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from types import NoneType

from msgspec import json

from xltest.model.problems import CannotCheck
from xltest.model.table import Column, Kind, Table
from xltest.sources.files.columns import WORD, named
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
    types: dict[str, set[type]] = {}

    def read_batches() -> Iterator[list[Fields]]:
        records = read()
        while batch := list(islice(records, BATCH)):
            space.check()
            for fields, kinds in dict.fromkeys([(tuple(each), tuple(map(type, each.values()))) for each in batch]):
                for field, kind in zip(fields, kinds, strict=True):
                    types.setdefault(field, set()).add(kind)
            if len(types) > MOST_COLUMNS:
                raise CannotCheck(f"{file} has over {MOST_COLUMNS:,} different fields. Name its rows with 'record='.")
            yield batch

    columns: list[Column] | None = None
    while columns != _columns(types):
        batches = read_batches()
        first = list(islice(batches, 1))
        columns = _columns(types)
        steady = (_rows(columns, batch) for batch in chain(first, batches) if columns and _columns(types) == columns)
        rows = collect(columns, steady, space, whole=True)
    if first and not columns:
        raise CannotCheck(f"{file} has records, but none of them has a field.")
    return named(rows, file, space)


def _columns(types: dict[str, set[type]]) -> list[Column]:
    # `"address": null` only says that address.city is null.
    parents = {name[:at] for name in types for at, sign in enumerate(name) if sign == "."}
    return [
        Column(name, Kind.JSON if list in seen else Kind.MIXED)
        for name, seen in types.items()
        if seen != {NoneType} or name not in parents
    ]


def _rows(columns: list[Column], batch: list[Fields]) -> list[tuple[object, ...]]:
    for name in (column.name for column in columns if column.kind is Kind.JSON):
        for record in batch:
            if record.get(name) is not None:
                record[name] = _ENCODER.encode(record[name]).decode()
    names = [column.name for column in columns]
    return [tuple(map(record.get, names)) for record in batch]


def _words(name: str) -> str:
    return " ".join(WORD.findall(name.rpartition(".")[2])).lower()


def is_about_the_rows(name: str) -> bool:
    """A header, links or paging, which come with the rows and are not rows."""
    about = "head|header|hdr|trailer|footer|meta|metadata|info|summary|control|totals?|links?|pages?|paging|pagination"
    layout = "columns?|fields?|schema|parameters?|params?|filters?|facets?"
    return bool(re.search(rf"\b(?:{about}|{layout})$", _words(name)))


def is_a_complaint(name: str) -> bool:
    return bool(re.search(r"\b(?:error|warning|message|fault)s?$", _words(name)))


def is_a_key(name: str) -> bool:
    """What one record is known by. A batch's or a request's number is not."""
    words = _words(name)
    of_the_file = r"(?:batch|request|run|file|job|export|extract|load|feed|message|trace|correlation|page|sequence)\b"
    return bool(re.search(r"\b(?:id|no|number|key|sku)$", words)) and not re.match(of_the_file, words)


def is_a_collection(name: str) -> bool:
    return bool(re.search(r"(?:[^su]s|list|data|set|batch|group|result|response|body|count)$", _words(name)))


def may_be_elsewhere(file: str, taken: str) -> str:
    return f"{file}: {taken}, but the rows may be another part of it. Name that part with 'Options: record='."
