"""`xltest.init` and `xltest.generate`."""

from pathlib import Path
from typing import TYPE_CHECKING

from xltest.api import opening
from xltest.api.opening import AnyPath, Several

if TYPE_CHECKING:
    from xltest.authoring import Written


def init(folder: AnyPath = ".", *, checklist: bool = False) -> "Written":
    """Write a workbook from the template, settings and a tiny example. No file is overwritten."""
    from xltest import authoring

    return authoring.init(Path(folder), checklist=checklist)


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
    from xltest import authoring

    settings = opening.settings_for(opening.home_of(output, config), config, env, db)
    with opening.refusing(settings):
        return authoring.generate(
            Path(output),
            settings,
            tables=opening.listed(tables),
            mapping=Path(mapping) if mapping else None,
            test_data=test_data,
            source=source,
            target=target,
        )
