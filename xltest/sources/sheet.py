"""Rows from the tester's own workbook: a sheet, or a table typed into a cell."""

from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal

from msgspec.structs import replace

from xltest.model.clock_formulas import STALE
from xltest.model.problems import CannotCheck
from xltest.model.sheets import Entry, Sheet, Stored
from xltest.model.sides import TypedTable
from xltest.model.table import Column, Table
from xltest.sources.files.columns import named
from xltest.sources.files.header_and_trailer import watched
from xltest.table.collect import collect
from xltest.workspace import Workspace


def read_sheet(sheet: Sheet, space: Workspace) -> Table:
    header, entries = sheet.table()
    if not header:
        raise CannotCheck(f"The sheet '{sheet.name}' is empty. It needs a row of column names.")
    values = ([entry and _value(entry) for entry in row] for row in entries)
    rows = collect(header, [list(watched(values, [header], f"The sheet '{sheet.name}'", space))], space, whole=True)
    return named(replace(rows, from_file=True), f"The sheet '{sheet.name}'", space)


def read_typed(table: TypedTable, space: Workspace) -> Table:
    """Its values are text, like a CSV file's. An empty one, or the word NULL, is NULL."""
    values = [[None if text in ("", "NULL") else text for text in row] for row in table.rows]
    if any(len(row) != len(table.header) for row in values):
        raise CannotCheck("Each line of a typed table needs as many values as its first line has names.")
    rows = collect([*map(Column, table.header)], [values], space, whole=True)
    return named(replace(rows, from_file=True), "The typed table", space)


def unusable(cell: str, error: str | None) -> CannotCheck:
    if error:
        return CannotCheck(f"{cell} holds the error {error}. Mend it, or empty the cell.")
    return CannotCheck(f"{cell} is a formula with no saved value. Open the workbook in Excel and save it.")


def _value(entry: Entry) -> object:
    text = entry.text
    # Excel has dates that no calendar has, and those stay text.
    with suppress(ValueError, ArithmeticError):
        match entry.stored:
            case Stored.NUMBER:
                return float(text) if "." in text else int(text)
            case Stored.PERCENT:
                return float(Decimal(text.removesuffix("%")).scaleb(-2))
            case Stored.BOOLEAN:
                return text == "TRUE"
            case Stored.DATE:
                return datetime.fromisoformat(text) if ":" in text else date.fromisoformat(text)
            case Stored.TIME:
                hours, minutes, seconds = map(float, text.lstrip("-").split(":"))
                return timedelta(hours=hours, minutes=minutes, seconds=seconds) * (-1 if text[0] == "-" else 1)
            case Stored.STALE:
                raise CannotCheck(f"{entry.at} {STALE} Open the workbook in Excel and save it.")
            case Stored.UNSAVED | Stored.ERROR:
                raise unusable(str(entry.at), text if entry.stored is Stored.ERROR else None)
    return text
