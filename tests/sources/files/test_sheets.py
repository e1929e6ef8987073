"""A sheet of the tester's workbook and the same sheet in an xlsx file give the same rows."""

from datetime import date, datetime, time, timedelta

import openpyxl
import xlsxwriter

import xltest
from tests.support import write_workbook

BEDS = [["id", "bed"], [1, "a"], [2, "b"]]
SHOWN = [("id", "bed"), ("1", "a"), ("2", "b")]
# A sheet's cells, and the rows that they give or words of the error.
LAYOUTS = [
    ([["Beds in use"], [], *([None, *row] for row in BEDS)], SHOWN),
    ([["# beds", "v2"], [*BEDS[0], "ward"], [1, "a", "E"]], [("id", "bed", "ward"), ("1", "a", "E")]),
    ([["#beds"], *BEDS], SHOWN),
    ([["Beds"], ["By", "Kim"], [], [*BEDS[0], "ward"], [1, "a", "E"]], [("id", "bed", "ward"), ("1", "a", "E")]),
    ([["Beds in use"], BEDS[0], [1], [2], [3]], [SHOWN[0], ("1", None), ("2", None), ("3", None)]),
    ([["Our markets"], [], ["code"], ["DE"]], [("code",), ("DE",)]),
    ([["code"], [], ["DE"], ["FR"]], [("code",), ("DE",), ("FR",)]),
    ([["id", None, "bed"], [1, "x", "a"]], [("id", "column 2", "bed"), ("1", "x", "a")]),
    ([["id", None, "bed"], [1, None, "a", " "], [2, None, "b"]], SHOWN),
    ([["id", "sum"], [0.1 + 0.2, 12345678901234.56]], [("id", "sum"), ("0.3", "12345678901234.56")]),
    ([*BEDS, [3, "c", "spare"]], "row 4: column 3 has a value but no name"),
    ([["code"], ["DE", "spare"], ["FR"]], "row 2: column 2 has a value but no name"),
    ([["id", "bed"], ["p", "a"], [], ["q", "b", "spare"], ["r", "c"]], "row 4: column 3 has a value but no name"),
]


def test_the_header_is_found_alike(project, shown):
    sheets = {f"S{number}": cells for number, (cells, _) in enumerate(LAYOUTS)}
    for name, cells in sheets.items():
        write_workbook(project.folder / f"{name}.xlsx", {name: cells})
    rows = [(f"Source: Sheet: {name}\nTarget: {name}.xlsx", "Look at it") for name in sheets]
    rows += [(f"File: {name}.xlsx", "Look at it") for name in sheets]
    results = project.run(*rows, sheets=sheets)
    for result, (_, expected) in zip(results, LAYOUTS * 2, strict=True):
        assert expected in result.actual if isinstance(expected, str) else shown(result) == expected


def test_a_line_break_keeps_its_carriage_return(project):
    project.file("crlf.csv", 'id,note\n1,"a\r\nb"\n')
    project.file("lf.csv", 'id,note\n1,"a\nb"\n')
    targets = ["data.xlsx", "crlf.csv", "lf.csv"]
    cases = [
        ["ID", "Input", "Expected"],
        *([each, f"Source: Sheet: Data\nTarget: {each}", "Match"] for each in targets),
    ]
    data = {"Data": [["id", "note"], [1, "a\r\nb"]]}
    for name, sheets in ("data.xlsx", data), ("cases.xlsx", {"Cases": cases, **data}):
        with xlsxwriter.Workbook(project.folder / name) as book:
            for title, rows in sheets.items():
                sheet = book.add_worksheet(title)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
    assert [each.verdict for each in xltest.run(project.workbook).results] == ["Pass", "Pass", "Fail"]


def test_a_cell_keeps_its_type(project, shown):
    values = ["007", 3, 0.1, 0.125, False, date(2026, 3, 1), datetime(2026, 3, 1, 10, 30), time(2, 30)]
    cells = [[*"abcdefghi"], [*values, timedelta(hours=26.5)]]
    texts = ("007", "3", "0.1", "0.125", "false", "2026-03-01", "2026-03-01 10:30:00", "02:30:00", "26:30:00")
    # The text 007 differs from 7, while the others equal any spelling of their value.
    spelt = "a,b,c,d,e,f,g,h,i\n{},3.0,0.10,.125,0,01-Mar-2026,2026-03-01T10:30:00,02:30:00,26:30:00\n"
    project.file("same.csv", spelt.format("007"))
    project.file("other.csv", spelt.format("7"))
    write_workbook(project.folder / "a.xlsx", {"Data": cells, "Sheet2": [], "Notes": [["Read me"]]})
    targets = [("same.csv", "Look at it"), ("same.csv", "Match"), ("other.csv", "Match")]
    sources = ["Sheet: Data", "a.xlsx"]
    project.cases(*((f"Source: {s}\nTarget: {t}", expected) for t, expected in targets for s in sources), Data=cells)
    for path in project.workbook, project.folder / "a.xlsx":
        book = openpyxl.load_workbook(path)
        book["Data"]["D2"].number_format = "0.0%"
        book.save(path)
    results = xltest.run(project.workbook).results
    assert [shown(each)[1] for each in results[:2]] == [texts] * 2
    assert [each.verdict for each in results[2:]] == ["Pass", "Pass", "Fail", "Fail"]


def test_a_cell_without_a_usable_value_is_named(project):
    faults = {"=A2": "is a formula with no saved value", "#REF!": "holds the error #REF!"}
    sources = ["Sheet: S0", "Sheet: S1", "0.xlsx", "1.xlsx"]
    project.cases(*((f"Source: {each}\nTarget: a | b\n1 | 2", "Match") for each in sources))
    cases = openpyxl.load_workbook(project.workbook)
    for number, value in enumerate(faults):
        book = openpyxl.Workbook()
        for sheet in book.active, cases.create_sheet(f"S{number}"):
            sheet.append(["a", "b"])
            sheet.append([1, value])
        book.save(project.folder / f"{number}.xlsx")
    cases.save(project.workbook)
    cells = ["S0!B2", "S1!B2", "0.xlsx, cell B2", "1.xlsx, cell B2"]
    for result, cell, fault in zip(xltest.run(project.workbook).results, cells, [*faults.values()] * 2, strict=True):
        assert (result.verdict, f"{cell} {fault}" in result.actual) == ("Error", True)


def test_a_workbook_with_several_sheets_needs_one_named(project, shown):
    write_workbook(project.folder / "a.xlsx", {"Cover": [["By", "QA"]], "Data": [*BEDS, ["Total"]]})
    named, unnamed = project.run(
        ("File: a.xlsx\nOptions: record=data, skip trailer=1", "Look at it"), ("File: a.xlsx", "Look at it")
    )
    assert shown(named) == SHOWN
    assert "several sheets: Cover, Data" in unnamed.actual


def test_a_workbook_that_unpacks_past_the_limit_is_refused(project, monkeypatch):
    write_workbook(project.folder / "a.xlsx", {"Data": [[number] for number in range(5_000)]})
    monkeypatch.setattr("xltest.model.limits.UNPACKED_BYTES", 100_000)
    assert "unpacks to over 100,000 bytes" in project.run(("File: a.xlsx", "Not empty"))[0].actual
