"""One case's connection to a database."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from xltest import sql as sql_text
from xltest.databases.connection import Connection, NoSuchTable, not_undone
from xltest.databases.find_table import FoundTable, find_schema, in_catalog, parts_of
from xltest.model.limits import EVIDENCE_ROWS
from xltest.model.observations import Executed
from xltest.model.options import Options
from xltest.model.problems import CannotCheck, NotFound
from xltest.model.quoted_data import without_data
from xltest.model.table import Column, Row, Table, TableSchema
from xltest.sql import effects, first_word
from xltest.workspace import Workspace

if TYPE_CHECKING:
    from xltest.databases.pool import Connector

# Any other write may leave something in the connection: a temporary table, a setting, an open transaction.
_ONLY_DATA = frozenset({"insert", "update", "delete", "merge", "replace", "truncate"})


class Session:
    def __init__(self, connector: "Connector") -> None:
        self.name = connector.name
        self.database = connector.settings.database
        self.dialect = self.database.dialect
        self.writable = connector.settings.writable
        self._timezone = connector.settings.timezone
        self._connector = connector
        self._schemas = connector.pool.schemas
        self._lock = threading.RLock()
        self._connection: Connection | None = None
        self._holding = self._holds_writes = self._has_state = False
        self._statements: dict[str, None] = {}  # The case's, on this connection.
        self._in_transaction = False  # One that the case began.
        self._blind = False  # Its transaction began before a job.
        self.lost = ""  # Why nothing more of the case may run.

    @property
    def has_changes(self) -> bool:
        """Whether the case may have a transaction open, or has left anything else in the connection."""
        return self._holding or self._has_state

    def connect(self, space: Workspace) -> Connection:
        """Connect now, so that the next statement is not timed with it."""
        with self._lock:
            return self._connection or self._live_connection(space)

    def run(self, sql: str, space: Workspace, *, whole: bool) -> Table | Executed:
        """Run one statement. Unless `whole`, its rows past the head are only counted."""
        writes = self._vet(sql)
        started = time.perf_counter()
        outcome = self._run(sql, space, whole=whole, writes=writes, own=False)
        return outcome if isinstance(outcome, Table) else Executed(time.perf_counter() - started, outcome)

    def verify(self, sql: str, space: Workspace) -> None:
        """Have the database check a statement without running it."""
        self._vet(sql)
        with self._using(space) as connection:
            connection.verify(sql)

    def query(self, sql: str, space: Workspace, *, whole: bool) -> Table:
        """A query of xltest's own."""
        rows = self._run(sql, space, whole=whole, writes=False)
        assert isinstance(rows, Table)
        return rows

    def find(self, name: str, space: Workspace) -> FoundTable:
        """The name as typed, then as the database reads it without quotes, then in any letter case."""
        for spelling in dict.fromkeys([tuple(part for part, _ in parts_of(name)), self._folded(name)]):
            with suppress(NoSuchTable):
                return self._table(spelling, space)
        try:
            with self._using(space) as connection:
                spelling = in_catalog(name, connection, space.stop_pass)
        except NotFound:
            *place, (bare, _) = parts_of(name)
            if not place and (schema := self._one(FoundTable((bare,), "", ()), self.database.elsewhere, space)):
                space.stop_pass(f"There is a table {schema}.{bare}. Name the schema in which there should be none.")
            raise
        return self._table(spelling, space)

    def _folded(self, name: str) -> tuple[str, ...]:
        return tuple(part if quoted else self.database.fold(part) for part, quoted in parts_of(name))

    def _table(self, parts: tuple[str, ...], space: Workspace) -> FoundTable:
        sql = ".".join(part and self.connect(space).quote(part) for part in parts)
        return FoundTable(parts, sql, self.first_rows(sql, 0, space).columns)

    def place(self, space: Workspace) -> str:
        """The same for two connections that reach one server or file."""
        if not self._connector.place:
            self._connector.place = self._one(FoundTable(("",), "", ()), self.database.place, space) or self.name
        return self._connector.place

    def identity(self, name: str, space: Workspace) -> object:
        """The same for two names of one table in that place."""
        table = self.find(name, space)
        found = self._one(table, self.database.identity, space)
        mine = not found or (
            self.database.hides_temporary_tables and any("temporary" in sql.lower() for sql in self._statements)
        )
        return (self.name, found or table.parts) if mine else found

    def _one(self, table: FoundTable, question: str, space: Workspace) -> str:
        """Empty if the database has no answer."""
        with suppress(CannotCheck):
            for (value,) in self._about(table, question, space):
                return value or ""
        space.check()
        return ""

    def first_rows(self, table: str, count: int, space: Workspace) -> Table:
        return self.query(self.connect(space).first_rows(table, count), space, whole=False)

    def table_sql(self, name: str, space: Workspace, columns: Sequence[str] = ()) -> str:
        table = self.find(name, space)
        chosen = ", ".join(self.connect(space).quote(table.column(each).name) for each in columns)
        return f"select {chosen or '*'} from {table.sql}"

    def table(self, name: str, space: Workspace, *, whole: bool) -> Table:
        """Unless `whole`, the server counts the rows."""
        table = self.find(name, space).sql
        if whole:
            return self.query(f"select * from {table}", space, whole=True)
        rows = self.first_rows(table, EVIDENCE_ROWS, space)
        if rows.count < EVIDENCE_ROWS:
            return rows
        [(count,)] = self.query(f"select {self.database.count} from {table}", space, whole=False).head
        return rows.counted(int(count or 0))

    def schema(self, name: str, space: Workspace) -> TableSchema:
        known = {} if self._has_state else self._schemas
        if found := known.get((self.name, name)):
            return found
        table = self.find(name, space)
        with self._using(space) as connection:
            found = known[self.name, name] = table.described(connection)
        return found

    def primary_key(self, name: str, space: Workspace) -> tuple[str, ...]:
        if not self.database.has_keys:
            return ()
        # A temporary table can hide another from the case, but not from the catalog.
        if not (question := self.database.primary_key) or self._has_state:
            return self.schema(name, space).primary_key
        return tuple(str(column) for column, _ in self._about(self.find(name, space), question, space))

    def enforced_key(self, table: FoundTable, space: Workspace) -> tuple[str, ...]:
        """The primary key, if no two rows can share it."""
        rows = self._about(table, self.database.primary_key, space)
        return tuple(str(column) for column, holds in rows if holds == "t")

    def is_view(self, table: FoundTable, space: Workspace) -> bool:
        """False also where that is not known."""
        return bool(self._about(table, self.database.is_view, space))

    def schemas(self, space: Workspace, schema: str | None = None) -> list[TableSchema]:
        """Every table, but no view."""
        with self._using(space) as connection:
            return connection.catalog.tables(find_schema(schema, connection) if schema else None, None)

    def create_table(self, name: str, columns: Sequence[Column], space: Workspace) -> None:
        quote = self.connect(space).quote
        table = ".".join(map(quote, self._folded(name)))
        definitions = ", ".join(f"{quote(each.name)} {self.database.types.for_new(each)}" for each in columns)
        self.run(f"create table {table} ({definitions}){self.database.table_options}", space, whole=False)

    def insert(self, table: str, rows: Table, options: Options, space: Workspace) -> int:
        """Append rows by column name, all or none."""
        from xltest.databases.load import Load

        self._need_writable("Load changes data")
        into = self.find(table, space)
        load = Load(rows, self.schema(table, space), options, self.database, self._timezone, space)
        with self._using(space) as connection:
            self._need_undoing(connection, f"insert into {into.sql}", writes=True)
            connection.append(into.sql, [connection.quote(each.name) for each in load.columns], load.batches())
        self._holds_writes = self._holding
        return rows.count

    def hold(self) -> None:
        """Commit nothing until `roll_back`."""
        self._holding = self.writable

    def roll_back(self) -> None:
        with self._lock:
            connection, wrote, self.lost = self._connection, self._holds_writes, ""
            self._holding = self._holds_writes = False
            if connection and connection.held:
                try:
                    connection.roll_back()
                except Exception as error:
                    self.close()
                    if not isinstance(error, connection.errors):
                        raise
                    if wrote:
                        raise CannotCheck(
                            f"'{self.name}' did not confirm it, so see whether the case's changes are still there."
                            f" {without_data(connection.explain(error).message)}"
                        ) from error

    def notice_loss(self) -> None:
        """A new connection can stand in for a lost one only if the case had left nothing in that."""
        with self._lock:
            if self._connection and not self._connection.is_alive():
                if self._holds_writes or self._keeps_state():
                    self.lost = (
                        f"The connection to '{self.name}' was lost early, and with it any temporary tables, settings"
                        " and open transaction of this case."
                    )
                self.close()

    def _keeps_state(self) -> bool:
        return self._in_transaction or any(
            effects.leaves_state(sql, self.dialect, writable=self.writable) for sql in self._statements
        )

    def close_file(self) -> None:
        """Before a job: close if the connection locks its file. It opens again when it is next used."""
        with self._lock:
            self._schemas.clear()
            self.notice_loss()
            if self._connection and self._connection.locks_file():
                if self._holds_writes:
                    raise CannotCheck(
                        f"A job cannot use '{self.name}' while 'Options: rollback' holds changes to it."
                        " Leave the option out and undo them in a Teardown."
                    )
                if self._has_state and self._keeps_state():
                    raise CannotCheck(
                        f"'{self.name}' has to close for the job, and would lose this case's temporary table, setting"
                        " or open transaction. Use an ordinary table, put the setting in init_sql, or commit first."
                    )
                self.close()
            elif connection := self._connection:
                with suppress(*connection.errors):
                    self._blind = connection.has_snapshot()
                if self._blind and not self._statements:
                    self.close()

    def reset(self) -> None:
        """Leave nothing of one case for the next to find."""
        if self.has_changes or self._blind:
            self._holding = self._holds_writes = self._has_state = False
            self.close()
        self._statements.clear()
        self.lost = ""

    def close(self) -> None:
        self._statements.clear()
        self._in_transaction = self._blind = False
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def _vet(self, sql: str) -> bool:
        """Whether it writes, which it may only on a writable connection."""
        if writes := sql_text.writes(sql, self.dialect):
            self._need_writable("This statement may change data")
        return writes

    def _need_writable(self, reason: str) -> None:
        if not self.writable:
            remedy = self._connector.pool.leave_to_write(self.name)
            raise CannotCheck(f"{reason}, and the connection '{self.name}' is read-only. {remedy}")

    def _run(self, sql: str, space: Workspace, *, whole: bool, writes: bool, own: bool = True) -> Table | int | None:
        with self._using(space) as connection:
            if not self.writable and connection.leads_out(sql):
                self._need_writable("This uses a function that opens another connection, where it may change data")
            self._need_undoing(connection, sql, writes=writes)
            if not own:
                self._statements[sql] = None
            if self._blind and not writes:
                space.stop_pass(
                    f"'{self.name}' was read inside a transaction that began before the job, so it may not show"
                    " what the job did. Commit before the job runs."
                )
            if writes:
                self._holds_writes = self._holding
                if first_word(sql) not in _ONLY_DATA:
                    self._has_state = True
                    self._schemas.clear()
            failed = True
            try:
                outcome, failed = connection.run(sql, space, whole=whole, writes=writes), False
            finally:
                if (self._has_state or self._blind) and not connection.held and (writes or failed):
                    self._follow_transaction(connection, by_accident=failed and not connection.may_commit(sql))
        if self._timezone != "UTC" and isinstance(outcome, Table):
            return replace(outcome, timezone=self._timezone)
        return outcome

    def _follow_transaction(self, connection: Connection, *, by_accident: bool) -> None:
        with suppress(*connection.errors):
            if connection.is_alive():
                was_open, self._in_transaction = self._in_transaction, connection.in_transaction()
                self._blind &= self._in_transaction
                if was_open and by_accident and not self._in_transaction:
                    self.lost = f"An error ended the transaction that this case began on '{self.name}'."

    def _need_undoing(self, connection: Connection, sql: str, *, writes: bool) -> None:
        if not connection.held:
            return
        if why := connection.cannot_undo(sql, writes=writes):
            raise not_undone(why)
        if writes and connection.may_commit(sql):
            raise not_undone()
        if (writes and effects.opens_a_connection(sql, self.dialect)) or connection.leads_out(sql):
            raise not_undone("This statement opens another connection")

    def _about(self, table: FoundTable, question: str, space: Workspace) -> tuple[Row, ...]:
        if not question:
            return ()
        quoted, *parts = (sql_text.text_literal(each, self.dialect) for each in (table.sql, *table.parts))
        *_, catalog, schema, name = "null", "null", *parts
        sql = question.format(quoted=quoted, catalog=catalog, schema=schema, name=name)
        return self.query(sql, space, whole=False).head

    @contextmanager
    def _using(self, space: Workspace) -> Iterator[Connection]:
        with self._lock:
            connection = self._live_connection(space)
            with space.cancelling(connection.cancel):
                try:
                    if self._holding and not connection.held:
                        connection.hold()
                    yield connection
                except connection.errors as error:
                    raise connection.explain(error) from error
                except UnicodeError as error:
                    raise CannotCheck(f"A text is not valid Unicode ({getattr(error, 'reason', '')}).") from error

    def _live_connection(self, space: Workspace) -> Connection:
        self.notice_loss()
        if self.lost:
            raise CannotCheck(self.lost)
        if self._connection is None:
            self._connection = self._connector.open(space)
        return self._connection
