"""A sheet of the tester's own workbook."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Self

from msgspec.structs import replace

from xltest.grammar.operands import without_quotes
from xltest.model.clock_formulas import STALE
from xltest.model.faults import Fault
from xltest.model.problems import CannotCheck, did_you_mean
from xltest.model.sheets import Entry, Sheet, Stored, Suite
from xltest.model.table import Table
from xltest.sources.source import Names, Request, Source, Variables
from xltest.table.collect import collect
from xltest.workspace import Workspace


class SheetName(Source, frozen=True):
    labels = ("sheet",)

    name: str

    @classmethod
    def parse(cls, text: str, names: Names, connection: Callable[[], str]) -> "SheetName":
        return cls.named(text, names.suite)

    @classmethod
    def named(cls, text: str, suite: Suite) -> "SheetName":
        name = without_quotes(text)
        known = {each.strip().casefold(): each for each in suite.sheet_names}
        if found := known.get(name.casefold()) or ("${" in name and name):
            return cls(found)
        raise Fault(f"There is no sheet '{name[:60]}'.", did_you_mean(name[:60], suite.sheet_names), name)

    def fill(self, variables: Variables) -> Self:
        return replace(self, name=variables.fill(self.name))

    def describe(self) -> str:
        return f"the sheet {self.name}"

    def read(self, request: Request) -> Table:
        return read_sheet(request.reader.sources.sheet(self.name), request.space)

    def sheets(self) -> Sequence[str]:
        return (self.name,)


def read_sheet(sheet: Sheet, space: Workspace) -> Table:
    from xltest.sources.files.columns import named
    from xltest.sources.files.header_and_trailer import watched

    header, entries = sheet.table()
    if not header:
        raise CannotCheck(f"The sheet '{sheet.name}' is empty. It needs a row of column names.")
    values = ([entry and _value(entry) for entry in row] for row in entries)
    rows = collect(header, [list(watched(values, [header], f"The sheet '{sheet.name}'", space))], space, whole=True)
    return named(replace(rows, from_file=True), f"The sheet '{sheet.name}'", space)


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
