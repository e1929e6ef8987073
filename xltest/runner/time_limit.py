"""Hold one piece of work to its time limit, and stop it when the run is interrupted."""

import threading
import time

from xltest.model.problems import CannotCheck, Interrupted
from xltest.values.times import show_seconds
from xltest.workspace import Workspace

GRACE = 30.0  # For a cancel to take effect. Over a dead network it never does.
REPEAT = 0.5  # A cancel that arrives just before its statement starts is lost, so it is sent again.


class Clock:
    def __init__(self, space: Workspace, limit: float, *, endures: int = 0) -> None:
        """The work carries on through `endures` interrupts."""
        self.started = time.perf_counter()
        self._space = space
        self._limit = limit
        self._endures = endures
        self._stopped: float | None = None
        self._cancel: threading.Thread | None = None
        self._cancelled = 0.0

    def watch(self, interrupts: int) -> bool:
        """Stop the work if that is due. False once it has ignored being stopped for too long."""
        now = time.perf_counter()
        if interrupts <= self._endures and now - self.started < self._limit:
            return True
        self._stopped = self._stopped or now
        if now - self._cancelled > REPEAT and not (self._cancel and self._cancel.is_alive()):
            reason = Interrupted() if interrupts > self._endures else self.time_out()
            # On a thread of its own, because cancelling can itself wait on the network.
            self._cancel = threading.Thread(target=self._space.stop, args=[reason], daemon=True)
            self._cancel.start()
            self._cancelled = now
        return now - self._stopped < GRACE and interrupts < self._endures + 3

    def time_out(self) -> CannotCheck:
        return CannotCheck(f"Timed out after {show_seconds(self._limit)}. To allow longer, add a line 'Timeout: 2 h'.")
