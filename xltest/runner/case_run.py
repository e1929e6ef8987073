"""Run one case: its steps in order on one set of connections, then its teardown whatever happened."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from functools import partial

from msgspec.structs import replace

from xltest import trace
from xltest.model.cases import Case, Trace
from xltest.model.observations import Journey
from xltest.model.problems import CannotCheck
from xltest.model.quoted_data import without_data
from xltest.model.results import EvidenceTable, Result
from xltest.model.sheets import CaseRow, Field
from xltest.model.verdicts import Verdict
from xltest.parse import Variables, bind
from xltest.runner.context import Context
from xltest.runner.fetch import fetch_trace, stages_of
from xltest.runner.masking import Masking
from xltest.runner.step import Step
from xltest.runner.stop import Interrupts, TimeLimit
from xltest.runner.teardown import Teardown
from xltest.runner.verdict import from_error
from xltest.workspace import Workspace

_TEARS_DOWN = re.compile(r"(?i)\bte\w* ?down\s*:|\broll ?back\b")
TEARDOWN_SECONDS = 60.0  # The least that it gets, as a row's own limit may be a second.


class CaseRun:
    def __init__(self, steps: Sequence[Case], selected: Collection[str], context: Context, interrupts: Interrupts):
        self.id = steps[0].row.case
        self.rows_read = 0
        self.chosen = {step.id: step for step in steps if step.id in selected}
        self._steps = steps
        self._context = context
        self._interrupts = interrupts
        self._reader = context.sources.reader(rollback=any(step.options.rollback for step in steps))
        self._teardown = Teardown(self._reader, partial(self._workspace, teardown=True), shared=len(steps) > 1)
        self._time_limit: TimeLimit | None = None
        self._unprepared = ""  # Why later steps cannot trust the data that an earlier one was to prepare.
        self._given_up = False

    def needs(self, other: "CaseRun") -> bool:
        return any(name in other.chosen for step in self._steps for name in step.depends_on)

    def watch(self) -> bool:
        """Called from the supervising thread. False when the case is given up on, and its rows have results."""
        time_limit = self._time_limit
        if time_limit is None or time_limit.watch(self._interrupts.count):
            return True
        why = "The run was interrupted." if self._interrupts.count else str(time_limit.time_out())
        self._give_up(f"{why} It did not answer when cancelled, so it may still be running, and no Teardown was run.")
        return False

    def run(self) -> None:
        try:
            with closing(self._reader):
                self._run_steps()
        except Exception as error:  # A row with no result would leave the run waiting for ever.
            self._give_up(without_data(from_error(error).actual))

    def _give_up(self, why: str) -> None:
        self._given_up = True
        for step in self.chosen.values():
            result = self._without_running(step) or self._result(step, Verdict.ERROR, why)
            self._context.results.setdefault(step.id, result)

    def _result(self, step: Case, verdict: Verdict, why: str) -> Result:
        return Result(step, verdict, why, datetime.now(self._context.zone))

    def _run_steps(self) -> None:
        results = self._context.results
        last = None
        for step in self._steps:
            if step.id not in self.chosen:
                if _prepares(step):
                    self._unprepared = f"Its earlier step {step.id} was left out of this run."
                continue
            result = self._without_running(step) or self._blocked(step)
            if result is None:
                result, last = self._run_step(step)
            elif last and result.verdict is Verdict.BLOCKED:
                self._add_teardown(step)
            if self._given_up:
                return
            results[step.id] = result
            if result.verdict in (Verdict.ERROR, Verdict.BLOCKED) and (step.problems or _prepares(step)):
                self._unprepared = self._unprepared or f"Its earlier step {step.id} did not finish."
        if last and self._teardown.is_due:
            # The last step that ran carries a failed teardown. Until that is known it must not count as passed.
            result = results.pop(last.case.id)
            if fault := self._teardown.run(last.case, last.masking):
                verdict = Verdict.FAIL if result.verdict is Verdict.FAIL else Verdict.ERROR
                result = replace(result, verdict=verdict, actual=f"{result.actual}\n{fault}", approved=False)
            results.setdefault(last.case.id, result)

    def _add_teardown(self, step: Case) -> None:
        """A case that has started is torn down, even if the step that says how never ran."""
        with suppress(CannotCheck):  # It needs a value that was never saved.
            case = bind(replace(step, subject=None, expected=(), job=None, setup=(), loads=()), self._variables(step))
            self._teardown.add(case, Masking(step, self._context, self._reader))

    def _without_running(self, step: Case) -> Result | None:
        if step.skipped:
            return Result(step, Verdict.SKIPPED)
        if step.problems:
            text = self._context.settings.secrets.scrub("\n".join(problem.brief() for problem in step.problems))
            return self._result(step, Verdict.ERROR, text)
        if step.subject is not None:
            return None
        if step.id in self._context.ran_before and step.row.text(Field.RUN).strip().casefold() != "manual":
            # Its old verdict would otherwise stand as if a tester had given it.
            text = "This row ran before, and now has nothing to run. Mend its Input, or put Manual in a Run column."
            return self._result(step, Verdict.ERROR, text)
        return Result(step, Verdict.MANUAL)

    def _blocked(self, step: Case) -> Result | None:
        why = "The run was interrupted before this row." if self._interrupts.count else self._unprepared
        for other in self._steps if _prepares(step) else ():
            if other.problems and any(_TEARS_DOWN.search(entry.text) for entry in other.row.entries.values()):
                why = why or f"Its step {other.id} is to tidy up after it, and cannot be read."
        for name in step.depends_on:
            needed = self._context.results.get(name)
            if needed is None:
                why = why or f"It needs {name}, which was left out of this run. Select both."
            elif needed.verdict is not Verdict.PASS:
                why = why or f"It needs {name}, which did not pass: its verdict is {needed.verdict}."
        return self._result(step, Verdict.BLOCKED, why) if why else None

    @contextmanager
    def _workspace(self, step: Case, *, teardown: bool = False) -> Iterator[Workspace]:
        limit = max(step.timeout or self._context.timeout, TEARDOWN_SECONDS if teardown else 0)
        with Workspace(self._context.sources.scratch, self._count_rows) as space:
            outer, self._time_limit = self._time_limit, TimeLimit(space, limit, ignores=int(teardown))
            try:
                yield space
            finally:
                self._time_limit = outer

    def _count_rows(self, count: int) -> None:
        self.rows_read += count

    def _run_step(self, case: Case) -> tuple[Result, Step]:
        with self._workspace(case) as space:
            step = Step(case, self._variables(case), self._reader, space, self._context)
            result = step.run(self._teardown)
        if step.went_wrong:
            self._unprepared = f"Its earlier step {case.id} did not succeed."
        return self._context.approve(result), step

    def _variables(self, step: Case) -> Variables:
        context = self._context
        earlier = [context.results[name].case for name in step.depends_on if name in context.saved]
        # Of two values with one name, the later row's counts.
        earlier.sort(key=lambda case: (context.sources.suite.sheet_names.index(case.row.sheet), case.row.row))
        values = {case.save_as: context.saved[case.id] for case in earlier}
        return context.variables.with_values(values) if values else context.variables


def _prepares(step: Case) -> bool:
    return step.writes or step.job is not None


def trace_record(condition: str | None, stop_at: str | None, context: Context) -> Journey:
    """For `xltest trace`: a record's journey, safe to show. With no condition, each stage's row count."""
    case, no_record = Case(CaseRow("", 0, "", "", {}), Trace(condition or "")), EvidenceTable("", (), (), 0, ())
    with closing(context.sources.reader()) as reader, Workspace(context.sources.scratch) as space:
        step = Step(case, context.variables, reader, space, context)
        try:
            if condition is None:
                return Journey(trace.count(stages_of(step, stop_at), reader, space), no_record)
            journey = fetch_trace(step, condition, stop_at)
        except CannotCheck as error:
            raise CannotCheck(step.masking.shown(error.message, error)) from None
        return replace(journey, table=next(iter(step.masking.tables([journey.table], space)), no_record))
