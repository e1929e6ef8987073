"""Each hole in a database's read-only mode is closed twice: by reading the statement, and on the connection."""

import re
import tempfile
from itertools import product
from pathlib import Path

import pytest

from tests import servers
from xltest import sql as sql_text
from xltest.model.problems import CannotCheck, Rejected

EVERYWHERE = ["delete from t", "drop table t", "create table u (a int)", "select 1; delete from t"]
HOLES = {
    "postgres": [
        "commit; delete from t",
        "begin read write; delete from t; commit",
        "set transaction read write",
        "with gone as (delete from t returning 1) select count(*) from gone",
        "select * into u from t",
        "select nextval('s')",
        "explain analyze delete from t",
        "do $$ begin commit; delete from t; end $$",
        "copy t to '{new}'",
    ],
    "mariadb": [
        "truncate table t",
        "select * from t into outfile '{new}'",
        "select a into dumpfile '{new}' from t",
        "(select * from t) into outfile '{new}'",
        "select * from t /*! into outfile '{new}' */",
        "set statement tx_read_only = 0 for delete from t",
        "/*! set statement tx_read_only = 0 for */ delete from t returning a",
        "/*M! set statement tx_read_only = 0 for */ select wipe()",
        "/*! delete from t */",
        "set session transaction read write",
        "start transaction read write",
        "analyze delete from t",
        "select nextval(s)",
    ],
    "sqlite": [
        "vacuum into '{new}'",
        "attach '{own}' as again",
        "attach '{new}' as other",
        "pragma query_only = off",
        "pragma journal_mode = wal",
        "create temp table u (a)",
    ],
    "duckdb": [
        "copy t to '{new}'",
        "copy t to '{own}' (format csv)",
        "explain analyze copy t to '{own}' (format csv)",
        "export database '{new}'",
        "attach '{new}' as other",
        "with gone as (delete from t returning 1) select count(*) from gone",
        "set enable_external_access = true",
        "explain analyze delete from t",
    ],
}
MORE = {
    "postgres": ["create sequence s", "create function wipe() returns int language sql as 'delete from t; select 1'"],
    "mariadb": ["create sequence s", "create function wipe() returns int begin delete from t; return 1; end"],
}


@pytest.fixture
def filled(new_database):
    return lambda kind: new_database(kind, "create table t (a int)", "insert into t values (1)", *MORE.get(kind, ()))


@pytest.fixture
def open_folder():
    """One that a server's own account could write to."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)


@pytest.mark.parametrize("guard", ["the classifier", "the connection"])
@pytest.mark.parametrize("kind", HOLES)
def test_a_read_only_connection_changes_nothing(kind, guard, filled, pool, space, open_folder, monkeypatch):
    url = filled(kind)
    databases = pool(url)
    session = databases.borrow("db")
    if guard == "the connection":
        monkeypatch.setattr(sql_text, "writes", lambda sql, dialect: False)

    for sql, whole in product(EVERYWHERE + HOLES[kind], (True, False)):
        with pytest.raises(CannotCheck, match="writable = true" if guard == "the classifier" else None) as refused:
            session.run(sql.format(new=open_folder / "new", own=url.partition(":///")[2]), space, whole=whole)
            pytest.fail(f"It ran: {sql}")
        assert not isinstance(refused.value, Rejected), sql

    assert session.run("select count(*) from t", space, whole=False).head == (("1",),)
    databases.close()
    assert servers.execute(url, "select a from t") == [(1,)]
    assert list(open_folder.iterdir()) == []


@pytest.mark.parametrize("kind", ["postgres", "mariadb"])
def test_a_function_that_writes_is_stopped_by_the_server(kind, filled, project):
    project.settings(db=(url := filled(kind)))
    [result] = project.run(("select wipe()", "1"))
    assert result.verdict == "Error" and re.search(r"(?i)read.only transaction", result.actual)
    assert servers.execute(url, "select a from t") == [(1,)]


def test_a_setting_that_a_postgres_query_changes_is_undone(filled, connect, values, monkeypatch):
    monkeypatch.setattr(sql_text, "writes", lambda sql, dialect: False)
    session = connect(filled("postgres"))
    values(session, "select set_config('search_path', 'other', false)")
    assert values(session, "select a from t") == [("1",)]


def test_a_duckdb_file_is_read_only_under_one_name_while_writable_under_another(filled, pool, space, monkeypatch):
    monkeypatch.setattr(sql_text, "writes", lambda sql, dialect: False)
    url = filled("duckdb")
    databases = pool(url, more=f"[connections.owner]\nurl = '{url}'\nwritable = true")
    databases.borrow("owner").run("insert into t values (2)", space, whole=False)
    reader = databases.borrow("db")
    with pytest.raises(CannotCheck, match=r"(?i)read.only"):
        reader.run("explain analyze with gone as (delete from t returning 1) select 1", space, whole=False)
    with pytest.raises(CannotCheck):
        reader.run("with gone as (delete from t returning 1) select * from gone", space, whole=False)
    assert reader.table("t", space, whole=False).count == 2


@pytest.mark.parametrize(
    ("kind", "sql"),
    [
        ("sqlite", "attach '{new}' as other"),
        ("sqlite", "attach '' || '{new}' as other"),
        ("sqlite", "vacuum into '{new}'"),
        ("sqlite", "select load_extension('{secret}')"),
        ("duckdb", "attach '{new}' as other"),
        ("duckdb", "copy t to '{new}'"),
        ("duckdb", "copy t from '{secret}'"),
        ("duckdb", "select * from read_text('{secret}')"),
        ("duckdb", "insert into t select * from '{secret}'"),
        ("duckdb", "set enable_external_access = true"),
        ("duckdb", "install httpfs"),
    ],
)
def test_a_writable_file_database_reaches_no_other_file(kind, sql, filled, project, open_folder):
    secret = open_folder / "secret.csv"
    secret.write_text("a\n5\n")
    project.settings(writable=True, db=filled(kind))
    [result] = project.run(("SQL (db): " + sql.format(new=open_folder / "new", secret=secret), "Succeeds"))
    assert result.verdict == "Error"
    assert list(open_folder.iterdir()) == [secret]


def test_load_needs_a_writable_connection(database_kind, filled, project):
    project.settings(db=filled(database_kind))
    project.file("more.csv", "a\n2\n")
    [result] = project.run(("Load: more.csv into t", "Succeeds"))
    assert result.verdict == "Error" and "writable = true" in result.actual


@pytest.mark.parametrize("kind", ["sqlite", "duckdb"])
def test_a_missing_file_is_not_created(kind, project):
    project.settings(db=f"{kind}:///missing.db")
    [result] = project.run(("select 1", "1"))
    assert re.search(r"there is no file .*missing\.db", result.actual)
    assert not (project.folder / "missing.db").exists()
