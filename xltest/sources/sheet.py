"""A sheet of the tester's own workbook."""

from collections.abc import Callable, Sequence

from xltest.grammar.operands import without_quotes
from xltest.model.faults import Fault
from xltest.model.problems import did_you_mean
from xltest.model.sheets import Suite
from xltest.model.table import Table
from xltest.sources.source import Names, Request, Source, Variables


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

    def fill(self, variables: Variables) -> "SheetName":
        return SheetName(variables.fill(self.name))

    def describe(self) -> str:
        return f"the sheet {self.name}"

    def read(self, request: Request) -> Table:
        from xltest.sources.files.xlsx import read_sheet

        return read_sheet(request.reader.sources.sheet(self.name), request.space)

    def sheets(self) -> Sequence[str]:
        return (self.name,)
