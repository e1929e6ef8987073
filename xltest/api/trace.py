"""`xltest.trace_record`."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path

from xltest import runner
from xltest.api import first_steps
from xltest.api.first_steps import AnyPath, Several
from xltest.model.observations import Journey
from xltest.sources.reader import Sources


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
            return runner.trace_record(condition, stop_at, first_steps.context_for(sources, as_of))
