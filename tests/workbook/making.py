"""Make workbooks, fill them, and look inside the result."""

import zipfile
from datetime import datetime
from io import BytesIO

import xlsxwriter
from openpyxl.worksheet.cell_range import CellRange
from openxml_audit import OpenXmlValidator

from xltest.model.problems import Cell
from xltest.model.sheets import EVIDENCE_SHEET, RECORD_SHEET, SUMMARY_SHEET, Filling
from xltest.model.verdicts import Verdict
from xltest.workbook import open_workbook

VALIDATOR = OpenXmlValidator()
WHEN = datetime(2026, 3, 1, 10, 30, 15)
HEADER = ["ID", "Input", "Expected"]
CASES = [HEADER, ["T1", "select 1", 1], ["T2", "select 2", 2]]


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


def donor():
    packed = BytesIO()
    with xlsxwriter.Workbook(packed) as book:
        summary = book.add_worksheet(SUMMARY_SHEET)
        summary.set_column(0, 0, 30, book.add_format({"italic": True}))
        summary.write("A1", 'Totals s="1" <c r="A1" s="1">', book.add_format({"bold": True, "bg_color": "#112233"}))
        summary.write_formula("A3", "=1+1", None, 2)
        summary.write_url("A4", f"internal:'{EVIDENCE_SHEET}'!A1", string="Evidence")
        red = book.add_format({"font_color": "#AA0000"})
        summary.conditional_format("A3", {"type": "cell", "criteria": ">", "value": 1, "format": red})
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": [SUMMARY_SHEET, 2, 0, 2, 0], "values_data": [2]})
        summary.insert_chart("C2", chart)
        book.add_worksheet(EVIDENCE_SHEET).write("A1", "select 1")
        record = book.add_worksheet(RECORD_SHEET)
        record.write("A1", "version")
        record.hide()
    return packed.getvalue()


def fillings(book, *verdicts, actual="3 rows"):
    """A filling for each row in turn. With no verdicts every row passes, and None leaves a row out."""
    rows = book.suite.rows
    return [
        Filling(row.sheet, row.row, Verdict(verdict), actual, WHEN, 1.25, Cell(EVIDENCE_SHEET, "A1"))
        for row, verdict in zip(rows, verdicts or ["Pass"] * len(rows), strict=True)
        if verdict
    ]


def fill(path, *verdicts, actual="3 rows", given=None):
    """Write a copy beside the workbook, and prove it no less valid than the workbook."""
    book = open_workbook(path)
    copy = path.with_stem(path.stem + "-copy")
    copy.write_bytes(book.fill(fillings(book, *verdicts, actual=actual), given or donor()))
    assert not (found := faults(copy)) or found <= faults(path)
    return copy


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
