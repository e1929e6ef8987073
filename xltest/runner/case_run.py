"""Run one case: its steps in order on one set of connections, then its teardown whatever happened."""

import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime

from msgspec.structs import replace

from xltest.model.cases import Case
from xltest.model.problems import CannotCheck, Interrupted
from xltest.model.quoted_data import data, with_data, without_data
from xltest.model.results import Judgement, Result
from xltest.model.sheets import Field
from xltest.model.verdicts import Verdict
from xltest.parse import Variables, bind
from xltest.runner.context import Context
from xltest.runner.for_each import rounds_of
from xltest.runner.interrupts import Interrupts
from xltest.runner.masking import Masking
from xltest.runner.step import Attempt
from xltest.runner.time_limit import Clock
from xltest.runner.unused import accounted_for
from xltest.runner.worst_verdict import combined, mishap
from xltest.sources.query import Query
from xltest.sources.source import Request
from xltest.workspace import Workspace

_TIDIES = re.compile(r"(?i)\bte\w* ?down\s*:|\broll ?back\b")
TEARDOWN_SECONDS = 60.0  # The least that it gets, as a row's own limit may be a second.


class CaseRun:
    def __init__(
        self,
        steps: Sequence[Case],
        selected: Collection[str],
        by_id: Mapping[str, Case],
        context: Context,
        interrupts: Interrupts,
    ) -> None:
        self.id = steps[0].row.case
        self.rows_read = 0
        self._steps = steps
        self._selected = selected
        self._by_id = by_id
        self._context = context
        self._interrupts = interrupts
        self._reader = context.sources.reader(rollback=any(step.options.rollback for step in steps))
        self._teardown: list[tuple[Query, Masking]] = []
        self._clock: Clock | None = None
        self._unprepared = ""  # Why later steps cannot trust the data that an earlier one was to prepare.
        self._given_up = False
        self._loss = ""

    def needs(self, other: "CaseRun") -> bool:
        return any(self._by_id[name].row.case == other.id for step in self._steps for name in step.depends_on)

    def watch(self) -> bool:
        """Called from the supervising thread. False when the case is given up on, and its rows have results."""
        clock = self._clock
        if clock is None or clock.watch(self._interrupts.count):
            return True
        why = "The run was interrupted." if self._interrupts.count else str(clock.time_out())
        self._give_up(f"{why} It did not answer when cancelled, so it may still be running, and no Teardown was run.")
        return False

    def run(self) -> None:
        try:
            with closing(self._reader):
                self._run_steps()
        except Exception as error:  # A row with no result would leave the run waiting for ever.
            self._give_up(without_data(mishap(error).actual))

    def _give_up(self, why: str) -> None:
        self._given_up = True
        for step in self._steps:
            if step.id in self._selected:
                result = self._without_running(step) or Result(
                    step, Verdict.ERROR, why, datetime.now(self._context.zone)
                )
                self._context.results.setdefault(step.id, result)

    def _run_steps(self) -> None:
        results = self._context.results
        last = None
        for step in self._steps:
            if step.id not in self._selected:
                if _prepares(step):
                    self._unprepared = f"Its earlier step {step.id} was left out of this run."
                continue
            result = self._without_running(step) or self._blocked(step)
            if result is None:
                result, last = self._run_step(step), step
            elif last and result.verdict is Verdict.BLOCKED:
                self._owe_teardown(step)
            if self._given_up:
                return
            results[step.id] = result
            if result.verdict in (Verdict.ERROR, Verdict.BLOCKED) and (step.problems or _prepares(step)):
                self._unprepared = self._unprepared or f"Its earlier step {step.id} did not finish."
        if last and (self._teardown or self._reader.rollback):
            # The last step that ran carries a failed teardown. Until that is known it must not count as passed.
            result = results.pop(last.id)
            if fault := self._tear_down(last):
                verdict = Verdict.FAIL if result.verdict is Verdict.FAIL else Verdict.ERROR
                result = replace(result, verdict=verdict, actual=f"{result.actual}\n{fault}", approved=False)
            results.setdefault(last.id, result)

    def _owe_teardown(self, step: Case) -> None:
        """A case that has started is torn down, even if the step that says how never ran."""
        with suppress(CannotCheck):  # It needs a value that was never saved.
            case = bind(replace(step, subject=None, expected=(), job=None, setup=(), loads=()), self._variables(step))
            self._teardown += [(query, Masking(step, self._context, self._reader)) for query in case.teardown]

    def _without_running(self, step: Case) -> Result | None:
        if step.skipped:
            return Result(step, Verdict.SKIPPED)
        if step.problems:
            text = self._context.settings.secrets.scrub("\n".join(problem.brief() for problem in step.problems))
            return Result(step, Verdict.ERROR, text, datetime.now(self._context.zone))
        if step.subject is not None:
            return None
        if step.id in self._context.ran_before and step.row.text(Field.RUN).strip().casefold() != "manual":
            # Its old verdict would otherwise stand as if a tester had given it.
            text = "This row ran before, and now has nothing to run. Mend its Input, or put Manual in a Run column."
            return Result(step, Verdict.ERROR, text, datetime.now(self._context.zone))
        return Result(step, Verdict.MANUAL)

    def _blocked(self, step: Case) -> Result | None:
        why = "The run was interrupted before this row." if self._interrupts.count else self._unprepared
        for other in self._steps if _prepares(step) else ():
            if other.problems and any(_TIDIES.search(entry.text) for entry in other.row.entries.values()):
                why = why or f"Its step {other.id} is to tidy up after it, and cannot be read."
        for name in step.depends_on:
            needed = self._context.results.get(name)
            if needed is None:
                why = why or f"It needs {name}, which was left out of this run. Select both."
            elif needed.verdict is not Verdict.PASS:
                why = why or f"It needs {name}, which did not pass: its verdict is {needed.verdict}."
        return Result(step, Verdict.BLOCKED, why, datetime.now(self._context.zone)) if why else None

    @contextmanager
    def _workspace(self, limit: float, endures: int = 0) -> Iterator[Workspace]:
        with Workspace(self._context.sources.scratch, self._count_rows) as space:
            outer, self._clock = self._clock, Clock(space, limit, endures=endures)
            try:
                yield space
            finally:
                self._clock = outer

    def _count_rows(self, count: int) -> None:
        self.rows_read += count

    def _run_step(self, step: Case) -> Result:
        context = self._context
        executed_at, started = datetime.now(self._context.zone), time.perf_counter()
        masking = Masking(step, context, self._reader)
        with self._workspace(step.timeout or context.timeout) as space:
            try:
                judgement = accounted_for(self._run_rounds(step, space, masking), step, space)
                result = masking.result(judgement, executed_at, time.perf_counter() - started, space)
            except Exception as error:
                result = masking.result(mishap(error, space), executed_at, time.perf_counter() - started, space)
        return context.approve(result) if context.approve else result

    def _run_rounds(self, step: Case, space: Workspace, masking: Masking) -> Judgement:
        variables = self._variables(step)
        if not step.for_each:
            return self._attempt(step, variables, space, masking)
        rounds = rounds_of(step.for_each, self._context.sources)
        # Where the case has other steps, they share its fixtures, which stay until the last is done.
        tidy_between = len(self._steps) == 1 and (step.teardown or self._reader.rollback)
        judgements = []
        for values in rounds.values:
            try:
                judgements.append(self._attempt(step, variables.with_values(values), space, masking))
            except CannotCheck as error:
                space.check()
                judgements.append(mishap(error, space))
            if tidy_between and (fault := self._tear_down(step)):
                judgements[-1] = combined([judgements[-1], Judgement(Verdict.ERROR, fault)])
                break
        return rounds.judgement(judgements)

    def _variables(self, step: Case) -> Variables:
        saved = self._context.saved
        earlier = sorted((self._by_id[name] for name in step.depends_on if name in saved), key=self._saved_order)
        values = {case.save_as: saved[case.id] for case in earlier}
        return self._context.variables.with_values(values) if values else self._context.variables

    def _saved_order(self, case: Case) -> tuple[int, int]:
        return self._context.sources.suite.sheet_names.index(case.row.sheet), case.row.row

    def _attempt(self, step: Case, variables: Variables, space: Workspace, masking: Masking) -> Judgement:
        space.check()
        case = bind(step, variables)
        if case.job and self._reader.rollback:
            raise CannotCheck(
                "'Options: rollback' cannot undo a job or show it uncommitted rows. Use Teardown instead."
            )
        self._teardown += [(query, masking) for query in case.teardown]
        if lost := self._lost():
            raise CannotCheck(f"{lost} This row was not run.")
        attempt = Attempt(case, variables, self._reader, space, self._context, masking)
        judgement = attempt.run()
        if attempt.went_wrong and judgement.verdict is not Verdict.PASS:
            self._unprepared = f"Its earlier step {step.id} did not succeed."
        return judgement

    def _lost(self) -> str:
        """It stays lost, even once the reader has given its connections back."""
        self._loss = self._loss or self._reader.lost()
        return self._loss

    def _tear_down(self, step: Case) -> str:
        """Run every teardown statement that is due, even after one fails. Gives what went wrong."""
        faults = []
        limit = max(step.timeout or self._context.timeout, TEARDOWN_SECONDS)
        with self._workspace(limit, endures=1) as space:
            while self._teardown:
                query, masking = self._teardown.pop(0)
                if lost := self._lost():
                    # On a new connection the same name may be a real table.
                    undone = f"Teardown was not run on '{query.connection}'"
                    left = Judgement(Verdict.ERROR, undone + data(f": {query.sql}", "."))
                    masking.reads(query, space)
                    faults += [f"{lost} Test data may be left behind.", masking.words(left)]
                    continue
                try:
                    query.run(Request(self._reader, space))
                except Interrupted:
                    faults.append("Teardown was interrupted, so test data may be left behind.")
                except Exception as error:
                    masking.reads(query, space)
                    masking.met(error)
                    faults.append(f"Teardown failed: {masking.words(mishap(error, space))}")
            try:
                self._reader.roll_back()
            except Exception as error:
                faults.append(
                    f"Rollback failed: {self._context.settings.secrets.scrub(with_data(mishap(error, space).actual))}"
                )
        return "\n".join(dict.fromkeys(faults))


def _prepares(step: Case) -> bool:
    return step.writes or step.job is not None
