"""Turn Ctrl-C and its kin into a request to stop, so that teardowns still run and the copy is still written."""

import signal
import threading
from typing import Any, Self

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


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
