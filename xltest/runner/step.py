"""Run one row: fill in its variables, then Setup, Load and Run, then fetch and judge."""

import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from datetime import datetime
from typing import TypeVar

from msgspec.structs import replace

from xltest.checks.check import Need, needs_of
from xltest.checks.contents import single_value
from xltest.checks.job import Says
from xltest.checks.judging import judge
from xltest.model.cases import Case, Comparison, Data, JobAlone, RuntimeOf, Statements, Trace
from xltest.model.observations import Executed, Fetched, JobRun, Observation, Timed, TwoSides
from xltest.model.problems import CannotCheck
from xltest.model.results import Judgement, Result
from xltest.model.table import Doubt, Table
from xltest.model.verdicts import Verdict
from xltest.parse import Variables, bind
from xltest.runner.context import Context
from xltest.runner.fetch import fetch, fetch_both, fetch_trace, sides_are_the_same, trace_first_missing
from xltest.runner.masking import Masking
from xltest.runner.teardown import Teardown
from xltest.runner.verdict import accounted_for, from_error, numbered, summed_up
from xltest.sources.reader import Reader
from xltest.sources.source import Request, Source
from xltest.workspace import Workspace

LARGE = 200_000  # Rows.
Outcome = TypeVar("Outcome", bound=Table | Executed)


class Step:
    def __init__(self, case: Case, variables: Variables, reader: Reader, space: Workspace, context: Context) -> None:
        self.case = case  # While it runs, with its variables filled in.
        self.variables = variables
        self.reader = reader
        self.space = space
        self.context = context
        self.masking = Masking(case, context, reader, space.renamed)
        self.went_wrong = False  # It did not pass, and its job failed or the database rejected its statement.
        self._job: JobRun | None = None
        self._rejected = False
        self._seconds = 0.0

    def run(self, teardown: Teardown) -> Result:
        typed, space = self.case, self.space
        executed_at, started = datetime.now(self.context.zone), time.perf_counter()
        try:
            judgement = self._run_for_each(teardown) if typed.for_each else self._run_once(typed, teardown)
            judgement = accounted_for(judgement, typed, space)
            return self.masking.result(judgement, executed_at, time.perf_counter() - started, space)
        except Exception as error:
            self.masking.note_error(error)
            return self.masking.result(from_error(error, space), executed_at, time.perf_counter() - started, space)

    def execute(self, source: Source, *, whole: bool = False) -> Table | Executed:
        return self._noted(source, source.run, whole)

    def read(self, source: Source, *, whole: bool) -> Table:
        return self._noted(source, source.read, whole)

    def _noted(self, source: Source, work: Callable[[Request], Outcome], whole: bool) -> Outcome:
        """Every statement and read of a row goes through here, so that masking knows all that it touched."""
        self.masking.note_statement(source, self.space)
        outcome = work(Request(self.reader, self.space, whole, self.case.options, self.case.reads_results))
        if isinstance(outcome, Table):
            self.masking.note_table(outcome)
        return outcome

    def _run_for_each(self, teardown: Teardown) -> Judgement:
        typed, variables = self.case, self.variables
        rows = self.context.for_each(typed.for_each)
        judgements = []
        for values in rows:
            self.variables = variables.with_values(values)
            try:
                judgements.append(self._run_once(typed, teardown))
            except CannotCheck as error:
                self.masking.note_error(error)
                self.space.check()
                judgements.append(from_error(error, self.space))
            if teardown.is_due and not teardown.shared and (fault := teardown.run(typed, self.masking)):
                judgements[-1] = numbered([judgements[-1], Judgement(Verdict.ERROR, fault)])
                break
        return summed_up(typed.for_each, rows, judgements)

    def _run_once(self, typed: Case, teardown: Teardown) -> Judgement:
        self.space.check()
        case = self.case = bind(typed, self.variables)
        self._job, self._rejected, self._seconds = None, False, 0.0
        if case.job and self.reader.rollback:
            raise CannotCheck(
                "'Options: rollback' cannot undo a job or show it uncommitted rows. Use Teardown instead."
            )
        teardown.add(case, self.masking)
        if lost := teardown.lost_connection():
            raise CannotCheck(f"{lost} This row was not run.")
        self._prepare()
        before = {side: self.read(side, whole=True) for side in case.judged} if Need.BEFORE in needs_of(case) else {}
        job = self._job = self._run_job()
        try:
            judgement = self._check(before)
        except CannotCheck:
            if job is None or job.succeeded or Need.FAILED_JOB in needs_of(case):
                raise
            # The job's failure is the finding. What it was to make may not even be there to query.
            judgement = judge(replace(case, subject=JobAlone(), expected=()), job, self.space)
        self.context.timings[case.id] = job.seconds if job else self._seconds
        if self.masking.hides_names():
            self.context.masked.add(case.id)
        if judgement.verdict is not Verdict.PASS and (self._rejected or (job and not job.succeeded)):
            self.went_wrong = True
        return judgement

    def _prepare(self) -> None:
        stage = "Setup"
        try:
            for query in self.case.setup:
                self.execute(query)
            stage = "Load"
            for load in self.case.loads:
                rows = self.read(load.data, whole=True)
                # The table has to have the file's columns, which settles any doubt about their names.
                if why := dict(rows.doubts).get(Doubt.EMPTY_RECORD):
                    self.space.stop_pass(why)
                self.reader.session(load.into.connection).insert(load.into.table, rows, self.case.options, self.space)
        except CannotCheck as error:
            # A plain error from here on: a fixture that is rejected or missing answers neither `Fails` nor `Exists`.
            raise CannotCheck(f"{stage} failed: {error.message}") from error

    def _run_job(self) -> JobRun | None:
        if self.case.job is None:
            return None
        from xltest.jobs import run_job

        look_for = [check.sought_text for check in self.case.expected if isinstance(check, Says)]
        self.reader.make_way_for_a_job()
        job = run_job(self.case.job, self.context.settings, self.variables.value, look_for, self.space)
        self.masking.output = job.tail
        return job

    def _check(self, before: Mapping[Source, Table]) -> Judgement:
        match self.case.subject:
            case Statements(queries, unjudged):
                judgements = []
                for position, query in enumerate(queries):
                    if position in unjudged:
                        self.execute(query)
                    else:
                        judgements.append(self._judge(fetch(self, query, before.get(query))))
                # A row of fixtures alone has nothing to judge but that they ran.
                return numbered(judgements) if judgements else self._judge(Executed(0))
            case Data(side):
                return self._judge(fetch(self, side, before.get(side)))
            case Comparison() as comparison:
                judgement = self._judge(fetch_both(self, comparison))
                if judgement.verdict is Verdict.PASS and sides_are_the_same(self, comparison):
                    self.space.stop_pass(
                        "Both sides are the same thing under two names or addresses, so they would always match."
                        " Check each side's name and connection."
                    )
                if judgement.verdict is Verdict.FAIL and judgement.first_missing:
                    return trace_first_missing(self, judgement, comparison)
                return judgement
            case RuntimeOf(case_id):
                return self._judge(Timed(case_id, self.context.timings[case_id]))
            case Trace(condition):
                return self._judge(fetch_trace(self, condition))
        assert self._job is not None
        return judge(self.case, self._job, self.space)

    def _judge(self, seen: Observation) -> Judgement:
        case, context = self.case, self.context
        count = 0
        if isinstance(seen, Fetched):
            count = sum(map(_rows_on_disk, seen.by_rule.values() or [seen.rows]))
            self._leave_for_later_rows(seen)
        elif isinstance(seen, TwoSides):
            count = _rows_on_disk(seen.source.rows) + _rows_on_disk(seen.target.rows)
        elif isinstance(seen, Executed) and seen.rejection:
            self._rejected = True
        self._seconds += seen.seconds if isinstance(seen, Fetched | TwoSides | Executed | Timed) else 0
        with context.large_table if count > LARGE else nullcontext():
            judgement = judge(case, seen, self.space, self._job)
        if case.save_as and case.id not in context.saved:
            raise CannotCheck("'Save as' needs a query that returns a single value.")
        return judgement

    def _leave_for_later_rows(self, seen: Fetched) -> None:
        case, context = self.case, self.context
        if case.save_as:
            context.saved[case.id] = single_value(seen.rows)
            context.settings.secrets.find_in(context.saved[case.id], case.save_as)
            if self.masking.sensitive:
                context.masked.add(case.id)
        if case.id in context.wanted:
            context.sources.local.keep(case.id, seen.rows, self.space)


def _rows_on_disk(rows: Table) -> int:
    return rows.rest.count if rows.rest.on_disk else 0
