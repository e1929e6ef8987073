"""A run's stamp: when it started, and under which settings."""

import getpass
import os
import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import replace

from xltest.history.hashes import hashed
from xltest.model.records import Stamp
from xltest.model.variables import variable_key
from xltest.settings import Settings

# A new password does not make another database.
_PASSWORD = r"passw(?:or)?d|pwd|secret|token|passphrase|private_key"
_IN_URL = re.compile(rf"(://[^:/@]*):.*(?=@)|(?:{_PASSWORD})(?:=|%3D).*?(?=[&;]|%3B|$)", re.IGNORECASE)


def stamp_of(settings: Settings, started: datetime, as_of: date | None, variables: Iterable[str]) -> Stamp:
    """`variables` are the names that `--var` gave."""
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        user = ""
    scrub = settings.secrets.scrub
    return Stamp(
        started,
        user,
        settings.environment,
        {name: settings.address(name) for name in settings.connections},
        _hashes(settings, settings.path.parent),
        (
            *(f"connection {name.casefold()}" for name in settings.flagged),
            *(f"variable {variable_key(name)}" for name in variables),
        ),
        as_of,
        scrub(str(settings.folders.home)),
        scrub(str(settings.path)),
    )


def moved_along(stamp: Stamp, settings: Settings, earlier: Stamp) -> Stamp:
    """A folder that was moved whole has the same database files. One that was copied has others."""
    old = Path(earlier.config).parent
    if earlier.config == stamp.config:
        first = earlier.moved_from
    else:  # Looking at another drive or share could send its host the tester's login.
        first = (
            (earlier.moved_from or str(old)) if old.anchor == settings.path.anchor and not os.path.lexists(old) else ""
        )
    return replace(stamp, settings=_hashes(settings, Path(first)), moved_from=first) if first else stamp


def _hashes(settings: Settings, folder: Path) -> dict[str, str]:
    return {key: hashed(text, settings.secrets.scrub(text) != text) for key, text in _described(settings, folder)}


def settings_now(settings: Settings, stamp: Stamp) -> dict[str, str | None]:
    """None for one that needs an environment variable which is not set here.

    Database files are placed as they were for the stamp's run, so that a folder can be moved whole.
    """
    moved = settings.secrets.scrub(str(settings.path)) != stamp.config
    folder = Path(stamp.moved_from or (Path(stamp.config) if moved else settings.path).parent)
    return {key: None if "${env:" in text else text for key, text in _described(settings, folder)}


def _described(settings: Settings, folder: Path) -> Iterator[tuple[str, str]]:
    for name, connection in settings.connections.items():
        url = connection.address.with_file(lambda file: os.path.normpath(folder / file))
        parts = _IN_URL.sub(r"\1", url), connection.timezone, connection.init_sql, _public(connection.connect_args)
        yield f"connection {name.casefold()}", repr(parts)
    for name, job in settings.jobs.items():
        yield f"job {name}", repr(_public(to_builtins(job)))
    for name, value in settings.variables.items():
        yield f"variable {variable_key(name)}", value


def _public(keys: dict[str, object]) -> list[tuple[str, object]]:
    return sorted(item for item in keys.items() if item[1] and not re.search(_PASSWORD, item[0], re.IGNORECASE))
