"""Stop work at its time limit or on Ctrl-C, in such a way that teardowns still run and the copy is still written."""

import signal
import threading
import time
from typing import Any, Self

from xltest.model.problems import CannotCheck, Interrupted
from xltest.values.times import show_seconds
from xltest.workspace import Workspace

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
GRACE = 30.0  # For a cancel to take effect. Over a dead network it never does.
REPEAT = 0.5  # A cancel that arrives just before its statement starts is lost, so it is sent again.


class TimeLimit:
    def __init__(self, space: Workspace, limit: float, *, ignores: int) -> None:
        """`ignores` is how many interrupts the work carries on through."""
        self._started = time.perf_counter()
        self._space = space
        self._limit = limit
        self._ignores = ignores
        self._stopped: float | None = None
        self._cancel: threading.Thread | None = None
        self._cancelled = 0.0

    def watch(self, interrupts: int) -> bool:
        """Stop the work if that is due. False once it has ignored being stopped for too long."""
        now = time.perf_counter()
        if interrupts <= self._ignores and now - self._started < self._limit:
            return True
        self._stopped = self._stopped or now
        if now - self._cancelled > REPEAT and not (self._cancel and self._cancel.is_alive()):
            reason = Interrupted() if interrupts > self._ignores else self.time_out()
            # On a thread of its own, because cancelling can itself wait on the network.
            self._cancel = threading.Thread(target=self._space.stop, args=[reason], daemon=True)
            self._cancel.start()
            self._cancelled = now
        return now - self._stopped < GRACE and interrupts < self._ignores + 3

    def time_out(self) -> CannotCheck:
        return CannotCheck(f"Timed out after {show_seconds(self._limit)}. To allow longer, add a line 'Timeout: 2 h'.")


class Interrupts:
    def __init__(self) -> None:
        self.count = 0
        self._earlier: dict[int, Any] = {}

    def __enter__(self) -> Self:
        # Python lets only the main thread handle signals. One that is ignored, as under nohup, stays so.
        if threading.current_thread() is threading.main_thread():
            for number in _SIGNALS:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    self._earlier[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._earlier.items():
            signal.signal(number, handler)

    def _note(self, *_: object) -> None:
        self.count += 1
