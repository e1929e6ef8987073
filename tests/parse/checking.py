"""Put rows through `xltest check`, and spell the sentences in which it says what they do."""

import tempfile
from pathlib import Path

import openpyxl

import xltest

SETTINGS = r"""
[connections.source]
url = "mysql://qa@localhost/crm"
[connections.target]
url = "sqlite:///target.db"
writable = true
[connections.twin]
url = "sqlite:///target.db"
[jobs.load]
command = ["etl", "${day}"]
figures = { rejected = 'Rejected: (\d+)' }
[jobs.spoon]
kind = "kettle"
file = "load.kjb"
[variables]
who = "O'Neil"
loaded = 7
rejected = 2
"""
SHEETS = {
    "Golden": [["id", "land"], ["3", "DE"]],
    "Names": [["Name", "Order Date"], ["Desk", "2026-03-01"], ["Lamp", None]],
    "Queries": [["Name", "SQL"], ["kept", "select * from stage where name <> '${who}'"]],
    "Variables": [["Name", "Value"], ["limit", "5 min"], ["since", "${today-1}"], ["who", "Nobody"], ["unset", None]],
    "Stages": [["Stage", "Input"], ["Feed", "File: feed.csv"], ["Router", "Table: stage"], ["Target", "final"]],
}
MANUAL = "Manual: nothing to run."
SKIPPED = "Skipped: its Run cell says no."
UNSAVED = "=CONCATENATE(A1,B1)"  # A formula that no program has worked out.
_COLUMNS = ["id", "purpose", "procedure", "input", "expected", "tolerance"]


def cases(*rows, settings=SETTINGS, sheets=SHEETS):
    """Each row is a dict of cells by column. With `step` it has no ID, and with `sheet` it is not on Cases."""
    columns = list(dict.fromkeys([*_COLUMNS, *(name for row in rows for name in row if name not in ("step", "sheet"))]))
    tables = {}
    for number, row in enumerate(rows, 1):
        row = row if row.get("step") else {"id": f"T{number}", "purpose": "A case", **row}
        header = [name.replace("_", " ") for name in columns]
        tables.setdefault(row.get("sheet", "Cases"), [header]).append([row.get(name) for name in columns])
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, lines in (tables | sheets).items():
        sheet = book.create_sheet(name)
        for number, line in enumerate(lines, 1):
            for column, value in enumerate(line, 1):
                if value and value[0] == "=" and value != UNSAVED:
                    sheet.cell(number, column, value).data_type = "s"
                elif value:
                    sheet.cell(number, column, value)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "checks").mkdir()
        (folder / "checks/orders.sql").write_text("select count(*) from orders;\n")
        (folder / "xltest.toml").write_text(settings)
        book.save(folder / "cases.xlsx")
        found = xltest.check(folder / "cases.xlsx").cases
    assert len(found) == len(rows)
    return found


def case(input="", expected="", **cells):
    return cases({"input": input, "expected": expected, **cells})[0]


def assert_meanings(pairs, **how):
    """Pairs of a row and how its meaning starts, all in one workbook."""
    rows, starts = zip(*pairs, strict=True)
    found = [each.meaning for each in cases(*rows, **how)]
    assert [each for each in zip(rows, starts, found, strict=True) if not each[2].startswith(each[1])] == []


def query(text, on="target"):
    return f"`{' '.join(text.split())}` on {on}"


def table(name, on="target"):
    return f"the table {name} on {on}"


def runs(*texts, on="target"):
    return f"Runs {', then runs '.join(query(text, on) for text in texts)}."


def reads(source):
    return f"Reads {source}."


def compares(source, target):
    return f"Compares {source} with {target}."
