"""Make workbooks, fill them, and look inside the result."""

import sqlite3
import zipfile
from contextlib import closing

import xlsxwriter
from openpyxl.worksheet.cell_range import CellRange
from openxml_audit import OpenXmlValidator

import xltest

VALIDATOR = OpenXmlValidator()
HEADER = ["ID", "Input", "Expected"]
CASES = [HEADER, ["T1", "select 1", 1], ["T2", "select 2", 2]]
ONE_FAILS = [*CASES[:2], ["T2", "select 2", 3]]


def make(path, rows=CASES, extra=None, **options):
    """One sheet called Cases. `extra(book, sheet)` adds whatever else it should have."""
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet("Cases")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        if extra:
            extra(book, sheet)
    return path


def merging(*refs):
    """An `extra` that merges cells and leaves their contents alone."""

    def extra(book, sheet):
        sheet.merge += [[area.min_row - 1, area.min_col - 1, area.max_row - 1, area.max_col - 1] for area in areas]

    areas = [CellRange(ref) for ref in refs]
    return extra


def rows_of(path):
    """The rows that xltest takes for cases."""
    return [each.case.row for each in xltest.check(path).cases]


def run(path, **options):
    """Run it on a database whose table t has one row, and prove the copy no less valid than the workbook."""
    database = path.with_name("data.db")
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript("create table if not exists t as select 1 as a")
    copy = path.with_stem(path.stem + "-copy")
    report = xltest.run(path, output=copy, db=f"default=sqlite:///{database}", **options)
    assert report.copy == copy
    assert not (found := faults(copy)) or found <= faults(path)
    return report


def fill(path, **options):
    return run(path, **options).copy


def faults(path):
    """All but the validator's advice that Excel will turn inline strings into shared ones when it next saves."""
    found = {error.description for error in VALIDATOR.validate(path).errors}
    return {fault for fault in found if "inline-string cell(s)" not in fault}


def parts(path):
    with zipfile.ZipFile(path) as package:
        return {name: package.read(name) for name in package.namelist()}


def rewrite(path, changes):
    """Give parts new bytes, or pass theirs through a function, or with None remove them."""
    content = parts(path)
    for name, change in changes.items():
        changed = change(content[name]) if callable(change) else change
        assert changed != content.get(name), f"{name} was not changed"
        content[name] = changed
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        for name, data in content.items():
            if data is not None:
                package.writestr(name, data)
    return path
