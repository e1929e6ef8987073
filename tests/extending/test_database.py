"""A kind of database that is added from outside the package. SQLite stands in for its server."""

import pytest
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.sqlite.pysqlite import SQLiteDialect_pysqlite

import tests.extending.database  # noqa: F401
import xltest
from tests import servers
from xltest.databases import register
from xltest.databases.database import Database
from xltest.sql.dialects import Dialect


@register
class NameOnly(Database):
    dialect = Dialect("nameonly")


@pytest.fixture
def url(new_database):
    return new_database("sqlite", "create table orders (id int primary key)", "insert into orders values (1), (2)")


@pytest.fixture
def connect_as(project, url, monkeypatch):
    def connect(name, **keys):
        monkeypatch.setitem(registry.impls, name, lambda: SQLiteDialect_pysqlite)
        project.settings(db=url.replace("sqlite", name, 1), **keys)

    return connect


@pytest.fixture
def workbook(project, connect_as):
    connect_as("firebird")
    return project.cases(
        ("select count(*) from orders", "2"),
        ("Table: orders", "Rows = 3"),
        ("Source: orders\nTarget: select 1 as id union select 2", "Match"),
        ("select gen_id(order_ids, 1) from orders", "2"),
    )


def test_run_reads_it_and_refuses_its_unsafe_function(workbook):
    results = xltest.run(workbook).results
    assert [each.verdict for each in results] == ["Pass", "Fail", "Pass", "Error"]
    assert "read-only" in results[3].actual


def test_check_knows_its_unsafe_function(workbook):
    rows = xltest.check(workbook, connect=True).cases
    assert [bool(row.problems) for row in rows] == [False, False, False, True]


def test_its_changes_are_rolled_back(project, connect_as, url):
    connect_as("firebird", writable=True)
    [result] = project.run(("delete from orders;\nselect count(*) from orders\nOptions: rollback", "0"))
    assert result.verdict == "Pass"
    assert servers.execute(url, "select count(*) from orders") == [(2,)]


@pytest.mark.parametrize("name", ["nameonly", "bigquery"])
def test_a_database_needs_no_entry_anywhere_else(project, connect_as, name):
    connect_as(name)
    results = project.run(
        ("select abs(-2), typeof(id) from orders limit 1", "Rows = 1"),
        ("Table: orders", "id is unique"),
        ("Source: orders\nTarget: select id from orders where id > 0", "Match\nColumns match"),
    )
    assert [each.actual for each in results if each.verdict != "Pass"] == []
