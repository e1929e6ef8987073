"""Fixtures, steps, variables and order, on real databases."""

from datetime import date

import pytest

import xltest
from tests.servers import execute
from tests.support import write_workbook

TABLES = ("create table item (id integer primary key, name varchar(20))", "insert into item values (1, 'Lamp')")
CRASH = '[jobs.crash]\ncommand = ["PYTHON", "-c", "raise SystemExit(7)"]\n'


def verdicts(results):
    return [result.verdict for result in results]


@pytest.fixture
def url(project, new_database, database_kind):
    url = new_database(database_kind, *TABLES)
    project.settings(CRASH, writable=True, target=url)
    return url


@pytest.fixture
def sqlite(project, new_database):
    url = new_database("sqlite", *TABLES)
    project.settings(CRASH, writable=True, target=url)
    return url


def run_steps(project, *rows, **options):
    return xltest.run(
        write_workbook(project.workbook, {"Cases": [["ID", "Input", "Expected"], *rows]}), **options
    ).results


def test_fixtures_come_and_go_whatever_the_verdict(project, url):
    project.file("mock.csv", "name,id\nMug,3\n")
    fixtures = (
        "Setup: insert into item values (2, 'Desk')\nLoad: mock.csv into item\nTeardown: delete from item where id > 1"
    )
    results = project.run(
        (f"{fixtures}\nSQL: select count(*) from item", 3),
        (f"{fixtures}\nSQL: select count(*) from item", 99),
        (f"{fixtures}\nSQL: select count(*) from nowhere", 3),
    )
    assert verdicts(results) == ["Pass", "Fail", "Error"]
    assert execute(url, "select id from item") == [(1,)]


def test_steps_share_a_transaction_that_is_rolled_back(project, url):
    results = run_steps(
        project,
        ["T1", "SQL: insert into item values (2, 'Desk')\nOptions: rollback", "Succeeds"],
        ["", "select count(*) from item", 2],
        ["", "SQL: insert into item values (2, 'Again')", "Fails"],
        ["T2", "select count(*) from item", 1],
    )
    assert [result.id for result in results] == ["T1", "T1.2", "T1.3", "T2"]
    assert [result.actual for result in results if result.verdict != "Pass"] == []


def test_steps_share_a_connection_and_teardown_follows_the_last(project, url):
    results = run_steps(
        project,
        ["T1", "Setup: create temporary table seen (n integer)\nTable: seen\nTeardown: drop table seen", "No rows"],
        ["", "SQL: insert into seen values (1)", "Succeeds"],
        ["", "select count(*) from seen", 1],
    )
    assert verdicts(results) == ["Pass"] * 3


def test_a_rejected_setup_is_not_the_failure_that_was_expected(project, url):
    (result,) = project.run(
        ("Setup: insert into item values (1, 'Twin')\nSQL: insert into item values (5, 'x')", "Fails")
    )
    assert result.verdict == "Error"
    assert result.actual.startswith("Setup failed")


def test_a_failed_teardown_is_an_error_and_the_rest_of_it_still_runs(project, sqlite):
    teardown = "Teardown: delete from nowhere;\ndelete from item"
    results = project.run((f"SQL: select 1\n{teardown}", 1), ("Depends on: T1\nSQL: select 1", 1))
    assert verdicts(results) == ["Error", "Blocked"]
    assert "Teardown failed" in results[0].actual
    assert execute(sqlite, "select id from item") == []


@pytest.mark.parametrize(
    "first", ["Setup: insert into nowhere values (1)\nSQL: select 1", "Run: crash", "Stup: x\nSQL: select 1"]
)
def test_a_step_does_not_pass_on_data_that_was_never_prepared(project, sqlite, first):
    results = run_steps(project, ["T1", first, "Succeeds"], ["", "select * from item where id < 0", "No rows"])
    assert results[1].verdict == "Blocked"


def test_a_blocked_steps_teardown_still_runs(project, sqlite):
    results = run_steps(
        project,
        ["T1", "Setup: insert into item values (2, 'x')\nRun: crash", "Succeeds"],
        ["", "SQL: select 1\nTeardown: delete from item where id = ${id}", 1],
        variables={"id": 2},
    )
    assert verdicts(results) == ["Fail", "Blocked"]
    assert execute(sqlite, "select id from item") == [(1,)]


@pytest.mark.parametrize("tidy", ["Teardwn: delete from item\nOptions: rollback", "Teardown: delete from ${nothing}"])
def test_nothing_is_written_if_the_step_that_would_undo_it_cannot_be_read(project, sqlite, tidy):
    rows = ["T1", "SQL: insert into item values (2, 'x')", "Succeeds"], ["", f"SQL: select 1\n{tidy}", 1]
    assert verdicts(run_steps(project, *rows)) == ["Blocked", "Error"]
    assert execute(sqlite, "select id from item") == [(1,)]


def test_a_step_that_only_fails_its_check_does_not_block_the_next(project, sqlite):
    results = run_steps(project, ["T1", "Setup: delete from item\nSQL: select 1", 2], ["", "Table: item", "No rows"])
    assert verdicts(results) == ["Fail", "Pass"]


def test_a_step_is_not_run_without_the_step_that_prepares_it(project, sqlite):
    rows = (
        ["T1", "SQL: insert into item values (-1, 'x')", "Succeeds"],
        ["", "select * from item where id < 0", "No rows"],
    )
    assert verdicts(run_steps(project, *rows, only="T1.2")) == ["Blocked"]
    assert verdicts(run_steps(project, *rows, only="t1")) == ["Pass", "Fail"]


def test_a_failed_job_fails_its_row_even_if_its_table_is_missing(project, sqlite):
    results = project.run(("Run: crash\nSQL: select count(*) from never_made", 0), ("Run: crash\nTable: item", "1 row"))
    assert verdicts(results) == ["Fail", "Fail"]


def test_a_job_is_never_run_because_a_selected_row_needs_it(project, sqlite):
    project.settings("""[jobs.mark]\ncommand = ["PYTHON", "-c", "open('ran', 'w')"]""", target=sqlite)
    (result,) = project.run(("Run: mark", ""), ("Depends on: T1\nSQL: select 1", 1), only="T2")
    assert (result.verdict, (project.folder / "ran").exists()) == ("Blocked", False)


def test_a_job_is_not_locked_out_of_a_duckdb_file(project, new_database):
    url = new_database("duckdb", *TABLES)
    project.file(
        "load.py", f"import duckdb; duckdb.connect({url[10:]!r}).execute(\"insert into item values (2, 'x')\")"
    )
    project.settings('[jobs.load]\ncommand = ["PYTHON", "load.py"]', target=url)
    results = project.run(("Table: item", "1 row"), ("Run: load\nSQL: select count(*) from item", "Increases by 1"))
    assert verdicts(results) == ["Pass", "Pass"]


def test_a_row_sees_the_value_saved_last_before_it(project, sqlite):
    results = project.run(
        ("SQL: select 1\nSave as: n", ""),
        ("select 2", "= ${n} + 1"),
        ("SQL: select 5\nSave as: n", ""),
        ("select ${n}", 5),
        ("SQL: select 1 union all select 2\nSave as: many", ""),
        ("select 1", "= ${many}"),
    )
    assert verdicts(results) == ["Pass", "Pass", "Pass", "Pass", "Error", "Blocked"]


def test_variables_come_from_flags_then_settings_then_the_sheet(project, sqlite):
    project.settings('[variables]\na = "file"\nb = "file"', target=sqlite)
    sheet = [["Name", "Value"], ["a", "sheet"], ["b", "sheet"], ["c", "sheet"]]
    (result,) = project.run(
        ("select '${a} ${b} ${c} ${today-3}'", '"flag file sheet 2026-02-26"'),
        sheets={"Variables": sheet},
        variables={"A": "flag"},
        as_of=date(2026, 3, 1),
    )
    assert result.verdict == "Pass"


@pytest.mark.parametrize("value", ["x' or '1'='1", "x\\' or 1=1 -- ", "'; delete from item; --", "$$ or 1=1 $$"])
def test_a_variable_stays_a_value(project, url, value):
    results = project.run(
        ("select count(*) from item where name = '${v}'", 0),
        ("select count(*) from item where id = ${v}", 0),
        variables={"v": value},
    )
    assert verdicts(results) == ["Pass", "Error"]
    assert execute(url, "select id from item") == [(1,)]


class TestForEach:
    def run(self, project, row, names):
        return project.run(row, sheets={"Names": [["name"], *([name] for name in names)]})[0]

    def test_the_worst_verdict_wins_and_each_round_has_a_line(self, project, sqlite):
        result = self.run(
            project, ("For each: Names\nSQL: select count(*) from item where name = '${name}'", 1), ["Lamp", "Sofa"]
        )
        assert result.verdict == "Fail"
        assert "Sofa" in result.actual
        assert [line[:3] for line in result.tables[0].rows] == [("2", "Sofa", "Fail"), ("1", "Lamp", "Pass")]

    def test_an_empty_sheet_proves_nothing(self, project, sqlite):
        assert self.run(project, ("For each: Names\nSQL: select '${name}'", "not null"), []).verdict == "Review"

    @pytest.mark.parametrize("tidy", ["Teardown: delete from item where id = 2", "Options: rollback"])
    def test_each_round_starts_clean(self, project, sqlite, tidy):
        row = (
            f"For each: Names\nSetup: insert into item values (2, '${{name}}')\nSQL: select count(*) from item\n{tidy}"
        )
        assert self.run(project, (row, 2), ["a", "b"]).verdict == "Pass"
        assert execute(sqlite, "select id from item") == [(1,)]


def test_local_joins_earlier_results(project, url):
    results = project.run(
        ("select id, name from item", "1 row"),
        ("select id, 7.5 as price from item", "1 row"),
        ("SQL (local): select price * 2 from T1 join T2 using (id) where name = 'Lamp'", 15),
    )
    assert verdicts(results) == ["Pass"] * 3
