import re

import pytest

from tests import servers
from xltest.model.options import Options
from xltest.model.problems import CannotCheck, Rejected
from xltest.model.table import Column, Kind, Table
from xltest.table.collect import collect, every_row

TABLE = "create table t (id int primary key, qty int not null check (qty > 0))"


@pytest.fixture
def url(database_kind, new_database):
    return new_database(database_kind, TABLE, "insert into t values (1, 1)")


def test_a_write_is_committed_and_counted(url, project):
    project.settings(writable=True, db=url)
    results = project.run(
        ("insert into t values (2, 1), (3, 1)", "2 rows inserted"), ("insert into t values (4, 7) returning qty", "7")
    )
    assert [each.verdict for each in results] == ["Pass", "Pass"]
    assert servers.execute(url, "select count(*) from t") == [(4,)]


def test_only_a_constraint_or_bad_data_is_a_rejection(url, project):
    rejected = ["values (1, 1)", "values (2, null)", "(id) values (2)", "values (2, -1)"]
    mistaken = [
        "insert into nowhere values (2, 1)",
        "insert into t (id, qyt) values (2, 1)",
        "insert into t values (2, 1, 1)",
        "insert itno t values (2, 1)",
        "select id from t a, t b",
    ]
    project.settings(writable=True, db=url)
    statements = [*(f"insert into t {each}" for each in rejected), *mistaken]
    results = project.run(*((f"SQL: {each}", "Fails") for each in statements))
    assert [each.verdict for each in results] == ["Pass"] * len(rejected) + ["Error"] * len(mistaken)
    assert servers.execute(url, "select count(*) from t") == [(1,)]


@pytest.mark.parametrize("kind", ["postgres", "mariadb", "duckdb"])
def test_the_masked_message_quotes_no_data(kind, new_database, project):
    url = new_database(kind, TABLE, "create table staff as select 'x900-11' as ssn")
    row = ("SQL: insert into t select cast(ssn as integer), 1 from staff", "Fails")
    for masks, is_shown in [("", True), ("mask = ['ssn']", False)]:
        project.settings(masks, writable=True, db=url)
        [result] = project.run(row)
        assert (result.verdict, "900-11" in result.actual) == ("Pass", is_shown)


def test_sqlite_says_which_constraint_was_broken(new_database, project):
    url = new_database(
        "sqlite",
        "create table p (id integer primary key, qty int not null) strict",
        "create table c (p int references p on delete restrict)",
        "insert into p values (1, 1)",
        "insert into c values (1)",
    )
    project.settings(f'[connections.db]\nurl = "{url}"\nwritable = true\ninit_sql = "pragma foreign_keys = on"')
    results = project.run(
        ("insert into p values (1, 2)", "Duplicate entry error"),
        ("insert into p values (2, null)", "Not null violation"),
        ("insert into c values (9)", "Foreign key violation"),
        ("delete from p", "Foreign key violation"),
        ("insert into p values (1, 2)", "Foreign key violation"),
    )
    assert [each.verdict for each in results] == ["Pass"] * 4 + ["Fail"]


def test_a_deferred_constraint_rejects_the_statement(new_database, project):
    project.settings(writable=True, db=new_database("postgres", "create table t (a int unique initially deferred)"))
    results = project.run(*((f"insert into t values (1), (1){more}", "Fails") for more in ("", "\nOptions: rollback")))
    assert [each.verdict for each in results] == ["Pass", "Pass"]


def test_a_procedure_that_fails_after_its_result_is_an_error(new_database, project):
    url = new_database("mariadb", "create procedure p() begin select 1; select * from nowhere; end")
    project.settings(writable=True, db=url)
    called, after = project.run(("SQL: call p()", "1"), ("select 2", "2"))
    assert (called.verdict, after.verdict) == ("Error", "Pass")
    assert "nowhere" in called.actual


def test_rollback_discards_statements_and_loads(url, connect, space, values):
    session = connect(url, writable=True)
    session.hold()
    with pytest.raises(Rejected):
        session.run("insert into t values (1, 1)", space, whole=False)
    session.run("insert into t values (2, 1)", space, whole=False)
    session.insert("t", collect(["id", "qty"], [[(3, 1)]], space, whole=True), Options(), space)
    assert session.schema("T", space).primary_key == ("id",)
    assert values(session, "select count(*) from t") == [("3",)]
    session.roll_back()
    assert values(session, "select count(*) from t") == [("1",)]


def test_a_rejection_under_rollback_never_hides_the_loss_of_earlier_writes(database_kind, url, connect, space, values):
    session = connect(url, writable=True)
    session.hold()
    session.run("insert into t values (2, 1)", space, whole=False)
    with pytest.raises(Rejected):
        session.run("insert into t values (1, 1)", space, whole=False)
    if database_kind == "duckdb":
        with pytest.raises(CannotCheck, match="An earlier statement failed"):
            values(session, "select count(*) from t")
    else:
        assert values(session, "select count(*) from t") == [("2",)]
    session.roll_back()
    assert values(session, "select count(*) from t") == [("1",)]


@pytest.mark.parametrize(
    ("kind", "sql"),
    [
        *((kind, sql) for kind in ("sqlite", "duckdb", "postgres", "mariadb") for sql in ("commit", "/* c */ COMMIT")),
        ("postgres", "end"),
        ("postgres", "/* /* */ select */ commit"),
        ("postgres", "do $$ begin commit; end $$"),
        ("mariadb", "truncate table t"),
        ("mariadb", "create table u (a int)"),
        ("mariadb", "lock tables t write"),
        ("mariadb", "begin not atomic commit; end"),
    ],
)
def test_what_would_commit_is_refused_under_rollback(kind, sql, new_database, project):
    project.settings(writable=True, db=(url := new_database(kind, TABLE, "insert into t values (1, 1)")))
    [result] = project.run((f"Setup: insert into t values (2, 1)\nSQL: {sql}\nOptions: rollback", "Fails"))
    assert result.verdict == "Error"
    assert re.search("would commit|invalid transaction termination", result.actual)
    assert servers.execute(url, "select id from t") == [(1,)]


def test_nothing_is_committed_after_sqlite_ends_the_transaction_itself(new_database, connect, space, values):
    session = connect(new_database("sqlite", TABLE), writable=True)
    session.hold()
    with pytest.raises(Rejected):
        session.run("insert or rollback into t values (1, 1), (1, 1)", space, whole=False)
    with pytest.raises(CannotCheck, match="lost"):
        session.run("insert into t values (2, 1)", space, whole=False)
    session.roll_back()
    assert values(session, "select id from t") == []


def test_a_table_that_cannot_roll_back_is_reported(new_database, connect, space):
    session = connect(new_database("mariadb"), writable=True)
    # The catalog does not list a temporary table, so only the server's warning tells.
    session.run("create temporary table t (a int) engine = MyISAM", space, whole=False)
    session.hold()
    session.run("insert into t values (1)", space, whole=False)
    with pytest.raises(CannotCheck, match="not rolled back"):
        session.roll_back()


def test_a_temporary_table_lasts_as_long_as_its_case(url, project):
    project.settings(writable=True, db=url)
    project.file("ones.csv", "a\n" + "1\n" * 150)
    filled = "Setup: create temporary table mine (a int)\nLoad: ones.csv into mine\nTable: mine"
    own, later = project.run((filled, "Rows = 150"), ("Table: mine", "Rows = 150"))
    assert (own.verdict, later.verdict) == ("Pass", "Error")
    assert "no table or view 'mine'" in later.actual


def test_a_table_that_xltest_creates_keeps_what_is_put_in(url, connect, space):
    columns = (
        Column("Run At", Kind.TIMESTAMP),
        Column("select", length=20),
        Column("notes"),
        Column("n", Kind.INTEGER),
        Column("5%", Kind.FLOAT),
    )
    row = ("2026-03-01 10:00:00.123456", "'); --", "é😀\\\n\t" * 20_000, "9007199254740993", "0.25")
    session = connect(url, writable=True)
    session.create_table("Log", columns, space)
    assert session.insert("Log", Table(columns, 2, (row, (None,) * 5)), Options(), space) == 2
    assert list(every_row(session.table("Log", space, whole=True), space)) == [row, (None,) * 5]
