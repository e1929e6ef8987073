"""A DuckDB file. It is reached directly, because DuckDB's SQLAlchemy dialects need an older DuckDB."""

import json
import re
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
from msgspec.structs import replace

from xltest.databases.connection import Batches, Catalog, Connection, constraint_named, read_only, refusal
from xltest.databases.connection_settings import ConnectionSettings
from xltest.databases.duckdb import DuckDB
from xltest.databases.pool import Pool
from xltest.model.problems import CannotCheck
from xltest.model.table import Column, ForeignKey, Table, TableSchema
from xltest.table.collect import batches_of, collect, duckdb_column, from_duckdb
from xltest.workspace import Workspace

_READING = {"SELECT", "EXPLAIN", "PRAGMA", "MULTI"}
# DuckDB lets these reach its own file and temporary folder, whatever its settings.
_USING_FILES = {"COPY", "COPY_DATABASE", "EXPORT", "ATTACH", "LOAD"}
_PER_CONNECTION = re.compile(r"\s*(use|set\s+(search_path|schema|variable)|create\s+(or\s+replace\s+)?temp\w*)\b", re.I)


class _Instance:
    """DuckDB opens a file once in a process, so the connections that name it share this. It is open while they are."""

    def __init__(self, path: Path | None, users: Sequence[ConnectionSettings]) -> None:
        self._path, self._users = path, users
        self.writable = path is None or any(user.writable for user in users)
        self._lock = threading.Lock()
        self._root: duckdb.DuckDBPyConnection | None = None
        self._cursors = 0

    def cursor(self, options: dict[str, str], space: Workspace) -> duckdb.DuckDBPyConnection:
        with self._lock:
            self._root = self._root or self._open(options, space)
            self._cursors += 1
            return self._root.cursor()

    def _open(self, options: dict[str, str], space: Workspace) -> duckdb.DuckDBPyConnection:
        config: dict[str, Any] = {
            "temp_directory": str(space.scratch.new_path()),
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
            **options,
        }
        for user in self._users:
            config |= user.connect_args.get("config", user.connect_args)
        config.pop("read_only", None)
        root = duckdb.connect(self._path or ":memory:", read_only=not self.writable, config=config)
        try:
            for statement in dict.fromkeys(each for user in self._users for each in user.init_statements()):
                root.execute(statement)
            root.execute("set enable_external_access = false; set lock_configuration = true")
        except duckdb.Error:
            root.close()
            raise
        return root

    def release(self) -> None:
        with self._lock:
            self._cursors -= 1
            if self._path and not self._cursors:
                self.close()

    def close(self) -> None:
        if self._root:
            self._root.close()
        self._root = None


class DuckDBConnection(Connection):
    errors = (duckdb.Error,)

    def __init__(self, settings: ConnectionSettings, pool: Pool, space: Workspace) -> None:
        super().__init__(settings)
        path = settings.file(pool.folder, must_exist=not self.writable)
        users = [each for each in pool.connections.values() if each is settings or _names(each, path, pool)]
        self._instance: _Instance = pool.keep(path or id(settings), lambda: _Instance(path, users))
        self.native = self._instance.cursor(settings.address.options, space)
        self._open, self._is_file = True, path is not None
        self._has_written = self._aborted = False
        for statement in filter(_PER_CONNECTION.match, settings.init_statements()):
            self.command(statement)

    def hold(self) -> None:
        super().hold()
        self._has_written = False

    def in_transaction(self) -> bool:
        try:
            return len({self.native.execute("select txid_current()").fetchall()[0] for _ in range(2)}) == 1
        except duckdb.Error:
            return True  # One that an error has spoilt.

    def roll_back(self) -> None:
        self._aborted = False
        super().roll_back()

    def run(self, sql: str, space: Workspace, *, whole: bool, writes: bool) -> Table | int | None:
        kind = self._kind_of(sql)
        with self._guarded(writes):
            if not writes and kind in _READING:
                return from_duckdb(self.native, sql, space, whole=whole)
            fields = self.native.execute(sql).description or []
            if kind != "SELECT" and [field[0] for field in fields] in ([], ["Count"], ["Success"]):
                return self.native.rowcount if self.native.rowcount >= 0 else None
            columns = [duckdb_column(field[0], str(field[1])) for field in fields]
            return collect(columns, batches_of(self.native), space, whole=whole)

    def _kind_of(self, sql: str) -> str:
        kinds: list[str] = [statement.type.name for statement in self.native.extract_statements(sql)]
        if len(kinds) != 1:
            raise CannotCheck("Only one statement can run at a time.")
        if not self.writable and kinds[0] not in _READING:
            raise read_only()
        if kinds[0] == "EXPLAIN" and (inner := re.search(r"(?is)\banaly[sz]e\b(?:[\w\s,]*\))?(.*)", sql)):
            self._kind_of(inner[1])
        if kinds[0] in _USING_FILES:
            raise CannotCheck(
                "A workbook may not have DuckDB read or write files. Use 'Load:', or the 'local' connection."
            )
        return kinds[0]

    @contextmanager
    def _guarded(self, writes: bool) -> Iterator[None]:
        if self._aborted:
            raise CannotCheck(
                "An earlier statement failed, and DuckDB then discards all that the case wrote under"
                " 'Options: rollback'. Make the statement that must fail the case's last."
            )
        fenced = self._instance.writable and not self.writable
        if fenced:
            self.command("begin transaction read only")
        try:
            yield
            self._has_written |= writes
        except Exception:
            if self.held:
                self._recover()
            raise
        finally:
            if fenced:
                self.command("rollback")

    def _recover(self) -> None:
        """DuckDB has no savepoints, and most errors spoil the whole transaction."""
        try:
            self.command("select 1")
        except duckdb.Error:
            self._aborted = self._has_written
            self.command("rollback; begin")

    def verify(self, sql: str) -> None:
        if self._kind_of(sql) in ("SELECT", "INSERT", "UPDATE", "DELETE", "MERGE_INTO"):
            self.native.execute(f"explain {sql}").fetchall()

    def append(self, table: str, columns: Sequence[str], batches: Batches) -> None:
        # One JSON text for each batch is many times quicker to hand over than its values are.
        values = ", ".join(f"r[{at + 1}]" for at in range(len(columns)))
        rows = """select unnest(from_json(?, '[["VARCHAR"]]')) as r"""
        with self._guarded(writes=True), nullcontext() if self.held or self.in_transaction() else self.atomically():
            for batch in batches:
                text = json.dumps(batch, default=lambda data: "".join(f"\\x{byte:02x}" for byte in data))
                self.native.execute(f"insert into {table} ({', '.join(columns)}) select {values} from ({rows})", [text])

    def locks_file(self) -> bool:
        return self._is_file

    def close(self) -> None:
        if self._open:
            self._open = False
            super().close()
            self._instance.release()

    def explain(self, error: Exception) -> CannotCheck:
        message = str(error).partition("\n\nLINE ")[0]
        rejected = isinstance(
            error, duckdb.ConstraintException | duckdb.ConversionException | duckdb.OutOfRangeException
        )
        no_table = bool(
            re.match(r'Catalog Error: (Table|Schema) with name|Binder Error: Catalog ".*" does not', message)
        )
        constraint = constraint_named(message) if isinstance(error, duckdb.ConstraintException) else None
        return refusal(message, type(error).__name__, rejected=rejected, no_table=no_table, constraint=constraint)

    @cached_property
    def catalog(self) -> Catalog:
        return _Catalog(self.native)


def _names(settings: ConnectionSettings, path: Path | None, pool: Pool) -> bool:
    with suppress(CannotCheck):
        return path is not None and isinstance(settings.database, DuckDB) and settings.file(pool.folder) == path
    return False


class _Catalog:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection

    def _ask(self, outputs: str, function: str, schema: str | None, name: str | None = None) -> list[Any]:
        place = (
            "database_name in (current_database(), 'temp') and list_contains(current_schemas(true), schema_name)"
            if schema is None
            else "(lower($2) = lower(schema_name) and database_name in (current_database(), 'temp')"
            " or lower($2) = lower(database_name) and schema_name = 'main'"
            " or lower($2) = lower(database_name || '.' || schema_name))"
        )
        query = (
            f"select {outputs} from {function} where ($1::text is null or lower(table_name) = lower($1)) and {place}"
        )
        return self._connection.execute(query, [name] if schema is None else [name, schema]).fetchall()

    def names(self, schema: str | None) -> list[str]:
        return [name for (name,) in self._ask("distinct table_name", "duckdb_columns", schema)]

    def schema_names(self) -> list[str]:
        query = "select schema_name from duckdb_schemas() union select current_database()"
        return [name for (name,) in self._connection.execute(query).fetchall()]

    def tables(self, schema: str | None, name: str | None) -> list[TableSchema]:
        place = "database_name <> 'temp', list_position(current_schemas(false), schema_name), table_oid, table_name"
        columns, constraints = defaultdict[Any, list[Column]](list), defaultdict[Any, list[Any]](list)
        for *table, column, declared, nullable in self._ask(
            f"{place}, column_name, data_type, is_nullable", "duckdb_columns", schema, name
        ):
            columns[tuple(table)].append(replace(duckdb_column(column, declared), nullable=nullable))
        keys = "table_oid, constraint_type, constraint_column_names, referenced_table, referenced_column_names"
        for identity, *constraint in self._ask(keys, "duckdb_constraints()", schema, name):
            constraints[identity].append(constraint)
        real = {identity for (identity,) in self._ask("table_oid", "duckdb_tables()", schema, name)}
        found = sorted(columns, key=lambda table: (table[3], table[0], table[1] or 0))
        return [_table(each[3], columns[each], constraints[each[2]]) for each in found if name or each[2] in real]


def _table(name: str, columns: list[Column], constraints: list[Any]) -> TableSchema:
    return TableSchema(
        name,
        tuple(columns),
        next((tuple(own) for kind, own, _, _ in constraints if kind == "PRIMARY KEY"), ()),
        tuple(tuple(own) for kind, own, _, _ in constraints if kind == "UNIQUE"),
        tuple(
            ForeignKey(tuple(own), to, tuple(others)) for kind, own, to, others in constraints if kind == "FOREIGN KEY"
        ),
    )
