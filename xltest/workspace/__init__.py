"""Where a row does its work: temporary files, the DuckDB that checks tables, and the means to stop it."""

import itertools
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from xltest.workspace.new_files import remove_file, temporary_prefix

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MEMORY_LIMIT = "600MB"
_MOST_THREADS = 4  # Each has buffers of its own, which must fit in that limit.


class Scratch:
    """One run's temporary folder and DuckDB instance. Each is made when first needed."""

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

    def new_duckdb(self, **config: str | int) -> "DuckDBPyConnection":
        """One in memory, which spills into this folder, fetches no extension and sees no Python variable."""
        import duckdb

        closed = {"autoinstall_known_extensions": False, "python_enable_replacements": False}
        connection = duckdb.connect(config={"temp_directory": str(self.new_path()), **closed, **config})
        return connection.execute("set global TimeZone = 'UTC'")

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
                threads = min(os.cpu_count() or 1, _MOST_THREADS)
                self._duckdb = self.new_duckdb(memory_limit=MEMORY_LIMIT, threads=threads)
            return self._duckdb.cursor()


class Workspace:
    """One row's share of the `Scratch`, safe to use from its threads. What it hands out is removed when it closes."""

    def __init__(self, scratch: Scratch, on_rows: Callable[[int], None] = lambda count: None) -> None:
        self.scratch = scratch
        self.advance = on_rows  # Told of each batch of rows that is read, for the progress bar.
        self.remarks: dict[str, None] = {}
        self.unused: dict[str, None] = {}  # Each reason for `stop_pass`.
        self.renamed: set[tuple[str, str]] = set()  # A column's name in its file, and the one that Options gave it.
        self._lock = threading.RLock()
        self._cleanup = ExitStack()
        self._cancels: list[Callable[[], object]] = []
        self._cursors: dict[int, DuckDBPyConnection] = {}
        self._reason: Exception | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._cancels.clear()
        self._cleanup.close()

    def remark(self, text: str) -> None:
        """Add a line, which quotes no data, to the row's Actual Results."""
        self.remarks[text] = None

    def stop_pass(self, why: str) -> None:
        """Name what a file, a server or a job said and the check did not use, or what can be read two ways."""
        self.unused[why] = None

    def new_file(self, suffix: str = "") -> Path:
        path = self.scratch.new_path(suffix)
        self._cleanup.callback(remove_file, path)
        return path

    def new_table(self) -> str:
        """A free name for a table in the run's DuckDB."""
        name = self.scratch.new_name()
        self._cleanup.callback(self.duckdb().execute, f"drop table if exists {name}")
        return name

    def duckdb(self) -> "DuckDBPyConnection":
        """This thread's cursor on the run's DuckDB. `stop` interrupts it."""
        with self._lock:
            thread = threading.get_ident()
            if thread not in self._cursors:
                cursor = self._cursors[thread] = self.scratch.cursor()
                self._cleanup.callback(cursor.close)
                self._cancels.append(cursor.interrupt)
            return self._cursors[thread]

    def stop(self, reason: Exception) -> None:
        """Cancel the work in hand, from any thread. It may be called again, as a cancel can arrive too early."""
        with self._lock:
            self._reason = self._reason or reason
            for cancel in self._cancels:
                # A cancel that fails, on a dead connection say, must not keep the others from being sent.
                with suppress(Exception):
                    cancel()

    def check(self) -> None:
        """Raise the reason, if the row has been stopped. Long loops call this."""
        if self._reason:
            raise self._reason

    @contextmanager
    def cancelling(self, cancel: Callable[[], object]) -> Iterator[None]:
        """While the block runs, `stop` calls `cancel`. Once stopped, the block ends with the reason."""
        with self._lock:
            self.check()
            self._cancels.append(cancel)
        try:
            yield
        finally:
            with self._lock:
                self._cancels.remove(cancel)
            # A cancelled statement can return as if it had finished: MySQL's SLEEP does.
            self.check()
