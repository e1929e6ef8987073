"""`xltest.check`, `trace_record`, `init` and `generate`: the commands on a workbook that fill no copy."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from xltest.api import first_steps
from xltest.api.first_steps import AnyPath, Several
from xltest.api.outputs import vet_report, write_report
from xltest.model.observations import Journey
from xltest.model.results import Checked
from xltest.runner import case_run
from xltest.runner.dry_run import require_variables_named, try_connections, understand
from xltest.sources.reader import Sources

if TYPE_CHECKING:
    from xltest.generator import Written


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
        require_variables_named(variables or (), read, suite, settings)
        if json:
            inputs = [Path(workbook), settings.path, *first_steps.files_read(read, suite, settings, None)]
            vet_report("--json", Path(json), inputs)
        with Sources(settings, suite) as sources:
            context = first_steps.context_for(sources, None)
            connections = try_connections(context) if connect else {}
            cases = tuple(understand(read, context, connections if connect else None))
        checked = Checked(suite.tables, cases, suite.notices, connections, suite.unused)
        if json:
            from xltest.reports.json import check_json

            write_report(Path(json), check_json(checked))
        return checked


def trace_record(
    workbook: AnyPath,
    condition: str | None = None,
    *,
    stop_at: str | None = None,
    config: AnyPath | None = None,
    env: str | None = None,
    db: Several = (),
    variables: Mapping[str, object] | None = None,
    as_of: date | None = None,
) -> Journey:
    """The record that meets `condition` at each stage of the Stages sheet, or with none each stage's row count."""
    settings = first_steps.settings_for(first_steps.home_of(workbook, config), config, env, db, variables)
    with first_steps.refusing(settings):
        settings.require("connections", "variables", "folders")
        with Sources(settings, first_steps.open_book(Path(workbook), settings, cases=False).suite) as sources:
            return case_run.trace_record(condition, stop_at, first_steps.context_for(sources, as_of))


def init(folder: AnyPath = ".", *, checklist: bool = False) -> "Written":
    """Write a workbook from the template, settings and a tiny example. No file is overwritten."""
    from xltest import generator

    return generator.init(Path(folder), checklist=checklist)


def generate(
    output: AnyPath = "cases.xlsx",
    *,
    tables: Several = (),
    mapping: AnyPath | None = None,
    test_data: str | None = None,
    source: str | None = None,
    target: str | None = None,
    config: AnyPath | None = None,
    env: str | None = None,
    db: Several = (),
) -> "Written":
    """Write cases from the connections' schemas or a mapping sheet, or a table's test data. No file is overwritten."""
    from xltest import generator

    settings = first_steps.settings_for(first_steps.home_of(output, config), config, env, db)
    with first_steps.refusing(settings):
        return generator.generate(
            Path(output),
            settings,
            tables=first_steps.listed(tables),
            mapping=Path(mapping) if mapping else None,
            test_data=test_data,
            source=source,
            target=target,
        )
