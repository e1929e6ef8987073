"""Open a connection that the settings name, and remember one that cannot be opened."""

import re
import threading
import time
from collections.abc import Sequence
from contextlib import nullcontext

from xltest.databases.connection import Connection, Shared
from xltest.model.problems import CannotCheck
from xltest.workspace import Workspace

_RETRY_SECONDS = 60
_SLOW_SECONDS = 2
_POLL_SECONDS = 0.1
_BAD_LOGIN = re.compile(r"password|access denied for user|login failed|logon denied", re.IGNORECASE)


class Connector:
    def __init__(self, name: str, shared: Shared, unset: Sequence[str], leave_to_write: str) -> None:
        self.name = name
        self.settings = shared.connections[name]
        self._unset = unset  # The environment variables that its settings need and lack.
        self.leave_to_write = leave_to_write
        self.place = ""  # Once a session has asked.
        self._shared = shared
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
        if self._unset:
            raise CannotCheck(f"its settings need the environment variable {self._unset[0]}. Set it and run again.")
        return self.settings.database.connect(self.settings, self._shared, space)
