"""Run cases in sheet order, side by side where that cannot change a verdict, and stop those that overrun."""

import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Sequence
from itertools import groupby

from msgspec import Struct

from xltest.checks.check import Need, needs_of
from xltest.model.cases import Case, RuntimeOf
from xltest.model.results import Result
from xltest.runner.case_run import CaseRun
from xltest.runner.context import Context
from xltest.runner.stop import Interrupts

TICK = 0.03


class Progress(Struct, frozen=True):
    done: int
    total: int
    running: tuple[str, ...]
    rows_read: int  # By the cases that are running.


def run_cases(
    cases: Sequence[Case],
    selected: Collection[str],
    context: Context,
    interrupts: Interrupts,
    *,
    parallel: int,
    progress: Callable[[Progress], None] | None = None,
) -> tuple[Result, ...]:
    chosen = [case for case in cases if case.id in selected]
    context.wanted.update(earlier for case in chosen for _, earlier in case.reads_results)
    by_case = groupby(cases, key=lambda case: case.row.case)
    runs = [CaseRun(list(steps), selected, context, interrupts) for _, steps in by_case]
    timed = {case.subject.case_id for case in cases if isinstance(case.subject, RuntimeOf)}
    alone = {
        case.row.case
        for case in chosen
        if case.id in timed or case.writes or case.job or Need.RUN_TIME in needs_of(case)
    }
    schedule = _Schedule([run for run in runs if run.chosen], alone)
    try:
        while not schedule.finished.is_set():
            schedule.supervise(parallel)
            if progress:
                running = {run.id: run.rows_read for run in list(schedule.running)}
                progress(Progress(len(context.results), len(chosen), tuple(running), sum(running.values())))
    finally:
        # If the progress display breaks, the workers must not carry on unwatched.
        if not schedule.finished.is_set():
            interrupts.count += 1
        while not schedule.finished.is_set():
            schedule.supervise(parallel)
    return tuple(context.results[case.id] for case in chosen)


class _Schedule:
    """Workers take cases from the front of one queue. The calling thread only watches them."""

    def __init__(self, cases: Sequence[CaseRun], alone: Collection[str]) -> None:
        self.running: list[CaseRun] = []
        self.finished = threading.Event()
        self._waiting = deque(cases)
        self._alone = alone  # IDs of the cases that nothing may run beside.
        self._workers = 0
        self._changed = threading.Condition()
        self._moved = time.monotonic()
        if not cases:
            self.finished.set()

    def supervise(self, parallel: int) -> None:
        with self._changed:
            # Quick checks go fastest on one thread and one connection. Another joins only when the queue stalls.
            stalled = time.monotonic() - self._moved > TICK and len(self.running) == self._workers < parallel
            if (stalled or not self._workers) and self._next_may_start():
                self._workers += 1
                threading.Thread(target=self._work, name="xltest", daemon=True).start()
            for case in list(self.running):
                if not case.watch():
                    self._workers -= 1
                    self._leave(case)
        self.finished.wait(TICK)

    def _next_may_start(self) -> bool:
        if not self._waiting:
            return False
        case = self._waiting[0]
        return not any(case.id in self._alone or other.id in self._alone or case.needs(other) for other in self.running)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: not self._waiting or self._next_may_start())
                if not self._waiting:
                    return
                case = self._waiting.popleft()
                self.running.append(case)
                self._moved = time.monotonic()
            case.run()
            with self._changed:
                if case not in self.running:
                    return  # It was given up on, and another worker has taken this one's place.
                self._leave(case)

    def _leave(self, case: CaseRun) -> None:
        self.running.remove(case)
        self._changed.notify_all()
        if not self.running and not self._waiting:
            self.finished.set()
