"""PostgreSQL."""

import re
from typing import Any

from xltest.databases.connection import Connection
from xltest.databases.connection_settings import ConnectionSettings
from xltest.databases.database import Database, ServerSQL, Types
from xltest.model.table import Kind
from xltest.sql.dialects import DOLLAR_TAG, Dialect

_CONNECTING = r"""dblink\w*|pg_background_\w+|http(_get|_post|_put|_patch|_delete|_head)|oracle_execute
    |\w*raw_query|run_command_on_\w+|query_export_to_s3|schedule_in_database"""
_UNSAFE = r"""set_config|nextval|setval|lo_(import|export|unlink|creat|create|put|from_bytea|open
    |truncate\d*)|lowrite|(query|cursor|table|schema|database)_to_xml\w*|ts_stat|ts_rewrite|crosstab\d?|connectby
    |xpath_table|txid_current|(brin|gin)_(de)?(summarize|clean)\w+
    |postgres_fdw_disconnect\w*|pg_(terminate_backend|cancel_backend|reload_conf|rotate_logfile\w*|read_\w+|ls_\w+
    |stat_file|file_(write|rename|unlink|sync|read)|logdir_ls|(try_)?advisory\w+|notify|promote|switch_wal|prewarm
    |(create|drop|copy|import|log|logical|restore|clear|truncate|background)_\w+|backup_st\w+|st\w+_backup
    |wal_replay_\w+|stat\w*_reset\w*|replication_(origin|slot)_(?!status)\w+|export_snapshot|current_xact_id
    |sync_replication_slots|nextoid|hba_file_rules|show_all_file_settings)"""
_TYPE_OF_COLUMN = """
    select upper(format_type(coalesce(nullif(typbasetype, 0), atttypid), greatest(atttypmod, typtypmod)))
    from pg_attribute join pg_type t on t.oid = atttypid
    where attrelid = concat_ws('.', quote_ident(%s), quote_ident(%s))::regclass and attname = %s"""
_SCHEMA_OF_TABLE = """select nspname from pg_class join pg_namespace n on n.oid = relnamespace
    where relname = %s and pg_table_is_visible(pg_class.oid)"""


class Postgres(Database):
    dialect = Dialect(
        "postgresql",
        sqlglot="postgres",
        other_modes=("'",),
        dollar_tag=DOLLAR_TAG,
        e_strings=True,
        nested_comments=True,
        begin_starts_transaction=True,
        idle_set_local=True,
        unsafe_functions=_UNSAFE,
        connecting_functions=_CONNECTING,
        dot_calls=True,
    )
    other_names = ("postgres",)
    driver, extra, own_route = "psycopg", "postgres", True
    types = Types(vague=("",), float_to_add="{} * 1.0")
    server_sql = ServerSQL(
        {
            **dict.fromkeys(["TEXT", "VARCHAR", "CHAR", Kind.JSON], '{0}::text collate "C"'),
            # A cast to text is not always what is sent, as with inet, and `is null` looks inside a composite value.
            Kind.TEXT: '(case when num_nulls({0}) = 0 then concat({0}) end) collate "C"',
        },
        not_nan="{0} <> 'NaN'",
        most_digits=2000,
        # Otherwise the limit would tempt the planner into a plan that is only quick to start.
        first_rows="with xltest_rows as materialized ({query}\n) select * from xltest_rows limit {count}",
    )
    # A key does not cover the tables that inherit from its own.
    primary_key = """select attname, not condeferrable and (relkind = 'p' or not relhassubclass)
        from pg_constraint join pg_class c on c.oid = conrelid
        join pg_attribute on attrelid = conrelid and attnum = any(conkey)
        where conrelid = {quoted}::regclass and contype = 'p' order by array_position(conkey, attnum)"""
    is_view = "select 1 from pg_class where oid = {quoted}::regclass and relkind = 'v'"
    place = "select extract(epoch from pg_postmaster_start_time()) || current_database()"
    identity = "select {quoted}::regclass::oid"
    elsewhere = """select relnamespace::regnamespace from pg_class where lower(relname) = lower({name})
        and relkind in ('r', 'p', 'v', 'm', 'f') and relpersistence <> 't'
        and relnamespace <> 'information_schema'::regnamespace"""
    fold = staticmethod(str.lower)

    def connect(self, settings: ConnectionSettings, *_: object) -> Connection:
        arguments = settings.driver_arguments("dbname")  # It says what to install if psycopg is missing.
        from xltest.databases.postgres_connection import PostgresConnection

        return PostgresConnection(settings, arguments)

    def amend_reflection(self, inspector: Any, schema: str | None, columns: Any, foreign_keys: Any) -> None:
        import sqlalchemy as sa

        ask = inspector.bind.exec_driver_sql
        # The server's own words for a type that SQLAlchemy does not know, and for a domain, whose size it drops.
        for table, column in ((table, column) for (_, table), own in columns.items() for column in own):
            inner = getattr(column["type"], "data_type", None)
            if inner is not None or isinstance(column["type"], sa.types.NullType):
                column["declared"] = ask(_TYPE_OF_COLUMN, (schema, table, column["name"])).scalar()
                sizes = [*map(int, re.findall(r"-?\d+", column["declared"]))]
                if sizes and isinstance(inner, sa.String) and not isinstance(inner, sa.Enum):
                    inner.length = sizes[0]
                elif sizes and isinstance(inner, sa.Numeric):
                    inner.precision, inner.scale = sizes
        # The server leaves out the schema of a table that is on the search path.
        for key in (key for keys in foreign_keys.values() for key in keys if schema and not key["referred_schema"]):
            key["referred_schema"] = ask(_SCHEMA_OF_TABLE, (key["referred_table"],)).scalar()
