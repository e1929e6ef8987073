import pytest

from tests import servers
from xltest.model.problems import CannotCheck, NotFound
from xltest.model.table import ForeignKey, Kind


@pytest.fixture
def shop(database_kind, new_database, connect):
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
    return connect(url), schema


def test_names_resolve_as_testers_type_them(shop, space):
    session, schema = shop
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
    assert {name: session.table(name, space, whole=False).count for name in counts} == counts
    assert [len(session.schema(name, space).primary_key) for name in counts] == [2, 2, 2, 2, 0, 1, 1, 1, 0]


def test_chosen_columns_resolve_too(shop, space):
    session, _ = shop
    rows = session.run(session.table_sql("order lines", space, ["buyer_id"]), space, whole=True)
    assert [column.name for column in rows.columns] == ["Buyer Id"]
    with pytest.raises(CannotCheck, match=r"no column 'amuont'\. Did you mean 'amount'"):
        session.table_sql("order lines", space, ["amuont"])


def test_a_missing_table_names_the_nearest(shop, space):
    session, schema = shop
    for name, hint in [("custmers", "'customers'"), (f"{schema}.custmers", f"'{schema}.customers'"), ("no.such", "")]:
        with pytest.raises(NotFound, match=f"There is no table or view '{name}'.*{hint}"):
            session.table(name, space, whole=False)


def test_a_name_stays_a_name(shop, space):
    with pytest.raises(NotFound):
        shop[0].table('[customers"` where 1 = 0 --]', space, whole=False)


def test_schemas_have_types_and_keys(shop, space):
    session, schema = shop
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


def test_a_schema_is_read_again_after_it_changes(database_kind, new_database, connect, space):
    session = connect(new_database(database_kind, "create table t (a int)"), writable=True)
    assert len(session.schema("t", space).columns) == 1
    session.run("alter table t add column b int", space, whole=False)
    assert len(session.schema("t", space).columns) == 2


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


def test_verify_checks_a_statement_without_running_it(database_kind, new_database, connect, space, values):
    session = connect(new_database(database_kind, "create table t (a int)"), writable=True)
    for sql in ("select a from t", "insert into t values (1)", "drop table t"):
        session.verify(sql, space)
    for sql in ("select b from t", "select a from u", "insert into t (b) values (1)"):
        with pytest.raises(CannotCheck):
            session.verify(sql, space)
    assert values(session, "select count(*) from t") == [("0",)]


@pytest.mark.parametrize(
    "sql", ['select "nmae" from t', 'select 1 from t where name = "x"', 'update t set name = "nmae"']
)
def test_on_sqlite_a_quoted_name_that_is_no_column_is_an_error(sql, new_database, connect, space, values):
    session = connect(new_database("sqlite", "create table t (name text)", "insert into t values ('x')"), writable=True)
    with pytest.raises(CannotCheck, match="no such column"):
        session.run(sql, space, whole=False)
    assert values(session, """select "name" as "a""`b", '"q"' /* " */ from "t" -- " """) == [("x", '"q"')]
