"""xltest calculates no formula, so a saved value is used, or kept, only while it still holds."""

from datetime import UTC, date, datetime, timedelta

import openpyxl
import pytest
import xlsxwriter

import xltest
from tests.support import through_libreoffice
from tests.workbook.making import faults, make, rewrite

TODAY = date.today()
EARLIER = TODAY - timedelta(3)
HEADER = ["ID", "Input", "Expected", "Status"]


def serial(day):
    return (day - date(1899, 12, 30)).days


@pytest.fixture
def book(project, new_database):
    """Sheets of rows, in which a pair is a formula and its saved value."""
    project.settings(target=new_database("sqlite"))

    def write(saved=TODAY, names=(), **sheets):
        with xlsxwriter.Workbook(project.workbook) as workbook:
            workbook.set_properties({"created": datetime(*saved.timetuple()[:3], 12).astimezone(UTC)})
            for name in names:
                workbook.define_name(*name)
            for name, rows in sheets.items():
                sheet = workbook.add_worksheet(name)
                for row, cells in enumerate(rows):
                    for column, cell in enumerate(cells):
                        formula, value = cell if isinstance(cell, tuple) else (cell, None)
                        sheet.write(row, column, formula, *([] if value is None else [None, value]))
        return project.workbook

    return write


def uses_of_the_clock(day):
    number, text = serial(day), day.isoformat()
    check = f"select {number}"
    return {
        "expected": {"Cases": [HEADER, ["T1", check, ("=TODAY()", number)]]},
        "now": {"Cases": [HEADER, ["T1", check, ("=INT(NOW())", number)]]},
        "input": {
            "Cases": [HEADER, ["T1", ('="select \'"&TEXT(TODAY(),"yyyy-mm-dd")&"\'"', f"select '{text}'"), text]]
        },
        "variable": {
            "Cases": [HEADER, ["T1", "select ${day} + 1", number]],
            "Variables": [["Name", "Value"], ["day", ("=TODAY()-1", number - 1)]],
        },
        "two steps away": {
            "Cases": [HEADER, ["T1", check, ("=Days!A1", number)]],
            "Days": [[("=MAX(B:B)", number), ("=TODAY()", number)]],
        },
        "data sheet": {
            "Cases": [HEADER, ["T1", f"{check} as d", "Matches Sheet: Days"]],
            "Days": [["d"], [("=TODAY()", number)]],
        },
        "for each": {
            "Cases": [HEADER, ["T1", "SQL: select ${d}\nFor each: Days", number]],
            "Days": [["d"], [("=TODAY()", number)]],
        },
    }


@pytest.mark.parametrize("use", uses_of_the_clock(TODAY))
def test_an_earlier_days_today_is_refused_and_todays_is_used(book, use):
    (old,) = xltest.run(book(**uses_of_the_clock(EARLIER)[use])).results
    assert (old.verdict, "TODAY()" in old.actual) == ("Error", True)
    assert xltest.run(book(EARLIER, **uses_of_the_clock(TODAY)[use])).results[0].verdict == "Pass"


@pytest.mark.parametrize("formula", ["=WEEKDAY(TODAY())", "=Weekday_now"])
@pytest.mark.parametrize(("saved", "verdict"), [(TODAY, "Pass"), (EARLIER, "Error")])
def test_any_other_formula_goes_by_the_day_of_saving(book, formula, saved, verdict):
    path = book(saved, [("Weekday_now", "=WEEKDAY(TODAY())")], Cases=[HEADER, ["T1", "select 4", (formula, 4)]])
    assert xltest.run(path).results[0].verdict == verdict


def test_an_old_date_that_no_check_reads_does_no_harm(book):
    old = ("=TODAY()", serial(EARLIER))
    rows = [
        ["Printed", old],
        HEADER,
        ["T1", "select 2", ("=1+1", 2)],
        ["T2", "select 'NOW()'", ('="NOW()"', "NOW()")],
        ["T3", old, "The form accepts the date"],
    ]
    assert [each.verdict for each in xltest.run(book(EARLIER, Cases=rows)).results] == ["Pass", "Pass", "Manual"]


def test_a_teams_totals_over_the_verdicts_lose_their_old_values(book, tmp_path):
    cases = [HEADER, ["T1", "select 1", ("=1+1", 2), "Pass"], [], ["Green", ('=COUNTIF(D2:D2,"Pass")', 1)]]
    totals = [
        [('=IF(B1=0,"GO","STOP")', "GO"), ('=COUNTIF(Cases!D:D,"Fail")', 0), ('=COUNTIF(Verdicts,"Pass")', 1)],
        [('=INDIRECT("Cases!D2")', "Pass"), ("=COUNTA(Cases!A2:A2)", 1), ("=B2*7", 7)],
    ]
    copy = xltest.run(book(names=[("Verdicts", "=Cases!$D$2:$D$3")], Cases=cases, Totals=totals)).copy
    saved = openpyxl.load_workbook(copy, data_only=True)
    assert list(saved["Totals"].values) == [(None, None, None), (None, 1, 7)]
    assert (saved["Cases"]["C2"].value, saved["Cases"]["B4"].value) == (2, None)
    assert not faults(copy)
    assert [each.id for each in xltest.run(copy).results] == ["T1"]
    shown = openpyxl.load_workbook(through_libreoffice(copy, tmp_path / "out"), data_only=True)
    assert next(shown["Totals"].values) == ("STOP", 1, 0)


def test_filled_down_formulas_and_table_columns_are_followed(project, new_database):
    def formulas(_, sheet):
        sheet.add_table("A1:D3", {"name": "Checks", "columns": [{"header": each} for each in HEADER]})
        sheet.write_formula("M8", '=COUNTIF(Checks[Status],"Pass")', None, 2)
        sheet.write_formula("M9", "=COUNTA(Checks[ID])", None, 2)
        sheet.write_formula("N8", "=D1", None, "Status")
        sheet.write_formula("N9", "=D2", None, "Pass")

    def share(xml):
        first = xml.replace(b"<f>D1", b'<f t="shared" ref="N8:N9" si="0">D1')
        return first.replace(b"<f>D2</f>", b'<f t="shared" si="0"/>')

    project.settings(target=new_database("sqlite"))
    make(project.workbook, [HEADER, ["T1", "select 1", 2, "Pass"], ["T2", "select 1", 1, "Pass"]], formulas)
    copy = xltest.run(rewrite(project.workbook, {"xl/worksheets/sheet1.xml": share})).copy
    sheet = openpyxl.load_workbook(copy, data_only=True)["Cases"]
    assert [sheet[ref].value for ref in ("M8", "M9", "N8", "N9")] == [None, 2, "Status", None]
