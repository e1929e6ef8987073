"""How Trino differs from any other database."""

from base64 import b64decode
from collections.abc import Sequence
from datetime import datetime
from importlib import import_module
from itertools import chain
from typing import Any
from zoneinfo import ZoneInfo

from xltest.databases import base
from xltest.databases.other import Convert, DBAPILink
from xltest.model.problems import CannotCheck
from xltest.model.table import Column, Kind, Table
from xltest.settings.schema import Connection
from xltest.table.as_text import unpadded
from xltest.workspace import Workspace

_NO_TRANSACTION = "NONE"
_BAD_DATA = {"CONSTRAINT_VIOLATION", "DIVISION_BY_ZERO", "INVALID_CAST_ARGUMENT", "NUMERIC_VALUE_OUT_OF_RANGE"}
_KINDS = {
    **dict.fromkeys(["tinyint", "smallint", "integer", "bigint"], Kind.INTEGER),
    **dict.fromkeys(["real", "double"], Kind.FLOAT),
    "decimal": Kind.DECIMAL,
    "boolean": Kind.BOOLEAN,
    "date": Kind.DATE,
    "time": Kind.TIME,
    "timestamp": Kind.TIMESTAMP,
    "uuid": Kind.UUID,
    "json": Kind.JSON,
    "varbinary": Kind.BINARY,
}


class TrinoLink(DBAPILink):
    """A write commits by itself, since most of Trino's connectors can do nothing else."""

    _request: Any = None  # While a transaction is open.

    def __init__(self, settings: Connection, *_: object) -> None:
        super().__init__(settings)
        # The client lets failures of HTTP through as they are.
        self.errors += (import_module("trino.exceptions").HttpError, OSError)
        self.command("select 1")  # Until now nothing has reached the server.

    def begin(self) -> None:
        if not self.writable:
            self._start("start transaction read only")

    def hold(self) -> None:
        self._start("start transaction")
        self.held = True

    def _start(self, sql: str) -> None:
        """As the client's own `start_transaction` does, which cannot say READ ONLY."""
        request = self.connection._create_request()
        response, started = request.post(sql), None
        while True:
            started = response.headers.get("X-Trino-Started-Transaction-Id", started)
            if not (next_uri := request.process(response).next_uri):
                break
            response = request.get(next_uri)
        if not started:
            raise CannotCheck("Trino did not start a transaction.")
        request.transaction_id, self._request = started, request

    def end(self, *, commit: bool) -> None:
        if request := self._request:
            try:
                self.command("rollback")
            finally:
                request.transaction_id, self._request = _NO_TRANSACTION, None

    def command(self, sql: str) -> None:
        self.new_cursor().execute(sql).fetchall()

    def new_cursor(self) -> Any:
        # Values stay as the server sent them. The client's own types would round times to microseconds.
        return self.connection.cursor(legacy_primitive_types=True)

    def _outcome(self, cursor: Any, space: Workspace, *, whole: bool, writes: bool) -> Table | int | None:
        if cursor.update_type:
            cursor.fetchall()
            return cursor.rowcount if cursor.rowcount >= 0 else None
        return super()._outcome(cursor, space, whole=whole, writes=writes)

    def field(self, cursor: Any, at: int) -> tuple[Column | str, Convert | None]:
        name, declared, _, length, precision, scale, _ = cursor.description[at]
        family = declared.partition("(")[0].partition(" ")[0]
        kind = _KINDS.get(family, Kind.TEXT)
        if declared.endswith("with time zone"):
            return (Column(name, Kind.INSTANT, declared), _with_offset) if family == "timestamp" else (name, None)
        digits = (precision, scale) if kind is Kind.DECIMAL else (None, None)
        column = Column(name, kind, declared.upper(), length if declared.endswith(")") else None, *digits)
        converts: dict[str, Convert] = {"char": unpadded, "varbinary": b64decode}
        return column, converts.get(family)

    def verify(self, sql: str) -> None:
        if base.first_word(sql) not in base.SHOW_WORDS:
            self.command(f"explain (type validate) {sql}")

    def append(self, table: str, columns: Sequence[str], batches: base.Batches, space: Workspace) -> None:
        """In one statement, which is all or nothing without a transaction."""
        if rows := list(chain.from_iterable(batches)):
            marks = ", ".join([f"({', '.join('?' * len(columns))})"] * len(rows))
            with self._open_cursor() as cursor:
                cursor.execute(f"insert into {table} ({', '.join(columns)}) values {marks}", [*chain(*rows)]).fetchall()

    def explain(self, error: Exception) -> CannotCheck:
        name = getattr(error, "error_name", None) or type(error).__name__
        no_table = name in ("TABLE_NOT_FOUND", "SCHEMA_NOT_FOUND")
        message = getattr(error, "message", str(error))
        constraint = base.constraint_named(message) if name == "CONSTRAINT_VIOLATION" else None
        return base.refusal(message, name, rejected=name in _BAD_DATA, no_table=no_table, constraint=constraint)


def _with_offset(text: str) -> str:
    """`2026-03-01 10:00:00.000 Europe/Berlin` has the offset +01:00."""
    clock, _, zone = text.rpartition(" ")
    if zone[0] in "+-":
        return clock + zone
    return clock + datetime.fromisoformat(clock[:19]).replace(tzinfo=ZoneInfo(zone)).isoformat()[19:]
