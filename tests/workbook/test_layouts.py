from datetime import date

import openpyxl
import pytest

import xltest
from tests.support import write_workbook
from tests.workbook.making import CASES, HEADER, fill, make, merging, rewrite, rows_of, run

FULL = ["ID", "Purpose", "Steps", "Expected", "Status"]
SQL = "select count(*) from t"


def found(path):
    return [f"{row.row}:{row.id}" for row in rows_of(path)]


def case(name, steps=SQL, expected="1"):
    return [name, "Counts" if name else "", steps, expected]


LAYOUTS = {
    "labels above": (
        [
            ["Test plan"],
            ["Test Case ID", "X9", "Status", "Pass"],
            ["Expected", "All green"],
            *[[]] * 20,
            FULL,
            case("T1"),
        ],
        [],
        ["25:T1"],
    ),
    "labels that look like a header": (
        [["Test Case ID", "X9", "Expected Result", "Works"], ["Tester", "Kim"], [], FULL, case("T1")],
        [],
        ["5:T1"],
    ),
    "blank rows": ([FULL, [], [" "], case("T1"), [], [], case("T2")], [], ["4:T1", "7:T2"]),
    "sections": (
        [FULL, ["1. Staging"], case("T1"), ["Module 2"], case("T2"), ["", "Facts"], case("T3")],
        ["A2:E2"],
        ["3:T1", "5:T2", "7:T3"],
    ),
    "blank IDs": (
        [FULL, case("T1"), case(""), ["", "", "Log out"], case("T2")],
        [],
        ["2:T1", "3:T1.2", "4:T1.3", "5:T2"],
    ),
    "merged IDs": ([FULL, case("T1"), case(""), case("T2")], ["A2:A3", "B2:B3"], ["2:T1", "3:T1.2", "4:T2"]),
    "a merged check with more prose": (
        [["ID", "Steps", "SQL", "Expected"], ["T1", "Log in", "insert into t values (1)", "Succeeds"], ["", "Run it"]],
        ["A2:A3", "C2:C3", "D2:D3"],
        ["2:T1"],
    ),
    "a merged check on each connection": (
        [["ID", "SQL", "Expected", "Connection"], ["T1", SQL, 1, "crm"], ["", "", "", "dwh"], ["T2"]],
        ["B2:B4", "C2:C4"],
        ["2:T1", "3:T1.2", "4:T2"],
    ),
    "an ID above its steps": ([FULL, ["TC01"], case(""), case("")], [], ["3:TC01", "4:TC01.2"]),
    "no step across a section": ([FULL, case("T1"), ["Facts"], case("")], [], ["2:T1", "4:Cases!4"]),
    "no ID column": ([["Title", "SQL"], ["One", SQL], ["", SQL]], [], ["2:Cases!2", "3:Cases!3"]),
    "repeated IDs": (
        [FULL, case("T1"), case("t1"), case(""), case("T1"), case("T2"), case(""), case("T2.2")],
        [],
        ["2:T1", "3:t1#2", "4:t1#2.2", "5:T1#3", "6:T2", "7:T2.2#2", "8:T2.2"],
    ),
    "an ID on each numbered step": (
        [["ID", "Step #", "Action", "Expected"], ["T1", 1, SQL, 1], ["T1", 2, SQL, 1], ["T2", 1, SQL, 1]],
        [],
        ["2:T1", "3:T1.2", "4:T2"],
    ),
    "footers": (
        [
            FULL,
            case("T1"),
            ["Total", 1],
            [],
            ["Passed", "", 4],
            ["Prepared by", "Kim", "Date", "1 March"],
            [],
            ["", "", "Signed off at the weekly meeting"],
            ["", "", "Total", 12],
            ["", "", "", "Pass", 3],
        ],
        [],
        ["2:T1"],
    ),
    "a repeated header": ([FULL, case("T1"), [], ["Facts"], FULL, case("T2")], [], ["2:T1", "6:T2"]),
    "stacked tables": ([FULL, case("T1"), [], ["Expected", "SQL", "No."], [1, SQL, 7]], [], ["2:T1", "5:7"]),
    "two header rows": (
        [["ID", "Query", "", "Result", ""], ["", "Source", "Target", "Expected", "Actual"], ["T1", SQL, SQL, "Match"]],
        ["A1:A2", "B1:C1", "D1:E1"],
        ["3:T1"],
    ),
    "a header in two languages": (
        [["编号", "步骤", "预期结果"], ["ID", "Steps", "Expected"], ["T1", SQL, 1]],
        [],
        ["3:T1"],
    ),
    "numbers under a merged header": (
        [["ID", "Steps", "", "Expected"], ["T1", 1, SQL], ["", 2, SQL]],
        ["B1:C1"],
        ["2:T1", "3:T1.2"],
    ),
    "a case made of our words": (
        [FULL, case("T1"), ["T2", "Title", "Steps (see plan)", "Expected result"]],
        [],
        ["2:T1", "3:T2"],
    ),
    "a side table": (
        [[*FULL, "", "Status", "Count"], [*case("T1"), "", "", "Pass", 0], ["", "", "", "", "", "", "Fail", 0]],
        [],
        ["2:T1"],
    ),
    "other tables below": (
        [
            *[FULL, case("T1"), []],
            *[["Bug ID", "Summary", "Severity", "Status"], ["B1", "Slow", "High", "Open"], []],
            *[["Module", "Total", "Passed", "Failed"], ["Cart", 4, 3, 1], case("T2")],
        ],
        [],
        ["2:T1", "9:T2"],
    ),
    "numbered sections": ([FULL, [1, "Staging"], case("1.1"), [2, "Facts"], case("2.1")], [], ["3:1.1", "5:2.1"]),
    "described in the tester's own columns": (
        [["Page", "Role", "Expected", "Actual"], ["Cart", "Guest", "Opens"], ["Total", 1, 1]],
        [],
        ["2:Cases!2"],
    ),
    "a case that speaks of what is expected": (
        [["Title", "Steps", "Expected"], ["Name", "Type it", "Expect a tick"], ["Date", "Pick it", "Shown"]],
        [],
        ["2:Cases!2", "3:Cases!3"],
    ),
    "a form with no ID": (
        [["Title", "Counts"], ["Steps", SQL], ["Expected", 1], ["Status", "Fail"]],
        [],
        ["4:Cases!4"],
    ),
    "an empty template": ([FULL, ["T1"], ["T2"]], [], []),
    "a case that is only named": ([FULL, ["T1", "Check the totals"]], [], ["2:T1"]),
    "steps under an ID label": (
        [
            ["Test Case ID", "BU_1", "Description", "Counts"],
            [],
            ["Step #", "Step Details", "Expected Results"],
            [1, "Log in", "Home page"],
            [2, SQL, 1],
        ],
        [],
        ["4:BU_1", "5:BU_1.2"],
    ),
    "a form": (
        [["Test case"], ["Test Case ID:", "TC7"], ["Title", "Counts"], ["Steps", SQL], ["Expected", 1], ["Status"]],
        ["A1:B1"],
        ["6:TC7"],
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_cases_are_found_and_found_again_in_the_copy(tmp_path, name):
    rows, merges, ids = LAYOUTS[name]
    path = make(tmp_path / "a.xlsx", rows, merging(*merges))
    assert found(path) == ids
    report = run(path)
    before, after = rows_of(path), rows_of(report.copy)
    assert [(row.id, row.fingerprint()) for row in after] == [(row.id, row.fingerprint()) for row in before]
    places = [[table.result_columns for table in xltest.check(each).tables] for each in (path, report.copy)]
    assert places[0] == places[1]
    for row, result in zip(after, report.results, strict=True):
        assert (row.text("actual"), row.text("verdict")) == (result.actual, result.verdict)


@pytest.mark.parametrize(
    "row",
    [
        ["Total", "", SQL],
        ["Notes", "", "Table: orders"],
        ["", "", "3. Run the query: select 1"],
        ["", "Total", "Run: load"],
        ["Summary", "Query", "File: a.csv", "Result"],
        ["Pass", "", "delete from t"],
        ["", "", "checks/orders.sql"],
        ["", "Total amount", "", "", "", "selct sum(a) frm t"],
    ],
)
def test_a_row_with_something_to_run_is_never_a_heading_or_a_footer(tmp_path, row):
    path = make(tmp_path / "a.xlsx", [["ID", "Purpose", "Input", "Expected", "Status", "Query"], case("T1"), [], row])
    assert [row.row for row in rows_of(path)] == [2, 4]


def test_merged_cells_apply_to_the_steps_under_them(tmp_path):
    rows = [[*HEADER, "Connection"], ["T1", "select 1", "No rows", "crm"], ["", "select 2"]]
    _, step = rows_of(make(tmp_path / "a.xlsx", rows, merging("A2:A3", "C2:C3", "D2:D3")))
    assert (step.case, step.text("expected"), step.text("connection")) == ("T1", "No rows", "crm")


def test_two_header_rows_name_columns_together(tmp_path):
    rows, merges, _ = LAYOUTS["two header rows"]
    (table,) = xltest.check(make(tmp_path / "a.xlsx", rows, merging(*merges))).tables
    assert table.columns == {"id": "A", "source_query": "B", "target_query": "C", "expected": "D", "actual": "E"}


def test_sheets_that_are_not_cases(tmp_path, project):
    sheets = {
        "Cover": [["Release 4"], ["Status", "Draft"]],
        "Guide": [["Column", "Meaning"], ["ID", "A unique name"], ["Input", "What to run"], ["Expected", "What holds"]],
        "One": [HEADER, ["T1", SQL, "Sheet: Golden"], ["T2", "For each: Codes\nselect 1", 1]],
        "Two": [["TC ID", "SQL"], ["T1", SQL], [date(2026, 1, 2), SQL]],
        "Golden": [["id", "name", "expected"], [1, "Lamp", 3]],
        "Codes": [["input", "expected"], ["a", "A"]],
        "Figures": [["id", "expected"], [1, 3]],
        "Queries": [["Name", "SQL"], ["all", SQL]],
        "Scratch": [["Try this", SQL]],
    }
    path = write_workbook(tmp_path / "a.xlsx", sheets)
    assert found(path) == ["2:One!T1", "3:T2", "2:Two!T1", "3:2026-01-02"]
    figures, scratch = xltest.check(path).unused
    assert (str(figures.at), str(scratch.at)) == ("Figures!A1", "Scratch!B1")
    project.settings('sheets = ["two"]')
    assert found(path) == ["2:T1", "3:2026-01-02"]
    for name, message in [("Too", "Did you mean 'Two'"), ("Cover", "has no case table")]:
        project.settings(f'sheets = ["{name}"]')
        with pytest.raises(xltest.CannotRun, match=message):
            xltest.check(path)


def test_sql_in_a_column_that_is_not_read_is_pointed_out(tmp_path):
    path = make(tmp_path / "a.xlsx", [["ID", "Title", "Logic", "Expected"], ["T1", "Counts", SQL, 1]])
    assert rows_of(path)[0].unused[0].brief().startswith("Cases!C2: The check under 'Logic' was not")


def test_hidden_and_filtered_rows_are_still_cases(tmp_path):
    def hide(book, sheet):
        book.add_worksheet("Cover").activate()
        sheet.autofilter("A1:C3")
        sheet.set_row(1, options={"hidden": True})
        sheet.hide()

    assert found(make(tmp_path / "a.xlsx", CASES, hide)) == ["2:T1", "3:T2"]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (["PASSED", "FAILED", "Not run", "BLOCKED"], {"Pass": "PASSED", "Fail": "FAILED", "Blocked": "BLOCKED"}),
        ("=$K$1:$K$2", {"Pass": "OK", "Fail": "NG"}),
        ("='The lists'!$A:$A", {"Pass": "Bestanden", "Fail": "Fehlgeschlagen"}),
        ("=Verdicts", {"Pass": "Bestanden", "Fail": "Fehlgeschlagen"}),
        ("x14", {"Pass": "Bestanden", "Fail": "Fehlgeschlagen"}),
        (None, {"Pass": "Passed", "Fail": "Failed"}),
    ],
)
def test_verdicts_are_spelt_as_the_team_spells_them(tmp_path, source, words):
    def lists(book, sheet):
        sheet.write_column("K1", ["OK", "NG"])
        book.add_worksheet("The lists").write_column("A1", ["Bestanden", "Fehlgeschlagen"])
        book.define_name("Verdicts", "='The lists'!$A$1:$A$2")
        if source not in (None, "x14"):
            sheet.data_validation("E2:E99", {"validate": "list", "source": source})

    path = make(tmp_path / "a.xlsx", [FULL, [*case("T1"), "Passed"], case("T2", expected="2")], lists)
    if source == "x14":
        extension = b"""<extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}"
            xmlns:x14="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main"><x14:dataValidations count="1"
            xmlns:xm="http://schemas.microsoft.com/office/excel/2006/main"><x14:dataValidation type="list">
            <x14:formula1><xm:f>'The lists'!$A$1:$A$2</xm:f></x14:formula1><xm:sqref>E2:E9</xm:sqref>
            </x14:dataValidation></x14:dataValidations></ext></extLst></worksheet>"""
        rewrite(path, {"xl/worksheets/sheet1.xml": lambda xml: xml.replace(b"</worksheet>", extension)})
    assert xltest.check(path).tables[0].words == words
    sheet = openpyxl.load_workbook(fill(path), read_only=True)["Cases"]
    assert [sheet["E2"].value, sheet["E3"].value] == [words["Pass"], words["Fail"]]


FORM = [["Test Case ID", "TC 01"], ["Steps", SQL], ["Expected", 1], ["Status"]]


def test_the_steps_of_a_form_are_read(tmp_path):
    (row,) = rows_of(make(tmp_path / "a.xlsx", FORM))
    assert (row.id, row.text("procedure")) == ("TC 01", SQL)


@pytest.mark.parametrize(
    ("rows", "start", "columns"),
    [
        ([[*FULL, "", "ID", "Steps", "Expected"], [*case("T1"), "", "", "T2", "Open it", "Opens"]], "G1", "ABCDE"),
        ([*FORM, [], ["Test Case ID", "TC 02"], *FORM[1:]], "A6", "BBBB"),
    ],
)
def test_cases_that_cannot_be_given_results_are_pointed_out(tmp_path, rows, start, columns):
    checked = xltest.check(make(tmp_path / "a.xlsx", rows))
    assert checked.unused[0].brief().startswith(f"Cases!{start}: The cases from here on were not read.")
    assert "".join(sorted(checked.tables[0].columns.values())) == columns


@pytest.mark.parametrize("header", ["Procedure", "Step"])
@pytest.mark.parametrize(("text", "verdict"), [("select 3", "Pass"), ("Table: t1", "Error"), ("exec p1", "Error")])
def test_a_short_check_is_not_a_step_number(tmp_path, header, text, verdict):
    path = make(tmp_path / "a.xlsx", [["ID", header, "Expected"], ["T1", text, 3]])
    assert [result.verdict for result in run(path).results] == [verdict]


def test_a_formula_with_no_saved_value_is_not_a_step_number(tmp_path):
    book = openpyxl.Workbook()
    for row in (["ID", "Procedure", "Expected"], ["T1", "=F9", 3]):
        book.active.append(row)
    book.save(path := tmp_path / "a.xlsx")
    assert [result.verdict for result in run(path).results] == ["Error"]
