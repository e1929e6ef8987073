"""SQLite, through Python's own driver."""

import re
import sqlite3
import uuid
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from xltest.databases import base
from xltest.databases.paths import file_of, require
from xltest.databases.shared import Shared
from xltest.model.problems import CannotCheck, Constraint
from xltest.model.table import Table
from xltest.settings.schema import Connection
from xltest.table.collect import batches_of, collect
from xltest.workspace import Workspace

# With an argument, any other pragma changes something.
_ASKING_PRAGMAS = re.compile(r"(table|index)_(x?info|list)|foreign_key_(list|check)|(integrity|quick)_check")
_QUOTED = re.compile(r"""'[^']*'|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/|"((?:[^"]|"")*+)\"""", re.DOTALL)
_CONSTRAINTS = {
    **dict.fromkeys(["UNIQUE", "PRIMARYKEY", "ROWID"], Constraint.UNIQUE),
    "FOREIGNKEY": Constraint.FOREIGN_KEY,
    "NOTNULL": Constraint.NOT_NULL,
    "CHECK": Constraint.CHECK,
}


class SQLiteLink(base.Link):
    errors = (sqlite3.Error,)

    def __init__(self, settings: Connection, shared: Shared, *_: object) -> None:
        path, options = file_of(settings, shared.folder)
        super().__init__(settings.writable and options.get("mode") != "ro")
        require(path, self.writable)
        if path:
            address = path.as_uri().replace("file://", "file:" if path.drive[:2] != "\\\\" else "file:////", 1)
            address += "?mode=rwc" if self.writable else "?mode=ro"
        else:
            address = shared.keep(id(settings), lambda: _Memory(f"file:/{uuid.uuid4().hex}?vfs=memdb")).address
        self._path = path
        self._has_settings = False
        self._kept_open = 0  # The file's number, once a job may have replaced it.
        keywords: dict[str, Any] = {"timeout": float(options.get("timeout", 5))} | settings.connect_args
        keywords |= {"uri": True, "isolation_level": None, "check_same_thread": False, "detect_types": 0}
        self.connection = sqlite3.connect(address, **keywords)
        # The first statement finds out whether the file is a database at all.
        for statement in ("pragma schema_version", *base.init_sql(settings)):
            self.connection.executescript(statement)
        if not self.writable:
            self.command("pragma query_only = on")
        self.connection.set_authorizer(self._authorize)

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

    def command(self, sql: str) -> None:
        self.connection.execute(sql)

    def run(self, sql: str, space: Workspace, *, whole: bool, writes: bool) -> Table | int | None:
        self._has_settings |= writes and base.first_word(sql) in ("pragma", "attach")
        if '"' in sql:
            self.verify(sql)
        cursor = self.connection.execute(sql)
        try:
            if cursor.description is None:
                return cursor.rowcount if cursor.rowcount >= 0 else None
            return collect([field[0] for field in cursor.description], batches_of(cursor), space, whole=whole)
        finally:
            cursor.close()

    def verify(self, sql: str) -> None:
        """SQLite reads a "name" that is no column as text. It never does so with a `name`."""
        if base.first_word(sql) not in ("explain", "pragma"):  # A pragma takes effect as it is prepared.
            self.connection.execute("explain " + _QUOTED.sub(_in_backticks, sql)).close()

    def append(self, table: str, columns: Sequence[str], batches: base.Batches, space: Workspace) -> None:
        insert = f"insert into {table} ({', '.join(columns)}) values ({', '.join('?' * len(columns))})"
        with self.atomically():
            for batch in batches:
                self.connection.executemany(insert, batch)

    def cancel(self) -> None:
        self.connection.interrupt()

    def roll_back(self) -> None:
        self.held = False
        self.connection.rollback()  # Which SQLite may have done already.

    def is_alive(self) -> bool:
        if self._path and self._kept_open and not (self._path.exists() and self._path.stat().st_ino == self._kept_open):
            return False
        # INSERT OR ROLLBACK, or an interrupted write, ends the transaction. Later statements would be committed.
        return not self.held or bool(self.connection.in_transaction)

    def in_transaction(self) -> bool:
        return bool(self.connection.in_transaction)

    def locks_file(self) -> bool:
        """A job may replace the file, which Windows would refuse and Linux would hide from this connection."""
        if self._path and (
            self._has_settings or self.connection.execute("select 1 from sqlite_temp_master").fetchall()
        ):
            self._kept_open = self._path.stat().st_ino
            return False
        return self._path is not None

    @cached_property
    def catalog(self) -> base.Catalog:
        from xltest.databases.catalog import Reflection

        return Reflection("sqlite://", self.connection)

    def explain(self, error: Exception) -> CannotCheck:
        message, code = str(error), getattr(error, "sqlite_errorname", "in the statement")
        if code == "SQLITE_AUTH":
            message = "A workbook may not open other files or change this connection's safeguards."
        rejected = isinstance(error, sqlite3.IntegrityError | sqlite3.DataError) or message == "integer overflow"
        # ON DELETE RESTRICT has a trigger's code.
        kind = "FOREIGNKEY" if message == "FOREIGN KEY constraint failed" else code.removeprefix("SQLITE_CONSTRAINT_")
        no_table = message.startswith("no such table")
        return base.refusal(message, code, rejected=rejected, no_table=no_table, constraint=_CONSTRAINTS.get(kind))


class _Memory:
    """A database in memory lasts as long as one connection to it does."""

    def __init__(self, address: str) -> None:
        self.address = address
        self.close = sqlite3.connect(address, uri=True, check_same_thread=False).close


def _in_backticks(found: re.Match[str]) -> str:
    return found[0] if found[1] is None else "`" + found[1].replace('""', '"').replace("`", "``") + "`"
