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
    schedule = _Schedule(cases, selected, context, interrupts)
    try:
        while not schedule.finished():
            schedule.supervise(parallel)
            if progress:
                progress(Progress(len(context.results), len(chosen), *schedule.activity()))
    finally:
        # If the progress display breaks, the workers must not carry on unwatched.
        if not schedule.finished():
            interrupts.count += 1
            while not schedule.finished():
                schedule.supervise(parallel)
    return tuple(context.results[case.id] for case in chosen)


class _Schedule:
    """Workers take cases from the front of one queue. The calling thread only watches them."""

    def __init__(self, cases: Sequence[Case], selected: Collection[str], context: Context, interrupts: Interrupts):
        timed = {case.subject.case_id for case in cases if isinstance(case.subject, RuntimeOf)}
        by_id = {case.id: case for case in cases}
        self._waiting: deque[tuple[CaseRun, bool]] = deque()
        for _, group in groupby(cases, key=lambda case: case.row.case):
            steps = list(group)
            if chosen := [step for step in steps if step.id in selected]:
                alone = any(
                    step.id in timed or step.writes or step.job or Need.RUN_TIME in needs_of(step) for step in chosen
                )
                self._waiting.append((CaseRun(steps, selected, by_id, context, interrupts), alone))
        self._running: dict[CaseRun, bool] = {}
        self._workers = 0
        self._changed = threading.Condition()
        self._finished = threading.Event()
        self._moved = time.monotonic()
        if not self._waiting:
            self._finished.set()

    def finished(self) -> bool:
        return self._finished.is_set()

    def activity(self) -> tuple[tuple[str, ...], int]:
        running = list(self._running)
        return tuple(case.id for case in running), sum(case.rows_read for case in running)

    def supervise(self, parallel: int) -> None:
        with self._changed:
            # Quick checks go fastest on one thread and one connection. Another joins only when the queue stalls.
            stalled = time.monotonic() - self._moved > TICK and len(self._running) == self._workers < parallel
            if (stalled or not self._workers) and self._next_may_start():
                self._workers += 1
                threading.Thread(target=self._work, name="xltest", daemon=True).start()
            for case in list(self._running):
                if not case.watch():
                    self._workers -= 1
                    self._leave(case)
        self._finished.wait(TICK)

    def _next_may_start(self) -> bool:
        if not self._waiting:
            return False
        case, alone = self._waiting[0]
        return not any(alone or other_alone or case.needs(other) for other, other_alone in self._running.items())

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: not self._waiting or self._next_may_start())
                if not self._waiting:
                    return
                case, alone = self._waiting.popleft()
                self._running[case] = alone
                self._moved = time.monotonic()
            case.run()
            with self._changed:
                if case not in self._running:
                    return  # It was given up on, and another worker has taken this one's place.
                self._leave(case)

    def _leave(self, case: CaseRun) -> None:
        del self._running[case]
        self._changed.notify_all()
        if not self._running and not self._waiting:
            self._finished.set()
