"""Read rows as xltest would, without a workbook or a database."""

import tempfile
from datetime import date
from pathlib import Path

from tests.parse.checking import SETTINGS, SHEETS
from xltest.model.problems import CannotCheck, Cell
from xltest.model.sheets import CaseRow, CaseTable, Entry, Field, Sheet, Suite
from xltest.parse import Variables, bind, read_cases
from xltest.settings import load_settings

TODAY = date(2026, 3, 10)


def settings_from(text):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "xltest.toml").write_text(text)
        return load_settings(Path(folder))


settings = settings_from(SETTINGS)


def entry(sheet, ref, value):
    """A value is text, or text and how it is stored."""
    return Entry(Cell(sheet, ref), *((value,) if isinstance(value, str) else value))


def suite_of(*rows, sheets=SHEETS):
    """Each row is a dict of fields, with `id`, `case` and `sheet` if they matter."""
    found = []
    for number, row in enumerate(rows, 1):
        row = dict(row)
        name, sheet = row.pop("id", f"T{number}"), row.pop("sheet", "Cases")
        case = row.pop("case", name)
        letters = {field: chr(ord("A") + at) for at, field in enumerate(Field)}
        entries = {
            Field(key): entry(sheet, f"{letters[key]}{number + 1}", value) for key, value in row.items() if value
        }
        found.append(CaseRow(sheet, number + 1, name, case, entries))
    grids = {
        name.lower(): Sheet(
            name,
            {
                number: {at: entry(name, f"{chr(64 + at)}{number}", value) for at, value in enumerate(line, 1) if value}
                for number, line in enumerate(lines, 1)
            },
        )
        for name, lines in sheets.items()
    }
    table = CaseTable("Cases", 1, {}, {}, tuple(found))
    return Suite((table,), ("Cases", *sheets), lambda name: grids.get(name.lower()))


def read_sql(path):
    if path != "checks/orders.sql":
        raise CannotCheck(f"There is no file {path}.")
    return "select count(*) from orders;\n"


def cases(*rows, settings=settings, sheets=SHEETS):
    return read_cases(suite_of(*rows, sheets=sheets), settings, read_sql)


def case(input="", expected="", **fields):
    return cases({"input": input, "expected": expected, **fields})[0]


def variables(**values):
    return Variables(suite_of(), settings, TODAY).with_values(values)


def bound(input, expected="", **values):
    """The case with these values, which an earlier row saved."""
    savers = [{"input": f"select 1\nSave as: {name}"} for name in values]
    found = cases(*savers, {"input": input, "expected": expected})[-1]
    assert not found.problems
    return bind(found, variables(**values))
