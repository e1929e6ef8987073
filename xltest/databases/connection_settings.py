"""The keys of a `[connections.NAME]` table, and what they mean to a driver."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from msgspec import Struct

from xltest.databases import database_named
from xltest.databases.database import Database
from xltest.databases.urls import Url, parse_url
from xltest.model.problems import CannotCheck
from xltest.sql import split

if TYPE_CHECKING:
    from sqlalchemy import URL


class ConnectionSettings(Struct, frozen=True, forbid_unknown_fields=True):
    url: str
    password: str | None = None
    writable: bool = False
    timezone: str = "UTC"
    connect_args: dict[str, Any] = {}
    init_sql: str | list[str] = []

    @property
    def address(self) -> Url:
        return parse_url(self.url)

    @property
    def database(self) -> Database:
        return database_named(self.address.kind)

    def init_statements(self) -> list[str]:
        scripts = [self.init_sql] if isinstance(self.init_sql, str) else self.init_sql
        return [statement for script in scripts for statement in split(script, self.database.dialect)]

    def file(self, folder: Path, *, must_exist: bool = False) -> Path | None:
        """None for a database in memory."""
        if self.address.server:
            raise CannotCheck(f"its URL needs three slashes before the file, as in {self.address.kind}:///data.db.")
        name = self.address.path.removeprefix("file:")
        if name in ("", ":memory:"):
            return None
        typed = folder / Path(name).expanduser()
        path = (typed if typed.exists() else folder / Path(unquote(name)).expanduser()).resolve()
        if must_exist and not path.is_file():
            raise CannotCheck(f"there is no file {path}. A path in a URL starts from the folder of xltest.toml.")
        return path

    def driver_arguments(self, for_database: str) -> dict[str, Any]:
        """For psycopg or PyMySQL. `for_database` is the driver's keyword for the database's name.

        SQLAlchemy takes longer to import than a thousand checks take to run, so it reads only URLs that have options.
        """
        if not self.address.query:
            with suppress(ImportError):  # Which is explained below.
                import_module(self.database.driver)
                keywords = {"username": "user", "database": for_database}
                return {keywords.get(key, key): value for key, value in self._parts().items() if value}
        url = self.sqlalchemy_url()
        dialect = url.get_dialect()
        return dict(dialect(dbapi=dialect.import_dbapi()).create_connect_args(url)[1])  # type: ignore[call-arg]

    def sqlalchemy_url(self) -> "URL":
        """With its password, and a driver that is installed."""
        from sqlalchemy import URL
        from sqlalchemy.exc import NoSuchModuleError

        database, name = self.database, self.address.scheme
        if database.driver and (database.own_route or "+" not in name):
            name = f"{database.dialect.name}+{database.driver}"
        url = URL.create(name, **self._parts()).update_query_string(self.address.query)
        try:
            url.get_dialect().import_dbapi()
        except (ImportError, NoSuchModuleError) as error:
            if database.extra and name.partition("+")[2] == database.driver:
                remedy = f'In xltest\'s folder, run: pip install ".[{database.extra}]"'
            else:
                remedy = f"Check the spelling of '{name}', or install its SQLAlchemy dialect and driver."
            raise CannotCheck(f"its driver is not installed ({error}). {remedy}") from error
        return url

    def _parts(self) -> dict[str, Any]:
        url = self.address
        host, port = url.host_and_port()
        return {
            "username": url.user and unquote(url.user),
            "password": (url.password and unquote(url.password)) if self.password is None else self.password,
            "host": host or None,
            "port": port,
            "database": unquote(url.path) or None,
        }
