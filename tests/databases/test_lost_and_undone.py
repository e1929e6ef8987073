"""A connection that is lost, a rollback that cannot work, and a transaction or a result that hides something."""

import pytest
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.sqlite.pysqlite import SQLiteDialect_pysqlite

from tests import servers
from tests.support import HEADER, write_workbook
from xltest import run

STOCK = ("create table stock (n int primary key)", "insert into stock values (1), (2)")
CUT_OFF = {
    "postgres": "select pg_terminate_backend(pid, 5000) from pg_stat_activity"
    " where datname = current_database() and pid <> pg_backend_pid()",
    "mariadb": "begin not atomic for p in (select id from information_schema.processlist"
    " where db = database() and id <> connection_id()) do kill p.id; end for; do sleep(0.2); end",
}


def with_job(project, url, sql):
    """The job `other` runs the SQL on a connection of its own."""
    script = project.file(
        "other.py",
        f"import sys\nsys.path.insert(0, {servers.__file__[: -len('tests/servers.py')]!r})\n"
        f"from tests import servers\nservers.execute({url!r}, {sql!r})",
    )
    project.settings(f'[jobs.other]\ncommand = ["PYTHON", "{script.as_posix()}"]', writable=True, target=url)


def count(url, table="stock"):
    return servers.execute(url, f"select count(*) from {table}")[0][0]


@pytest.mark.parametrize("kind", CUT_OFF)
def test_a_lost_connection_ends_a_case_only_if_something_went_with_it(project, new_database, kind):
    url = new_database(kind, *STOCK)
    with_job(project, url, CUT_OFF[kind])
    rest = "\nRun: other\nSQL: select count(*) from stock\nTeardown: "
    temporary, transaction, plain = project.run(
        (f"Setup: create temporary table stock (n int){rest}drop table stock", "2"),
        (f"Setup: begin; delete from stock{rest}delete from stock", "2"),
        (f"Setup: create table spare (n int); insert into stock values (3){rest}delete from stock where n = 3", "3"),
    )
    assert [each.verdict for each in (temporary, transaction, plain)] == ["Error", "Error", "Pass"]
    assert "Teardown was not run on 'target': drop table stock" in temporary.actual
    assert count(url) == 2


def test_no_later_step_runs_on_any_connection(project, new_database):
    url, log = new_database("postgres", *STOCK), new_database("sqlite", *STOCK)
    with_job(project, url, CUT_OFF["postgres"])
    project.settings((project.folder / "xltest.toml").read_text(), writable=True, log=log)
    steps = [
        ["A", "", "Setup: set search_path = nowhere\nRun: other", "Succeeds"],
        ["", "", "SQL (log): delete from stock", "Succeeds"],
    ]
    results = run(write_workbook(project.workbook, {"Cases": [HEADER, *steps]})).results
    assert results[1].verdict == "Error" and "was lost" in results[1].actual
    assert count(log) == 2


def test_duckdb_is_not_closed_for_a_job_under_a_temporary_table(project, new_database):
    url = new_database("duckdb", *STOCK)
    with_job(project, url, "select 1")
    rest = "\nRun: other\nSQL: select count(*) from stock\nTeardown: "
    temporary, committed = project.run(
        (f"Setup: create temp table stock (n int){rest}drop table stock", "2"),
        (f"Setup: begin; create table spare (temp int); commit{rest}drop table spare", "2"),
    )
    assert (temporary.verdict, committed.verdict, count(url)) == ("Error", "Pass", 2)


def test_a_statement_that_must_fail_leaves_the_cases_own_transaction_open(project, new_database):
    url = new_database("postgres", *STOCK)
    project.settings(writable=True, target=url)
    cell = "Setup: begin; create temp table stock (n int not null)\nSQL: insert into stock values (null)"
    [result] = project.run((cell + "\nTeardown: drop table stock", "Fails"))
    assert (result.verdict, count(url)) == ("Pass", 2)


@pytest.mark.parametrize(
    ("kind", "setup", "verdict"),
    [
        ("postgres", "begin isolation level repeatable read", "Review"),
        ("postgres", "begin", "Fail"),
        ("mariadb", "start transaction", "Review"),
        ("mariadb", "set autocommit = 0", "Review"),
        ("mariadb", "start transaction; commit", "Fail"),
    ],
)
def test_unchanged_needs_to_see_the_job(project, new_database, kind, setup, verdict):
    with_job(project, new_database(kind, *STOCK), "insert into stock values (9)")
    assert project.run((f"Setup: {setup}\nRun: other\nTable: stock", "Unchanged"))[0].verdict == verdict


def test_rollback_is_refused_for_a_table_without_transactions(project, new_database):
    url = new_database(
        "mariadb",
        *STOCK,
        *(f"create table t_{each} engine = {each} as select 1 n" for each in ("myisam", "aria", "memory")),
        "create view over_it as select n from t_myisam",
        "create table watched as select 1 n",
        "create trigger noting after delete on watched for each row delete from t_aria",
        "create procedure empty_it() delete from t_memory",
    )
    project.settings(writable=True, target=url)
    project.file("more.csv", "n\n5\n")
    refused = [
        *(f"SQL: {each}" for each in ["delete from t_myisam", "insert /* x */ into `t_aria` values (2)"]),
        *(f"SQL: {each}" for each in ["delete from over_it", "delete from watched", "call empty_it()"]),
        "Load: more.csv into t_memory\nSQL: select 1",
    ]
    allowed = ["SQL: insert into stock select n + 5 from t_myisam", "SQL: insert into watched values (2)"]
    results = project.run(*((f"{each}\nOptions: rollback", "Succeeds") for each in refused + allowed))
    assert [each.verdict for each in results] == ["Error"] * len(refused) + ["Pass"] * len(allowed)
    assert all("has no transactions" in each.actual for each in results[: len(refused)])
    assert [count(url, each) for each in ("t_myisam", "t_aria", "t_memory", "watched")] == [1] * 4


@pytest.mark.parametrize(("fault", "said"), [("ignores", "no sign of transactions"), ("fails", "Rollback failed")])
def test_a_driver_whose_rollback_does_not_work(project, new_database, monkeypatch, fault, said):
    import sqlite3

    class Faulty(sqlite3.Connection):
        def rollback(self):
            if fault == "fails" and self.total_changes:
                raise sqlite3.OperationalError("disk I/O error")
            if fault == "fails":
                super().rollback()

    class Dialect(SQLiteDialect_pysqlite):
        def connect(self, *arguments, **keywords):
            return super().connect(*arguments, **keywords, factory=Faulty)

    monkeypatch.setitem(registry.impls, "other", lambda: Dialect)
    url = new_database("sqlite", *STOCK)
    project.settings(writable=True, target=url.replace("sqlite:", "other:", 1))
    [result] = project.run(("SQL: delete from stock\nOptions: rollback", "Succeeds"))
    assert (result.verdict, count(url)) == ("Error", 2) and said in result.actual


def test_another_connection_is_a_write(project, new_database):
    url = new_database("postgres", *STOCK)
    reach = f"dblink_exec('{url.replace('+psycopg', '')}', 'delete from stock')"
    servers.execute(
        url,
        "create extension dblink",
        f"create function sweep() returns text language sql as $$ select {reach} $$",
        "create view swept as select sweep()",
        "create table watched (n int)",
        "create function noting() returns trigger language plpgsql as $$ begin perform sweep(); return new; end $$",
        "create trigger noting before insert on watched for each row execute function noting()",
    )
    reads = [f"SQL: select {reach}", "SQL: select sweep()", "Table: swept"]
    for writable, cells in [(False, reads), (True, [*reads, "SQL: insert into watched values (1) returning n"])]:
        project.settings(writable=writable, target=url)
        rows = [(each + "\nOptions: rollback" * writable, "1 row") for each in cells]
        *refused, plain = project.run(*rows, ("Table: stock", "2 rows"))
        assert ({each.verdict for each in refused}, plain.verdict) == ({"Error"}, "Pass")


def test_a_result_that_the_server_cut_short_does_not_pass(project, new_database):
    project.settings(writable=True, target=new_database("mariadb", *STOCK))
    joined = "SQL: select group_concat(seq) from seq_1_to_50"
    counted = "with recursive r (n) as (select 1 union all select n + 1 from r where n < 90) select n from r"
    results = project.run(
        (f"Setup: set group_concat_max_len = 20\n{joined}", "does not contain ',49,'"),
        (f"Setup: set max_recursive_iterations = 10\nSQL: {counted}", "n < 50"),
        (joined, "contains ',49,'"),
        ("select count(*) from stock where n = 'x' or n > 0", "2"),
    )
    assert [each.verdict for each in results] == ["Review", "Review", "Pass", "Pass"]
    assert "cut a result short" in results[0].actual
