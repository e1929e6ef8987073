"""For the tests of two routes that must agree, which a workbook cannot choose between."""

from msgspec.structs import replace

from xltest.compare.comparison import Task, compare
from xltest.model.cases import Case, Pairing
from xltest.model.sheets import CaseRow
from xltest.model.table import Column, Kind, OnDisk, Table
from xltest.parse.modifiers import read_tolerance
from xltest.table.column import relation


def table(header, *data, **more):
    """table("id:i name", ("1", "a")): a column is its name and its kind's letter, and is text without one."""
    columns = [each.partition(":") for each in header.split()]
    head = tuple(row if isinstance(row, tuple) else (row,) for row in data)
    return Table(tuple(Column(name, Kind(kind or "t")) for name, _, kind in columns), len(head), head, **more)


def on_disk(rows):
    """As DuckDB has them, with no file of lines behind them."""
    return replace(rows, storage=OnDisk(relation(rows)))


def compared(space, source, target, key="", tolerance="", ignore=(), **more):
    case = Case(CaseRow("Cases", 2, "T1", "T1", {}), "", pairing=Pairing(tuple(key.split()), ignore=ignore), **more)
    return compare(Task(source, target, read_tolerance(tolerance)), case, space)
