"""How each kind of database differs from the usual. A database that is not listed is taken to be usual."""

from collections.abc import Callable, Mapping

from msgspec import Struct

from xltest.model.rows import Column, Kind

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
    ),
    "sqlite": Dialect("sqlite.SQLiteLink", native=True),
    "duckdb": Dialect("duck.DuckDBLink", native=True),
    "mssql": Dialect(
        "vendors.SQLServerLink",
        driver="mssqlpython",
        extra="mssql",
        first_rows="select top {count} * from ({query}) first_rows",
        count="count_big(*)",
        types={Kind.TEXT: "nvarchar(max)", Kind.TIMESTAMP: "datetime2", Kind.BOOLEAN: "bit"},
        varchar="nvarchar({})",
    ),
    "oracle": Dialect(
        "vendors.OracleLink",
        driver="oracledb",
        extra="oracle",
        fold=str.upper,
        first_rows="{query} where rownum <= {count}",
        types={Kind.TEXT: "clob", Kind.INTEGER: "number(19)", Kind.BOOLEAN: "number(1)"},
        varchar="varchar2({} char)",
    ),
    "snowflake": Dialect("vendors.SnowflakeLink", extra="snowflake", fold=str.upper),
    "trino": Dialect(
        "trino.TrinoLink",
        extra="trino",
        fold=str.lower,
        types={Kind.TEXT: "varchar", Kind.TIMESTAMP: "timestamp(6)"},
        has_keys=False,
    ),
}
_USUAL = Dialect()


def dialect_of(name: str) -> Dialect:
    return _DIALECTS.get(name, _USUAL)
