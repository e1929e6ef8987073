"""Go through the cases as a run would, but run nothing: for `check`, and to learn what a run will read."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from msgspec.structs import replace

from xltest import parse
from xltest.checks.check import Need, needs_of
from xltest.model.cases import Case
from xltest.model.problems import CannotCheck, CannotRun, Cell, NotFound, Problem, did_you_mean
from xltest.model.results import Understood
from xltest.model.sheets import Field, Suite
from xltest.model.variables import variable_key, variable_keys
from xltest.runner.context import Context
from xltest.settings import Settings
from xltest.sources.source import Request, Source
from xltest.workspace import Workspace

_RUNNABLE = (Field.QUERY, Field.SOURCE_QUERY, Field.TARGET_QUERY, Field.INPUT, Field.PROCEDURE)


class DryRun:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._scrub = context.settings.secrets.scrub
        self._connecting = False
        self._connected: set[str] = set()
        self._data_may_change = False

    def connect(self) -> dict[str, str]:
        """Try every connection, and from now on verify queries on those that answered."""
        self._connecting = True
        faults = dict.fromkeys(self._context.settings.connections, "")
        with closing(self._context.sources.reader()) as reader, Workspace(self._context.sources.scratch) as space:
            for name in faults:
                try:
                    reader.session(name).connect(space)
                    self._connected.add(name)
                except CannotCheck as error:
                    faults[name] = self._scrub(str(error))
        return faults

    def understand(self, case: Case) -> Understood:
        """Call in sheet order."""
        problems = [*case.problems, *(() if case.skipped else case.unused)]
        doubts: list[Problem] = []
        if case.subject and not case.problems and not case.skipped:
            self._data_may_change |= case.writes or case.job is not None
            for side, error in self._faults(case):
                problem = Problem(_cell_of(case, side), str(error))
                # A table or file that is missing now may be one that a job or a Setup is about to make.
                (doubts if isinstance(error, NotFound) and self._data_may_change else problems).append(problem)
        return Understood(
            case,
            self._scrub(parse.describe(case)),
            tuple(map(self._scrubbed, problems)),
            tuple(map(self._scrubbed, doubts)),
        )

    def _scrubbed(self, problem: Problem) -> Problem:
        scrub = self._scrub
        return replace(problem, message=scrub(problem.message), hint=scrub(problem.hint), line=scrub(problem.line))

    def _faults(self, case: Case) -> Iterator[tuple[Source | None, CannotCheck]]:
        context = self._context
        try:
            if case.job:
                from xltest.jobs import vet_job

                vet_job(case.job, context.settings)
            bound = self._bound(case) if self._connecting else None
        except CannotCheck as error:
            yield None, error
            return
        if bound is None:
            return
        may_be_absent = Need.ABSENCE in needs_of(case)
        with closing(context.sources.reader()) as reader, Workspace(context.sources.scratch) as space:
            for side in dict.fromkeys(bound.every_side):
                try:
                    if not side.connection or side.connection in self._connected:
                        side.verify(Request(reader, space))
                except CannotCheck as error:
                    if not (may_be_absent and isinstance(error, NotFound)):
                        yield side, error

    def _bound(self, case: Case) -> Case | None:
        """None if it needs a value that only a run can give."""
        variables = self._context.variables
        if case.for_each:
            each_row = self._context.for_each(case.for_each)
            if not each_row:
                return None
            variables = variables.with_values(each_row[0])
        try:
            for name in case.variables:
                variables.value(name)
        except CannotCheck:
            return None
        return parse.bind(case, variables)


def _cell_of(case: Case, side: Source | None) -> Cell:
    entries = case.row.entries
    text = side.sql or side.table if side else ""
    candidates = [entries[field] for field in (*_RUNNABLE, Field.EXPECTED) if field in entries]
    return next((entry for entry in candidates if text in entry.text), candidates[0]).at


def files_read(cases: Iterable[Case], context: Context) -> Iterator[Path | None]:
    """With a None if there may be others, whose names only a run can tell."""
    for name in set(_file_names(cases, context)):
        if name is None:
            yield None
        else:
            with suppress(CannotCheck):
                yield from context.settings.folders.find(name)


def _file_names(cases: Iterable[Case], context: Context) -> Iterator[str | None]:
    for case in cases:
        if case.problems or (case.variables and case.depends_on):  # A saved value comes before any other of its name.
            yield None
        try:
            rows = context.for_each(case.for_each) if case.for_each else None
            for variables in [context.variables] if rows is None else map(context.variables.with_values, rows):
                yield from parse.bind(case, variables).files
        except CannotCheck:
            yield None
    try:
        for stage in context.stages() if context.sources.suite.sheet("Stages") else ():
            yield from stage.side.fill(context.variables).files()
    except CannotCheck:
        yield None


def require_variables_named(given: Iterable[str], cases: Sequence[Case], suite: Suite, settings: Settings) -> None:
    """A mistyped `--var` would leave the usual value in force, so the run would test, or change, something else."""
    if not (given := list(given)):
        return
    stages = suite.sheet("Stages")
    cells = [entry.text for row in stages.rows.values() for entry in row.values()] if stages else []
    named = set(variable_keys("\n".join([repr(settings.jobs), *cells]))).union(*(case.mentions for case in cases))
    for name in given:
        if variable_key(name) not in named:
            hint = did_you_mean(name, sorted(named)) or "Leave it out."
            raise CannotRun(f"--var: no row or job has ${{{name}}}, so its value would not be used. {hint}")
