"""A table typed into a cell with `|`, header first."""

from collections.abc import Callable, Sequence
from typing import Self

from msgspec.structs import replace

from xltest.model.faults import Fault
from xltest.model.table import Column, Table
from xltest.model.variables import VARIABLE
from xltest.sources.source import Names, Request, Source, Variables
from xltest.table.collect import collect
from xltest.values.numbers import show_count


class TypedTable(Source, frozen=True):
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]

    @classmethod
    def recognises(cls, text: str, names: Names) -> bool:
        return "|" in text and "\n" in text

    @classmethod
    def parse(cls, text: str, names: Names, connection: Callable[[], str]) -> "TypedTable":
        return read_typed_table(text.split("\n"))

    def fill(self, variables: Variables) -> Self:
        rows = tuple(
            tuple(VARIABLE.sub(lambda found: variables.value(found[1]) or "", cell) for cell in row)
            for row in self.rows
        )
        return replace(self, header=tuple(map(variables.fill, self.header)), rows=rows)

    def describe(self) -> str:
        return f"a typed table of {show_count(len(self.rows))}"

    def read(self, request: Request) -> Table:
        """Its values are text, like a CSV file's. An empty one, or the word NULL, is NULL."""
        from xltest.sources.files.columns import named

        values = [[None if text in ("", "NULL") else text for text in row] for row in self.rows]
        rows = collect([*map(Column, self.header)], [values], request.space, whole=True)
        return named(replace(rows, from_file=True), "The typed table", request.space)


def read_typed_table(lines: Sequence[str]) -> TypedTable:
    lines = [line.strip() for line in lines if not is_rule(line)]
    framed = lines[0].startswith("|"), lines[0].endswith("|")
    header, *rows = (_cells(line, *framed) for line in lines)
    if not all(header):
        raise Fault("A column of the typed table has no name.", "Its first line names every column.", lines[0])
    for line, row in zip(lines[1:], rows, strict=True):
        if len(row) != len(header):
            message = f"This line of the typed table has {len(row)} values, and its header has {len(header)}."
            raise Fault(message, "Put a | between every two values, empty ones too.", line)
    return TypedTable(header, tuple(rows))


def is_rule(line: str) -> bool:
    """The `---|---` under a header that was pasted from a database console."""
    return "--" in line and not line.strip("-+|:= \t")


def _cells(line: str, left: bool, right: bool) -> tuple[str, ...]:
    line = line.removeprefix("|" * left).removesuffix("|" * right)
    return tuple(cell.strip() for cell in line.split("|"))
