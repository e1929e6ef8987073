"""A connection's settings as the arguments of its driver."""

import re
from importlib import import_module
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from xltest.databases.database import dialect_of
from xltest.model.problems import CannotCheck
from xltest.settings.schema import Connection

if TYPE_CHECKING:
    from sqlalchemy import URL

_PLAIN = re.compile(
    r"\w+://(?:(?P<user>[^:/@]+)(?::(?P<password>[^@]+))?@)?(?P<host>[\w.-]+)(?::(?P<port>[1-9]\d*))?(?:/(?P<name>[\w.-]+))?"
)


def keywords_of(settings: Connection, database: str) -> dict[str, Any]:
    """For psycopg or PyMySQL. `database` is the driver's keyword for the database's name.

    SQLAlchemy takes longer to import than a thousand checks take to run, so it reads only URLs that have options.
    """
    plain = _PLAIN.fullmatch(settings.url)
    if plain and _installed(dialect_of(settings.dialect).driver):
        parts = {database if key == "name" else key: unquote(text) for key, text in plain.groupdict().items() if text}
        password = {} if settings.password is None else {"password": settings.password}
        return {**parts, **password, **({"port": int(plain["port"])} if plain["port"] else {})}
    url = url_of(settings)
    dialect = url.get_dialect()
    return dict(dialect(dbapi=dialect.import_dbapi()).create_connect_args(url)[1])  # type: ignore[call-arg]


def _installed(driver: str) -> bool:
    try:
        import_module(driver)
    except ImportError:
        return False
    return True


def url_of(settings: Connection) -> "URL":
    """With its password, and a driver that is installed."""
    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError, NoSuchModuleError

    dialect = dialect_of(settings.dialect)
    try:
        url = make_url(settings.url)
    except (ArgumentError, ValueError) as error:
        raise CannotCheck(
            "its URL cannot be read. It should look like postgresql://user@host:5432/database."
        ) from error
    if "@" in (url.host or ""):
        # The driver's message would quote the rest of the password as the host's name.
        raise CannotCheck("its URL has an @ in the password. Write that as %40, or use the 'password' setting.")
    if dialect.driver and (dialect.native or "+" not in url.drivername):
        url = url.set(drivername=f"{settings.dialect}+{dialect.driver}")
    if settings.password is not None:
        url = url.set(password=settings.password)
    try:
        url.get_dialect().import_dbapi()
    except (ImportError, NoSuchModuleError) as error:
        if dialect.extra and url.drivername.partition("+")[2] == dialect.driver:
            remedy = f'In xltest\'s folder, run: pip install ".[{dialect.extra}]"'
        else:
            remedy = f"Check the spelling of '{url.drivername}', or install its SQLAlchemy dialect and driver."
        raise CannotCheck(f"its driver is not installed ({error}). {remedy}") from error
    return url
