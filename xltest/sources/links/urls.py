"""A connection's settings as the arguments of its driver."""

from typing import Any

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError, NoSuchModuleError

from xltest.model.problems import CannotCheck
from xltest.settings.schema import Connection
from xltest.sources.dialects import dialect_of


def url_of(settings: Connection) -> URL:
    """With its password, and a driver that is installed."""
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


def keywords_of(url: URL) -> dict[str, Any]:
    dialect = url.get_dialect()
    return dict(dialect(dbapi=dialect.import_dbapi()).create_connect_args(url)[1])  # type: ignore[call-arg]
