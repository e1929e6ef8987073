"""The kinds of database, and the connections to them."""

from functools import cache
from pkgutil import resolve_name
from typing import cast

from xltest.databases.database import Database

# By the name that starts a URL. A module is imported when it is first needed.
_BUILT_IN = {
    "postgresql": "postgres:Postgres",
    "postgres": "postgres:Postgres",
    "mysql": "mysql:MySQL",
    "mariadb": "mysql:MySQL",
    "sqlite": "sqlite:SQLite",
    "duckdb": "duckdb:DuckDB",
    "mssql": "sql_server:SQLServer",
    "oracle": "oracle:Oracle",
    "snowflake": "snowflake:Snowflake",
    "trino": "trino:Trino",
}
_registered: dict[str, Database] = {}


def register(kind: type[Database]) -> type[Database]:
    """Add a kind of database from outside the package, for the URLs that start with its dialect's name."""
    _registered[kind.dialect.name] = kind()
    return kind


def database_named(name: str) -> Database:
    return _registered.get(name) or _built_in(name)


@cache
def _built_in(name: str) -> Database:
    if name in _BUILT_IN:
        return cast(Database, resolve_name(f"{__name__}.{_BUILT_IN[name]}")())
    from xltest.databases.other import OtherDatabase

    return OtherDatabase(name, tuple(dict.fromkeys(_built_in(each).dialect for each in _BUILT_IN)))
