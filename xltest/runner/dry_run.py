"""Go through the cases as a run would, but run nothing: for `check`, and to learn what a run will read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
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


def try_connections(context: Context) -> dict[str, str]:
    """Why each one could not be reached, or nothing."""
    faults = dict.fromkeys(context.settings.connections, "")
    with closing(context.sources.reader()) as reader, Workspace(context.sources.scratch) as space:
        for name in faults:
            try:
                reader.session(name).connect(space)
            except CannotCheck as error:
                faults[name] = context.settings.secrets.scrub(str(error))
    return faults


def understand(cases: Iterable[Case], context: Context, connections: Mapping[str, str] | None) -> Iterator[Understood]:
    """With what `try_connections` found, each source is verified too, if its connection answered."""
    scrub = context.settings.secrets.scrub

    def scrubbed(problem: Problem) -> Problem:
        return replace(problem, message=scrub(problem.message), hint=scrub(problem.hint), line=scrub(problem.line))

    data_may_change = False
    for case in cases:
        problems = [*case.problems, *(() if case.skipped else case.unused)]
        doubts: list[Problem] = []
        if case.subject and not case.problems and not case.skipped:
            data_may_change |= case.writes or case.job is not None
            for side, error in _faults(case, context, connections):
                problem = Problem(_cell_of(case, side), str(error))
                # A table or file that is missing now may be one that a job or a Setup is about to make.
                (doubts if isinstance(error, NotFound) and data_may_change else problems).append(problem)
        meaning = scrub(parse.describe(case))
        yield Understood(case, meaning, tuple(map(scrubbed, problems)), tuple(map(scrubbed, doubts)))


def _faults(
    case: Case, context: Context, connections: Mapping[str, str] | None
) -> Iterator[tuple[Source | None, CannotCheck]]:
    try:
        if case.job:
            from xltest.jobs import vet_job

            vet_job(case.job, context.settings)
        if connections is None:
            return
        sides = _first_sides(case, context)
    except CannotCheck as error:
        yield None, error
        return
    with closing(context.sources.reader()) as reader, Workspace(context.sources.scratch) as space:
        for side in dict.fromkeys(sides):
            try:
                if not side.connection or connections.get(side.connection) == "":
                    side.verify(Request(reader, space))
            except CannotCheck as error:
                if not (isinstance(error, NotFound) and Need.ABSENCE in needs_of(case)):
                    yield side, error


def _first_sides(case: Case, context: Context) -> list[Source]:
    """What it would read first, or nothing if that needs a value which only a run can give."""
    variables = next(_variables_of_each_run(case, context), None)
    if variables is None:
        return []
    try:
        for name in case.variables:
            variables.value(name)
    except CannotCheck:
        return []
    return parse.bind(case, variables).every_side


def _variables_of_each_run(case: Case, context: Context) -> Iterator[parse.Variables]:
    if not case.for_each:
        return iter([context.variables])
    return map(context.variables.with_values, context.for_each(case.for_each))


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
            for variables in _variables_of_each_run(case, context):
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
