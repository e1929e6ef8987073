"""The route for any other database, with SQLite under another name as a stand-in."""

import pytest
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.sqlite.pysqlite import SQLiteDialect_pysqlite

from tests import servers
from xltest import sql as sql_text
from xltest.databases.trino import _with_offset
from xltest.model.options import Options
from xltest.model.problems import CannotCheck, NotFound, Rejected
from xltest.model.table import Kind
from xltest.table.collect import collect


@pytest.fixture
def other(new_database, connect, monkeypatch):
    monkeypatch.setitem(registry.impls, "other", lambda: SQLiteDialect_pysqlite)
    url = new_database("sqlite", 'create table "T 1" (id int primary key, v)', """insert into "T 1" values (1, 'a%')""")
    return url, lambda **keys: connect(url.replace("sqlite:", "other:", 1), **keys)


def test_tables_are_found_and_typed_by_value(other, space):
    session = other[1]()
    rows = session.table("t 1", space, whole=True)
    assert ([column.kind for column in rows.columns], rows.head) == ([Kind.INTEGER, Kind.TEXT], (("1", "a%"),))
    assert session.schema("t 1", space).primary_key == ("id",)
    with pytest.raises(NotFound, match="Did you mean 'T 1'"):
        session.table("t 2", space, whole=False)


def test_a_write_that_passed_for_a_read_is_rolled_back(other, space, monkeypatch):
    monkeypatch.setattr(sql_text, "writes", lambda sql, dialect: False)
    other[1]().run('delete from "T 1"', space, whole=False)
    assert servers.execute(other[0], 'select id from "T 1"') == [(1,)]


def test_writes_commit_unless_they_are_held(other, space):
    session = other[1](writable=True)
    session.insert("T 1", collect(["id"], [[(2,)]], space, whole=True), Options(), space)
    with pytest.raises(Rejected):
        session.insert("T 1", collect(["id"], [[(3,), (1,)]], space, whole=True), Options(), space)
    session.hold()
    assert session.run('delete from "T 1"', space, whole=False).changed == 2
    with pytest.raises(CannotCheck, match="would commit"):
        session.run('drop table "T 1"', space, whole=False)
    session.roll_back()
    assert servers.execute(other[0], 'select id from "T 1"') == [(1,), (2,)]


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
