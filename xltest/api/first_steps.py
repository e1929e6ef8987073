"""The first steps of every command: the settings, the workbook and its cases."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from functools import cache, partial
from pathlib import Path

from xltest import parse, workbook
from xltest.model import limits
from xltest.model.cases import Case, JobCall
from xltest.model.problems import CannotCheck, CannotRun
from xltest.model.sheets import Suite
from xltest.model.variables import fill_in, variable_key
from xltest.runner import dry_run
from xltest.runner.context import Context
from xltest.settings import Settings, load_settings
from xltest.sources.reader import Sources

AnyPath = str | os.PathLike[str]
Several = str | Iterable[str]


def listed(values: Several) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


def comma_separated(values: Several) -> list[str]:
    return [part.strip() for value in listed(values) for part in value.split(",") if part.strip()]


def settings_for(
    folder: Path,
    config: AnyPath | None = None,
    env: str | None = None,
    db: Several = (),
    variables: Mapping[str, object] | None = None,
) -> Settings:
    named = {name: str(value) for name, value in (variables or {}).items()}
    return load_settings(folder, config=Path(config) if config else None, env=env, db=listed(db), variables=named)


def home_of(path: AnyPath | None, config: AnyPath | None) -> Path:
    """Where paths start: beside the workbook or, for a command without one, beside the settings."""
    beside = path or config
    return Path(beside).absolute().parent if beside else Path.cwd()


def open_book(path: Path, settings: Settings, *, cases: bool = True) -> workbook.Book:
    return workbook.Book(path, settings.sheets, settings.columns, cases=cases, to_run=True)


def cases_of(suite: Suite, settings: Settings) -> list[Case]:
    cases = parse.read_cases(suite, settings, partial(_read_sql, settings))
    # Reports quote a row's cells even if it never runs.
    for job in filter(None, (case.job for case in cases)):
        words = getattr(settings.jobs.get(job.name), "command", ())
        settings.secrets.find_in([dict(job.parameters), {"command": [_with_parameters(word, job) for word in words]}])
    return cases


def _with_parameters(word: str, job: JobCall) -> str:
    given = {variable_key(name): value for name, value in job.parameters}
    return fill_in(word, lambda name: given.get(variable_key(name), f"${{{name}}}"))


def context_for(sources: Sources, as_of: date | None, timeout: float = limits.ROW_SECONDS) -> Context:
    suite, settings = sources.suite, sources.settings
    variables = parse.Variables(suite, settings, as_of or date.today())
    stages = cache(partial(parse.read_stages, suite, settings, partial(_read_sql, settings)))
    return Context(settings, sources, variables, stages, timeout, as_of)


def files_read(cases: Iterable[Case], suite: Suite, settings: Settings, as_of: date | None) -> list[Path | None]:
    with Sources(settings, suite) as sources:
        return list(dry_run.files_read(cases, context_for(sources, as_of)))


@contextmanager
def refusing(settings: Settings) -> Iterator[None]:
    """Outside a row, whatever cannot be checked stops the command. No secret leaves in the message."""
    try:
        yield
    except (CannotRun, CannotCheck) as error:
        raise CannotRun(settings.secrets.scrub(str(error))) from None


def _read_sql(settings: Settings, name: str) -> str:
    paths = settings.folders.find(name)
    if len(paths) > 1:
        raise CannotCheck(f"'{name}' fits {len(paths)} files. Name one.")
    try:
        return paths[0].read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise CannotCheck(f"'{name}' is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise CannotCheck(f"'{name}' cannot be read: {error.strerror}.") from error
