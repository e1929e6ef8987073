"""PostgreSQL, through psycopg's libpq layer, which hands over the server's own text."""

import re
import select
import time
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import psycopg
from psycopg.errors import error_from_result

from xltest.databases.connection import (
    CUT_SHORT,
    GATHER_SECONDS,
    QUERY_WORDS,
    SHOW_WORDS,
    Batches,
    Connection,
    cut_short,
    has_input,
    read_only,
    refusal,
)
from xltest.databases.connection_settings import ConnectionSettings
from xltest.model.limits import CANCEL_SECONDS, CONNECT_SECONDS, EVIDENCE_ROWS
from xltest.model.problems import CannotCheck
from xltest.model.table import Column, Kind, Row, Table
from xltest.sql import effects, first_word
from xltest.table.collect import BATCH_ROWS, collect
from xltest.table.row_file import Conversion, Lines, converted, unpadded
from xltest.workspace import Workspace

# libpq's ExecStatusType and PGTransactionStatusType.
_COMMAND_OK, _COPY_OUT, _COPY_IN, _FATAL_ERROR, _PIPELINE_SYNC, _PIPELINE_ABORTED = 1, 3, 4, 7, 10, 11
_ACTIVE, _IN_TRANSACTION, _IN_ERROR = 1, 2, 3
_MONEY, _CHAR, _VARCHAR, _NUMERIC = 790, 1042, 1043, 1700
_TYPES = {
    16: (Kind.BOOLEAN, "BOOLEAN"),
    17: (Kind.BINARY, "BYTEA"),
    20: (Kind.INTEGER, "BIGINT"),
    21: (Kind.INTEGER, "SMALLINT"),
    23: (Kind.INTEGER, "INTEGER"),
    25: (Kind.TEXT, "TEXT"),
    26: (Kind.INTEGER, "OID"),
    114: (Kind.JSON, "JSON"),
    700: (Kind.FLOAT, "REAL"),
    701: (Kind.FLOAT, "DOUBLE PRECISION"),
    _MONEY: (Kind.DECIMAL, "MONEY"),
    _CHAR: (Kind.TEXT, "CHAR"),
    _VARCHAR: (Kind.TEXT, "VARCHAR"),
    1082: (Kind.DATE, "DATE"),
    1083: (Kind.TIME, "TIME"),
    1114: (Kind.TIMESTAMP, "TIMESTAMP"),
    1184: (Kind.INSTANT, "TIMESTAMP WITH TIME ZONE"),
    1186: (Kind.TEXT, "INTERVAL"),
    1266: (Kind.TEXT, "TIME WITH TIME ZONE"),
    1560: (Kind.TEXT, "BIT"),
    1562: (Kind.TEXT, "BIT VARYING"),
    _NUMERIC: (Kind.DECIMAL, "NUMERIC"),
    2950: (Kind.UUID, "UUID"),
    3802: (Kind.JSON, "JSONB"),
}
_EXACT_TEXT = (
    "set client_encoding = 'UTF8'; set datestyle = 'ISO'; set extra_float_digits = 3; set bytea_output = 'hex';"
    " set standard_conforming_strings = on"
)
_UNPAD = Conversion(unpadded, "rtrim({}, ' ')")
_CHUNK_BYTES = 2**19
_AT_FIRST = """select 0::money::numeric::text,
    exists (select from pg_proc where proname in ('dblink_exec', 'pg_background_launch'))
    or exists (select from pg_foreign_table)"""
# Functions and views that lead to another connection, and with 't' the tables whose changes do.
_LEADING_OUT = r"""with recursive code (name, body, is_view) as (
        select proname::text, case when prosrc = '' then pg_get_functiondef(oid) else prosrc end, false from pg_proc
            where probin is null and pronamespace::regnamespace::text not in ('pg_catalog', 'information_schema')
        union all select viewname::text, definition, true from pg_views
            where schemaname not in ('pg_catalog', 'information_schema')),
    leading_out (name) as (
        select name from code
            where body ~* case when is_view then '\mdblink_exec\M' else '\m(dblink|pg_background_)\w*"?\s*\(' end
        union select code.name from code, leading_out l
            where body ~* ('\m' || regexp_replace(l.name, '\W', '.', 'g') || '\M'))
    select lower(name), false from leading_out
    union select lower(relname), true from pg_trigger join pg_class c on c.oid = tgrelid
        join pg_proc p on p.oid = tgfoid where proname in (select name from leading_out)
    union select lower(foreign_table_name), true from information_schema.foreign_tables
        join pg_foreign_server on srvname = foreign_server_name join pg_foreign_data_wrapper w on w.oid = srvfdw
        where fdwname not in ('postgres_fdw', 'oracle_fdw')"""


class PostgresConnection(Connection):
    errors = (psycopg.Error,)

    def __init__(self, settings: ConnectionSettings, given: dict[str, Any]) -> None:
        super().__init__(settings)
        usual = {"connect_timeout": CONNECT_SECONDS, "fallback_application_name": "xltest", "keepalives_idle": 60}
        needed = {"autocommit": True, "prepare_threshold": None, "client_encoding": "UTF8", "context": None}
        keywords: dict[str, Any] = {**usual, **given, **settings.connect_args, **needed}
        self.native = psycopg.connect(**keywords)
        self._pq = self.native.pgconn
        self._has_chunks = psycopg.capabilities.has_stream_chunked()
        self._cancelled_at = 0.0
        for statement in (*settings.init_statements(), _EXACT_TEXT):
            self.command(statement)
        [(zero, self._has_ways_out)] = self.native.execute(_AT_FIRST)
        self._has_savepoint = False
        self._warnings = warnings = list[str]()
        self.native.add_notice_handler(
            lambda note: warnings.append(str(note.message_primary)) if _says_cut_short(note) else None
        )
        self._type_conversions = {_CHAR: _UNPAD, _MONEY: _money(zero)}

    def hold(self) -> None:
        super().hold()
        # A deferred constraint would otherwise wait for a commit that never comes.
        self.command("set constraints all immediate")

    def in_transaction(self) -> bool:
        return self._pq.transaction_status in (_IN_TRANSACTION, _IN_ERROR)

    def has_snapshot(self) -> bool:
        level = "show transaction_isolation"
        return self.in_transaction() and not self.native.execute(level).fetchall()[0][0].startswith("read")

    def leads_out(self, sql: str) -> bool:
        return self._has_ways_out and any(
            (name.lower(), False) in self._ways_out for name in effects.names_in(sql, self.database.dialect)
        )

    def cannot_undo(self, sql: str, *, writes: bool) -> str:
        for _, table in effects.written(sql, self.database.dialect) if writes and self._has_ways_out else ():
            if (table.lower(), True) in self._ways_out:
                return f"This statement changes '{table}', which passes its changes on to another connection"
        return ""

    @cached_property
    def _ways_out(self) -> set[tuple[Any, ...]]:
        return set(self.native.execute(_LEADING_OUT))

    def run(self, sql: str, space: Workspace, *, whole: bool, writes: bool) -> Table | int | None:
        word = first_word(sql)
        # A read-only transaction still lets COPY write a file or start a program.
        if not self.writable and word not in QUERY_WORDS and word not in SHOW_WORDS:
            raise read_only()
        before, after = self._guard(sql)
        self._warnings.clear()
        try:
            if whole and not writes and word in QUERY_WORDS and not re.search(r";\s*(--|/\*|$)", sql):
                shape = self._describe(before, sql)
                if shape.nfields:
                    return self._copy(sql, shape, after, space)
                before = b""
            return self._fetch(before, sql, after, space, whole=whole)
        finally:
            self._recover()
            for warning in self._warnings[:1]:
                cut_short(warning, space)

    def verify(self, sql: str) -> None:
        before, after = self._guard(sql)
        try:
            self._describe(before, sql)
            self._send(after)
        finally:
            self._recover()

    def _guard(self, sql: str) -> tuple[bytes, bytes]:
        """The statements that go before and after the tester's."""
        if not self.writable:
            return b"begin read only", b"rollback"
        # Without one, a statement that is meant to fail would end the transaction that the case began.
        self._has_savepoint = self.held or (
            self.in_transaction() and not (self.may_commit(sql) or first_word(sql) in ("savepoint", "release", "set"))
        )
        return (b"savepoint xltest", b"release savepoint xltest") if self._has_savepoint else (b"", b"")

    def _recover(self) -> None:
        if self._pq.pipeline_status or self._pq.transaction_status == _ACTIVE:
            self.close()  # In the middle of a result.
        elif self._pq.transaction_status == _IN_ERROR:
            self._send(b"rollback to savepoint xltest" if self._has_savepoint else b"rollback")

    def _fetch(self, before: bytes, sql: str, after: bytes, space: Workspace, *, whole: bool) -> Table | int | None:
        results = self._exchange(before, lambda: self._pq.send_query_params(sql.encode(), None), after, chunks=True)
        first = next(results)
        if first.status == _COMMAND_OK:
            list(results)
            changed: int | None = first.command_tuples
            return changed
        conversions = self._conversions(first)
        if whole and first.nfields:
            batches = (_texts(result, result.ntuples, conversions) for result in chain([first], results))
            return collect(_columns(first), batches, space, whole=True)
        count, head = 0, list[Row]()
        for result in chain([first], results):
            if result.ntuples:
                head += _texts(result, min(result.ntuples, EVIDENCE_ROWS - len(head)), conversions)
                count += result.ntuples
                space.advance(result.ntuples)
        return Table(_columns(first), len(head), tuple(head)).counted(count)

    def _conversions(self, shape: Any) -> dict[int, Conversion]:
        return {
            at: conversion for at in range(shape.nfields) if (conversion := self._type_conversions.get(shape.ftype(at)))
        }

    def _describe(self, before: bytes, sql: str) -> Any:
        def send() -> None:
            self._pq.send_prepare(b"", sql.encode())
            self._pq.send_describe_prepared(b"")

        return list(self._exchange(before, send, b""))[-1]

    def _copy(self, sql: str, shape: Any, after: bytes, space: Workspace) -> Table:
        # The server has parsed `sql` on its own, so it cannot close this bracket.
        self._pq.send_query_params(f"copy ({sql}\n) to stdout".encode(), None)
        self._flush()
        lines, conversions, padded = Lines(space), self._conversions(shape), False
        for chunk in self._copied(after):
            lines.add(chunk, chunk.count(b"\n"))
            padded = padded or (_UNPAD in conversions.values() and re.search(rb" [\t\n]", chunk) is not None)
        # A conversion that has nothing to do would keep these lines from being held against another database's.
        needed = {at: conversion for at, conversion in conversions.items() if padded or conversion is not _UNPAD}
        return lines.rows(_columns(shape), needed)

    def _copied(self, after: bytes) -> Iterator[bytes]:
        """Whole lines. The last come only once the statement has ended well."""
        next_line, chunk, long = self._pq.get_copy_data, bytearray(), False
        if (result := self._result()).status == _COPY_OUT:
            while True:
                size, line = next_line(1)
                if not size:
                    if long:
                        time.sleep(GATHER_SECONDS)
                    self._wait()
                    continue
                while size > 0:
                    chunk += line
                    size, line = next_line(1)
                if size < 0:
                    break
                if len(chunk) > _CHUNK_BYTES:
                    yield bytes(chunk)
                    chunk, long = bytearray(), True
                self._pq.consume_input()
            result = self._result()
        self._result()
        if result.status != _COMMAND_OK:
            raise error_from_result(result)
        self._send(after)
        yield bytes(chunk)

    def _send(self, sql: bytes) -> None:
        if sql:
            list(self._exchange(sql, lambda: None, b""))

    def _exchange(self, before: bytes, send: Callable[[], None], after: bytes, chunks: bool = False) -> Iterator[Any]:
        """The results of what `send` sends, in one round trip with its guards. It ends well only if all of them do."""
        pq = self._pq
        pq.enter_pipeline_mode()
        if before:
            pq.send_query_params(before, None)
        send()
        if after:
            pq.send_query_params(after, None)
        pq.pipeline_sync()
        self._flush()
        failure, statement, starting = None, -1 if before else 0, True
        while True:
            if chunks and starting and statement == 0 and failure is None:
                pq.set_chunked_rows_mode(BATCH_ROWS) if self._has_chunks else pq.set_single_row_mode()
            result = self._result()
            if starting := result is None:
                statement += 1
                if pq.status:
                    break
            elif (status := result.status) == _PIPELINE_SYNC:
                pq.exit_pipeline_mode()
                break
            elif status in (_FATAL_ERROR, _PIPELINE_ABORTED):
                failure = failure or result
            elif status in (_COPY_IN, _COPY_OUT):
                raise CannotCheck("COPY cannot use STDIN or STDOUT here. Use a SELECT, or 'Load: FILE into TABLE'.")
            elif statement == 0 or (statement > 0 and not after):
                yield result
        if failure or pq.status:
            raise error_from_result(failure or pq.make_empty_result(_FATAL_ERROR))

    def _result(self) -> Any:
        while self._pq.is_busy():
            self._wait()
        return self._pq.get_result()

    def _flush(self) -> None:
        while self._pq.flush():
            self._wait(writing=True)

    def _wait(self, writing: bool = False) -> None:
        socket = [self._pq.socket]
        while not any(select.select(socket, socket if writing else [], [], 0.25)):
            if self._cancelled_at and time.monotonic() > self._cancelled_at + CANCEL_SECONDS:
                raise CannotCheck("The server did not answer a request to cancel.")
        self._pq.consume_input()

    def append(self, table: str, columns: Sequence[str], batches: Batches) -> None:
        copying = f"copy {table} ({', '.join(columns)}) from stdin"
        with self.atomically(), self.native.cursor().copy(copying) as copy:
            for row in chain.from_iterable(batches):
                copy.write_row(row)

    def may_hide(self, schema: str | None, name: str) -> bool:
        # The search path silently skips a schema that the account may not use.
        hidden = "select 1 from pg_class where lower(relname) = lower(%s)"
        hidden += " and not has_schema_privilege(relnamespace, 'usage')"
        return schema is None and self.native.execute(hidden, [name]).fetchone() is not None

    def cancel(self) -> None:
        self._cancelled_at = self._cancelled_at or time.monotonic()
        self.native.cancel_safe(timeout=CANCEL_SECONDS)

    def is_alive(self) -> bool:
        self._cancelled_at = 0.0  # An earlier cancel was not meant for the next statement.
        return not self._pq.status and (self.held or not has_input(self._pq.socket))

    def explain(self, error: Any) -> CannotCheck:
        state, notes = error.sqlstate or "", error.diag
        parts = (notes.message_primary or str(error), notes.message_detail, notes.message_hint)
        return refusal(
            "\n".join(filter(None, parts)),
            state or "in the connection",
            # Data, constraints, a view's check option, and a trigger's RAISE.
            rejected=state.startswith(("22", "23", "44", "P0001")),
            no_table=state in ("42P01", "3F000"),
        )


def _says_cut_short(note: Any) -> bool:
    said = f"{note.sqlstate} {note.message_primary}"
    return note.severity_nonlocalized == "WARNING" and bool(re.search(CUT_SHORT, said))


def _columns(shape: Any) -> tuple[Column, ...]:
    return tuple([_column(shape.fname(at), shape.ftype(at), shape.fmod(at)) for at in range(shape.nfields)])


@lru_cache(4096)
def _column(label: bytes, type_id: int, modifier: int) -> Column:
    name, size = label.decode(), modifier - 4
    if type_id not in _TYPES:
        known = psycopg.postgres.types.get(type_id)
        if known and known.array_oid == type_id:
            return Column(name, declared=_column(label, known.oid, modifier).declared + "[]")
        return Column(name, declared=known.name.upper() if known else "")
    kind, declared = _TYPES[type_id]
    if modifier >= 0 and declared.startswith(("TIME", "BIT")):
        words, with_, zone = declared.partition(" WITH ")
        return Column(name, kind, f"{words}({modifier}){with_}{zone}", modifier if "BIT" in declared else None)
    if size >= 0 and type_id in (_CHAR, _VARCHAR):
        return Column(name, kind, f"{declared}({size})", length=size)
    if size >= 0 and type_id == _NUMERIC:
        precision, scale = size >> 16, ((size & 0x7FF) ^ 0x400) - 0x400
        if 0 <= scale <= precision:
            return Column(name, kind, f"{declared}({precision},{scale})", precision=precision, scale=scale)
    return Column(name, kind, declared)


def _money(zero: str) -> Conversion:
    """Money comes as the server's locale writes it, such as -$1,234.50 or (1.234,50 €), with the decimals of `zero`."""
    unit = zero[:-1] + "1"

    def plain(text: str) -> str:
        return ("-" if re.search(r"[-(]", text) else "") + f"{int(re.sub(r'[^0-9]', '', text)) * Decimal(unit):f}"

    digits = "regexp_replace({0}, '[^0-9]', '', 'g')::decimal(20)"
    return Conversion(plain, f"if(regexp_matches({{0}}, '[-(]'), '-', '') || ({digits} * {unit})::varchar")


def _texts(result: Any, count: int, conversions: dict[int, Conversion]) -> list[Row]:
    get, fields = result.get_value, range(result.nfields)
    return [
        converted(tuple([None if (value := get(row, at)) is None else value.decode() for at in fields]), conversions)
        for row in range(count)
    ]
