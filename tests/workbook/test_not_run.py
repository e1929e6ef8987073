"""Whatever else a workbook holds is used, is a note, or is named and holds the release."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xltest
from tests import servers
from tests.support import Project, write_workbook

SQL = "select count(*) from item where price < 0"
HEADER = ["ID", "Purpose", "Input", "Expected", "Status"]
ROW = ["T1", "One item", "select count(*) from item", 1, "Pass"]

# A column is its header and its cell. A sheet is its name and its rows.
HARMLESS_COLUMNS = [
    ("Notes", f"Was {SQL} until March"),
    ("Tester comments", SQL),
    ("Remarks", "Failed on the first drop, fixed since"),
    ("Hint", "Select the item from the list"),
    ("Hint", f"Note: {SQL}"),
    ("Owner", "Finance"),
    ("Gender", "F"),
    ("Defect status", "Failed"),
    ("Previous status", "Fail"),
    ("Cycle 2", "Pass"),
    ("Expected 2", "n/a"),
    ("Database", "shop"),
    ("DB name", "target"),
    ("Server", "-"),
    ("Environment", "QA"),
    ("Expected date", "Monday"),
    ("Expected result notes", "Rounded"),
    ("Hint", "Call the help desk"),
]
UNUSED_COLUMNS = [
    ("Logic", SQL),
    ("Follow-up", f"Then run {SQL}"),
    ("Preconditions", "insert into item values (2, 5)"),
    ("Test data 2", "Table: item"),
    ("Input", "select max(id) from item"),
    ("Also", "exec dbo.check_items"),
    ("Expected Count", 7),
    ("Expected (UAT)", "No rows"),
    ("Database", "source"),
    ("Server", "db9.example"),
    ("Schema", "staging"),
    ("Target DB", "source"),
    ("Environment", "source"),
    ("Environment", "UAT"),
    ("Cycle 2 Status", "Fail"),
    ("Round 2", "Failed - see the ticket"),
    ("Retest", "FAIL"),
    ("12 March", "Fail"),
]
HARMLESS_SHEETS = [
    ("Cover", [["Release 4"], ["Status", "Draft"], ["Description", "The item load"]]),
    ("Notes", [[f"We used {SQL}"], ["Ask about the dates"]]),
    ("History", [["Version", "Date", "Description", "Status"], [1, "May", "First draft", "Approved"]]),
    ("Log", [["Defect ID", "Title", "Steps to reproduce", "Status"], ["D1", "Slow", "Open the page", "Open"]]),
    ("Needs", [["ID", "Description", "Status"], ["R1", "Items are loaded", "Done"]]),
    ("Index", [["Test Case ID", "Title", "Status"], ["T1", "One item", "Pass"]]),
    ("Totals", [["Module", "Test cases", "Pass", "Fail"], ["Items", 1, 1, 0]]),
    ("Actions", [["No", "Action", "Owner", "Status"], [1, "Book the server", "Ops", "Open"]]),
    ("Test data", [["id", "name", "status"], [1, "Lamp", "failed"]]),
    ("Mapping", [["Source column", "Target column", "Transformation"], ["p", "price", "select max(p) from raw"]]),
    ("Legend", [["Status", "Description"], ["Pass", "It worked"], ["Fail", "It did not"]]),
    ("Test plan", [["ID", "Description", "Status"], [1, "Agree the scope", "Done"]]),
    ("Feed", [["File: items.csv"]]),
    ("Queries", [["Name", "SQL"], ["cheap", SQL]]),
]
UNUSED_SHEETS = [
    ("More", [["What", "How", "Wanted"], ["Prices", SQL, 0]]),
    ("Notes", [[SQL]]),
    ("Tables", [["What", "How"], ["Prices", "Table: item"]]),
    ("Screens", [["ID", "Title", "Steps"], ["M1", "Log in", "Open the page"]]),
    ("UAT", [["No", "Description", "Status"], [1, "The report opens", ""]]),
    ("Sheet2", [["Release 4"], [], ["Test Case", "Result"], ["The report opens", "Fail"]]),
    ("Manual", [["ID", "Title"], ["M1", "The report opens"]]),
    ("Bug fix tests", [["ID", "Title", "Steps"], ["M1", "Log in", "Open the page"]]),
    ("Sheet3", [["ID", "Thing", "Expected"], ["M1", "The report", "It opens"]]),
    ("Queries", [["Name", "SQL", "Expected"], ["cheap", SQL, 0]]),
]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("shop"))
    urls = {side: f"sqlite:///{project.folder / name}.db" for side, name in (("source", "feed"), ("target", "shop"))}
    for url in urls.values():
        servers.execute(url, "create table item (id int, price int)", "insert into item values (1, 5)")
    project.settings("[environments.uat.variables]\nday = 1\n", **urls)
    return project


def is_ready(project, rows, sheets=()):
    """By `status`, which `check` must agree with."""
    write_workbook(project.workbook, {"Cases": rows, **dict(sheets)})
    ready = xltest.status(xltest.run(project.workbook).copy).exit_code == 0
    assert ready == (not xltest.check(project.workbook).problems)
    return ready


def with_columns(*columns):
    return [[*HEADER, *(header for header, _ in columns)], [*ROW, *(cell for _, cell in columns)]]


@pytest.mark.parametrize("column", HARMLESS_COLUMNS + UNUSED_COLUMNS, ids=str)
def test_one_more_column(shop, column):
    assert is_ready(shop, with_columns(column)) == (column in HARMLESS_COLUMNS)


@pytest.mark.parametrize("sheet", HARMLESS_SHEETS + UNUSED_SHEETS, ids=lambda sheet: sheet[0])
def test_one_more_sheet(shop, sheet):
    assert is_ready(shop, [HEADER, ROW], [sheet]) == (sheet in HARMLESS_SHEETS)


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from(HARMLESS_COLUMNS[:9]), max_size=3, unique_by=lambda each: each[0]),
    st.lists(st.sampled_from(HARMLESS_SHEETS), max_size=2),
    st.none() | st.sampled_from(UNUSED_COLUMNS + UNUSED_SHEETS),
    st.sampled_from([str, str.upper, str.lower, " {} ".format]),
    st.integers(0, 3),
)
def test_it_stays_ready_only_over_what_is_harmless(shop, columns, sheets, unused, respelt, at):
    if unused in UNUSED_COLUMNS:
        columns.insert(at, unused)
    elif unused:
        sheets.append(unused)
    rows = with_columns(*((respelt(header), cell) for header, cell in columns))
    assert is_ready(shop, [["Item load"], *[[]] * at, *rows], sheets) == (unused is None)


MANUAL = [["ID", "Steps", "Expected"], ["M1", "Open the report", "It opens"]]
NO_EXPECTED = [["ID", "Title", "Steps"], ["M1", "Log in", "Open the page"]]
COMPARISON = ["T1", "Items", "Source: item\nTarget: item", "Match", ""]
FORM = [["Test Case ID", "TC 01"], ["Steps", ROW[2]], ["Expected", 1], ["Status"]]


@pytest.mark.parametrize(
    ("rows", "ready"),
    [
        ([[*HEADER, "", *MANUAL[0]], [*ROW, "", *MANUAL[1]]], False),
        ([HEADER + MANUAL[0], ROW + MANUAL[1]], False),
        ([[*HEADER, "", *NO_EXPECTED[0]], [*ROW, "", *NO_EXPECTED[1]]], False),
        ([[*HEADER, "", "Expected"], [*ROW, "", 9]], False),
        ([[*HEADER, "", "Status", "Count"], [*ROW, "", "Fail", 0]], True),
        ([[*HEADER, "Logic"], ROW, ["T2", "Prices", "By hand", "None below zero", "Pass", SQL]], False),
        ([[*HEADER, "Logic", "Run"], ROW, ["T2", "Prices", "select 1", 1, "", SQL, "N"]], True),
        ([[*HEADER, "Server"], ROW, ["T2", "Log in", "Open the page", "It opens", "Pass", "web1"]], True),
        (with_columns(("Cycle 2", "Fail"), ("Cycle 3", "Pass")), True),
        (with_columns(("Cycle 3", "Fail"), ("Cycle 2", "Pass")), False),
        ([["Cycle 1", *HEADER], ["Fail", *ROW]], True),
        ([["Cycle 2", *HEADER], ["Fail", *ROW]], False),
        (with_columns(("Source DB", "feed"), ("Target DB", "shop")), True),
        ([[*HEADER, "Source DB", "Target DB"], [*COMPARISON, "feed", "shop"]], True),
        ([[*HEADER, "Source DB", "Target DB"], [*COMPARISON, "shop", "feed"]], False),
        ([[*HEADER, "Query", "Query 2"], ["T1", "Two", "", 1, "", ROW[2], SQL]], False),
        ([[*HEADER, "Query"], [*ROW, "select max(id) from item"]], False),
        (FORM, True),
        ([*FORM, ["Database", "source"]], False),
        ([*FORM, ["Expected 2", 9]], False),
    ],
)
def test_layouts(shop, rows, ready):
    assert is_ready(shop, rows) == ready


def test_a_sheet_that_a_case_reads_may_hold_anything(shop):
    rows = [HEADER, ["T1", "Rules", f"select '{SQL}' as title, 'Open it' as steps", "Matches Sheet: Rules"]]
    assert is_ready(shop, rows, [("Rules", [["title", "steps"], [SQL, "Open it"]])])


def test_a_write_does_not_run_in_another_place_than_its_column_says(project, new_database):
    project.settings(writable=True, target=new_database("sqlite", "create table item as select 1 as id"))
    rows = [["ID", "Input", "Expected", "Server"], ["T1", "delete from item", "Succeeds", "uat1"], ["T2", ROW[2], 1]]
    results = xltest.run(write_workbook(project.workbook, {"Cases": rows})).results
    assert [each.verdict for each in results] == ["Error", "Pass"]
    assert "'Server: uat1' was not used" in results[0].actual


def test_run_and_check_name_what_was_not_run(shop):
    rows = [[*HEADER, "Logic"], ROW, ["T2", "Prices", "By hand", "None below zero", "Pass", SQL]]
    write_workbook(shop.workbook, {"Cases": rows, **dict(UNUSED_SHEETS[:1])})
    for command in ("run", "check"):
        said = shop.command(command, "cases.xlsx").stdout
        assert (said.count("More!B2"), said.count("Cases!F3")) == (1, 1)
