"""MySQL and MariaDB."""

from collections.abc import Callable
from typing import Any

from xltest.databases.connection import Connection
from xltest.databases.connection_settings import ConnectionSettings
from xltest.databases.database import REAL_DATE, Database, ServerSQL, Types
from xltest.model.table import Kind
from xltest.sql import effects
from xltest.sql.dialects import Dialect

_BYTES = {"tiny": 255, "": 65_535, "medium": 16_777_215}
_CHECKS = "select table_name, check_clause from information_schema.check_constraints where constraint_schema = %s"
_HERE = "coalesce(nullif(%s, ''), database())"
_TABLE = f"""select table_type, engine, transactions
    from information_schema.tables left join information_schema.engines using (engine)
    where table_schema = {_HERE} and table_name = %s"""
_VIEW = f"select view_definition from information_schema.views where table_schema = {_HERE} and table_name = %s"
_TRIGGERS = f"""select lower(event_manipulation), action_statement from information_schema.triggers
    where event_object_schema = {_HERE} and event_object_table = %s"""
_ROUTINES = "select routine_schema, routine_definition from information_schema.routines where lower(routine_name) in %s"


class MySQL(Database):
    dialect = Dialect(
        "mysql",
        quotes="``",
        backslash_in="'\"",
        other_modes=("", "'"),
        backticks=True,
        line_comment=r"#|--(?![!-~]|[^\x00-\x7f])",
        begin_starts_transaction=True,
        unsafe_functions=r"""load_file|get_lock|release_lock|release_all_locks|nextval|setval
            |(group_replication|asynchronous_connection|keyring|audit_log|version_tokens|service)_\w+_\w+""",
        connecting_functions=r"sys_exec|sys_eval|spider_\w+|lambda_a?sync",
        unsafe_comments=r"\A/\*(?:M?!|\+.*(?:set_var|['\"`]))",  # It runs /*! */, and reads quotes in hints.
        insert_function=True,
    )
    other_names = ("mariadb",)
    driver, extra, own_route = "pymysql", "mysql", True
    types = Types(
        created={Kind.TEXT: "longtext", Kind.TIMESTAMP: "datetime(6)"},
        single_floats=("real", "float"),
        second_digits=0,
        byte_limits={size + kind: most for size, most in _BYTES.items() for kind in ("text", "blob")},
        spans={"timestamp": ("1970-01-02 00:00:00", "2038-01-18 00:00:00")},
        vague=("ENUM",),
    )
    server_sql = ServerSQL(
        {
            **dict.fromkeys([Kind.TEXT, Kind.JSON], "cast(convert({0} using utf8mb4) as binary)"),
            # A zero date equals only the same text.
            **dict.fromkeys([Kind.BINARY, Kind.TIMESTAMP], "cast({0} as binary)"),
            **dict.fromkeys(["YEAR", "BIT"], "({0} + 0)"),
            Kind.FLOAT: "({0} + 0e0)",
        },
        same="{} <=> {}",
        real_date=REAL_DATE + " and {0} + interval 0 day is not null",
        most_digits=65,
        zoned_types=("TIMESTAMP",),
        sorts=False,  # It sorts slowly, and by a value's first 1,024 bytes only.
    )
    table_options = " character set utf8mb4"
    hides_temporary_tables = True
    primary_key = """select column_name, 't' from information_schema.statistics
        where table_schema = coalesce({schema}, database()) and table_name = {name} and index_name = 'PRIMARY'
        order by seq_in_index"""
    is_view = """select 1 from information_schema.tables
        where table_schema = coalesce({schema}, database()) and table_name = {name} and table_type = 'VIEW'"""
    place = "select concat_ws('/', @@hostname, @@port, @@datadir, uuid_short() >> 24)"  # The last is its start.
    identity = """select if(@@lower_case_table_names, lower(name), name)
        from (select concat(coalesce({schema}, database()), '.', {name}) name) t"""

    def connect(self, settings: ConnectionSettings, *_: object) -> Connection:
        arguments = settings.driver_arguments("database")  # It says what to install if PyMySQL is missing.
        from xltest.databases.mysql_connection import MySQLConnection

        return MySQLConnection(settings, arguments)

    def amend_reflection(self, inspector: Any, schema: str | None, columns: Any, foreign_keys: Any) -> None:
        checks = None
        for table, column in ((table, column) for (_, table), own in columns.items() for column in own):
            if (name := type(column["type"]).__name__) == "BIT":
                column["kind"] = Kind.INTEGER
            elif name == "LONGTEXT" and inspector.dialect.is_mariadb:  # Its JSON is LONGTEXT with a check.
                if checks is None:
                    checks = inspector.bind.exec_driver_sql(_CHECKS, (schema or inspector.default_schema_name,)).all()
                if (table, f"json_valid(`{column['name']}`)") in checks:
                    column |= {"kind": Kind.JSON, "declared": "JSON"}

    def reflected_name(self, name: str) -> str:
        return name.replace("``", "`")  # SQLAlchemy leaves a column's name as SHOW CREATE TABLE quotes it.


def lasting_change(sql: str, ask: Callable[..., list[Any]]) -> str:
    """Why it may change a table that cannot be rolled back, be it through a view, trigger or routine, or nothing.

    The server itself tells only once the change is made.
    """
    due, seen = [("", sql)], set()
    while due:
        place, text = step = due.pop()
        if step in seen or not text:
            continue
        seen.add(step)
        names = {name.lower() for name in effects.names_in(text, MySQL.dialect)}
        events = {"insert", "delete"} if "replace" in names else names & {"insert", "update", "delete"}
        for given, table in set(effects.written(text, MySQL.dialect)):
            schema = given or place
            for kind, engine, transactions in ask(_TABLE, schema, table):
                if kind == "VIEW":
                    due += [(schema, "update " + view.partition(" from ")[2]) for (view,) in ask(_VIEW, schema, table)]
                elif transactions != "YES" and kind != "SEQUENCE":
                    return f"This statement may change '{table}', whose engine {engine} has no transactions"
                due += [(schema, body) for event, body in ask(_TRIGGERS, schema, table) if event in events]
        if routines := names if "call" in names else effects.called(text, MySQL.dialect):
            due += ask(_ROUTINES, sorted(routines))
    return ""
