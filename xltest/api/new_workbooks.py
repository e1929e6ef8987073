"""`xltest.init` and `xltest.generate`."""

from pathlib import Path
from typing import TYPE_CHECKING

from xltest.api import first_steps
from xltest.api.first_steps import AnyPath, Several

if TYPE_CHECKING:
    from xltest.generator import Written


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
