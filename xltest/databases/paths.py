"""The file that a SQLite or DuckDB URL names."""

from pathlib import Path
from urllib.parse import parse_qsl, unquote

from xltest.model.problems import CannotCheck
from xltest.settings.schema import Connection


def file_of(settings: Connection, folder: Path) -> tuple[Path | None, dict[str, str]]:
    """The file, or None for a database in memory, and the URL's options."""
    address, _, query = settings.url.partition("://")[2].partition("?")
    host, _, name = address.partition("/")
    if host:
        raise CannotCheck(f"its URL needs three slashes before the file, as in {settings.dialect}:///data.db.")
    name = name.removeprefix("file:")
    options = dict(parse_qsl(query))
    if name in ("", ":memory:"):
        return None, options
    typed = folder / Path(name).expanduser()
    return (typed if typed.exists() else folder / Path(unquote(name)).expanduser()).resolve(), options


def require(path: Path | None, writable: bool) -> None:
    if path and not writable and not path.is_file():
        raise CannotCheck(f"there is no file {path}. A path in a URL starts from the folder of xltest.toml.")
