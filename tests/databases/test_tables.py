import re

import pytest

import xltest
from tests import servers
from xltest.model.problems import CannotCheck
from xltest.model.table import ForeignKey, Kind


@pytest.fixture
def shop(database_kind, new_database, project):
    statements = [
        "create table customers (region int not null, id int not null, email varchar(40) unique,"
        " primary key (region, id))",
        'create table "Order Lines" (id int primary key, region int, "Buyer Id" int, amount decimal(12,2) not null,'
        ' day date, foreign key (region, "Buyer Id") references customers (region, id))',
        'create table "select" (a int)',
        "create view emails as select email from customers",
        "insert into customers values " + ", ".join(f"(1, {n}, 'e{n}')" for n in range(250)),
    ]
    quote = "`" if database_kind == "mariadb" else '"'
    url = new_database(database_kind, *(statement.replace('"', quote) for statement in statements))
    schema = {"postgres": "public", "mariadb": url.rpartition("/")[2]}.get(database_kind, "main")
    project.settings(db=url)
    return url, schema


def test_names_resolve_as_testers_type_them(shop, connect, space):
    url, schema = shop
    counts = {
        "customers": 250,
        "CUSTOMERS": 250,
        f"{schema}.Customers": 250,
        f"[{schema.upper()}].[customers]": 250,
        "Emails": 250,
        "[Order Lines]": 0,
        "order lines": 0,
        '"Order Lines"': 0,
        "select": 0,
    }
    session = connect(url)
    assert {name: session.table(name, space, whole=False).count for name in counts} == counts
    assert [len(session.schema(name, space).primary_key) for name in counts] == [2, 2, 2, 2, 0, 1, 1, 1, 0]


def test_chosen_columns_resolve_too(shop, connect, space):
    session = connect(shop[0])
    rows = session.run(session.table_sql("order lines", space, ["buyer_id"]), space, whole=True)
    assert [column.name for column in rows.columns] == ["Buyer Id"]
    with pytest.raises(CannotCheck, match=r"no column 'amuont'\. Did you mean 'amount'"):
        session.table_sql("order lines", space, ["amuont"])


def test_a_missing_table_names_the_nearest(shop, project):
    _, schema = shop
    hints = {"custmers": "'customers'", f"{schema}.custmers": f"'{schema}.customers'", "no.such": ""}
    results = project.run(*((f"Table: {name}", "Rows = 0") for name in hints))
    for (name, hint), result in zip(hints.items(), results, strict=True):
        assert re.search(f"There is no table or view '{name}'.*{hint}", result.actual)


def test_a_name_stays_a_name(shop, project):
    [result] = project.run(('Table: [customers"` where 1 = 0 --]', "Rows = 0"))
    assert result.verdict == "Error" and "There is no table or view" in result.actual


def test_schemas_have_types_and_keys(shop, connect, space):
    session, schema = connect(shop[0]), shop[1]
    lines, customers, reserved = session.schemas(space)
    assert session.schemas(space, schema.upper()) == [lines, customers, reserved]
    assert (lines.name, lines.primary_key, reserved.name) == ("Order Lines", ("id",), "select")
    assert lines.foreign_keys == (ForeignKey(("region", "Buyer Id"), "customers", ("region", "id")),)
    assert (customers.primary_key, customers.unique) == (("region", "id"), (("email",),))
    assert [(each.kind, each.precision, each.scale, each.nullable) for each in lines.columns[2:]] == [
        (Kind.INTEGER, None, None, True),
        (Kind.DECIMAL, 12, 2, False),
        (Kind.DATE, None, None, True),
    ]
    assert customers.columns[2].length == (None if session.dialect.name == "duckdb" else 40)


@pytest.mark.parametrize("kind", ["postgres", "mariadb", "duckdb"])
def test_json_and_enum_columns(kind, new_database, connect, space):
    named = ["create type size as enum ('S', 'it''s')"] if kind == "postgres" else []
    table = "create table t (j json, e {})".format("size" if named else "enum('S', 'it''s')")
    document, size = connect(new_database(kind, *named, table)).schema("t", space).columns
    assert (document.kind, size.choices) == (Kind.JSON, ("S", "it's"))


def test_no_column_is_lost_over_its_name(new_database, connect, space):
    session = connect(new_database("mariadb", "create table t (`a``b` int, `two\nlines` int, `5%` int)"))
    assert [column.name for column in session.schema("t", space).columns] == ["a`b", "two\nlines", "5%"]


def test_a_schema_is_read_again_after_it_changes(database_kind, new_database, project):
    made = ["create table t (a int)", "create table wide (a int, b int)"]
    project.settings(writable=True, db=new_database(database_kind, *made))
    compare = ("Source: wide\nTarget: t", "Columns match")
    results = project.run(compare, ("SQL: alter table t add column b int", "Succeeds"), compare, parallel=1)
    assert [each.verdict for each in results] == ["Fail", "Pass", "Pass"]


def test_two_names_that_differ_only_by_case(new_database, project):
    project.settings(db=new_database("postgres", 'create table "Ab" (x int)', 'create table "aB" as select 1 y'))
    exact, unclear = project.run(("Table: aB", "Rows = 1"), ("Table: ab", "Rows = 1"))
    assert (exact.verdict, unclear.verdict) == ("Pass", "Error")
    assert "could be 'Ab' or 'aB'" in unclear.actual


@pytest.mark.parametrize(
    ("kind", "name"), [("postgres", "t"), ("postgres", "private.p"), ("postgres", "p"), ("mariadb", "t")]
)
def test_a_table_that_may_not_be_read_is_not_absent(kind, name, new_database, project):
    url = new_database(kind, "create table t (a int)", "create table open (a int)")
    user = url.rpartition("/")[2]
    if kind == "postgres":
        more = ["create schema private", "create table private.p (a int)", f"create role {user} login"]
        servers.execute(url, *more, f"alter role {user} set search_path = private, public")
    else:
        servers.execute(url, f"create user {user}@localhost", f"grant select on open to {user}@localhost")
    project.settings(db=f"{url.partition('//')[0]}//{user}@{url.partition('@')[2]}")
    [result] = project.run((f"Table: {name}", "Does not exist"))
    assert result.verdict == "Error"
    assert "denied" in result.actual or "may see" in result.actual


@pytest.mark.parametrize("kind", ["sqlite", "duckdb", "mariadb"])
def test_a_broken_view_is_not_absent(kind, new_database, project):
    project.settings(
        db=new_database(kind, "create table t (a int)", "create view v as select a from t", "drop table t")
    )
    assert project.run(("Table: v", "Does not exist"))[0].verdict == "Error"


def test_verify_checks_a_statement_without_running_it(database_kind, new_database, project):
    project.settings(writable=True, db=(url := new_database(database_kind, "create table t (a int)")))
    right = ["select a from t", "insert into t values (1)", "drop table t"]
    wrong = ["select b from t", "select a from u", "insert into t (b) values (1)"]
    checked = xltest.check(project.cases(*((f"SQL: {sql}", "Succeeds") for sql in wrong + right)), connect=True)
    assert [bool(each.problems) for each in checked.cases] == [True] * 3 + [False] * 3
    assert servers.execute(url, "select count(*) from t") == [(0,)]


@pytest.mark.parametrize(
    "sql", ['select "nmae" from t', 'select 1 from t where name = "x"', 'update t set name = "nmae"']
)
def test_on_sqlite_a_quoted_name_that_is_no_column_is_an_error(sql, new_database, project):
    url = new_database("sqlite", "create table t (name text)", "insert into t values ('x')")
    project.settings(writable=True, db=url)
    quoted = """select "name" || '"q"' as "a""`b" /* " */ from "t" -- " """
    wrong, right = project.run((f"SQL: {sql}", "Succeeds"), (f"SQL: {quoted}", 'x"q"'))
    assert (wrong.verdict, right.verdict) == ("Error", "Pass")
    assert "no such column" in wrong.actual
