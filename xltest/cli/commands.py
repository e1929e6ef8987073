"""The commands. A flag has the name of the API's argument, so the flags are passed on whole."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import xltest
from xltest.cli import flags
from xltest.cli.flags import AsOf, Config, Db, Env, Json, Since, Var
from xltest.cli.printing import complain, exiting, progress_bar, show
from xltest.model import limits
from xltest.model.verdicts import ExitCode

if TYPE_CHECKING:
    from xltest.generator import Written

app = typer.Typer(
    help="Run a workbook of data tests, and get it back filled in.",
    epilog="Example: xltest init my-tests, and then xltest run my-tests/cases.xlsx",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

Workbook = Annotated[Path, Argument(help="The workbook of cases.", show_default=False, path_type=Path)]


def _print_version(asked: bool) -> None:
    if asked:
        show([f"xltest {xltest.__version__}"])
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command(epilog="Example: xltest run cases.xlsx --env uat --tag smoke --html results.html")
def run(
    context: typer.Context,
    workbook: Annotated[
        Path | None, Argument(help="The workbook of cases. It is never changed.", path_type=Path)
    ] = None,
    output: Annotated[Path | None, flags.path("Where to write the copy.", "-o", "--output")] = None,
    table: Annotated[str | None, Option(metavar="NAME", help="Take the cases from this database table.")] = None,
    db: Db = None,
    config: Config = None,
    env: Env = None,
    variables: Var = None,
    as_of: AsOf = None,
    only: Annotated[list[str] | None, Option(metavar="ID,ID", help="Run only these cases.")] = None,
    tags: Annotated[
        list[str] | None, Option("--tag", metavar="TAG,TAG", help="Run only cases with one of these tags.")
    ] = None,
    failed: Annotated[bool, Option("--failed", help="In a copy, run only the Fail, Error and Blocked cases.")] = False,
    since: Since = None,
    baseline: Annotated[Path | None, flags.path("An earlier copy: use its approvals, and show what changed.")] = None,
    parallel: Annotated[
        int, Option("-j", "--parallel", metavar="N", help="How many read-only cases may run at once.")
    ] = limits.PARALLEL,
    timeout: Annotated[
        float, Option(metavar="TIME", parser=flags.seconds, show_default="30min", help="The time limit for each row.")
    ] = limits.ROW_SECONDS,
    json: Json = None,
    junit: Annotated[Path | None, flags.path("Also write JUnit XML, for a CI server.")] = None,
    html: Annotated[Path | None, flags.path("Also write a web page.")] = None,
    evidence: Annotated[Path | None, flags.path("Write every offending row here, as CSV.", metavar="DIR")] = None,
    email: Annotated[bool, Option("--email", help="Mail the results as [email] in the settings says.")] = False,
) -> None:
    """Run the cases and write the results into a copy of the workbook."""
    from xltest.reports.terminal import run_lines

    with exiting(), progress_bar() as progress:
        report = xltest.run(**context.params, progress=progress)
    show(run_lines(report.run, report.copy))
    for fault in report.faults:
        complain(fault)
    raise typer.Exit(report.exit_code)


@app.command(epilog="Example: xltest check cases.xlsx --connect")
def check(
    context: typer.Context,
    workbook: Workbook,
    connect: Annotated[bool, Option("--connect", help="Try each connection, and have it verify each query.")] = False,
    db: Db = None,
    config: Config = None,
    env: Env = None,
    variables: Var = None,
    json: Json = None,
) -> None:
    """Say how each row is understood, and list every problem. Runs nothing."""
    from xltest.reports.terminal import check_lines

    with exiting():
        checked = xltest.check(**context.params)
    show(check_lines(checked))
    raise typer.Exit(checked.exit_code)


@app.command(epilog="Example: xltest init my-tests")
def init(
    folder: Annotated[Path, Argument(help="Where to put the files.")] = Path(),
    checklist: Annotated[bool, Option("--checklist", help="Start from the classic ETL checklist.")] = False,
) -> None:
    """Start with a workbook, settings and a tiny example that passes."""
    with exiting():
        written = xltest.init(folder, checklist=checklist)
    _show_written(written, "")


@app.command(
    epilog="Example: xltest generate -o cases.xlsx --db source=postgresql://qa@old/crm --db target=mysql://qa@new/crm"
)
def generate(
    context: typer.Context,
    output: Annotated[Path, flags.path("The new workbook.", "-o", "--output")] = Path("cases.xlsx"),
    tables: Annotated[
        list[str] | None, Option(metavar="A,B=C", help="Only these tables. B=C pairs source B with target C.")
    ] = None,
    mapping: Annotated[Path | None, flags.path("A source-to-target mapping workbook.")] = None,
    test_data: Annotated[str | None, Option(metavar="TABLE", help="Write edge-case input for this table.")] = None,
    source: Annotated[str | None, Option(metavar="NAME", help="The source connection.")] = None,
    target: Annotated[str | None, Option(metavar="NAME", help="The target connection.")] = None,
    db: Db = None,
    config: Config = None,
    env: Env = None,
) -> None:
    """Write cases from the databases' own tables, or from a mapping sheet."""
    with exiting():
        written = xltest.generate(**context.params)
    again = " and ".join(flag for flag, given in (("--db", db), ("--config", config), ("--env", env)) if given)
    _show_written(written, None if test_data else again and f", with the same {again}")


def _show_written(written: "Written", more: str | None) -> None:
    from xltest.reports.wording import printable

    lines = [f"Note: {notice}" for notice in written.notices]
    lines.append(f"Wrote {', '.join(map(str, written.paths))}: {written.summary.rstrip('.')}.")
    if more is not None:
        path = str(written.paths[0])
        lines.append("Next: xltest run " + (f'"{path}"' if " " in path else path) + more)
    show(map(printable, lines))


@app.command(epilog="""Example: xltest trace cases.xlsx "name = 'Desk'" --stop-at Staging""")
def trace(
    context: typer.Context,
    workbook: Workbook,
    condition: Annotated[
        str | None, Argument(metavar="record", help="A condition that picks the record. None counts rows.")
    ] = None,
    stop_at: Annotated[str | None, Option(metavar="STAGE", help="Go no further than this stage.")] = None,
    db: Db = None,
    config: Config = None,
    env: Env = None,
    variables: Var = None,
    as_of: AsOf = None,
) -> None:
    """Show a record at each stage of a load, and where it changed or vanished."""
    from xltest.reports.terminal import count_lines, journey_lines

    with exiting():
        journey = xltest.trace_record(**context.params)
    show((count_lines if condition is None else journey_lines)(journey))


@app.command(epilog='Example: xltest status results.xlsx --accept DW-412 --since "2026-03-01 14:30"')
def status(
    copy: Annotated[Path, Argument(help="A filled copy.", show_default=False)],
    accept: Annotated[list[str] | None, Option(metavar="DEFECT", help="Waive the Fails with this Defect.")] = None,
    since: Since = None,
    config: Config = None,
) -> None:
    """The release gate: exit 0 only if every case is Pass or Skipped."""
    from xltest.reports.terminal import status_lines

    with exiting():
        gate = xltest.status(copy, accept=accept or (), since=since, config=config)
    show(status_lines(gate))
    raise typer.Exit(gate.exit_code)


@app.command(epilog="Example: xltest diff monday.xlsx tuesday.xlsx")
def diff(
    old: Annotated[Path, Argument(help="The earlier copy.", show_default=False)],
    new: Annotated[Path, Argument(help="The later copy.", show_default=False)],
    config: Config = None,
) -> None:
    """What broke, was fixed, appeared, vanished or slowed between two copies."""
    from xltest.model.results import Shift
    from xltest.reports.terminal import diff_lines

    with exiting():
        changes = xltest.diff(old, new, config=config)
    show(diff_lines(changes))
    raise typer.Exit(ExitCode.FAILED if any(change.shift is Shift.BROKE for change in changes) else ExitCode.PASSED)


@app.command(epilog="Example: xltest history results")
def history(
    folder: Annotated[Path | None, Argument(help="A folder of copies. Without one, the log table is read.")] = None,
    config: Config = None,
    env: Env = None,
) -> None:
    """Each case's verdicts and run times across runs."""
    from xltest.reports.terminal import history_lines

    with exiting():
        trends, notices = xltest.trends(folder, config=config, env=env)
    show(history_lines(trends, notices))
