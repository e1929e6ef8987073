"""SQLite, through Python's own driver."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from xltest.databases.connection import Batches, Connection, constraint_named, refusal
from xltest.databases.connection_settings import ConnectionSettings
from xltest.databases.database import Database, Types
from xltest.databases.pool import Pool
from xltest.model.problems import CannotCheck
from xltest.model.table import Table
from xltest.sql import first_word
from xltest.sql.dialects import Dialect
from xltest.table.collect import batches_of, collect
from xltest.workspace import Workspace

# With an argument, any other pragma changes something.
_ASKING_PRAGMAS = re.compile(r"(table|index)_(x?info|list)|foreign_key_(list|check)|(integrity|quick)_check")
_QUOTED = re.compile(r"""'[^']*'|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/|"((?:[^"]|"")*+)\"""", re.DOTALL)


class SQLiteConnection(Connection):
    errors = (sqlite3.Error,)

    def __init__(self, settings: ConnectionSettings, pool: Pool, *_: object) -> None:
        super().__init__(settings)
        options = settings.address.options
        self.writable &= options.get("mode") != "ro"
        if path := settings.file(pool.folder, must_exist=not self.writable):
            address = path.as_uri().replace("file://", "file:" if path.drive[:2] != "\\\\" else "file:////", 1)
            address += "?mode=rwc" if self.writable else "?mode=ro"
        else:
            # A database in memory lasts as long as one connection to it does.
            address = f"file:/{id(pool)}-{id(settings)}?vfs=memdb"
            pool.keep(address, lambda: sqlite3.connect(address, uri=True, check_same_thread=False))
        self._path = path
        self._has_settings = False
        self._kept_open = 0  # The file's number, once a job may have replaced it.
        keywords: dict[str, Any] = {"timeout": float(options.get("timeout", 5))} | settings.connect_args
        keywords |= {"uri": True, "isolation_level": None, "check_same_thread": False, "detect_types": 0}
        self.native = sqlite3.connect(address, **keywords)
        # The first statement finds out whether the file is a database at all.
        for statement in ("pragma schema_version", *settings.init_statements()):
            self.native.executescript(statement)
        if not self.writable:
            self.command("pragma query_only = on")
        self.native.set_authorizer(self._authorize)

    def _authorize(self, action: int, first: str | None, second: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_ATTACH:
            # VACUUM attaches a file with no name, and VACUUM INTO the one that it writes.
            allowed = self.writable and first in ("", ":memory:")
        elif action == sqlite3.SQLITE_PRAGMA and second is not None:
            name = (first or "").lower()
            allowed = not name.endswith("_directory") if self.writable else bool(_ASKING_PRAGMAS.fullmatch(name))
        else:
            allowed = self.writable or action not in (sqlite3.SQLITE_TRANSACTION, sqlite3.SQLITE_SAVEPOINT)
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    def run(self, sql: str, space: Workspace, *, whole: bool, writes: bool) -> Table | int | None:
        self._has_settings |= writes and first_word(sql) in ("pragma", "attach")
        if '"' in sql:
            self.verify(sql)
        with closing(self.native.execute(sql)) as cursor:
            if cursor.description is None:
                return cursor.rowcount if cursor.rowcount >= 0 else None
            return collect([field[0] for field in cursor.description], batches_of(cursor), space, whole=whole)

    def verify(self, sql: str) -> None:
        """SQLite reads a "name" that is no column as text. It never does so with a `name`."""
        if first_word(sql) not in ("explain", "pragma"):  # A pragma takes effect as it is prepared.
            self.native.execute("explain " + _QUOTED.sub(_in_backticks, sql)).close()

    def append(self, table: str, columns: Sequence[str], batches: Batches) -> None:
        insert = f"insert into {table} ({', '.join(columns)}) values ({', '.join('?' * len(columns))})"
        with self.atomically():
            for batch in batches:
                self.native.executemany(insert, batch)

    def roll_back(self) -> None:
        self.held = False
        self.native.rollback()  # Which SQLite may have done already.

    def is_alive(self) -> bool:
        if self._path and self._kept_open and not (self._path.exists() and self._path.stat().st_ino == self._kept_open):
            return False
        # INSERT OR ROLLBACK, or an interrupted write, ends the transaction. Later statements would be committed.
        return not self.held or bool(self.native.in_transaction)

    def in_transaction(self) -> bool:
        return bool(self.native.in_transaction)

    def locks_file(self) -> bool:
        """A job may replace the file, which Windows would refuse and Linux would hide from this connection."""
        if self._path and (self._has_settings or self.native.execute("select 1 from sqlite_temp_master").fetchall()):
            self._kept_open = self._path.stat().st_ino
            return False
        return self._path is not None

    def explain(self, error: Exception) -> CannotCheck:
        message, code = str(error), getattr(error, "sqlite_errorname", "in the statement")
        if code == "SQLITE_AUTH":
            message = "A workbook may not open other files or change this connection's safeguards."
        rejected = isinstance(error, sqlite3.IntegrityError | sqlite3.DataError) or message == "integer overflow"
        # A trigger can say anything, but ON DELETE RESTRICT has a trigger's code too.
        own_words = code != "SQLITE_CONSTRAINT_TRIGGER" or message == "FOREIGN KEY constraint failed"
        constraint = constraint_named(message) if own_words and re.match("[A-Z ]+ constraint", message) else None
        no_table = message.startswith("no such table")
        return refusal(message, code, rejected=rejected, no_table=no_table, constraint=constraint)


def _in_backticks(found: re.Match[str]) -> str:
    return found[0] if found[1] is None else "`" + found[1].replace('""', '"').replace("`", "``") + "`"


class SQLite(Database):
    dialect = Dialect(
        "sqlite",
        brackets=r"[^\]]",
        backticks=True,
        begin_starts_transaction=True,
        bracketed_branches=False,
        stored_functions=False,
        unsafe_functions=r"load_extension|readfile|writefile|edit|fts3_tokenizer|fsdir|zipfile|eval|pragma_optimize",
    )
    own_route = True
    types = Types(enforced=False, single_floats=(), float_states_bits=False, float_to_add="{} * 1.0")
    place = "select nullif(file, '') from pragma_database_list where name = 'main'"
    identity = """select nullif(file, '') || '/' || t.name from pragma_table_list({name}) t
        join pragma_database_list d on d.name = t.schema where lower(t.schema) = lower(coalesce({schema}, t.schema))
        order by t.schema <> 'temp', d.seq"""
    connect = SQLiteConnection
