"""One run's temporary folder and the DuckDB instance that judges tables. Each is made when first needed."""

import itertools
import os
import shutil
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from xltest.workspace.temporary_files import temporary_prefix

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MEMORY_LIMIT = "600MB"
_MOST_THREADS = 4  # Each has buffers of its own, which must fit in that limit.


class Scratch:
    def __init__(self) -> None:
        self._lock, self._starting = threading.Lock(), threading.Lock()
        self._numbers = itertools.count(1)
        self._folder: Path | None = None
        self._duckdb: DuckDBPyConnection | None = None
        self._warming: threading.Thread | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._warming:
            self._warming.join()
        if self._duckdb:
            self._duckdb.close()
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)

    def new_name(self) -> str:
        return f"t{next(self._numbers)}"

    def new_path(self, suffix: str = "") -> Path:
        with self._lock:
            if self._folder is None:
                import tempfile

                self._folder = Path(tempfile.mkdtemp(prefix=temporary_prefix(Path(tempfile.gettempdir()))))
            return self._folder / (self.new_name() + suffix)

    def warm_up(self) -> None:
        """Start DuckDB while rows are still arriving, now that they are too many to judge without it."""
        with self._lock:
            if not (self._duckdb or self._warming):
                self._warming = threading.Thread(target=self._start_quietly)
                self._warming.start()

    def _start_quietly(self) -> None:
        with suppress(Exception):  # The row that needs it meets the same error.
            self.cursor().close()

    def cursor(self) -> "DuckDBPyConnection":
        with self._starting:
            if self._duckdb is None:
                import duckdb

                self._duckdb = duckdb.connect(
                    config={
                        "memory_limit": MEMORY_LIMIT,
                        "threads": min(os.cpu_count() or 1, _MOST_THREADS),
                        "temp_directory": str(self.new_path()),
                        "autoinstall_known_extensions": False,
                        "python_enable_replacements": False,
                    }
                )
                self._duckdb.execute("set global TimeZone = 'UTC'")
            return self._duckdb.cursor()
