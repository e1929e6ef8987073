import re
import zipfile
from datetime import date
from hashlib import sha256

import openpyxl
import pytest

from tests.history.desk import BROKEN, BY_HAND, FAILING, PASSING, PROSE, SHOP, lines_of, turn_over
from tests.support import through_libreoffice, write_workbook

HEADER = ["ID", "Input", "Expected", "Requirement", "Tags", "Status"]
AWKWARD = {
    "Bob's cases": [
        HEADER,
        ["A1", *PASSING, "1.1", "smoke", "Passed"],
        ["A2", *FAILING, "1.10", "Smoke, load"],
        ["", *PASSING],
        HEADER,
        ["Total passed", "", "", "", "", "Passed"],
        ["A3", *BY_HAND, 'R*; "R2"', "load", "  ok "],
        ["A4", *BY_HAND, "R2", "", "????"],
        ["A5", *PROSE, "FILTER(x)"],
        [],
        ["Legend", "", "", "", "", "Failed"],
    ],
    'No #2 & "more"!': [HEADER[:3], ["B1", *BROKEN], ["B2", *BY_HAND], ["B3", *PASSING]],
}


def summary(path):
    return lines_of(path, "xltest Summary")


def recalculated(desk, path):
    """Saving through openpyxl drops every saved value, so LibreOffice has to work each one out."""
    blank = desk.edit(path, lambda sheet: None, "xltest Summary")
    return summary(through_libreoffice(blank, desk.folder / "saved"))


def totals(lines):
    start = next(number for number, line in enumerate(lines) if line[1:2] == ["Cases"])
    return {line[0]: line[1] for line in lines[start + 1 : start + 10] if line[1]}


def rounded(lines):
    return [[round(value, 9) if isinstance(value, float) else value for value in line] for line in lines]


def test_saved_values_are_what_the_formulas_give(desk):
    copy = desk.run(write_workbook(desk.workbook, AWKWARD)).copy
    lines = summary(copy)
    assert lines[2] == ["Not ready: 4 of 9 passed, 1 failed, 4 still open"]
    assert totals(lines) == {"Pass": 4, "Fail": 1, "Error": 1, "Review": 1, "Manual": 1, "No verdict": 1, "Total": 9}
    for coverage in (
        ["1.1", 1, 1, 0],
        ["1.10", 2, 1, 1],
        ["R*", 1, 1, 0],
        ["smoke", 3, 2, 1],
        ['No #2 & "more"!', 3, 1, 0],
    ):
        assert coverage in [line[:4] for line in lines]
    assert rounded(recalculated(desk, copy)) == rounded(lines)


def test_it_follows_typed_verdicts_and_a_sort(desk):
    rows = [["A1", *PASSING, "R1"], ["A2", *PROSE, "R1"], ["A3", *BY_HAND, "R2"], ["A4", *BY_HAND, "R3"]]
    copy = desk.run(write_workbook(desk.workbook, {"Cases": [HEADER, *rows]})).copy
    for row, word in enumerate(["Pass", "passed ", "OK", "Skipped"], 1):
        copy = desk.type(copy, row, Status=word)

    def sort(sheet):
        turn_over(sheet)
        sheet.delete_rows(2)

    lines = recalculated(desk, desk.edit(copy, sort))
    assert lines[2] == ["Ready: 3 of 4 passed, 1 skipped"]
    for start in (["R1", 2, 2, 0, 0], ["R3", 1, 0, 0, 1], ["A2", "passed "], ["A4", "Skipped"]):
        assert start in [line[: len(start)] for line in lines]


def test_a_pass_typed_over_a_fail_does_not_make_it_ready(desk):
    lines = recalculated(desk, desk.type(desk.copy(FAILING, PASSING), 1, Status="Pass"))
    assert lines[2] == ["Not ready: xltest has not passed 1 automated case. 2 of 2 passed"]


def test_skipped_typed_over_a_review_does_not_make_it_ready(desk):
    copy = desk.copy(PROSE, PASSING)
    banners = [recalculated(desk, desk.type(copy, 1, Status=word))[2][0] for word in ("Skipped", "Pass")]
    assert banners == ["Not ready: 1 of 2 passed, 1 skipped", "Ready: 2 of 2 passed"]


def test_merged_verdicts_error_values_and_forms_are_counted_as_they_show(desk):
    form = [["Test Case ID", "F1"], ["Purpose", "Count"], ["Input", PASSING[0]], ["Expected", "3"]]
    rows = [
        ["A1", *PASSING, "R1"],
        ["", *FAILING],
        ["A2", *BY_HAND, "R2"],
        ["A3", *PASSING, "R1", "", "Pass"],
        ["A4", *PASSING, "", "", "Pass"],
    ]

    def spoil(sheet):
        sheet.merge_cells("F2:F3")
        sheet["F4"] = sheet["D4"] = "#N/A"

    copy = desk.run(desk.edit(write_workbook(desk.workbook, {"Cases": [HEADER, *rows], "Form": form}), spoil)).copy
    assert totals(summary(copy)) == {"Pass": 3, "Fail": 2, "No verdict": 1, "Total": 6}
    again = recalculated(desk, copy)
    assert totals(again) == totals(summary(copy))
    assert ["R1", 3, 1, 2] in [line[:4] for line in again]


def test_rows_left_out_are_counted_apart(desk):
    lines = summary(desk.run(desk.copy(PASSING, PASSING, FAILING), only="T1").copy)
    start = lines.index(["Verdict", "Cases", "This run", "Left out"])
    assert lines[start + 1 : start + 3] == [["Pass", 2, 1, 1], ["Fail", 1, 0, 1]]


def test_verdicts_that_were_left_as_they_were_make_it_ready_only_if_they_still_count(desk):
    desk.sql(SHOP, "other.db")
    copy = desk.copy(PASSING, PASSING)
    copies = [
        desk.run(copy, only="T1", since=date.min),
        desk.run(copy, only="T1"),
        desk.run(desk.type(copy, 2, Expected="4"), only="T1", since=date.min),
        desk.run(copy, only="T1", since=date.min, db=f"target=sqlite:///{desk.folder}/other.db"),
        desk.run(desk.type(desk.workbook, 2, Status="Pass"), only="T1"),
    ]
    assert [summary(each.copy)[2][0].partition(":")[0] for each in copies] == ["Ready", *["Not ready"] * 4]


def test_it_links_to_each_failure_and_says_what_was_run(desk):
    copy = desk.copy(PASSING, FAILING)
    sheet = openpyxl.load_workbook(copy)["xltest Summary"]
    links = [(cell.value, cell.hyperlink.location) for row in sheet.iter_rows() for cell in row if cell.hyperlink]
    assert links[:2] == [("T2", "'Cases'!G3"), ("Evidence", "'xltest Evidence'!A3")]
    assert ["Input SHA-256", sha256(desk.workbook.read_bytes()).hexdigest()] in summary(copy)
    with zipfile.ZipFile(copy) as package:
        [chart] = [package.read(name).decode() for name in package.namelist() if re.search(r"charts/[^/]+xml$", name)]
    assert re.findall(r"<c:v>(\d+)</c:v>", chart) == list("11000000")


@pytest.mark.parametrize("sheets", [1, 150])
def test_no_formula_is_longer_than_excel_allows(desk, sheets):
    rows = [[f"A{number}", *BY_HAND, "R1", f"all, only{number}"] for number in range(300 // sheets)]
    copy = desk.run(write_workbook(desk.workbook, {f"Sheet {n}": [HEADER, *rows] for n in range(sheets)})).copy
    cells = openpyxl.load_workbook(copy)["xltest Summary"].iter_rows(values_only=True)
    assert max(len(str(value)) for row in cells for value in row) < 8192
    assert totals(summary(copy)) == {"Manual": 300, "Total": 300}
    assert ["and 250 more, on the case sheets"] in summary(copy)
