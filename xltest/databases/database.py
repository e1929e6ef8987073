"""How each kind of database differs from the usual. A database that is not listed is taken to be usual."""

from collections.abc import Callable, Mapping

from msgspec import Struct

from xltest.model.table import Column, Kind

_TYPES = {
    Kind.INTEGER: "bigint",
    Kind.DECIMAL: "decimal",
    Kind.FLOAT: "double precision",
    Kind.BOOLEAN: "boolean",
    Kind.DATE: "date",
    Kind.TIMESTAMP: "timestamp",
    Kind.TEXT: "text",
}


class Dialect(Struct, frozen=True):
    link: str = "dbapi.DBAPILink"  # Its module and class in `links`.
    native: bool = False  # The link has a route of its own, so its driver is used whatever the URL says.
    driver: str = ""  # SQLAlchemy's name for it.
    extra: str = ""  # The extra that installs the driver.
    fold: Callable[[str], str] = str  # What the database makes of a name without quotes.
    first_rows: str = "{query} limit {count}"
    count: str = "count(*)"
    types: Mapping[Kind, str] = {}  # For the tables that xltest creates.
    varchar: str = "varchar({})"
    table_options: str = ""
    # Quicker than reflection. Each row has a column of the key, and whether the key certainly holds.
    primary_key: str = ""
    has_keys: bool = True
    is_view: str = ""  # It returns a row for a view.
    place: str = ""  # One value that tells which server or file a connection has reached, by whatever address.
    # One value that tells which table of that place a name means. NULL for one that is the connection's alone.
    identity: str = ""
    elsewhere: str = ""  # The schemas that have a table of this name, where a bare name searches only some.

    def type_of(self, column: Column) -> str:
        if column.kind is Kind.TEXT and column.length:
            return self.varchar.format(column.length)
        name = self.types.get(column.kind) or _TYPES[column.kind]
        return f"{name}({column.precision or 38}, {column.scale or 0})" if column.kind is Kind.DECIMAL else name


_DIALECTS = {
    "postgresql": Dialect(
        "postgres.PostgresLink",
        native=True,
        driver="psycopg",
        extra="postgres",
        fold=str.lower,
        # A key does not cover the tables that inherit from its own.
        primary_key="""select attname, not condeferrable and (relkind = 'p' or not relhassubclass)
            from pg_constraint join pg_class c on c.oid = conrelid
            join pg_attribute on attrelid = conrelid and attnum = any(conkey)
            where conrelid = {quoted}::regclass and contype = 'p' order by array_position(conkey, attnum)""",
        is_view="select 1 from pg_class where oid = {quoted}::regclass and relkind = 'v'",
        place="select extract(epoch from pg_postmaster_start_time()) || current_database()",
        identity="select {quoted}::regclass::oid",
        elsewhere="""select relnamespace::regnamespace from pg_class where lower(relname) = lower({name})
            and relkind in ('r', 'p', 'v', 'm', 'f') and relpersistence <> 't'
            and relnamespace <> 'information_schema'::regnamespace""",
    ),
    "mysql": Dialect(
        "mysql.MySQLLink",
        native=True,
        driver="pymysql",
        extra="mysql",
        types={Kind.TEXT: "longtext", Kind.TIMESTAMP: "datetime(6)"},
        table_options=" character set utf8mb4",
        primary_key="""select column_name, 't' from information_schema.statistics
            where table_schema = coalesce({schema}, database()) and table_name = {name} and index_name = 'PRIMARY'
            order by seq_in_index""",
        is_view="""select 1 from information_schema.tables
            where table_schema = coalesce({schema}, database()) and table_name = {name} and table_type = 'VIEW'""",
        place="select concat_ws('/', @@hostname, @@port, @@datadir, uuid_short() >> 24)",  # The last is its start.
        identity="""select if(@@lower_case_table_names, lower(name), name)
            from (select concat(coalesce({schema}, database()), '.', {name}) name) t""",
    ),
    "sqlite": Dialect(
        "sqlite.SQLiteLink",
        native=True,
        place="select nullif(file, '') from pragma_database_list where name = 'main'",
        identity="""select nullif(file, '') || '/' || t.name from pragma_table_list({name}) t
            join pragma_database_list d on d.name = t.schema where lower(t.schema) = lower(coalesce({schema}, t.schema))
            order by t.schema <> 'temp', d.seq""",
    ),
    "duckdb": Dialect(
        "duck.DuckDBLink",
        native=True,
        place="select path from duckdb_databases() where database_name = current_database()",
        identity="""select if(database_name = 'temp', null, concat_ws('.', database_name, schema_name, table_name))
            from duckdb_columns() where lower(table_name) = lower({name})
            and coalesce(lower(database_name) = lower({catalog}), true)
            and coalesce(lower({schema}) in (lower(schema_name), lower(database_name)), true)
            order by database_name <> 'temp', database_name <> current_database(),
                list_position(current_schemas(true), schema_name)""",
        elsewhere="select schema_name from duckdb_columns() where lower(table_name) = lower({name}) and not internal",
    ),
    "mssql": Dialect(
        "vendors.SQLServerLink",
        driver="mssqlpython",
        extra="mssql",
        first_rows="select top {count} * from ({query}) first_rows",
        count="count_big(*)",
        types={Kind.TEXT: "nvarchar(max)", Kind.TIMESTAMP: "datetime2", Kind.BOOLEAN: "bit"},
        varchar="nvarchar({})",
        place="select concat(@@servername, '/', db_name())",
        identity="select concat(coalesce({catalog}, db_name()), '.', object_id({quoted}))",
    ),
    "oracle": Dialect(
        "vendors.OracleLink",
        driver="oracledb",
        extra="oracle",
        fold=str.upper,
        first_rows="{query} where rownum <= {count}",
        types={Kind.TEXT: "clob", Kind.INTEGER: "number(19)", Kind.BOOLEAN: "number(1)"},
        varchar="varchar2({} char)",
        place="""select sys_context('userenv', 'server_host') || '/' || sys_context('userenv', 'db_unique_name')
            || '/' || sys_context('userenv', 'con_name') from dual""",
        identity="select coalesce({schema}, sys_context('userenv', 'current_schema')) || '.' || {name} from dual",
    ),
    "snowflake": Dialect(
        "vendors.SnowflakeLink",
        extra="snowflake",
        fold=str.upper,
        place="select current_region() || '/' || current_account()",
        identity="""select coalesce({catalog}, current_database()) || '.' || coalesce({schema}, current_schema())
            || '.' || {name}""",
    ),
    "trino": Dialect(
        "trino.TrinoLink",
        extra="trino",
        fold=str.lower,
        types={Kind.TEXT: "varchar", Kind.TIMESTAMP: "timestamp(6)"},
        has_keys=False,
        place="select min(node_id || http_uri) from system.runtime.nodes where coordinator",
        identity="""select lower(coalesce({catalog}, current_catalog) || '.' || coalesce({schema}, current_schema)
            || '.' || {name})""",
    ),
}
_USUAL = Dialect()


def dialect_of(name: str) -> Dialect:
    return _DIALECTS.get(name, _USUAL)
