"""What every kind of connection does, and what they share."""

import select
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, Protocol

from xltest.databases.connection_settings import ConnectionSettings
from xltest.model.problems import CannotCheck
from xltest.model.table import Table, TableSchema
from xltest.sql import first_word, quote
from xltest.workspace import Workspace

GATHER_SECONDS = 0.001  # To wake for every packet of a long result would cost both ends more than this wait does.
QUERY_WORDS = frozenset({"select", "with", "values", "table"})
SHOW_WORDS = frozenset({"show", "explain", "describe", "desc"})

Batches = Iterable[Sequence[Sequence[object]]]


class Catalog(Protocol):
    def names(self, schema: str | None) -> list[str]:
        """Tables and views."""

    def schema_names(self) -> list[str]: ...

    def tables(self, schema: str | None, name: str | None) -> list[TableSchema]:
        """The table or view with exactly this name, or else every table."""


class Connection(ABC):
    """It commits each statement, or rolls each back if it is not writable, until `hold` is called."""

    errors: tuple[type[Exception], ...]  # The driver's.
    native: Any  # The driver's own connection.

    def __init__(self, settings: ConnectionSettings) -> None:
        self.settings = settings
        self.database = settings.database
        self.writable = settings.writable
        self.held = False

    @abstractmethod
    def run(self, sql: str, space: Workspace, *, whole: bool, writes: bool) -> Table | int | None:
        """One statement's rows, or else how many it changed, if that is known."""

    @abstractmethod
    def command(self, sql: str) -> None:
        """Run xltest's own SQL, or the settings', unguarded."""

    @abstractmethod
    def append(self, table: str, columns: Sequence[str], batches: Batches, space: Workspace) -> None:
        """Insert rows, all or none. The names are quoted."""

    @abstractmethod
    def verify(self, sql: str) -> None:
        """Have the database check a statement without running it."""

    @abstractmethod
    def cancel(self) -> None:
        """Stop the statement in hand, from another thread."""

    @abstractmethod
    def explain(self, error: Exception) -> CannotCheck: ...

    def quote(self, name: str) -> str:
        return quote(name, self.database.dialect)

    def first_rows(self, table: str, count: int) -> str:
        """A query for them. The table is quoted, or is a query in parentheses with an alias."""
        return f"select * from {table} limit {count}"

    def is_alive(self) -> bool:
        """Whether it can take a statement. It is asked before each one."""
        return True

    def in_transaction(self) -> bool:
        return self.held

    def has_snapshot(self) -> bool:
        """Whether an open transaction may keep it from seeing what others commit."""
        return self.in_transaction()

    def cannot_undo(self, sql: str, *, writes: bool) -> str:
        """Why `roll_back` might not undo this statement, if there is a reason."""
        return ""

    def leads_out(self, sql: str) -> bool:
        """Whether it uses a function or view of the database's own that opens another connection."""
        return False

    def locks_file(self) -> bool:
        return False

    def may_hide(self, schema: str | None, name: str) -> bool:
        """Whether a table that the database does not admit to may only be out of this account's sight."""
        return False

    def close(self) -> None:
        with suppress(*self.errors):
            self.native.close()

    def hold(self) -> None:
        self.command("begin")
        self.held = True

    def roll_back(self) -> None:
        self.held = False
        self.command("rollback")

    def may_commit(self, sql: str) -> bool:
        """Whether this statement could end the transaction that `hold` began."""
        return first_word(sql) in {"", "commit", "end", "abort", "rollback", "begin", "start", "prepare", "xa"}

    @contextmanager
    def atomically(self) -> Iterator[None]:
        nested = self.held or self.in_transaction()
        self.command("savepoint xltest" if nested else "begin")
        try:
            yield
            self.command("release savepoint xltest" if nested else "commit")
        except BaseException:
            with suppress(*self.errors):
                self.command("rollback to savepoint xltest" if nested else "rollback")
            raise

    @cached_property
    def catalog(self) -> Catalog:
        from xltest.databases.catalog import Reflection, borrow

        return Reflection(self.database, lambda: borrow(self.settings, self.native))


def has_input(socket: Any) -> bool:
    """A server that speaks to an idle client is saying goodbye."""
    return bool(select.select([socket], [], [], 0)[0])
