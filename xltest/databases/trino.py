"""Trino."""

from base64 import b64decode
from collections.abc import Sequence
from datetime import datetime
from importlib import import_module
from itertools import chain
from typing import Any
from zoneinfo import ZoneInfo

from xltest.databases.connection import SHOW_WORDS, Batches, constraint_named, refusal
from xltest.databases.connection_settings import ConnectionSettings
from xltest.databases.database import Database, ServerSQL, Types
from xltest.databases.other import Convert, SQLAlchemyConnection
from xltest.model.problems import CannotCheck
from xltest.model.table import Column, Kind, Table
from xltest.sql import first_word
from xltest.sql.dialects import Dialect
from xltest.table.row_file import unpadded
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


class TrinoConnection(SQLAlchemyConnection):
    """A write commits by itself, since most of Trino's connectors can do nothing else."""

    def __init__(self, settings: ConnectionSettings, *_: object) -> None:
        self._in_transaction = False
        super().__init__(settings)
        # The client lets failures of HTTP through as they are.
        self.errors += (import_module("trino.exceptions").HttpError, OSError)
        # Until now nothing has reached the server. A transaction is the one public way to the client's requests.
        self._request = self.native.start_transaction().request
        self.native.rollback()

    def begin(self) -> None:
        if not self.writable:
            self._start("start transaction read only")

    def hold(self) -> None:
        self._start("start transaction")
        self.held = True

    def _start(self, sql: str) -> None:
        """As the client's own `start_transaction` does, which cannot say READ ONLY."""
        request = self._request
        response, started = request.post(sql), None
        while True:
            started = response.headers.get("X-Trino-Started-Transaction-Id", started)
            if not (next_uri := request.process(response).next_uri):
                break
            response = request.get(next_uri)
        if not started:
            raise CannotCheck("Trino did not start a transaction.")
        request.transaction_id, self._in_transaction = started, True

    def end(self, *, commit: bool) -> None:
        if self._in_transaction:
            try:
                self.command("rollback")
            finally:
                self._request.transaction_id, self._in_transaction = _NO_TRANSACTION, False

    def command(self, sql: str) -> None:
        self.new_cursor().execute(sql).fetchall()

    def new_cursor(self) -> Any:
        # Values stay as the server sent them. The client's own types would round times to microseconds.
        return self.native.cursor(legacy_primitive_types=True)

    def outcome(self, cursor: Any, space: Workspace, *, whole: bool, writes: bool) -> Table | int | None:
        if cursor.update_type:
            cursor.fetchall()
            return cursor.rowcount if cursor.rowcount >= 0 else None
        return super().outcome(cursor, space, whole=whole, writes=writes)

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
        if first_word(sql) not in SHOW_WORDS:
            self.command(f"explain (type validate) {sql}")

    def append(self, table: str, columns: Sequence[str], batches: Batches) -> None:
        """In one statement, which is all or nothing without a transaction."""
        if rows := list(chain.from_iterable(batches)):
            marks = ", ".join([f"({', '.join('?' * len(columns))})"] * len(rows))
            with self._open_cursor() as cursor:
                cursor.execute(f"insert into {table} ({', '.join(columns)}) values {marks}", [*chain(*rows)]).fetchall()

    def explain(self, error: Exception) -> CannotCheck:
        name = getattr(error, "error_name", None) or type(error).__name__
        no_table = name in ("TABLE_NOT_FOUND", "SCHEMA_NOT_FOUND")
        message = getattr(error, "message", str(error))
        constraint = constraint_named(message) if name == "CONSTRAINT_VIOLATION" else None
        return refusal(message, name, rejected=name in _BAD_DATA, no_table=no_table, constraint=constraint)


def _with_offset(text: str) -> str:
    """`2026-03-01 10:00:00.000 Europe/Berlin` has the offset +01:00."""
    clock, _, zone = text.rpartition(" ")
    if zone[0] in "+-":
        return clock + zone
    return clock + datetime.fromisoformat(clock[:19]).replace(tzinfo=ZoneInfo(zone)).isoformat()[19:]


class Trino(Database):
    dialect = Dialect("trino", connecting_functions=r"query|raw_query|native_query|procedure")
    extra, transactional = "trino", True
    types = Types(created={Kind.TEXT: "varchar", Kind.TIMESTAMP: "timestamp(6)"}, second_digits=3)
    server_sql = ServerSQL(
        {
            # As bytes, text is also never handed to a connector's own collation.
            Kind.TEXT: "to_utf8(cast({0} as varchar))",
            "CHAR": "to_utf8(trim(trailing ' ' from cast({0} as varchar)))",
            Kind.JSON: "to_utf8(json_format({0}))",
        },
        text_of_token="from_utf8({})",
        instant="timestamp '{} UTC'",
        distant=True,
    )
    has_keys = False
    place = "select min(node_id || http_uri) from system.runtime.nodes where coordinator"
    identity = """select lower(coalesce({catalog}, current_catalog) || '.' || coalesce({schema}, current_schema)
        || '.' || {name})"""
    fold = staticmethod(str.lower)
    connect = TrinoConnection
