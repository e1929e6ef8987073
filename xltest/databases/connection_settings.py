"""The keys of a `[connections.NAME]` table, and what they mean to a driver."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from msgspec import Struct

from xltest.databases import database_named
from xltest.databases.database import Database
from xltest.model.problems import CannotCheck
from xltest.sql import split

if TYPE_CHECKING:
    from sqlalchemy import URL
# urlsplit ends a server at / or ? and refuses a [, all of which people leave unescaped in a password.
_SCHEME_AND_SERVER = re.compile(r"(?:([\w+]+)://)?(?:([^:/]*)(?::([^@]*))?@)?([^/?]*)")


class Url(Struct, frozen=True):
    """Each part is as it was typed. The scheme is empty if the text is no URL."""

    text: str
    scheme: str
    user: str | None
    password: str | None
    server: str
    path: str  # A database or a file, without the first slash.
    query: str

    @property
    def kind(self) -> str:
        return self.scheme.partition("+")[0].lower()

    @property
    def options(self) -> dict[str, str]:
        return dict(parse_qsl(self.query))

    def host_and_port(self) -> tuple[str, int | None]:
        if "@" in self.server:
            # The driver's message would quote the rest of the password as the host's name.
            raise CannotCheck("its URL has an @ in the password. Write that as %40, or use the 'password' setting.")
        found = re.fullmatch(r"(?:\[(.+)\]|([^:]*))(?::(\d+))?", self.server)
        if not (found and self.scheme):
            raise CannotCheck("its URL cannot be read. It should look like postgresql://user@host:5432/database.")
        return found[1] or found[2], int(found[3]) if found[3] else None

    def shown(self) -> str:
        """Without the password, even one that has an @ in it, and without the options, where secrets can hide."""
        scheme, _, rest = self.text.partition("://")
        login, at, place = rest.rpartition("@") if not rest.startswith("/") else ("", "", rest)
        return f"{scheme}://{re.split('[:?]', login)[0]}{at}{place.partition('?')[0]}"

    def with_file(self, change: Callable[[str], object]) -> str:
        """The URL with the path of its file changed, if it names one."""
        names_a_file = self.kind in ("sqlite", "duckdb") and self.path and not self.server
        if not names_a_file or self.path.startswith((":memory:", "file:")):
            return self.text
        return self.text.replace(f":///{self.path}", f":///{change(self.path)}", 1)


@lru_cache(maxsize=64)
def parse_url(text: str) -> Url:
    start = _SCHEME_AND_SERVER.match(text)
    assert start  # Every part is optional.
    rest = urlsplit("//server" + text[start.end() :], allow_fragments=False)
    return Url(text, start[1] or "", start[2], start[3], start[4], rest.path[1:], rest.query)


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
