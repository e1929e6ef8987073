from datetime import UTC, datetime

import pytest

from tests import servers
from tests.reports.runs import AWKWARD, STARTED, one_of_each, result, run_of
from xltest.history.log import read_log
from xltest.model.problems import CannotRun
from xltest.model.results import Outcome
from xltest.model.verdicts import Verdict
from xltest.reports import log_table
from xltest.settings import load_settings


@pytest.fixture
def logging_to(project):
    def settings(url, table="xltest_results"):
        project.settings(f"[log]\ntable = '{table}'\n", target=url)
        return load_settings(project.folder)

    return settings


def test_each_run_is_appended_to_a_table_that_the_first_creates(new_database, database_kind, logging_to, space):
    url = new_database(database_kind)
    settings = logging_to(url)
    log_table.append(one_of_each(environment="uat"), settings, space)
    log_table.append(
        run_of(result("T1", "Fail", seconds=1e-5, executed_at=STARTED.replace(hour=7, microsecond=5))), settings, space
    )
    assert servers.execute(url, "select count(*), count(distinct run_id) from xltest_results") == [(8, 2)]
    chosen = "select workbook, run_by, sheet, sheet_row, verdict, actual from xltest_results where case_id = 'T2'"
    assert servers.execute(url, chosen) == [("cases.xlsx", "qa", "Cases", 3, "Fail", "250 rows differ")]
    outcomes = read_log(settings, space)
    assert {outcome.id for outcome in outcomes} == {"T1", "T2", "T3", "S2", "S3", "S5"}
    assert {outcome for outcome in outcomes if outcome.id == "T1"} == {
        Outcome("T1", Verdict.PASS, datetime(2026, 3, 1, 5, tzinfo=UTC), 0.25, "uat", "Rows load"),
        Outcome("T1", Verdict.FAIL, datetime(2026, 3, 1, 6, 0, 0, 5, tzinfo=UTC), 1e-5),
    }


def test_text_stays_text_and_always_fits(new_database, database_kind, logging_to, space):
    url = new_database(database_kind)
    text = "'); drop table t; -- %s :x \\N\t\n" + AWKWARD
    log_table.append(
        run_of(result("007", "Pass", text), result("😀" * 300, "Pass", "😀" * 40_000)), logging_to(url), space
    )
    spelt = text.replace("\x00\x1b\x7f\uffff", r"\x00\x1b\x7f\uffff")
    logged = servers.execute(url, "select case_id, actual from xltest_results")
    assert sorted(logged) == [("007", spelt), ("😀" * 255, "😀" * 16_000)]


@pytest.mark.parametrize(
    ("other", "ids"),
    [("cases.results-20260301-060000.xlsx", ["T1", "T1"]), ("sales.xlsx", ["cases: T1", "sales: T1"])],
)
def test_workbooks_that_share_a_log_are_kept_apart(new_database, logging_to, space, other, ids):
    settings = logging_to(new_database("sqlite"), "[QA log]")
    for name in ("cases.xlsx", other):
        log_table.append(run_of(result("T1", "Pass"), name=name), settings, space)
    assert [outcome.id for outcome in read_log(settings, space)] == ids


def test_another_table_of_that_name_is_left_alone(new_database, database_kind, logging_to, space):
    url = new_database(database_kind, "create table xltest_results (verdict varchar(10))")
    with pytest.raises(CannotRun, match=r"not added to the log table xltest_results.*run_id"):
        log_table.append(one_of_each(), logging_to(url), space)
    assert servers.execute(url, "select count(*) from xltest_results") == [(0,)]
    with pytest.raises(CannotRun, match="cannot be read"):
        read_log(logging_to(url), space)


def test_reading_never_creates_the_table(new_database, logging_to, space):
    with pytest.raises(CannotRun, match="no log table xltest_results on 'target' yet"):
        read_log(logging_to(new_database("sqlite")), space)


@pytest.mark.parametrize(
    ("table", "db", "message"),
    [
        ("connection = 'targte'", [], "Did you mean 'target'"),
        ("connection = 'local'", [], "keeps nothing"),
        ("table = 'a; drop table b'", [], "log_table.table"),
        ("", ["target=sqlite:///other.db"], "from --db is read-only"),
    ],
)
def test_bad_settings_are_found_before_the_run(project, table, db, message):
    project.settings(f"[log]\n{table}", target="sqlite:///data.db")
    with pytest.raises(CannotRun, match=message):
        log_table.vet(load_settings(project.folder, db=db))


def test_a_workbook_gains_nothing_from_the_log(new_database, database_kind, logging_to, project):
    url = new_database(database_kind)
    logging_to(url)
    for _ in range(2):
        results = project.run(("select 1", "1"), ("SQL: delete from xltest_results", "Succeeds"))
    assert [each.verdict for each in results] == ["Pass", "Error"]
    assert "writable" in results[1].actual
    assert servers.execute(url, "select count(*) from xltest_results") == [(4,)]
