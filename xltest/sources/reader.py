"""The connections and folders through which a run reads its sources."""

import threading
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self

from xltest.databases.session import Session
from xltest.model import LOCAL
from xltest.model.problems import CannotCheck, did_you_mean
from xltest.model.sheets import Sheet, Suite
from xltest.settings import Settings
from xltest.sources.source import Source
from xltest.workspace import Scratch, Workspace

if TYPE_CHECKING:
    from xltest.sources.local.engine import Local


class Sources:
    """Everything that one run can read from."""

    def __init__(self, settings: Settings, suite: Suite) -> None:
        self.settings = settings
        self.suite = suite
        self.scratch = Scratch()
        self.databases = settings.new_pool()
        self._local: Local | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.scratch:
            self.databases.close()
            if self._local:
                self._local.close()

    @property
    def local(self) -> "Local":
        with self._lock:
            if self._local is None:
                from xltest.sources.local.engine import Local

                self._local = Local(self.settings, self.scratch)
            return self._local

    def sheet(self, name: str) -> Sheet:
        sheet = self.suite.sheet(name)
        if sheet is None:
            raise CannotCheck(f"The workbook has no sheet '{name}'. {did_you_mean(name, self.suite.sheet_names)}")
        return sheet

    def reader(self, *, rollback: bool = False) -> "Reader":
        return Reader(self, rollback)


class Reader:
    """One case's way to the data. It keeps each connection that it uses until it is closed."""

    def __init__(self, sources: Sources, rollback: bool) -> None:
        self.sources = sources
        self.rollback = rollback
        self._sessions: dict[str, Session] = {}

    def session(self, connection: str) -> Session:
        if connection == LOCAL:
            raise CannotCheck(f"'{LOCAL}' has no tables of its own. Query it: 'SQL ({LOCAL}): select * from …'.")
        self._need_connections()
        if connection not in self._sessions:
            session = self._sessions[connection] = self.sources.databases.borrow(connection)
            if self.rollback:
                session.hold()
        return self._sessions[connection]

    def lost(self) -> str:
        """Why nothing more of the case may run, if one of its connections has gone with something in it."""
        for session in self._sessions.values():
            session.notice_loss()
        return next((session.lost for session in self._sessions.values() if session.lost), "")

    def _need_connections(self) -> None:
        for session in [*self._sessions.values()]:  # The other side's thread may add one.
            if session.lost:
                raise CannotCheck(session.lost)

    def connect(self, side: Source, space: Workspace) -> None:
        """Connect ahead of time, so that a query that is timed is not charged for it."""
        if side.connection not in ("", LOCAL):
            self.session(side.connection).connect(space)

    def make_way_for_a_job(self) -> None:
        """Close the connections that would lock a job out of a database file."""
        for session in self._sessions.values():
            session.close_file()
        self._need_connections()
        self.sources.databases.close_files()

    def roll_back(self) -> None:
        if self.rollback:
            with ExitStack() as each:  # One that fails does not keep the others from it.
                each.callback(self.close)
                for session in self._sessions.values():
                    each.callback(session.roll_back)

    def close(self) -> None:
        while self._sessions:
            self.sources.databases.give_back(self._sessions.popitem()[1])
