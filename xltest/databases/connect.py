"""Open a connection that the settings name, and remember one that cannot be opened."""

import re
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from importlib import import_module

from xltest.databases.base import Link
from xltest.databases.database import dialect_of
from xltest.databases.shared import Shared
from xltest.model.problems import CannotCheck
from xltest.settings import Settings
from xltest.settings.schema import Connection
from xltest.workspace import Workspace

_RETRY_SECONDS = 60
_SLOW_SECONDS = 2
_POLL_SECONDS = 0.1
_BAD_LOGIN = re.compile(r"password|access denied for user|login failed|logon denied", re.IGNORECASE)


class Connector:
    def __init__(self, name: str, settings: Settings, shared: Shared) -> None:
        self.name = name
        self.settings = settings.connections[name]
        self._unset = [variable for key, variable in settings.unset if key.startswith(f"connections.{name}.")]
        self.leave_to_write = settings.leave_to_write(name)
        self.place = ""  # Once a session has asked.
        self._shared = shared
        # Attempts take turns until one succeeds, so that a wrong password is tried once and locks no account.
        self._turn = threading.Lock()
        self._has_connected = False
        self._failure = ""
        self._retry_at = 0.0

    def open(self, space: Workspace) -> Link:
        """It waits in a thread of its own, as no driver can be told to stop connecting."""
        outcome: list[Link | CannotCheck] = []
        abandoned = threading.Event()

        def attempt() -> None:
            try:
                outcome.append(link := self._attempt(space))
                if abandoned.is_set():
                    link.close()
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

    def _attempt(self, space: Workspace) -> Link:
        with nullcontext() if self._has_connected else self._turn:
            if time.monotonic() < self._retry_at:
                raise CannotCheck(self._failure)
            started = time.monotonic()
            try:
                link = self._link(space)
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
            return link

    def _link(self, space: Workspace) -> Link:
        if self._unset:
            raise CannotCheck(f"its settings need the environment variable {self._unset[0]}. Set it and run again.")
        module, _, name = dialect_of(self.settings.dialect).link.partition(".")
        link: Callable[[Connection, Shared, Workspace], Link] = getattr(
            import_module(f"xltest.databases.{module}"), name
        )
        return link(self.settings, self._shared, space)
