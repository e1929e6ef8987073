"""Snowflake."""

from typing import Any

from xltest.databases.connection import refusal
from xltest.databases.database import Database, Types
from xltest.databases.other import SQLAlchemyConnection
from xltest.model.problems import CannotCheck, Constraint
from xltest.model.table import Table
from xltest.sql.dialects import Dialect
from xltest.workspace import Workspace

_NULL_IN_NOT_NULL = 100072


class SnowflakeConnection(SQLAlchemyConnection):
    """It has no read-only mode, and DDL commits."""

    def outcome(self, cursor: Any, space: Workspace, *, whole: bool, writes: bool) -> Table | int | None:
        # Every statement has a result here: a write's says how it went.
        if writes and cursor.description and cursor.description[0][0].startswith(("number of ", "status")):
            changed: int | None = cursor.rowcount if cursor.description[0][0] != "status" else None
            return changed
        return super().outcome(cursor, space, whole=whole, writes=writes)

    def verify(self, sql: str) -> None:
        with self.native.cursor() as cursor:
            cursor.describe(sql)

    def cancel(self) -> None:
        # The cursor only learns its query's ID when the query ends.
        with self.native.cursor() as cursor:
            cursor.execute(f"select system$cancel_all_queries({int(self.native.session_id)})")

    def may_hide(self, schema: str | None, name: str) -> bool:
        return True  # "Does not exist or not authorized" is all that it ever says.

    def explain(self, error: Exception) -> CannotCheck:
        state = getattr(error, "sqlstate", None) or ""
        rejected, no_table = state.startswith(("22", "23")), state in ("42S02", "02000")
        constraint = Constraint.NOT_NULL if getattr(error, "errno", 0) == _NULL_IN_NOT_NULL else None
        return refusal(str(error), state, rejected=rejected, no_table=no_table, constraint=constraint)


class Snowflake(Database):
    dialect = Dialect(
        "snowflake",
        backslash_in="'",
        dollar_tag="",
        line_comment="--|//",
        blocks=True,
        unsafe_functions=r"system\$(?!typeof)\w+|get_presigned_url|build_\w+_file_url",
        insert_function=True,
        pipes=True,
    )
    extra, transactional = "snowflake", True
    types = Types(single_floats=(), float_states_bits=False, second_digits=9)
    place = "select current_region() || '/' || current_account()"
    identity = """select coalesce({catalog}, current_database()) || '.' || coalesce({schema}, current_schema())
        || '.' || {name}"""
    fold = staticmethod(str.upper)
    connect = SnowflakeConnection
