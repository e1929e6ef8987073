"""SQL Server."""

from typing import Any

from xltest.databases.connection import NoSuchTable, refusal, several_results
from xltest.databases.database import Database, Types
from xltest.databases.other import Convert, SQLAlchemyConnection
from xltest.model.problems import CannotCheck
from xltest.model.table import Column, Kind
from xltest.sql import text_literal
from xltest.sql.dialects import Dialect
from xltest.table.row_file import shortest_float4, unpadded


class SQLServerConnection(SQLAlchemyConnection):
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
                raise several_results()

    def verify(self, sql: str) -> None:
        with self.atomically():
            self.command(
                f"exec sp_describe_first_result_set N{text_literal(sql, self.database.dialect).removeprefix('N')}"
            )

    def explain(self, error: Exception) -> CannotCheck:
        if "Invalid object name" in str(error) or getattr(error, "sqlstate", "") == "42S02":
            return refusal(str(error), 208, no_table=True)
        explained = super().explain(error)
        return CannotCheck(explained.message) if isinstance(explained, NoSuchTable) else explained


class SQLServer(Database):
    dialect = Dialect(
        "mssql",
        sqlglot="tsql",
        quotes="[]",
        brackets=r"[^\]]|\]\]",
        nested_comments=True,
        unicode_prefix="N",
        blocks=True,
        batches=True,
        unsafe_functions=r"""xp_\w+|fn_(get_audit_file\w*|xe_file_target_read_file|trace_gettable|dump_dblog)
            |dm_os_(file_exists|enumerate_filesystem)""",
        connecting_functions=r"openrowset|openquery|opendatasource",
    )
    other_names = ("sql", "ms sql")
    driver, extra, transactional = "mssqlpython", "mssql", True
    types = Types(
        created={Kind.TEXT: "nvarchar(max)", Kind.TIMESTAMP: "datetime2", Kind.BOOLEAN: "bit"},
        varchar="nvarchar({})",
        unsigned=("tinyint",),
        second_digits=7,
        second_digits_of={"datetime": 2.5},  # It ticks 300 times a second.
        integer_to_add="cast({} as decimal(38, 0))",
    )
    count = "count_big(*)"
    place = "select concat(@@servername, '/', db_name())"
    identity = "select concat(coalesce({catalog}, db_name()), '.', object_id({quoted}))"
    connect = SQLServerConnection
