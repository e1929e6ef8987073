"""`xltest.run`: from a workbook to its filled copy."""

import re
import socket
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from functools import partial
from pathlib import Path

from msgspec import Struct

from xltest.api import first_steps
from xltest.api.first_steps import AnyPath, Several
from xltest.api.outputs import Delivery, Destination, nothing_older_left, set_aside
from xltest.history.copies import read_copy
from xltest.history.fingerprints import stamp_of
from xltest.history.past import Past
from xltest.model import limits
from xltest.model.cases import Case
from xltest.model.problems import CannotRun
from xltest.model.results import Result, Run
from xltest.model.sheets import Suite
from xltest.model.verdicts import ExitCode
from xltest.runner.dry_run import require_variables_named
from xltest.runner.schedule import Progress, run_cases
from xltest.runner.selection import select
from xltest.runner.stop import Interrupts
from xltest.sources.reader import Sources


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
    progress: Callable[[Progress], None] | None = None,
) -> Report:
    """Run a workbook's cases, or a database table's, and write the filled copy.

    Raises CannotRun if the run cannot start. Whatever goes wrong after that is in the report.
    """
    from xltest.reports.excel import build_copy  # The other commands start without XlsxWriter.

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
        if table:
            from xltest.history.case_table import open_table

            book, notices = open_table(table, settings)
        else:
            book, notices = first_steps.open_book(path, settings), ()
        cases = first_steps.cases_of(book.suite, settings)
        inputs += [settings.path, *(first_steps.files_read(cases, book.suite, settings, as_of) if outputs else ())]
        require_variables_named(variables or (), cases, book.suite, settings)
        stamp = stamp_of(settings, started, as_of, variables or ())
        past = Past(book, cases, settings, stamp, read_copy(Path(baseline), settings) if baseline else None)
        if failed and not past.is_copy and not baseline:
            raise CannotRun(f"--failed: {path} was never run. Run a filled copy, or name one with --baseline.")
        selected = select(
            cases,
            only=first_steps.comma_separated(only),
            tags=first_steps.comma_separated(tags),
            failed=past.failed if failed else None,
        )
        destination = Destination(path, Path(output) if output else None, inputs, started)
        delivery = Delivery(settings, files, Path(evidence) if evidence else None, email, inputs)

        with Interrupts() as interrupts:
            with Sources(settings, book.suite) as sources:
                context = first_steps.context_for(sources, as_of, timeout)
                context.approve = partial(past.approve, context.saved, context.masked)
                context.ran_before, context.evidence = past.ran_before, delivery.evidence
                results = run_cases(cases, selected, context, interrupts, parallel=parallel, progress=progress)
            done = Run(
                table or path.name,
                results,
                started,
                finished=datetime.now().astimezone(),
                user=stamp.user,
                host=socket.gethostname(),
                environment=stamp.environment,
                connections=stamp.connections,
                left_out=len(cases) - len(selected),
                sha256=book.sha256,
                notices=(*notices, *book.suite.notices, *_not_run(book.suite, cases)),
                interrupted=interrupts.count > 0,
            )
            done, records = past.conclude(done, since)
            try:
                copy, fault = destination.save(build_copy(book, cases, done, records))
            except CannotRun as error:
                copy, fault = None, str(error)  # The other outputs may still get through.
            if fault and output:
                set_aside([Path(output)], inputs)
        return Report(done, copy, tuple(filter(None, [fault, *delivery.deliver(done, copy)])))


def _not_run(suite: Suite, cases: Sequence[Case]) -> list[str]:
    """What no row's Actual Results will tell."""
    manual = (case for case in cases if not (case.automated or case.skipped))
    return [each.brief() for each in (*suite.unused, *(problem for case in manual for problem in case.unused))]
