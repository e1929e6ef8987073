"""What the rows of a workbook read: files and variables."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from xltest.model.cases import Case
from xltest.model.problems import CannotCheck, CannotRun, did_you_mean
from xltest.model.sheets import Suite
from xltest.model.variables import variable_key, variable_keys
from xltest.parse import bind
from xltest.runner.context import Context
from xltest.runner.for_each import rounds_of
from xltest.settings import Settings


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
            rounds = rounds_of(case.for_each, context.sources).values if case.for_each else [{}]
            for values in rounds:
                yield from bind(case, context.variables.with_values(values)).files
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
