"""The keys of xltest.toml, apart from a job's."""

from typing import Any

from msgspec import Struct, field

from xltest.settings.jobs import Job


class Connection(Struct, frozen=True, forbid_unknown_fields=True):
    url: str
    password: str | None = None
    writable: bool = False
    timezone: str = "UTC"
    connect_args: dict[str, Any] = {}
    init_sql: str | list[str] = []

    @property
    def dialect(self) -> str:
        """SQLAlchemy's name for the kind of database, with MariaDB counted as MySQL."""
        name = self.url.partition(":")[0].partition("+")[0].lower()
        return {"postgres": "postgresql", "mariadb": "mysql"}.get(name, name)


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
    connections: dict[str, Connection] = {}
    jobs: dict[str, Job] = {}
    variables: dict[str, Any] = {}
    email: Email | None = None
    log: Log | None = None
