"""The keys of xltest.toml, apart from a job's."""

from typing import Any

from msgspec import Struct, field

from xltest.databases.connection_settings import ConnectionSettings
from xltest.settings.jobs import Job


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
