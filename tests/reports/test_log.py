import pytest

import xltest
from tests import servers
from tests.reports.running import AWKWARD, PASSES, SPELT_OUT, run


@pytest.fixture
def log_in(project, new_database):
    def settings(kind, *statements, table="xltest_results"):
        url = new_database(kind, *statements)
        project.settings(f"[log]\ntable = '{table}'\nconnection = 'target'\n[environments.uat]\n", target=url)
        return url

    return settings


def test_each_run_is_appended_to_a_table_that_the_first_creates(project, database_kind, log_in):
    url = log_in(database_kind)
    first = run(project, env="uat").results
    (second,) = run(project, {"Cases": [["T1", "", "select 1", "2"]]}).results
    assert servers.execute(url, "select count(*), count(distinct run_id) from xltest_results") == [(8, 2)]
    chosen = "select workbook, sheet, sheet_row, verdict, actual from xltest_results where case_id = 'T2'"
    assert servers.execute(url, f"{chosen} and run_by > ''") == [("cases.xlsx", "Cases", 3, "Fail", first[1].actual)]
    outcomes = {trend.id: trend.outcomes for trend in xltest.trends(config=project.folder / "xltest.toml")[0]}
    assert outcomes.keys() == {"T1", "T2", "T3", "S2", "S3", "S5"}
    assert [
        (each.verdict, each.executed_at, each.seconds, each.environment, each.purpose) for each in outcomes["T1"]
    ] == [
        ("Pass", first[0].executed_at, round(first[0].seconds, 6), "uat", "Rows load"),
        ("Fail", second.executed_at, round(second.seconds, 6), "", ""),
    ]


def test_text_stays_text_and_always_fits(project, database_kind, log_in):
    url = log_in(database_kind)
    sql = "'); drop table t; -- %s :x \\N\t\n"
    run(project, {"Cases": [["007", sql + AWKWARD, "select 1", "1"], ["😀" * 300, "😀" * 16_300, "select 1", "1"]]})
    logged = servers.execute(url, "select case_id, purpose from xltest_results")
    assert sorted(logged) == [("007", sql + SPELT_OUT), ("😀" * 255, "😀" * 16_000)]


@pytest.mark.parametrize(
    ("other", "ids"),
    [("cases.results-20260301-060000.xlsx", ["T1", "T1"]), ("sales.xlsx", ["cases: T1", "sales: T1"])],
)
def test_workbooks_that_share_a_log_are_kept_apart(project, log_in, other, ids):
    log_in("sqlite", table="[QA log]")
    for name in ("cases.xlsx", other):
        run(project, {"Cases": [PASSES]}, name)
    trends, _ = xltest.trends(config=project.folder / "xltest.toml")
    assert [trend.id for trend in trends for _ in trend.outcomes] == ids


def test_another_table_of_that_name_is_left_alone(project, database_kind, log_in):
    url = log_in(database_kind, "create table xltest_results (verdict varchar(10))")
    (fault,) = run(project, {"Cases": [PASSES]}).faults
    assert "not added to the log table xltest_results" in fault
    assert "run_id" in fault
    assert servers.execute(url, "select count(*) from xltest_results") == [(0,)]
    with pytest.raises(xltest.CannotRun, match="cannot be read"):
        xltest.trends(config=project.folder / "xltest.toml")


def test_reading_never_creates_the_table(project, log_in):
    log_in("sqlite")
    with pytest.raises(xltest.CannotRun, match="no log table xltest_results on 'target' yet"):
        xltest.trends(config=project.folder / "xltest.toml")


@pytest.mark.parametrize(
    ("table", "db", "message"),
    [
        ("connection = 'targte'", [], "Did you mean 'target'"),
        ("connection = 'local'", [], "keeps nothing"),
        ("table = 'a; drop table b'", [], "log.table"),
        ("", ["target=sqlite:///other.db"], "from --db is read-only"),
    ],
)
def test_bad_settings_are_found_before_the_run(project, table, db, message):
    project.settings(f"[log]\n{table}", target="sqlite:///data.db")
    with pytest.raises(xltest.CannotRun, match=message):
        project.run(("select 1", "1"), db=db)


def test_a_workbook_gains_nothing_from_the_log(project, database_kind, log_in):
    url = log_in(database_kind)
    for _ in range(2):
        results = project.run(("select 1", "1"), ("SQL: delete from xltest_results", "Succeeds"))
    assert [each.verdict for each in results] == ["Pass", "Error"]
    assert "writable" in results[1].actual
    assert servers.execute(url, "select count(*) from xltest_results") == [(4,)]
