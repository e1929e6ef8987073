"""What the connections of one run have in common."""

import threading
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any, Protocol, TypeVar

from xltest.settings.schema import Connection


class Closable(Protocol):
    @property
    def close(self) -> Callable[[], object]: ...


Kept = TypeVar("Kept", bound=Closable)


class Shared:
    def __init__(self, folder: Path, connections: Mapping[str, Connection]) -> None:
        self.folder = folder  # Where relative paths start.
        self.connections = connections
        self._lock = threading.Lock()
        self._kept: dict[Hashable, Any] = {}

    def keep(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """The one thing with this key. It is closed when the run ends."""
        with self._lock:
            if key not in self._kept:
                self._kept[key] = make()
            kept: Kept = self._kept[key]
            return kept

    def close(self) -> None:
        with self._lock:
            while self._kept:
                self._kept.popitem()[1].close()
