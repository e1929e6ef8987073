"""How SQL Server, Oracle and Snowflake differ from any other database."""

from datetime import datetime
from decimal import Decimal
from typing import Any

from xltest.databases import base
from xltest.databases.other import DATA_WORDS, Convert, DBAPILink
from xltest.model.problems import CannotCheck, Constraint
from xltest.model.table import Column, Kind, Table
from xltest.sql import text_literal
from xltest.table.as_text import shortest_float4, unpadded
from xltest.workspace import Workspace

_ORACLE_CONSTRAINTS = {
    1: Constraint.UNIQUE,
    **dict.fromkeys([2291, 2292], Constraint.FOREIGN_KEY),
    **dict.fromkeys([1400, 1407], Constraint.NOT_NULL),
    2290: Constraint.CHECK,
}
_SNOWFLAKE_NULL = 100072


class SQLServerLink(DBAPILink):
    """It has no read-only mode, but it can roll back DDL too."""

    _CHAR, _NCHAR, _REAL = 1, -8, 7  # ODBC's numbers for them.

    def execute(self, cursor: Any, sql: str) -> None:
        if self.url.get_driver_name() == "mssqlpython":
            cursor.execute(sql, use_prepare=False)  # A #table that a prepared statement makes ends with it.
        else:
            cursor.execute(sql)
        # In a procedure each statement reports its count, before or after the rows.
        while not cursor.description and cursor.nextset():
            pass

    def field(self, cursor: Any, at: int) -> tuple[Column | str, Convert | None]:
        name, types = cursor.description[at][0], getattr(cursor, "_column_sql_types", None)
        if types and types[at] in (self._CHAR, self._NCHAR):
            return name, unpadded
        if types and types[at] == self._REAL:
            return Column(name, Kind.FLOAT, "REAL"), shortest_float4
        return name, None

    def finish(self, cursor: Any) -> None:
        # An error after the first result is only raised on the way to the next.
        has_more = bool(cursor.description)
        while has_more and cursor.nextset():
            if cursor.description:
                raise base.several_results()

    def verify(self, sql: str) -> None:
        with self.atomically():
            self.command(f"exec sp_describe_first_result_set N{text_literal(sql, 'mssql').removeprefix('N')}")

    def explain(self, error: Exception) -> CannotCheck:
        if "Invalid object name" in str(error) or getattr(error, "sqlstate", "") == "42S02":
            return base.refusal(str(error), 208, no_table=True)
        explained = super().explain(error)
        return CannotCheck(str(explained), explained.discreet) if isinstance(explained, base.NoSuchTable) else explained


class OracleLink(DBAPILink):
    # Besides the driver's IntegrityError: NULL in an update, too large, not a number, not a date, a division by zero.
    _BAD_DATA = frozenset({1407, 1438, 12899, 1722, 1476, 1830, 1839, 1840, 1841, 1843, 1847, 1858, 1861})

    def begin(self) -> None:
        if not self.writable:
            self.command("set transaction read only")

    def new_cursor(self) -> Any:
        cursor = self.connection.cursor()
        cursor.outputtypehandler = self._exactly
        return cursor

    def _exactly(self, cursor: Any, name: str, kind: Any, size: int, precision: int, scale: int) -> Any:
        """Left alone, the driver makes a float of a NUMBER and a handle of a LOB."""
        driver = self._driver
        wanted = {
            driver.DB_TYPE_NUMBER: Decimal,
            driver.DB_TYPE_CLOB: driver.DB_TYPE_LONG,
            driver.DB_TYPE_NCLOB: driver.DB_TYPE_LONG_NVARCHAR,
            driver.DB_TYPE_BLOB: driver.DB_TYPE_LONG_RAW,
        }.get(kind)
        return wanted and cursor.var(wanted, arraysize=cursor.arraysize)

    def field(self, cursor: Any, at: int) -> tuple[Column | str, Convert | None]:
        name, kind = cursor.description[at][:2]

        def zoned(moment: datetime) -> datetime:
            if moment.tzinfo is None:
                raise CannotCheck(f"Oracle's driver drops the time zone of {name}. Select sys_extract_utc({name}).")
            return moment

        if kind is self._driver.DB_TYPE_BINARY_FLOAT:
            return Column(name, Kind.FLOAT, "BINARY_FLOAT"), shortest_float4
        if kind in (self._driver.DB_TYPE_TIMESTAMP_TZ, self._driver.DB_TYPE_TIMESTAMP_LTZ):
            return name, zoned
        return name, unpadded if kind in (self._driver.DB_TYPE_CHAR, self._driver.DB_TYPE_NCHAR) else None

    def verify(self, sql: str) -> None:
        # Parsing DDL runs it.
        if base.first_word(sql) in DATA_WORDS:
            with self.connection.cursor() as cursor:
                cursor.parse(sql)

    def cancel(self) -> None:
        self.connection.cancel()

    def may_hide(self, schema: str | None, name: str) -> bool:
        return schema is not None and schema.upper() != (self.url.username or "").upper()

    def explain(self, error: Exception) -> CannotCheck:
        code = getattr(error.args[0], "code", 0) if error.args else 0
        rejected = isinstance(error, self._driver.IntegrityError) or code in self._BAD_DATA
        constraint = _ORACLE_CONSTRAINTS.get(code)
        return base.refusal(
            str(error), f"ORA-{code:05}", rejected=rejected, no_table=code == 942, constraint=constraint
        )


class SnowflakeLink(DBAPILink):
    """It has no read-only mode, and DDL commits."""

    def _outcome(self, cursor: Any, space: Workspace, *, whole: bool, writes: bool) -> Table | int | None:
        # Every statement has a result here: a write's says how it went.
        if writes and cursor.description and cursor.description[0][0].startswith(("number of ", "status")):
            changed: int | None = cursor.rowcount if cursor.description[0][0] != "status" else None
            return changed
        return super()._outcome(cursor, space, whole=whole, writes=writes)

    def verify(self, sql: str) -> None:
        with self.connection.cursor() as cursor:
            cursor.describe(sql)

    def cancel(self) -> None:
        # The cursor only learns its query's ID when the query ends.
        with self.connection.cursor() as cursor:
            cursor.execute(f"select system$cancel_all_queries({int(self.connection.session_id)})")

    def may_hide(self, schema: str | None, name: str) -> bool:
        return True  # "Does not exist or not authorized" is all that it ever says.

    def explain(self, error: Exception) -> CannotCheck:
        state = getattr(error, "sqlstate", None) or ""
        rejected, no_table = state.startswith(("22", "23")), state in ("42S02", "02000")
        constraint = Constraint.NOT_NULL if getattr(error, "errno", 0) == _SNOWFLAKE_NULL else None
        return base.refusal(str(error), state, rejected=rejected, no_table=no_table, constraint=constraint)
