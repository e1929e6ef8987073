"""What the rows of a workbook read: files and variables."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from xltest.model.cases import Case
from xltest.model.problems import CannotCheck, CannotRun, did_you_mean
from xltest.model.sheets import Suite
from xltest.model.variables import VARIABLE, variable_key
from xltest.parse import bind, bind_stage
from xltest.runner.context import Context
from xltest.runner.for_each import rounds_of
from xltest.settings import Settings
from xltest.sources.source import Source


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
        if case.problems:
            yield None
        elif case.job or case.variables or any(_names_in(case.every_side)):
            try:
                rounds = rounds_of(case.for_each, context.sources).values if case.for_each else [{}]
                for values in rounds:
                    bound = bind(case, context.variables.with_values(values))
                    yield from _names_in(bound.every_side)
                    yield from (value for _, value in (bound.job.parameters if bound.job else ()))
            except CannotCheck:
                yield None
            if case.variables and case.depends_on:  # A saved value comes before any other of its name.
                yield None
    if context.sources.suite.sheet("Stages"):
        try:
            yield from _names_in(bind_stage(stage, context.variables).side for stage in context.stages())
        except CannotCheck:
            yield None


def _names_in(sides: Iterable[Source]) -> Iterator[str]:
    return (name for side in sides for name in side.files())


def require_variables_named(given: Iterable[str], cases: Sequence[Case], suite: Suite, settings: Settings) -> None:
    """A mistyped `--var` would leave the usual value in force, so the run would test, or change, something else."""
    if not (given := list(given)):
        return
    stages = suite.sheet("Stages")
    texts = [
        *(entry.text for case in cases for entry in case.row.entries.values()),
        *(entry.text for row in (stages.rows.values() if stages else ()) for entry in row.values()),
        *(side.sql for case in cases for side in case.every_side if side.sql),
        repr(settings.jobs),
    ]
    named = {variable_key(name) for text in texts for name in VARIABLE.findall(text)}
    for name in given:
        if variable_key(name) not in named:
            hint = did_you_mean(name, sorted(named)) or "Leave it out."
            raise CannotRun(f"--var: no row or job has ${{{name}}}, so its value would not be used. {hint}")
