import openpyxl
import pytest

import xltest
from tests import servers

# `~` is the database's own quote. A target is made without the lines that start with +, as a bulk load often has it.
SHOP = [
    """create table customer (id integer not null, name varchar(40) not null, email varchar(60), vip boolean,
       born date, seen {timestamp}, score {double}
       + , primary key (id), unique (email)
       )""",
    """create table ~Order Lines~ (~order~ integer not null, ~Line No~ integer not null, ~customer's id~ integer,
       ~Unit, Price~ decimal(12, 2), ~say {quote}hi{quote}~ varchar(20) not null, ~select~ bigint, ~100% größe~ integer
       + , primary key (~order~, ~Line No~), foreign key (~customer's id~) references customer (id)
       )""",
    """create table ~group~ (id integer not null, ~order~ integer, line integer
       + , primary key (id), foreign key (~order~, line) references ~Order Lines~ (~order~, ~Line No~)
       )""",
    "create table keyless (note varchar(10), qty integer)",
    "create table unused (id integer not null primary key, amount decimal(8, 2))",
    """insert into customer values (1, 'Ann Önder', 'a@example.com', true, '1990-02-28', '2026-03-01 10:00:00', 0.1),
       (2, 'Bob', null, false, null, null, 0.2), (3, 'Cy', null, null, null, null, -0.3)""",
    """insert into ~Order Lines~ values (1, 1, 1, 0.10, 'hello there', 9007199254740993, 0),
       (1, 2, null, 0.20, 'a', 1, 0), (2, 1, 2, 1234567.89, 'b', null, 0)""",
    "insert into ~group~ values (1, 1, 2), (2, 2, null), (3, null, null)",
    "insert into keyless values ('a', 0), ('a', 0)",
]
ROUTES = [("postgres", "mariadb"), ("mariadb", "duckdb"), ("duckdb", "sqlite"), ("sqlite", "postgres")]
DAMAGE = {
    "delete from keyless": {"keyless, counts", "keyless, totals", "keyless, data"},
    "update ~Order Lines~ set ~Unit, Price~ = 0.21 where ~Line No~ = 2": {"order_lines, totals", "order_lines, data"},
    "update customer set name = 'Ann Önde' where id = 1": {"customer, data"},
    # Each half of (2, 2) is in the parent, and only the pair is not.
    "update ~group~ set line = 2 where id = 2": {"group, references", "group, data"},
    "insert into unused values (1, 1)": {"unused, counts", "unused, totals", "unused, data"},
}


def spelt(statement, kind, constraints=True):
    lines = [line.strip() for line in statement.splitlines()]
    text = " ".join(line.removeprefix("+") for line in lines if constraints or not line.startswith("+"))
    words = {"timestamp": "timestamp", "double": "double precision", "quote": '""'}
    words |= {"timestamp": "datetime(6)", "quote": '"'} if kind == "mariadb" else {}
    return text.format(**words).replace("~", "`" if kind == "mariadb" else '"')


@pytest.fixture
def shop(new_database):
    return lambda kind, constraints=True: new_database(kind, *(spelt(each, kind, constraints) for each in SHOP))


def generated(project, **options):
    return xltest.generate(project.workbook, **options)


def not_passed(project):
    return {", ".join(each.case.tags): each for each in xltest.run(project.workbook).results if each.verdict != "Pass"}


def rows_of(project):
    header, *rows = openpyxl.load_workbook(project.workbook).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize(("source", "target"), ROUTES)
def test_cases_pass_on_a_faithful_copy_and_fail_on_each_kind_of_damage(project, shop, source, target):
    url = shop(target, constraints=False)
    project.settings(source=shop(source), target=url)
    assert generated(project).notices == ()
    assert {tags: each.actual for tags, each in not_passed(project).items()} == {}
    assert {row["Tags"].split(",")[0] for row in rows_of(project) if "may be empty" in row["Expected Result"]} == {
        "unused"
    }

    servers.execute(url, *(spelt(each, target) for each in DAMAGE))
    red = not_passed(project)
    assert set(red) == set().union(*DAMAGE.values())
    assert {each.verdict for each in red.values()} == {"Fail"}

    servers.execute(url, "alter table customer drop column born")
    assert "born" in not_passed(project)["customer, structure"].actual


def test_one_connection_gets_the_single_sided_checks(project, shop, database_kind):
    url = shop(database_kind)
    project.settings(dwh=url)
    generated(project)
    assert not_passed(project) == {}
    assert [row["Test Case Purpose"] for row in rows_of(project) if row["Tags"].startswith("customer")] == [
        "customer exists",
        "customer has its columns",
        "customer has rows",
        "customer has no repeated id",
        "customer has no repeated email",
        "customer has its required values",
    ]
    servers.execute(url, "delete from keyless", "alter table keyless drop column qty")
    assert set(not_passed(project)) == {"keyless, structure", "keyless, counts"}


def test_damage_done_before_generating_is_not_taken_for_the_design(project, new_database):
    source = new_database(
        "sqlite", "create table a (id int primary key, x int)", "insert into a values (1, 1)", "create table b (id int)"
    )
    project.settings(source=source, target=new_database("sqlite", "create table a (id int)"))
    assert generated(project).notices == ("The target has no table b. Its cases will not pass until it has.",)
    red = not_passed(project)
    assert [red[tags].verdict for tags in ("a, structure", "a, counts", "a, data")] == ["Fail"] * 3
    assert {"b, structure", "b, counts", "b, data"} <= set(red)


def test_tables_picks_and_renames_and_a_renamed_parent_is_followed(project, new_database):
    crm = new_database(
        "sqlite",
        "create table cust (id int primary key)",
        "create table sale (sale_id int primary key, cust int references cust)",
        "create table other (id int)",
        "insert into cust values (1)",
        "insert into sale values (5, 1)",
    )
    dwh = new_database(
        "duckdb", 'create table "Dim, Customer" as select 1 ID', "create table SALE as select 5 SaleId, 1 cust, 7 batch"
    )
    project.settings(crm=crm, dwh=dwh)
    written = generated(project, tables=['sale, cust="Dim, Customer"'], source="crm", target="dwh")
    assert written.summary == "13 cases for 2 tables"
    assert written.notices == ("SALE: the source has no batch, so the comparisons leave that out.",)
    assert not_passed(project) == {}
    servers.execute(dwh, 'update "Dim, Customer" set ID = 2')
    assert set(not_passed(project)) == {"sale, references", "dim_customer, data"}


def test_two_schemas_of_one_database_can_be_compared(project, new_database):
    statements = [
        statement.format(schema)
        for schema in ("stg", "dwh")
        for statement in (
            "create schema {0}",
            "create table {0}.a (id int primary key, kind int references public.kinds)",
            "create table {0}.b (id int references {0}.a)",
            "insert into {0}.a values (1, 1)",
            "insert into {0}.b values (1)",
        )
    ]
    url = new_database(
        "postgres", "create table kinds (id int primary key)", "insert into kinds values (1)", *statements
    )
    project.settings(db=url)
    assert generated(project, tables=["stg.*=dwh.*"]).notices == ()
    assert not_passed(project) == {}
    assert sum("references" in row["Tags"] for row in rows_of(project)) == 2
    servers.execute(url, "insert into stg.b values (1)")
    assert set(not_passed(project)) == {"b, counts", "b, data"}


def test_a_postgresql_to_mariadb_migration_needs_no_settings_file(project, new_database):
    row = (
        "(1, true, '0b0e7a52-8d3c-4f0e-9c55-3f7a3e0c1d11', '{\"a\": 1}', '2026-03-01 10:00:00', 'x', 1.5, 'ab', 12.34)"
    )

    def ten(columns):
        return [
            each for n in range(10) for each in (f"create table t{n} ({columns})", f"insert into t{n} values {row}")
        ]

    source = ten(
        "id serial primary key, b boolean, u uuid, j jsonb, z timestamptz, t text, r real, c char(5), n numeric(20,4)"
    )
    target = ten(
        "id int primary key, b bool, u char(36), j json, z datetime(6), t longtext, r float, c char(5), n decimal(20,4)"
    )
    flags = [
        "--db",
        f"source={new_database('postgres', *source)}",
        "--db",
        f"target={new_database('mariadb', *target)}",
    ]
    assert "70 cases for 10 tables" in project.command("generate", "-o", "cases.xlsx", *flags).stdout
    done = project.command("run", "cases.xlsx", *flags)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        ([], {}, "No database is set up"),
        (["crm", "dwh"], {}, "--source NAME and --target NAME: crm, dwh"),
        (["dwh"], {"target": "dhw"}, "Did you mean 'dwh'"),
        (["dwh"], {"tables": ["ordrs"]}, "no table 'ordrs'. Did you mean 'orders'"),
        (["dwh"], {"tables": ["orders="]}, "--tables cannot read 'orders='"),
        (["dwh"], {"test_data": "ordrs"}, "Did you mean 'orders'"),
        (["dwh"], {"test_data": "orders", "tables": ["orders"]}, "cannot go with"),
    ],
)
def test_bad_input_says_what_to_do_and_writes_nothing(project, new_database, names, options, message):
    project.settings(**{name: new_database("sqlite", "create table orders (id int)") for name in names})
    with pytest.raises(xltest.CannotRun, match=message):
        generated(project, **options)
    assert not project.workbook.exists()


def test_generate_never_overwrites_a_file(project, new_database):
    project.settings(db=new_database("sqlite", "create table a (id int)"))
    project.file("cases.xlsx", "mine")
    with pytest.raises(xltest.CannotRun, match="already exists"):
        generated(project)
    assert project.workbook.read_text() == "mine"


def test_columns_named_like_words_of_a_phrase_give_cases_that_pass(project, new_database):
    names = ["one", "only", "NO", "null", "is unique", "a and b", "a“b”", "a]b", "Order\nNo", "名前", "1", "a=b", "--a"]
    statements = [
        statement
        for number, name in enumerate(names)
        for statement in (f'create table t{number} ("{name}" int primary key)', f"insert into t{number} values (1)")
    ]
    project.settings(source=new_database("duckdb", *statements), target=new_database("sqlite", *statements))
    generated(project)
    assert {tags: each.actual for tags, each in not_passed(project).items()} == {}


def test_no_name_from_a_database_becomes_a_formula_or_a_label(project, new_database):
    statements = ['create table "=1+1" ("Run: job" int primary key)', 'insert into "=1+1" values (1)']
    statements += ['create table "orders.csv" ("a; b" int not null)', 'insert into "orders.csv" values (1)']
    project.settings(source=new_database("sqlite", *statements), target=new_database("sqlite", *statements))
    generated(project)
    assert {
        cell.data_type for row in openpyxl.load_workbook(project.workbook).active for cell in row if cell.value
    } == {"s"}
    assert {tags: each.actual for tags, each in not_passed(project).items()} == {}
