"""Run one program to its end, or end it along with everything that it started."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from xltest.workspace import Workspace

GRACE_SECONDS = 2


def run_process(
    command: str | Sequence[str], folder: Path, environment: Mapping[str, str], log: Path, space: Workspace
) -> tuple[int, float, bool]:
    """The exit code, the run time, and whether more could have been printed. All output goes to `log`."""
    # Every descendant inherits the mark, so one that has left the tree and its session can still be found.
    mark = f"XLTEST_JOB_{os.urandom(8).hex().upper()}"
    over = threading.Event()
    ended: list[float] = []
    with log.open("wb", buffering=0) as file, space.cancelling(over.set):
        born, started = time.time(), time.perf_counter()
        # A pipe rather than the file itself, which a script's `> /dev/stderr` would empty. In a group of its own,
        # the job gets no Ctrl-C but through xltest, and has no terminal on which to wait for a password.
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**environment, mark: "1"},
            bufsize=0,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert process.stdout
        copier = _Copier(process.stdout, file)

        def wait() -> None:
            process.wait()
            ended.append(time.perf_counter())
            over.set()

        try:
            copier.start()
            threading.Thread(target=wait, daemon=True).start()
            # In short waits, since on Windows a long one is deaf to Ctrl-C.
            while not over.wait(0.5):
                pass
        finally:
            if not ended:
                _end_tree(process.pid, mark, born)
            copier.finish()
    return process.returncode, ended[0] - started, copier.cut_short


class _Copier(threading.Thread):
    """Copies a pipe to a file. A process that the job leaves behind may hold the pipe open for ever."""

    def __init__(self, pipe: IO[bytes], file: IO[bytes]) -> None:
        super().__init__(daemon=True)
        self._pipe, self._file = pipe, file
        self._writing = threading.Lock()
        self._wanted = True
        self.cut_short = False
        self._error: OSError | None = None

    def run(self) -> None:
        with self._pipe:
            # It reads on when nothing more is wanted, or the writer would block or die of a broken pipe.
            while chunk := self._pipe.read(1 << 16):
                with self._writing:
                    try:
                        while self._wanted and chunk:
                            chunk = chunk[self._file.write(chunk) :]
                    except OSError as error:
                        self._error, self._wanted = error, False

    def finish(self) -> None:
        self.join(GRACE_SECONDS)
        self.cut_short = self.is_alive()
        with self._writing:
            self._wanted = False
        if self._error:
            raise self._error


def _end_tree(root: int, mark: str, born: float) -> None:
    """Ask first, so that the job can roll back. Then kill, again and again in case one was just starting another."""
    tree = _tree(root, mark, born, set())
    for process in tree:
        with suppress(psutil.Error):
            process.terminate()
    give_up = time.monotonic() + GRACE_SECONDS
    while any(map(_alive, tree)) and time.monotonic() < give_up:
        time.sleep(0.02)
    for _ in range(20):
        tree = _tree(root, mark, born, tree)
        if not tree:
            return
        for process in tree:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.02)


def _tree(root: int, mark: str, born: float, known: set[psutil.Process]) -> set[psutil.Process]:
    found = set(known)
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if (
                (process.pid == root and process.ppid() == os.getpid())
                or (sys.platform != "win32" and os.getsid(process.pid) == root)
                # The system's clock for processes is coarse, hence the margin.
                or (process.create_time() > born - 5 and mark in process.environ())
            ):
                found.add(process)
    for process in list(found):
        with suppress(psutil.Error):
            found.update(process.children(recursive=True))
    return set(filter(_alive, found))


def _alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
