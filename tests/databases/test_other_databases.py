"""The route for any other database, with SQLite under another name as a stand-in."""

import inspect
import sqlite3
import warnings

import pytest
from sqlalchemy.dialects import oracle, registry
from sqlalchemy.dialects.sqlite.base import SQLiteCompiler, SQLiteIdentifierPreparer, SQLiteTypeCompiler
from sqlalchemy.dialects.sqlite.pysqlite import SQLiteDialect_pysqlite

from tests import servers
from xltest.databases.trino import _with_offset


@pytest.fixture
def other(project, new_database, monkeypatch):
    """other(dialect, writable=…) sets up a connection through that SQLAlchemy dialect, and gives SQLite's own URL."""

    def set_up(dialect=SQLiteDialect_pysqlite, **keys):
        monkeypatch.setitem(registry.impls, "other", lambda: dialect)
        url = new_database("sqlite", 'create table "T 1" (id int primary key, v)', "insert into [T 1] values (1, 'a%')")
        project.settings(db=url.replace("sqlite:", "other:", 1), **keys)
        return url

    return set_up


def test_tables_are_found_and_typed_by_value(project, other):
    other()
    same, changed, typed, missing = project.run(
        ("Source: [t 1]\nTarget: select 1 as id, 'a%' as v", "Match"),
        ("Source: select 1 as id, 'b' as v\nTarget: [t 1]", "Match"),
        ("Source: select * from \"T 1\"\nTarget: select '1' as id, 'a%' as v", "Columns match"),
        ("Table: [t 2]", "Rows = 1"),
    )
    assert [each.verdict for each in (same, changed, typed, missing)] == ["Pass", "Fail", "Fail", "Error"]
    assert changed.comparison.missing == 0  # The primary key paired the rows.
    assert "Did you mean 'T 1'" in missing.actual


def test_a_write_that_passed_for_a_read_is_rolled_back(project, other, monkeypatch):
    monkeypatch.setattr("xltest.sql.writes", lambda sql, dialect: False)
    url = other()
    [result] = project.run(('SQL: delete from "T 1" returning id', "1"))
    assert (result.verdict, servers.execute(url, 'select id from "T 1"')) == ("Pass", [(1,)])


def test_writes_commit_unless_they_are_held(project, other):
    url = other(writable=True)
    project.file("new.csv", "id\n2\n")
    project.file("twice.csv", "id\n3\n1\n")
    results = project.run(
        ("Load: new.csv into [T 1]", "Succeeds"),
        ("Load: twice.csv into [T 1]", "Succeeds"),
        ('SQL: delete from "T 1"\nOptions: rollback', "2 rows deleted"),
        ('SQL: drop table "T 1"\nOptions: rollback', "Succeeds"),
    )
    assert [each.verdict for each in results] == ["Pass", "Error", "Pass", "Error"]
    assert "would commit" in results[3].actual
    assert servers.execute(url, 'select id from "T 1"') == [(1,), (2,)]


def test_sqlalchemy_spells_quotes_and_limits_and_ends_transactions(project, other):
    sent, rolled_back = [], []

    class Cursor(sqlite3.Cursor):
        def execute(self, sql, *values):
            sent.append(" ".join(sql.lower().split()))
            return super().execute(sql, *values)

    class Connection(sqlite3.Connection):
        def cursor(self):
            return super().cursor(Cursor)

    class Backticks(SQLiteIdentifierPreparer):
        def __init__(self, dialect):
            super().__init__(dialect, initial_quote="`", escape_quote="`")

    class OwnLimit(SQLiteCompiler):
        def limit_clause(self, select, **keywords):
            return " /* own limit */" + super().limit_clause(select, **keywords)

    class Dialect(SQLiteDialect_pysqlite):
        preparer, statement_compiler = Backticks, OwnLimit

        def connect(self, *arguments, **keywords):
            return super().connect(*arguments, **keywords, factory=Connection)

        def do_rollback(self, connection):
            rolled_back.append(len(sent))
            super().do_rollback(connection)

    other(Dialect)
    [result] = project.run(("Table: [T 1]", "Rows = 1"))
    assert result.verdict == "Pass"
    assert sent[-1].startswith("select * from `t 1` /* own limit */ limit 100")
    assert len(sent) in rolled_back
    assert not [sql for sql in sent if sql.startswith(("begin", "rollback"))]


def test_oracles_number_has_its_precision_and_scale(project, new_database, monkeypatch):
    class Types(SQLiteTypeCompiler):
        visit_NUMBER = SQLiteTypeCompiler.visit_NUMERIC

    class Dialect(SQLiteDialect_pysqlite):
        ischema_names, type_compiler_cls = {"NUMBER": oracle.NUMBER}, Types

    monkeypatch.setitem(registry.impls, "other", lambda: Dialect)
    pairs = [("10,2", "bigint"), ("10,2", "decimal(10,2)"), ("30,0", "bigint"), ("10,0", "bigint")]
    source = new_database("sqlite", *(f"create table t{at} (v number({each[0]}))" for at, each in enumerate(pairs)))
    target = new_database("duckdb", *(f"create table t{at} (v {each[1]})" for at, each in enumerate(pairs)))
    project.settings(source=source.replace("sqlite:", "other:", 1), target=target)
    results = project.run(*((f"Source: t{at}\nTarget: t{at}", "Columns match") for at in range(len(pairs))))
    assert [each.verdict for each in results] == ["Fail", "Pass", "Fail", "Pass"]


def test_a_type_that_sqlalchemy_does_not_know_gives_no_warning(project, new_database):
    project.settings(db=new_database("postgres", "create table a (p point)", "create table b (p point)"))
    for _ in range(2):  # The second time, the filter of the first has been taken back.
        with warnings.catch_warnings(record=True, action="always") as given:
            [result] = project.run(("Source: a\nTarget: b", "Columns match"))
        assert result.verdict == "Pass"
        assert not [each for each in given if "recognize" in str(each.message)]


def test_the_private_name_of_sql_servers_driver_is_still_there():
    driver = pytest.importorskip("mssql_python", exc_type=ImportError)
    assert "self._column_sql_types = sql_type_codes" in inspect.getsource(driver.Cursor)


@pytest.mark.parametrize(
    ("sent", "text"),
    [
        ("2026-03-01 10:00:00.123456789 Europe/Berlin", "2026-03-01 10:00:00.123456789+01:00"),
        ("2026-03-01 10:00:00 -05:30", "2026-03-01 10:00:00-05:30"),
        ("2026-03-01 10:00:00.000 UTC", "2026-03-01 10:00:00.000+00:00"),
    ],
)
def test_trino_zones_become_offsets(sent, text):
    assert _with_offset(sent) == text
