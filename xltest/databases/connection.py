"""What every kind of connection does, and what it tells a tester when a statement is refused."""

import re
import select
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, Protocol

from xltest.databases.connection_settings import ConnectionSettings
from xltest.model.problems import CannotCheck, Constraint, Rejected
from xltest.model.quoted_data import data
from xltest.model.table import Table, TableSchema
from xltest.sql import first_word, quote
from xltest.workspace import Workspace

GATHER_SECONDS = 0.001  # To wake for every packet of a long result would cost both ends more than this wait does.
QUERY_WORDS = frozenset({"select", "with", "values", "table"})
SHOW_WORDS = frozenset({"show", "explain", "describe", "desc"})
CUT_SHORT = r"(?i)\b01004\b|truncat|\bcut\b|incomplete|partial result"  # In a warning's code or words.
_CONSTRAINT_STATES = {
    "23505": Constraint.UNIQUE,
    "23503": Constraint.FOREIGN_KEY,
    "23001": Constraint.FOREIGN_KEY,
    "23502": Constraint.NOT_NULL,
    "23514": Constraint.CHECK,
}
_CONSTRAINT_WORDS = (
    r"(?i)(?P<UNIQUE>duplicate (?:key|entry)|contains duplicates|(?:primary key|unique(?: key)?) constraint)"
    r"|(?P<FOREIGN_KEY>(?:foreign key(?: same table)?|reference) constraint)|(?P<CHECK>check constraint)"
    r"|(?P<NOT_NULL>not.null (?:constraint|column)|non-nullable column|cannot (?:be|insert(?: the value)?) null)"
    r"""|"[^"]*"|'[^']*'"""
)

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
    def append(self, table: str, columns: Sequence[str], batches: Batches) -> None:
        """Insert rows, all or none. The names are quoted."""

    @abstractmethod
    def verify(self, sql: str) -> None:
        """Have the database check a statement without running it."""

    @abstractmethod
    def explain(self, error: Exception) -> CannotCheck: ...

    def command(self, sql: str) -> None:
        """Run xltest's own SQL, or the settings', unguarded."""
        self.native.execute(sql)

    def cancel(self) -> None:
        """Stop the statement in hand, from another thread."""
        self.native.interrupt()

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


class NoSuchTable(CannotCheck):
    """The database knows no table of that name. It may have one that is spelt another way."""


def refusal(
    message: str, code: object, *, rejected: bool = False, no_table: bool = False, constraint: Constraint | None = None
) -> CannotCheck:
    said = data(message.strip(), f"The database reported error {code}. Its message is left out, as it may quote data.")
    if rejected:
        return Rejected(said, constraint or _CONSTRAINT_STATES.get(str(code)))
    return (NoSuchTable if no_table else CannotCheck)(said)


def constraint_named(message: str) -> Constraint | None:
    """Where one code covers every constraint. The database's own words come before any name or value."""
    return next(
        (Constraint[each.lastgroup] for each in re.finditer(_CONSTRAINT_WORDS, message) if each.lastgroup), None
    )


def read_only() -> CannotCheck:
    return CannotCheck("This connection only runs queries. To change data, set writable = true for it in xltest.toml.")


def not_undone(why: str = "This statement would commit") -> CannotCheck:
    return CannotCheck(
        f"{why}, so 'Options: rollback' could not undo it, and it was not run."
        " Leave the option out and undo it in a Teardown."
    )


def cut_short(warning: object, space: Workspace) -> None:
    said = "The server warned that it cut a result short" + data(f": {str(warning).rstrip('.')}")
    remedy = "Raise the server's limit in init_sql, or compare the rows themselves."
    space.stop_pass(f"{said}. {remedy}")


def several_results() -> CannotCheck:
    return CannotCheck("The statement returned more than one result, so it is not clear which to check.")
