"""The cells of the Stages sheet, by column."""

from xltest.model.faults import is_blank
from xltest.model.problems import CannotCheck
from xltest.model.sheets import Entry, Suite
from xltest.parse.variables import find_column
from xltest.table.find_header import named_columns

_HEADERS = {
    "stage": ("stage", "stage_name", "name", "step"),
    "input": ("input", "query", "sql", "table"),
    "connection": ("connection",),
    "map": ("map",),
    "options": ("options",),
}


def stage_rows(suite: Suite) -> list[dict[str, Entry]]:
    if (sheet := suite.sheet("Stages")) is None:
        raise CannotCheck("The workbook has no Stages sheet. Add one, with the columns Stage and Input.")
    header, rows = named_columns(sheet)
    columns = {name: at for name, spellings in _HEADERS.items() if (at := find_column(header, spellings)) is not None}
    if not rows or "stage" not in columns or "input" not in columns:
        raise CannotCheck("The Stages sheet needs the columns Stage and Input, and a row for each stage.")
    found = [
        {name: entry for name, at in columns.items() if (entry := row[at]) and not is_blank(entry.text)} for row in rows
    ]
    return [row for row in found if row]
