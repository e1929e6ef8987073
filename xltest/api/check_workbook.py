"""`xltest.check`: how each row was understood and what is wrong, without running anything."""

from collections.abc import Mapping
from pathlib import Path

from xltest import runner
from xltest.api import first_steps
from xltest.api.first_steps import AnyPath, Several
from xltest.api.output_files import vet_report, write_report
from xltest.model.checked import Checked
from xltest.runner.dry_run import DryRun
from xltest.sources.reader import Sources


def check(
    workbook: AnyPath,
    *,
    config: AnyPath | None = None,
    env: str | None = None,
    db: Several = (),
    variables: Mapping[str, object] | None = None,
    connect: bool = False,
    json: AnyPath | None = None,
) -> Checked:
    """With `connect`, also try each connection and have its database verify each query."""
    settings = first_steps.settings_for(first_steps.home_of(workbook, config), config, env, db, variables)
    with first_steps.refusing(settings):
        if connect:
            settings.require("connections", "variables", "folders")
        suite = first_steps.open_book(Path(workbook), settings).suite
        read = first_steps.cases_of(suite, settings)
        runner.require_variables_named(variables or (), read, suite, settings)
        if json:
            inputs = [Path(workbook), settings.path, *first_steps.files_read(read, suite, settings, None)]
            vet_report("--json", Path(json), inputs)
        with Sources(settings, suite) as sources:
            dry_run = DryRun(first_steps.context_for(sources, None))
            connections = dry_run.connect() if connect else {}
            cases = tuple(map(dry_run.understand, read))
        checked = Checked(suite.tables, cases, suite.notices, connections, suite.unused)
        if json:
            from xltest.reports.json import check_json

            write_report(Path(json), check_json(checked))
        return checked
