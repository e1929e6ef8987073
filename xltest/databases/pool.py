"""The connections of one run."""

import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from xltest.databases.connection import Connection
from xltest.databases.connection_settings import ConnectionSettings
from xltest.databases.session import Session
from xltest.model.problems import CannotCheck
from xltest.model.table import TableSchema
from xltest.workspace import Workspace

_RETRY_SECONDS = 60
_SLOW_SECONDS = 2
_POLL_SECONDS = 0.1
_BAD_LOGIN = re.compile(r"password|access denied for user|login failed|logon denied", re.IGNORECASE)


class Pool:
    """It is safe to share between threads. Borrowing is cheap: a session connects when it is first used."""

    def __init__(
        self,
        folder: Path,
        connections: Mapping[str, ConnectionSettings],
        unset: Sequence[tuple[str, str]],
        leave_to_write: Callable[[str], str],
    ) -> None:
        self.folder = folder  # Where relative paths start.
        self.connections, self.unset, self.leave_to_write = connections, unset, leave_to_write
        self._connectors = {name: Connector(name, self) for name in connections}
        self._lock, self._keeping = threading.Lock(), threading.Lock()
        self._kept: dict[Hashable, Any] = {}
        self._idle: dict[str, list[Session]] = defaultdict(list)
        self._sessions: list[Session] = []
        self.schemas: dict[tuple[str, str], TableSchema] = {}  # By connection, and table name as typed.

    def borrow(self, name: str) -> Session:
        with self._lock:
            if self._idle[name]:
                return self._idle[name].pop()
            self._sessions.append(Session(self._connectors[name]))
            return self._sessions[-1]

    def give_back(self, session: Session) -> None:
        session.reset()
        with self._lock:
            self._idle[session.name].append(session)

    def keep(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """The one thing with this key, which connections share. Its `close` is called when the run ends."""
        with self._keeping:
            if key not in self._kept:
                self._kept[key] = make()
            return self._kept[key]

    def close_files(self) -> None:
        """Before a job: close the idle connections that would lock it out, and forget what it may change."""
        with self._lock:
            self.schemas.clear()
            for sessions in self._idle.values():
                for session in sessions:
                    session.close_file()

    def close(self) -> None:
        with self._lock:
            for session in self._sessions:
                session.close()
        with self._keeping:
            while self._kept:
                self._kept.popitem()[1].close()


class Connector:
    """Opens the connections of one name, and remembers if they cannot be opened."""

    def __init__(self, name: str, pool: Pool) -> None:
        self.name, self.pool, self.settings = name, pool, pool.connections[name]
        self.place = ""  # Once a session has asked.
        # Attempts take turns until one succeeds, so that a wrong password is tried once and locks no account.
        self._turn = threading.Lock()
        self._has_connected = False
        self._failure = ""
        self._retry_at = 0.0

    def open(self, space: Workspace) -> Connection:
        """It waits in a thread of its own, as no driver can be told to stop connecting."""
        outcome: list[Connection | CannotCheck] = []
        abandoned = threading.Event()

        def attempt() -> None:
            try:
                outcome.append(connection := self._attempt(space))
                if abandoned.is_set():
                    connection.close()
            except CannotCheck as error:
                outcome.append(error)

        thread = threading.Thread(target=attempt, name=f"connect to {self.name}", daemon=True)
        thread.start()
        try:
            while thread.is_alive():
                space.check()
                thread.join(_POLL_SECONDS)
        except BaseException:
            abandoned.set()
            raise
        if isinstance(outcome[0], CannotCheck):
            raise outcome[0]
        return outcome[0]

    def _attempt(self, space: Workspace) -> Connection:
        with nullcontext() if self._has_connected else self._turn:
            if time.monotonic() < self._retry_at:
                raise CannotCheck(self._failure)
            started = time.monotonic()
            try:
                connection = self._connect(space)
            except Exception as error:  # A driver reports a bad argument in any way that it likes.
                reason = " ".join(str(getattr(error, "orig", None) or error).split())
                self._failure = f"Cannot connect to '{self.name}': {reason}"
                self._has_connected = False
                if _BAD_LOGIN.search(reason):
                    self._retry_at = float("inf")
                elif time.monotonic() - started > _SLOW_SECONDS and "refused" not in reason:
                    self._retry_at = time.monotonic() + _RETRY_SECONDS
                raise CannotCheck(self._failure) from error
            self._has_connected = True
            return connection

    def _connect(self, space: Workspace) -> Connection:
        for setting, variable in self.pool.unset:
            if setting.startswith(f"connections.{self.name}."):
                raise CannotCheck(f"its settings need the environment variable {variable}. Set it and run again.")
        return self.settings.database.connect(self.settings, self.pool, space)
