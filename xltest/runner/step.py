"""One pass through a row, its variables filled in: Setup, Load, Run, then the check."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import assert_never

from msgspec.structs import replace

from xltest.checks.check import Need, needs_of
from xltest.checks.contents import single_value
from xltest.checks.judging import judge
from xltest.model.cases import Case, Comparison, Data, JobAlone, RuntimeOf, Statements, Subject, Trace
from xltest.model.observations import Executed, Fetched, JobRun, Observation, Timed, TwoSides
from xltest.model.problems import CannotCheck
from xltest.model.results import Judgement
from xltest.model.table import Table
from xltest.model.verdicts import Verdict
from xltest.parse import Variables
from xltest.runner.context import Context
from xltest.runner.fetch import Observer
from xltest.runner.masking import Masking
from xltest.runner.same_source import one_thing
from xltest.runner.trace_row import Tracer
from xltest.runner.worst_verdict import combined
from xltest.sources.reader import Reader
from xltest.sources.source import Request, Source
from xltest.workspace import Workspace

LARGE = 200_000  # Rows.


class Attempt:
    def __init__(
        self,
        case: Case,
        variables: Variables,
        reader: Reader,
        space: Workspace,
        context: Context,
        masking: Masking,
    ) -> None:
        self.went_wrong = False  # Its job failed, or the database rejected its statement.
        self._case = case
        self._variables = variables
        self._reader = reader
        self._space = space
        self._context = context
        self._masking = masking
        masking.watch(space)
        self._observer = Observer(case, reader, space, context, masking)
        self._job: JobRun | None = None
        self._seconds = 0.0

    def run(self) -> Judgement:
        case = self._case
        try:
            self._prepare()
            judgement = self._check()
        except CannotCheck as error:
            self._masking.met(error)
            raise
        self._context.timings[case.id] = self._job.seconds if self._job else self._seconds
        if self._masking.hides_names():
            self._context.masked.add(case.id)
        return judgement

    def _prepare(self) -> None:
        case, reader, space = self._case, self._reader, self._space
        stage = "Setup"
        try:
            for query in case.setup:
                self._masking.ran(query, self._space)
                query.run(Request(reader, space))
            stage = "Load"
            for load in case.loads:
                rows = load.data.read(Request(reader, space, whole=True, options=case.options))
                self._masking.saw(rows)
                reader.session(load.into.connection).insert(load.into.table, rows, case.options, space)
        except CannotCheck as error:
            # A plain error from here on: a fixture that is rejected or missing answers neither `Fails` nor `Exists`.
            raise CannotCheck(f"{stage} failed: {error.message}") from error

    def _check(self) -> Judgement:
        case, subject = self._case, self._case.subject
        assert subject is not None
        before: dict[Source, Table] = {}
        if Need.BEFORE in needs_of(case):
            before = {side: self._observer.rows(side, whole=True) for side in _judged(subject)}
        job = self._run_job()
        try:
            return self._check_subject(subject, before)
        except CannotCheck:
            if job is None or job.succeeded or Need.FAILED_JOB in needs_of(case):
                raise
            # The job's failure is the finding. What it was to make may not even be there to query.
            return judge(replace(case, subject=JobAlone(), expected=()), job, self._space)

    def _check_subject(self, subject: Subject, before: Mapping[Source, Table]) -> Judgement:
        match subject:
            case Statements():
                return self._check_each(subject, before)
            case Data(side):
                return self._judge(self._observer.one(side, before.get(side)))
            case Comparison():
                judgement = self._judge(self._observer.two(subject))
                if judgement.verdict is Verdict.PASS and one_thing(subject, self._case, self._reader, self._space):
                    self._space.stop_pass(
                        "Both sides are the same thing under two names or addresses, so they would always match."
                        " Check each side's name and connection."
                    )
                if judgement.verdict is Verdict.FAIL and judgement.first_missing:
                    return self._tracer().explain(judgement, subject)
                return judgement
            case JobAlone():
                assert self._job is not None
                return judge(self._case, self._job, self._space)
            case RuntimeOf(case_id):
                return self._judge(Timed(case_id, self._context.timings[case_id]))
            case Trace(condition):
                return self._judge(self._tracer().follow(condition))
            case _:
                assert_never(subject)

    def _check_each(self, statements: Statements, before: Mapping[Source, Table]) -> Judgement:
        judgements = []
        for position, query in enumerate(statements.queries):
            if position in statements.unjudged:
                self._masking.ran(query, self._space)
                query.run(Request(self._reader, self._space))
            else:
                judgements.append(self._judge(self._observer.one(query, before.get(query))))
        # A row of fixtures alone has nothing to judge but that they ran.
        return combined(judgements) if judgements else self._judge(Executed(0))

    def _tracer(self) -> Tracer:
        return Tracer(self._variables, self._reader, self._space, self._context, self._masking)

    def _run_job(self) -> JobRun | None:
        if self._case.job is None:
            return None
        from xltest.jobs import run_job

        look_for = [check.sought_text for check in self._case.expected if check.sought_text is not None]
        self._reader.make_way_for_a_job()
        job = self._job = run_job(self._case.job, self._context.settings, self._variables.value, look_for, self._space)
        self._masking.output = job.tail
        self.went_wrong = not job.succeeded
        return job

    def _judge(self, seen: Observation) -> Judgement:
        case, context = self._case, self._context
        count = 0
        if isinstance(seen, Fetched):
            count = sum(map(_travelled, seen.by_rule.values() or [seen.rows]))
            self._leave_for_later_rows(seen)
        elif isinstance(seen, TwoSides):
            count = _travelled(seen.source.rows) + _travelled(seen.target.rows)
        elif isinstance(seen, Executed) and seen.rejection:
            self.went_wrong = True
        self._seconds += seen.seconds if isinstance(seen, Fetched | TwoSides | Executed | Timed) else 0
        with context.large_table if count > LARGE else nullcontext():
            judgement = judge(case, seen, self._space, self._job)
        if case.save_as and case.id not in context.saved:
            raise CannotCheck("'Save as' needs a query that returns a single value.")
        return judgement

    def _leave_for_later_rows(self, seen: Fetched) -> None:
        case, context = self._case, self._context
        if case.save_as:
            context.saved[case.id] = single_value(seen.rows)
            context.settings.secrets.find_in(context.saved[case.id], case.save_as)
            if self._masking.sensitive:
                context.masked.add(case.id)
        if case.id in context.wanted:
            context.sources.local.keep(case.id, seen.rows, self._space)


def _travelled(rows: Table) -> int:
    return rows.rest.count if rows.rest.on_disk else 0


def _judged(subject: Subject) -> list[Source]:
    if isinstance(subject, Statements):
        return [query for position, query in enumerate(subject.queries) if position not in subject.unjudged]
    return [subject.side] if isinstance(subject, Data) else []
