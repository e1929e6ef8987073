"""The connections of one run."""

import threading
from collections import defaultdict
from collections.abc import Mapping

from xltest.databases.connect import Connector
from xltest.databases.connection import Shared
from xltest.databases.session import Schemas, Session


class Pool:
    """It is safe to share between threads. Borrowing is cheap: a session connects when it is first used."""

    def __init__(self, connectors: Mapping[str, Connector], shared: Shared) -> None:
        self._connectors, self._shared = connectors, shared
        self._lock = threading.Lock()
        self._idle: dict[str, list[Session]] = defaultdict(list)
        self._sessions: list[Session] = []
        self._schemas: Schemas = {}

    def borrow(self, name: str) -> Session:
        with self._lock:
            if self._idle[name]:
                return self._idle[name].pop()
            self._sessions.append(Session(self._connectors[name], self._schemas))
            return self._sessions[-1]

    def give_back(self, session: Session) -> None:
        session.reset()
        with self._lock:
            self._idle[session.name].append(session)

    def close_files(self) -> None:
        """Before a job: close the idle connections that would lock it out, and forget what it may change."""
        with self._lock:
            self._schemas.clear()
            for sessions in self._idle.values():
                for session in sessions:
                    session.close_file()

    def close(self) -> None:
        with self._lock:
            for session in self._sessions:
                session.close()
        self._shared.close()
