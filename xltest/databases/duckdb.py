"""DuckDB, which is also the engine of the `local` connection."""

from xltest.databases.connection import Connection
from xltest.databases.connection_settings import ConnectionSettings
from xltest.databases.database import Database, ServerSQL, Types
from xltest.databases.pool import Pool
from xltest.model.table import Kind
from xltest.sql.dialects import DOLLAR_TAG, Dialect
from xltest.workspace import Workspace


class DuckDB(Database):
    dialect = Dialect(
        "duckdb",
        dollar_tag=DOLLAR_TAG,
        e_strings=True,
        nested_comments=True,
        begin_starts_transaction=True,
        stored_functions=False,
        unsafe_functions=r"""query|query_table|json_execute_serialized_sql|nextval|setval|(force_)?checkpoint|getenv
            |glob|read_\w+|sniff_csv|parquet_\w+|\w+_(scan|scan_pushdown|attach)|st_read\w*|(en|dis)able_\w+|write_log
            |truncate_duckdb_logs|duckdb_secrets|which_secret|load_aws_credentials|(start|stop)_ui\w*|dbgen|dsdgen""",
        connecting_functions=r"\w+_(query|execute)|odbc_\w+",
    )
    own_route = True
    types = Types(single_floats=("real", "float"))
    server_sql = ServerSQL(
        dict.fromkeys([Kind.TEXT, Kind.JSON], "encode({0}::varchar)"),
        not_nan="{0} <> 'NaN'",
        compares=False,  # It would hold both sides in xltest's own memory, and be no quicker.
    )
    place = "select path from duckdb_databases() where database_name = current_database()"
    identity = """select if(database_name = 'temp', null, concat_ws('.', database_name, schema_name, table_name))
        from duckdb_columns() where lower(table_name) = lower({name})
        and coalesce(lower(database_name) = lower({catalog}), true)
        and coalesce(lower({schema}) in (lower(schema_name), lower(database_name)), true)
        order by database_name <> 'temp', database_name <> current_database(),
            list_position(current_schemas(true), schema_name)"""
    elsewhere = "select schema_name from duckdb_columns() where lower(table_name) = lower({name}) and not internal"

    def connect(self, settings: ConnectionSettings, pool: Pool, space: Workspace) -> Connection:
        from xltest.databases.duckdb_connection import DuckDBConnection

        return DuckDBConnection(settings, pool, space)
