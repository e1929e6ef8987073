"""Any database that SQLAlchemy has a dialect for, through its driver's cursor."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import Any

from xltest.databases.connection import CUT_SHORT, Batches, Catalog, Connection, constraint_named, cut_short, refusal
from xltest.databases.connection_settings import ConnectionSettings
from xltest.databases.database import Database
from xltest.model.limits import CONNECT_SECONDS
from xltest.model.problems import CannotCheck
from xltest.model.table import Column, Table
from xltest.sql import first_word
from xltest.sql.dialects import Dialect
from xltest.table.collect import BATCH_ROWS, batches_of, collect
from xltest.workspace import Workspace

Convert = Callable[[Any], object]

DATA_WORDS = frozenset({"select", "with", "insert", "update", "delete", "merge"})
_USUAL_ARGUMENTS: dict[str, dict[str, object]] = {  # By driver.
    "mssqlpython": {"timeout": CONNECT_SECONDS},
    "pyodbc": {"timeout": CONNECT_SECONDS},
    "pymssql": {"login_timeout": CONNECT_SECONDS},
    "oracledb": {"tcp_connect_timeout": CONNECT_SECONDS},
    "snowflake": {"arrow_number_to_decimal": True},
}
_IDLE_SECONDS = 5
_PLACEHOLDERS = {"qmark": "?", "numeric": ":{}", "named": ":{}", "numeric_dollar": "${}"}
_NO_TABLE = r"no such table|unknown table|not exist|n't exist|not found|cannot be found|undefined name"
_NO_RIGHT = r"permission|denied|privilege|authori[sz]ed"


class OtherDatabase(Database):
    """It is not known, so a statement has to be safe however any known database would read it."""

    def __init__(self, name: str, known: tuple[Dialect, ...]) -> None:
        self.dialect = Dialect(
            name,
            backticks=True,
            unsafe_functions=r"file|url|s3|executable|reflect|java_method",
            connecting_functions=r"""remote|remotesecure|external_query|remote_query|http_request|mysql|postgresql|hdfs
                |sqlite|mongodb|redis|jdbc|odbc|(s3|url|file|hdfs)?cluster(allreplicas)?|gcs|azureblobstorage""",
            might_be=known,
        )
        # ClickHouse's and Spark's drivers take the call to roll back, and do nothing.
        self.transactional = name in ("redshift", "db2", "ibm_db_sa", "hana")


class SQLAlchemyConnection(Connection):
    """Every statement on a read-only connection is rolled back. A database's subclass lists its differences."""

    def __init__(self, settings: ConnectionSettings, *_: object) -> None:
        import sqlalchemy as sa

        super().__init__(settings)
        self.url = settings.sqlalchemy_url()
        usual = _USUAL_ARGUMENTS.get(self.url.get_driver_name(), {})
        arguments = {key: value for key, value in usual.items() if key not in self.url.query} | settings.connect_args
        engine = sa.create_engine(self.url, poolclass=sa.NullPool, pool_reset_on_return=None, connect_args=arguments)
        self._dialect = engine.dialect
        given = {**self.url.query, **settings.connect_args}
        self._autocommits = any(
            key.lower() == "autocommit" and str(value).lower() not in ("false", "0") for key, value in given.items()
        )
        self._driver = engine.dialect.loaded_dbapi
        self.errors = (self._driver.Error,)
        self._engine_connection = engine.connect()
        self.native = self._engine_connection.connection.dbapi_connection
        self._cursor: Any = None
        self._can_undo = False
        self._used_at = time.monotonic()
        for statement in settings.init_statements():
            self.command(statement)
        self.end(commit=True)

    def begin(self) -> None:
        """Before each statement, unless `hold` is on."""
        self._dialect.do_begin(self.native)

    def end(self, *, commit: bool) -> None:
        (self._dialect.do_commit if commit else self._dialect.do_rollback)(self.native)

    def new_cursor(self) -> Any:
        return self.native.cursor()

    def execute(self, cursor: Any, sql: str) -> None:
        cursor.execute(sql)

    def field(self, cursor: Any, at: int) -> tuple[Column | str, Convert | None]:
        """A result's column, or only its name if its values tell its kind, and what its values need first."""
        return cursor.description[at][0], None

    def finish(self, cursor: Any) -> None:
        """After the last row."""

    def command(self, sql: str) -> None:
        with self._open_cursor() as cursor:
            self.execute(cursor, sql)

    def quote(self, name: str) -> str:
        quote = self._dialect.identifier_preparer.quote_identifier
        # It doubles a % for a driver that takes %s, but these statements have no parameters.
        return quote(name).replace("%%", "%") if "%%" in quote("%") else quote(name)

    def first_rows(self, table: str, count: int) -> str:
        import sqlalchemy as sa

        # The table goes in afterwards, as SQLAlchemy would take a : or a % in its name for a parameter.
        query = sa.select(sa.text("*")).select_from(sa.text("xltest_table")).limit(count)
        compiled = query.compile(dialect=self._dialect, compile_kwargs={"literal_binds": True})
        return str(compiled).replace("xltest_table", table)

    def hold(self) -> None:
        self._dialect.do_begin(self.native)
        self.held, self._can_undo = True, False

    def roll_back(self) -> None:
        self.held = False
        self.end(commit=False)

    def cannot_undo(self, sql: str, *, writes: bool) -> str:
        if writes and self._autocommits:
            return "This statement's connection has autocommit in its settings"
        if writes and not self._can_undo:
            self._can_undo = self.database.transactional or self._rolls_back()
            if not self._can_undo:
                return "This statement's database shows no sign of transactions"
        return ""

    def _rolls_back(self) -> bool:
        """A savepoint can be gone back to until a rollback ends its transaction. The last one starts the case's."""
        from xltest.databases.catalog import silence_sqlalchemy

        silence_sqlalchemy()
        mark = partial(self._dialect.do_savepoint, self._engine_connection, "xltest")
        back = partial(self._dialect.do_rollback_to_savepoint, self._engine_connection, "xltest")
        end = partial(self.end, commit=False)
        for step, should_work in [(mark, True), (back, True), (end, True), (back, False), (end, True), (mark, True)]:
            try:
                step()
                worked = True
            except Exception:  # Not every driver keeps to its own kinds of error.
                worked = False
            if worked != should_work:
                return False
        return True

    def may_commit(self, sql: str) -> bool:
        """Many databases commit at any DDL, and some run several statements that no semicolon parts."""
        return first_word(sql) not in DATA_WORDS or bool(re.search(r"(?i)\b(commit|rollback|exec|execute)\b", sql))

    @contextmanager
    def atomically(self) -> Iterator[None]:
        try:
            if not self.held:
                self.begin()
            yield
            if not self.held:
                self.end(commit=self.writable)
        except BaseException:
            self._used_at = 0.0
            if not self.held:
                with suppress(*self.errors):
                    self.end(commit=False)
            raise
        self._used_at = time.monotonic()

    @contextmanager
    def _open_cursor(self) -> Iterator[Any]:
        self._cursor = cursor = self.new_cursor()
        try:
            yield cursor
        finally:
            with suppress(*self.errors):
                cursor.close()

    def run(self, sql: str, space: Workspace, *, whole: bool, writes: bool) -> Table | int | None:
        with self.atomically(), self._open_cursor() as cursor:
            cursor.arraysize = BATCH_ROWS
            self.execute(cursor, sql)
            outcome = self.outcome(cursor, space, whole=whole, writes=writes)
            self.finish(cursor)
            for warning in getattr(cursor, "messages", None) or getattr(cursor, "warnings", None) or ():
                if re.search(CUT_SHORT, str(warning)) and not writes:
                    cut_short(warning, space)
            space.check()  # A statement that was cancelled is not committed.
            return outcome

    def outcome(self, cursor: Any, space: Workspace, *, whole: bool, writes: bool) -> Table | int | None:
        if not cursor.description:
            return cursor.rowcount if cursor.rowcount is not None and cursor.rowcount >= 0 else None
        columns, converts = zip(*(self.field(cursor, at) for at in range(len(cursor.description))), strict=True)
        batches: Batches = batches_of(cursor)
        if any(converts):
            batches = ([_converted(row, converts) for row in batch] for batch in batches)
        return collect(columns, batches, space, whole=whole)

    def verify(self, sql: str) -> None:
        """There is no standard way to ask, so the statement stays unchecked."""

    def append(self, table: str, columns: Sequence[str], batches: Batches) -> None:
        mark = _PLACEHOLDERS.get(self._dialect.paramstyle, "%s")
        into = f"insert into {table} ({', '.join(columns)})"
        marks = ", ".join(mark.format(at + 1) for at in range(len(columns)))
        insert = f"{into.replace('%', '%%') if mark == '%s' else into} values ({marks})"
        with self.atomically(), self._open_cursor() as cursor:
            for batch in batches:
                cursor.executemany(insert, batch)

    def cancel(self) -> None:
        for owner, name in ((self._cursor, "cancel"), (self.native, "cancel"), (self.native, "interrupt")):
            if hasattr(owner, name):
                getattr(owner, name)()
                return

    def is_alive(self) -> bool:
        if time.monotonic() < self._used_at + _IDLE_SECONDS:
            return True
        try:
            self._dialect.do_ping(self.native)
            self._after_asking()
        except self.errors:
            return False
        self._used_at = time.monotonic()
        return True

    def _after_asking(self) -> None:
        if not self.held:
            self.end(commit=False)

    def explain(self, error: Exception) -> CannotCheck:
        message = str(error)
        rejected = isinstance(error, self._driver.IntegrityError | self._driver.DataError)
        no_table = re.search(_NO_TABLE, message, re.IGNORECASE) and not re.search(_NO_RIGHT, message, re.IGNORECASE)
        constraint = constraint_named(message) if isinstance(error, self._driver.IntegrityError) else None
        code = getattr(error, "sqlstate", None) or type(error).__name__
        return refusal(message, code, rejected=rejected, no_table=bool(no_table), constraint=constraint)

    @cached_property
    def catalog(self) -> Catalog:
        from xltest.databases.catalog import Reflection

        return Reflection(self.database, lambda: self._engine_connection, self._after_asking)


def _converted(row: Sequence[object], converts: Sequence[Convert | None]) -> list[object]:
    pairs = zip(row, converts, strict=True)
    return [convert(value) if convert and value is not None else value for value, convert in pairs]
