"""The keys of xltest.toml, and the settings of one run, with its environment and flags applied."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from xltest.databases import database_named
from xltest.databases.connection_settings import ConnectionSettings
from xltest.databases.database import Database
from xltest.databases.pool import Pool
from xltest.model import LOCAL
from xltest.model.problems import CannotCheck, CannotRun, did_you_mean
from xltest.model.sheets import Field
from xltest.settings.folders import Folders
from xltest.settings.jobs import Job
from xltest.settings.secrets import Masks, Secrets
from xltest.sql.dialects import Dialect


class Email(Struct, frozen=True, forbid_unknown_fields=True):
    host: str
    sender: str = field(name="from")
    to: str | list[str] = []
    port: int = 25
    user: str = ""
    password: str = ""
    starttls: bool | None = None


class Log(Struct, frozen=True, forbid_unknown_fields=True):
    connection: str | None = None
    table: str = "xltest_results"


class SettingsFile(Struct, frozen=True, forbid_unknown_fields=True):
    folders: list[str] = []
    mask: list[str] = []
    sheets: list[str] = []
    columns: dict[str, str] = {}
    connections: dict[str, ConnectionSettings] = {}
    jobs: dict[str, Job] = {}
    variables: dict[str, Any] = {}
    email: Email | None = None
    log: Log | None = None


class Settings(Struct, frozen=True):
    path: Path  # The settings file, which need not exist. Jobs and relative URLs start from its folder.
    folders: Folders
    connections: Mapping[str, ConnectionSettings]
    flagged: frozenset[str]  # The connections that `--db` gave, which are never written to.
    jobs: Mapping[str, Job]
    variables: Mapping[str, str]  # From `--var` and the file, by lower-case name.
    sheets: tuple[str, ...]
    columns: Mapping[Field, str]
    masks: Masks
    secrets: Secrets
    email: Email | None
    log: Log | None
    environment: str
    unset: tuple[tuple[str, str], ...]  # Each setting that names an environment variable with no value, and that name.
    environments: tuple[str, ...] = ()  # All that the file has.

    def connection_name(self, named: str | None = None, *, source: bool = False) -> str:
        """The connection that a row uses, as the settings spell it."""
        spelt = {name.casefold(): name for name in self.connections}
        if named:
            if found := (spelt | {LOCAL: LOCAL}).get(named.casefold()):
                return found
            raise CannotCheck(f"There is no connection '{named}'. {did_you_mean(named, [*self.connections, LOCAL])}")
        for usual in ("source", "default", "target")[not source :]:
            if usual in spelt:
                return spelt[usual]
        if len(spelt) == 1:
            return next(iter(self.connections))
        if spelt:
            raise CannotCheck(f"Say which connection to use, with 'Connection: NAME': {', '.join(self.connections)}.")
        raise CannotCheck(f"No database is set up. Add [connections.target] to {self.path.name}, or give --db URL.")

    def database(self, connection: str) -> Database:
        return database_named("duckdb") if connection == LOCAL else self.connections[connection].database

    def dialect(self, connection: str) -> Dialect:
        return self.database(connection).dialect

    def new_pool(self) -> Pool:
        return Pool(self.path.parent, self.connections, self.unset, self.leave_to_write)

    def leave_to_write(self, connection: str) -> str:
        table = f"environments.{self.environment}." * bool(self.environment) + f"connections.{connection}"
        return f"To allow it, set writable = true under [{table}] in {self.path.name}."

    def log_table(self) -> tuple[str, str]:
        """The connection and the table in which `[log]` keeps its results."""
        assert self.log
        self.require("log")
        try:
            connection = self.connection_name(self.log.connection)
        except CannotCheck as error:
            hint = error if self.log.connection or not self.connections else 'Add connection = "NAME".'
            raise CannotRun(f"{self.path}: [log] needs a connection. {hint}") from None
        if connection == LOCAL:
            raise CannotRun(f"{self.path}: [log] needs another connection, as '{LOCAL}' keeps nothing after a run.")
        return connection, self.log.table

    def require(self, *sections: str) -> None:
        """Stop if one of these sections needs an environment variable that is not set."""
        for setting, variable in self.unset:
            if setting.partition(".")[0] in sections:
                raise CannotRun(
                    f"{self.path}: {setting} needs the environment variable {variable}. Set it and run again."
                )

    def address(self, connection: str) -> str:
        """A connection's URL as a report may show it."""
        return self.secrets.scrub(self.connections[connection].address.shown())
