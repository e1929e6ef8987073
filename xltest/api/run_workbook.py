"""`xltest.run`: from a workbook to its filled copy."""

import re
import socket
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from datetime import date, datetime
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from xltest import runner
from xltest.api import first_steps
from xltest.api.first_steps import AnyPath, Several
from xltest.api.output_files import Destination, nothing_older_left, set_aside
from xltest.api.outputs import Delivery
from xltest.history.copies import read_copy
from xltest.history.fingerprints import stamp_of
from xltest.history.past import Past
from xltest.history.records import Stamp
from xltest.model import limits
from xltest.model.cases import Case
from xltest.model.problems import CannotRun
from xltest.model.results import Result, Run, Standing
from xltest.model.sheets import Field, Suite
from xltest.model.verdicts import ExitCode
from xltest.reports.excel import build_copy
from xltest.settings import Settings
from xltest.sources.reader import Sources
from xltest.workbook import Book, read_verdict
from xltest.workspace import Scratch, Workspace


class Report(Struct, frozen=True):
    run: Run
    copy: Path | None  # None only if it could be saved nowhere.
    faults: tuple[str, ...] = ()  # Outputs that could not be delivered as asked.

    @property
    def results(self) -> tuple[Result, ...]:
        return self.run.results

    @property
    def exit_code(self) -> ExitCode:
        code = self.run.exit_code
        return ExitCode.CANNOT_RUN if self.copy is None or (self.faults and code is ExitCode.PASSED) else code


def run(
    workbook: AnyPath | None = None,
    *,
    table: str | None = None,
    output: AnyPath | None = None,
    config: AnyPath | None = None,
    env: str | None = None,
    db: Several = (),
    variables: Mapping[str, object] | None = None,
    as_of: date | None = None,
    only: Several = (),
    tags: Several = (),
    failed: bool = False,
    since: date | None = None,
    baseline: AnyPath | None = None,
    parallel: int = limits.PARALLEL,
    timeout: float = limits.ROW_SECONDS,
    json: AnyPath | None = None,
    junit: AnyPath | None = None,
    html: AnyPath | None = None,
    evidence: AnyPath | None = None,
    email: bool = False,
    progress: Callable[[runner.Progress], None] | None = None,
) -> Report:
    """Run a workbook's cases, or a database table's, and write the filled copy.

    Raises CannotRun if the run cannot start. Whatever goes wrong after that is in the report.
    """
    if (workbook is None) == (table is None):
        raise CannotRun(
            "Name either a workbook or a table of cases: xltest run cases.xlsx, or xltest run --table NAME."
        )
    if parallel < 1 or timeout <= 0:
        raise CannotRun("-j must be at least 1, and --timeout more than 0.")
    started = datetime.now().astimezone()
    home = first_steps.home_of(workbook, config)
    files = {flag: Path(each) for flag, each in (("--json", json), ("--junit", junit), ("--html", html)) if each}
    outputs = [*files.values(), *([Path(output)] if output else [])]
    inputs: list[Path | None] = [Path(each) for each in (workbook, baseline) if each]
    with (
        nothing_older_left(outputs, inputs),
        first_steps.refusing(settings := first_steps.settings_for(home, config, env, db, variables)),
    ):
        settings.require("connections", "variables", "folders")
        path = Path(workbook) if workbook else home / (re.sub(r"\W+", "_", table or "") + ".xlsx")
        book, notices = _table_as_book(table, settings) if table else (first_steps.open_book(path, settings), ())
        cases = first_steps.cases_of(book.suite, settings)
        inputs += [settings.path, *(first_steps.files_read(cases, book.suite, settings, as_of) if outputs else ())]
        runner.require_variables_named(variables or (), cases, book.suite, settings)
        stamp = stamp_of(settings, started, as_of, variables or ())
        past = Past(book, cases, settings, stamp, read_copy(Path(baseline), settings) if baseline else None)
        if failed and not past.is_copy and not baseline:
            raise CannotRun(f"--failed: {path} was never run. Run a filled copy, or name one with --baseline.")
        selected = runner.select(
            cases,
            only=first_steps.comma_separated(only),
            tags=first_steps.comma_separated(tags),
            failed=past.failed if failed else None,
        )
        destination = Destination(path, Path(output) if output else None, inputs, started)
        delivery = Delivery(settings, files, Path(evidence) if evidence else None, email, inputs)

        with runner.Interrupts() as interrupts:
            with Sources(settings, book.suite) as sources:
                context = first_steps.context_for(sources, as_of, timeout)
                context.approve = partial(past.approve, context.saved, context.masked)
                context.ran_before, context.evidence = past.ran_before, delivery.evidence
                results = runner.run_cases(cases, selected, context, interrupts, parallel=parallel, progress=progress)
            done = replace(
                _described(table or path.name, results, stamp),
                standing=_standing(cases, selected),
                left_out=len(cases) - len(selected),
                sha256=book.sha256,
                notices=(*notices, *book.suite.notices, *_not_run(book.suite, cases)),
                interrupted=interrupts.count > 0,
            )
            records = past.records(done)
            done = replace(done, changes=past.changes(done, records), holds=past.holds(done, records, since))
            try:
                copy, fault = destination.save(build_copy(book, done, records))
            except CannotRun as error:
                copy, fault = None, str(error)  # The other outputs may still get through.
            if fault and output:
                set_aside([Path(output)], inputs)
        return Report(done, copy, tuple(filter(None, [fault, *delivery.deliver(done, copy)])))


def _table_as_book(table: str, settings: Settings) -> tuple[Book, tuple[str, ...]]:
    from xltest.history.case_table import case_workbook

    with Scratch() as scratch, Workspace(scratch) as space, closing(settings.new_pool()) as databases:
        session = databases.borrow(settings.connection_name())
        try:
            content, notices = case_workbook(session, table, space, settings.columns)
        finally:
            databases.give_back(session)
        path = space.new_file(".xlsx")
        path.write_bytes(content)
        try:
            return first_steps.open_book(path, replace(settings, sheets=())), notices
        except CannotRun as error:
            raise CannotRun(str(error).replace(str(path), table).replace(path.name, table)) from error


def _described(name: str, results: tuple[Result, ...], stamp: Stamp) -> Run:
    return Run(
        name,
        results,
        stamp.started,
        datetime.now().astimezone(),
        user=stamp.user,
        host=socket.gethostname(),
        environment=stamp.environment,
        connections=stamp.connections,
    )


def _not_run(suite: Suite, cases: Sequence[Case]) -> list[str]:
    """What no row's Actual Results will tell."""
    manual = (case for case in cases if not (case.automated or case.skipped))
    return [each.brief() for each in (*suite.unused, *(problem for case in manual for problem in case.unused))]


def _standing(cases: Sequence[Case], selected: Collection[str]) -> tuple[Standing, ...]:
    return tuple(
        Standing(case, read_verdict(case.row.text(Field.VERDICT)))
        for case in cases
        if case.id not in selected or not (case.automated or case.skipped)
    )
