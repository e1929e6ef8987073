"""A tester at work: a small shop's database, a workbook, and the copies that runs make of it."""

import base64
import sqlite3
import zlib
from contextlib import closing
from itertools import count

import openpyxl

import xltest
from tests.support import write_workbook

HEADER = ["ID", "Purpose", "Input", "Expected", "Run", "Defect", "Status", "Actual Results", "Executed At"]
SHOP = """
create table items (id integer, name text, price integer);
insert into items values (1, 'Desk', 120), (2, 'Chair', 45), (3, 'Lamp', 20);
"""
PASSING = ("select count(*) from items", "3")
FAILING = ("select * from items where price > 100", "No rows")
BROKEN = ("select * from nowhere", "No rows")
PROSE = ("select name, price from items", "Prices agree with the catalogue")
BY_HAND = ("Open the shop's page", "It shows three items")


class Desk:
    def __init__(self, folder):
        self.folder = folder
        self.workbook = folder / "cases.xlsx"
        self._numbers = count(1)
        self.sql(SHOP)
        self.settings()

    def settings(self, before="", after=""):
        (self.folder / "xltest.toml").write_text(f'{before}\n[connections.target]\nurl = "sqlite:///shop.db"\n{after}')

    def sql(self, script, name="shop.db"):
        with closing(sqlite3.connect(self.folder / name)) as connection:
            connection.executescript(script)

    def cases(self, *rows, ids=True, **sheets):
        """Rows from Input on, which get the IDs T1, T2 and so on."""
        table = [HEADER, *([f"T{number}", f"Case {number}", *row] for number, row in enumerate(rows, 1))]
        return write_workbook(self.workbook, {"Cases": [row[not ids :] for row in table], **sheets})

    def run(self, workbook=None, **options):
        return xltest.run(workbook or self.workbook, output=self.new_path(), **options)

    def copy(self, *rows, **how):
        return self.run(self.cases(*rows, **how)).copy

    def new_path(self):
        return self.folder / f"copy{next(self._numbers)}.xlsx"

    def edit(self, path, change, sheet="Cases"):
        """Save a changed workbook under a new name."""
        book = openpyxl.load_workbook(path)
        change(book[sheet])
        book.save(edited := self.new_path())
        return edited

    def type(self, path, row, **cells):
        """Type into the nth case's cells, named by their headers."""

        def change(sheet):
            headers = [cell.value for cell in sheet[1]]
            for header, value in cells.items():
                sheet.cell(row + 1, headers.index(header.replace("_", " ")) + 1).value = value

        return self.edit(path, change)


def verdicts(report):
    return [str(result.verdict) for result in report.results]


def turn_over(sheet):
    """Sort the cases into the opposite order, and insert an empty row above them."""
    rows = list(sheet.iter_rows(min_row=2, values_only=True))
    sheet.delete_rows(2, len(rows))
    for number, row in enumerate(reversed(rows), 3):
        for column, value in enumerate(row, 1):
            sheet.cell(number, column, value)


def lines_of(path, sheet):
    """The saved values of each row that has any."""
    rows = openpyxl.load_workbook(path, data_only=True)[sheet].iter_rows(values_only=True)
    return [values for row in rows if (values := [value for value in row if value not in (None, "")])]


def record_of(path):
    """The JSON in the hidden sheet, unpacked as the manual says."""
    cells = [cell.value for cell in openpyxl.load_workbook(path)["xltest"]["A"][2:] if cell.value]
    return zlib.decompress(base64.b64decode("".join(cells))).decode()
