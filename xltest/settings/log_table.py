"""Where `[log]` keeps its results."""

from xltest.model import LOCAL
from xltest.model.problems import CannotCheck, CannotRun
from xltest.settings.settings import Settings


def log_table(settings: Settings) -> tuple[str, str]:
    """The connection and the table."""
    assert settings.log
    settings.require("log")
    try:
        connection = settings.connection_name(settings.log.connection)
    except CannotCheck as error:
        hint = error if settings.log.connection or not settings.connections else 'Add connection = "NAME".'
        raise CannotRun(f"{settings.path}: [log] needs a connection. {hint}") from None
    if connection == LOCAL:
        raise CannotRun(f"{settings.path}: [log] needs another connection, as '{LOCAL}' keeps nothing after a run.")
    return connection, settings.log.table
