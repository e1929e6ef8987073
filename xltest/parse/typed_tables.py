"""A table typed into a cell with `|`, header first."""

from collections.abc import Sequence

from xltest.model.faults import Fault
from xltest.model.sides import TypedTable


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
