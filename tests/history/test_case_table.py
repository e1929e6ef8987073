from contextlib import closing

import openpyxl
import pytest

import xltest
from tests import servers
from xltest.model.problems import CannotRun


@pytest.fixture
def run_table(project):
    def run(url, name="validations", writable=False):
        project.settings(target=url, writable=writable)
        return xltest.run(table=name, config=project.folder / "xltest.toml")

    return run


def verdicts(report):
    return [(result.id, result.verdict) for result in report.results]


@pytest.mark.parametrize("name", ["validations", "[QA Checks]"])
def test_a_missing_table_is_created_once_with_an_example_that_passes(new_database, database_kind, run_table, name):
    url = new_database(database_kind)
    first, second = run_table(url, name, writable=True), run_table(url, name)
    assert verdicts(first) == verdicts(second) == [("T001", "Pass")]
    assert [len(report.run.notices) for report in (first, second)] == [1, 0]


def test_nothing_is_created_without_permission(new_database, run_table):
    url = new_database("sqlite")
    with pytest.raises(CannotRun, match="writable = true"):
        run_table(url)
    assert servers.execute(url, "select name from sqlite_master") == []


def test_a_teams_own_table_runs_in_the_order_of_its_ids(new_database, database_kind, run_table):
    url = new_database(
        database_kind,
        "create table validations (description text, test_case_id varchar(9), validation_query text, "
        "expected_result text, tolerance double precision, enabled boolean)",
        "insert into validations values ('a', 'T10', 'select 10', '11', null, true), "
        "('=1+1', 'T2', 'select 1.00001', '1', 0.00001, true), ('<r>&</r>', 'T1', 'select 1', '1', null, false)",
    )
    report = run_table(url)
    assert verdicts(report) == [("T1", "Skipped"), ("T2", "Pass"), ("T10", "Fail")]
    with closing(openpyxl.load_workbook(report.copy, read_only=True)) as copy:
        cells = [row[0] for row in copy["Cases"].rows]
    assert [(cell.value, cell.data_type) for cell in cells[1:3]] == [("<r>&</r>", "s"), ("=1+1", "s")]


def test_a_primary_key_sets_the_order(new_database, run_table):
    url = new_database(
        "sqlite",
        "create table validations (test_id text, test_query text, expected text, seq int primary key)",
        "insert into validations values ('A', 'select 1', '1', 10), ('B', 'select 1', '1', 9)",
    )
    assert verdicts(run_table(url)) == [("B", "Pass"), ("A", "Pass")]


@pytest.mark.parametrize(
    ("select", "message"),
    [
        ("select 1 as amount", "validations"),
        ("select 'T1' as id, printf('%40000s', 'select 1') as query", "over 32,767 characters"),
    ],
)
def test_a_table_that_cannot_be_run_says_why(new_database, run_table, select, message):
    with pytest.raises(CannotRun, match=message):
        run_table(new_database("sqlite", f"create view validations as {select}"))
