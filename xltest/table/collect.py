"""Make a `Table` from Python values or from a DuckDB query, and read its rows back."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from types import NoneType
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from xltest.model.limits import EVIDENCE_ROWS
from xltest.model.table import Column, Kind, Row, Table
from xltest.table.column import relation
from xltest.table.row_file import ESCAPES, NULL, Lines, escape, needs_escapes, read_line
from xltest.values.times import show_clock
from xltest.workspace import Workspace

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

BATCH_ROWS = 5_000
_DUCKDB_KINDS = {
    **{sign + size + "INT": Kind.INTEGER for sign in ("", "U") for size in ("TINY", "SMALL", "BIG", "HUGE")},
    **dict.fromkeys(["INTEGER", "UINTEGER", "BIGNUM"], Kind.INTEGER),
    **dict.fromkeys(["FLOAT", "DOUBLE"], Kind.FLOAT),
    **dict.fromkeys(["TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"], Kind.TIMESTAMP),
    **dict.fromkeys(["TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ_NS"], Kind.INSTANT),
    **dict.fromkeys(["TIME", "TIME_NS"], Kind.TIME),
    "BOOLEAN": Kind.BOOLEAN,
    "DATE": Kind.DATE,
    "UUID": Kind.UUID,
    "JSON": Kind.JSON,
    "BLOB": Kind.BINARY,
}


def _binary(value: bytes) -> str:
    return "\\x" + value.hex()


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


# Each Python type's kind, and how it is written.
_AS_TEXT: dict[type, tuple[Kind, Callable[[Any], str]]] = {
    str: (Kind.TEXT, str),
    bool: (Kind.BOOLEAN, lambda value: "true" if value else "false"),
    int: (Kind.INTEGER, str),
    float: (Kind.FLOAT, str),
    Decimal: (Kind.DECIMAL, "{:f}".format),
    datetime: (Kind.TIMESTAMP, str),
    date: (Kind.DATE, str),
    time: (Kind.TIME, str),
    timedelta: (Kind.TIME, show_clock),
    bytes: (Kind.BINARY, _binary),
    bytearray: (Kind.BINARY, _binary),
    memoryview: (Kind.BINARY, _binary),
    dict: (Kind.JSON, _json),
    list: (Kind.JSON, _json),
}


def _kind_and_text(value: object) -> tuple[Kind, str]:
    """For any value but None."""
    for base in type(value).__mro__:
        if base in _AS_TEXT:
            kind, show = _AS_TEXT[base]
            if isinstance(value, datetime | time) and value.tzinfo:
                kind = Kind.INSTANT if kind is Kind.TIMESTAMP else Kind.TEXT
            return kind, show(value)
    return Kind.UUID if type(value).__name__ == "UUID" else Kind.TEXT, str(value)


def batches_of(cursor: Any) -> Iterator[Sequence[Any]]:
    while batch := cursor.fetchmany(BATCH_ROWS):
        yield batch


def collect(
    columns: Sequence[Column | str], batches: Iterable[Sequence[Sequence[object]]], space: Workspace, *, whole: bool
) -> Table:
    """Rows from batches of Python values. A column that is only a name, or is MIXED, is typed by its values.

    In a column that has its kind, a `str` is taken to be written as that kind is already.
    """
    fields = [_Field(Column(column, Kind.MIXED) if isinstance(column, str) else column) for column in columns]
    lines = Lines(space, whole=whole)
    for batch in batches:
        kept = batch if whole else batch[: max(EVIDENCE_ROWS - lines.count, 0)]
        text = ""
        if kept:
            pairs = zip(fields, zip(*kept, strict=True), strict=True)
            templates, texts = zip(*(field.written(values) for field, values in pairs), strict=True)
            line = "\t".join(templates) + "\n"
            text = "".join(map(line.__mod__, zip(*texts, strict=True)))
        lines.add(text.encode(), len(batch))
    if late := {at: field for at, field in enumerate(fields) if field.untagged and field.kind is Kind.MIXED}:
        lines.rewrite(partial(_with_tags, late), max(field.untagged for field in late.values()))
    return lines.rows(tuple(field.settled() for field in fields), {})


class _Field:
    """One column on its way into lines. Its texts are tagged from the batch on that makes it MIXED."""

    def __init__(self, column: Column) -> None:
        self._column = column
        self._by_value = column.kind is Kind.MIXED
        self.kind = Kind.TEXT if self._by_value else column.kind
        self.untagged = 0
        self._kinds: set[Kind] = set()
        self._untagged_kinds: set[Kind] = set()
        self._has_long_integers = False

    def written(self, values: Sequence[Any]) -> tuple[str, Sequence[object]]:
        """A %-format, and what to fill it with for each of these values."""
        types = set(map(type, values))
        has_nulls = NoneType in types
        types.discard(NoneType)
        if int in types and self._by_value and not self._has_long_integers:
            integers = [value for value in values if type(value) is int] if has_nulls or len(types) > 1 else values
            self._has_long_integers = max(max(integers), -min(integers)) >= 10**15
        if types == {int, float} and not self._has_long_integers and self._kinds <= {Kind.INTEGER, Kind.FLOAT}:
            # As SQLite holds amounts: the whole ones as integers.
            self._take({Kind.INTEGER}, 0)
            types = {float}
        # Whether a time has a zone is not told by its type.
        if len(types) != 1 or (only := types.pop()) not in _AS_TEXT or only in (datetime, time):
            cells = [None if value is None else _kind_and_text(value) for value in values]
            tags = self._take({cell[0] for cell in cells if cell}, len(values))
            values = [cell and (cell[0] + cell[1] if tags else cell[1]) for cell in cells]
            tag, only = "", str
        else:
            kind, show = _AS_TEXT[only]
            tag = kind.value if self._take({kind}, len(values)) else ""
            if show is not str:
                values, only = [None if value is None else show(value) for value in values], str
        if only is str and needs_escapes("".join(filter(None, values))):
            values = [value and escape(value) for value in values]
        if has_nulls:
            return "%s", [NULL if value is None else f"{tag}{value}" for value in values]
        return tag + "%s", values

    def _take(self, kinds: set[Kind], count: int) -> bool:
        """Learn of a batch's kinds, and say whether it needs tags."""
        if self._by_value:
            self._kinds |= kinds
            kinds = self._kinds or {Kind.TEXT}
            if len(kinds) == 2 and (Kind.DECIMAL in kinds or (Kind.FLOAT in kinds and not self._has_long_integers)):
                kinds = kinds - {Kind.INTEGER}
            self.kind = next(iter(kinds)) if len(kinds) == 1 else Kind.MIXED
            if self.kind is not Kind.MIXED:
                self.untagged += count
                self._untagged_kinds = set(self._kinds)
        return self.kind is Kind.MIXED

    def tag_of(self, untagged: bytes) -> bytes:
        """Only integers can have shared the column with another kind."""
        kinds = self._untagged_kinds
        if len(kinds) > 1:
            kinds = {Kind.INTEGER} if untagged.lstrip(b"-").isdigit() else kinds - {Kind.INTEGER}
        return next(iter(kinds)).encode()

    def settled(self) -> Column:
        return replace(self._column, kind=self.kind) if self._by_value else self._column


def _with_tags(fields: dict[int, _Field], number: int, line: bytes) -> bytes:
    texts = line[:-1].split(b"\t")
    for at, field in fields.items():
        if number < field.untagged and texts[at] != NULL.encode():
            texts[at] = field.tag_of(texts[at]) + texts[at]
    return b"\t".join(texts) + b"\n"


def from_duckdb(connection: "DuckDBPyConnection", sql: str, space: Workspace, *, whole: bool) -> Table:
    """The result of a query on any DuckDB connection. DuckDB's own errors are the caller's to explain."""
    with space.cancelling(connection.interrupt):
        query = connection.sql(sql)
        columns = tuple(map(duckdb_column, query.columns, map(str, query.types)))
        if len(columns) == 1 and columns[0].kind is Kind.INTEGER:
            # Most checks are one count, and planning the query below would take longer than they do.
            return collect(columns, batches_of(connection.execute(query.sql_query())), space, whole=whole)
        line = f"concat_ws(chr(9), {', '.join(_duckdb_field(f'#{at}', each) for at, each in enumerate(columns, 1))})"
        if not whole:
            numbered = query.project(f"row_number() over () as n, {line} as line")
            [(count, first)] = numbered.aggregate(f"count(*), list(line) filter (n <= {EVIDENCE_ROWS})").fetchall()
            head = tuple(map(read_line, first or ()))
            return Table(columns, len(head), head).counted(count)
        lines = Lines(space)
        for batch in batches_of(connection.execute(query.project(line).sql_query())):
            lines.add(("\n".join([text for (text,) in batch]) + "\n").encode(), len(batch))
        return lines.rows(columns, {})


def duckdb_column(name: str, declared: str) -> Column:
    if declared.startswith("DECIMAL(") and declared.endswith(")"):
        precision, scale = map(int, declared[8:-1].split(","))
        return Column(name, Kind.DECIMAL, declared, precision=precision, scale=scale)
    if declared.startswith("ENUM(") and declared.endswith(")"):
        labels = re.findall(r"'((?:[^']|'')*)'", declared)
        return Column(name, Kind.TEXT, declared, choices=tuple(label.replace("''", "'") for label in labels))
    return Column(name, _DUCKDB_KINDS.get(declared, Kind.TEXT), declared)


def _duckdb_field(value: str, column: Column) -> str:
    text = f"{value}::varchar"
    if column.kind is Kind.BINARY:
        text = rf"'\\x' || lower(hex({value}))"
    elif column.kind in (Kind.TEXT, Kind.JSON):
        # A column's collation would also apply to `replace`.
        text += ' collate "binary"'
        for character, escaped in ESCAPES.items():
            text = f"replace({text}, chr({ord(character)}), '{escaped}')"
    elif column.kind is Kind.DECIMAL and column.precision == column.scale:
        text = rf"regexp_replace({text}, '^(-?)\.', '\10.')"
    return f"coalesce({text}, '{NULL}')"


def every_row(rows: Table, space: Workspace) -> Iterator[Row]:
    """Every row of a whole result, in the order in which they came."""
    if rows.in_memory:
        yield from rows.head
        return
    # A cursor of its own, so that the caller may use the workspace's between rows.
    with space.scratch.cursor() as cursor:
        for batch in batches_of(cursor.execute(f"from {relation(rows)}")):
            space.check()
            yield from batch
