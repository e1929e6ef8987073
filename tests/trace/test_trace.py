import pytest

import xltest
from tests.servers import execute

STAGES = [
    ["Stage", "Input", "Map"],
    ["Feed", "File: feed.csv", ""],
    ["Staging", "Table: stage", ""],
    ["Router", "SQL: select * from stage where price > 0 -- scrap has no price", ""],
    ["Target", "Table: product", "name = title"],
]
TABLES = (
    "create table stage (id integer, name varchar(20), price decimal(8,2))",
    "insert into stage values (1, 'Desk', 7.5), (2, 'Scrap', 0)",
    "create table product (id integer primary key, title varchar(20), price decimal(8,2))",
    "insert into product values (1, 'Desk', 9)",
)


def lay_out(project, url, settings="", stages=STAGES):
    project.settings(settings, writable=True, target=url)
    project.file("feed.csv", "ID;Name;Price\n1;Desk;7.50\n2;Scrap;0\n")
    project.cases(("select 1", 1), Stages=stages)
    return url


@pytest.fixture
def sqlite(project, new_database):
    return lay_out(project, new_database("sqlite", *TABLES))


def test_a_record_is_followed_through_a_rename_and_only_real_changes_are_marked(project, new_database, database_kind):
    lay_out(project, new_database(database_kind, *TABLES))
    journey = xltest.trace_record(project.workbook, "name = 'Desk'")
    assert journey.counts == (("Feed", 1), ("Staging", 1), ("Router", 1), ("Target", 1))
    assert journey.table.header == ("Stage", "ID", "Name → title", "Price")
    assert journey.table.marked == {(3, 3)}
    assert xltest.trace_record(project.workbook, "id = 2").dropped_at == "Router"


def test_the_command_names_the_stage_that_dropped_it(project, sqlite):
    done = project.command("trace", "cases.xlsx", "name = 'Scrap'")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Dropped at Router.")


def test_with_no_record_the_rows_are_counted(project, sqlite):
    lines = project.command("trace", "cases.xlsx").stdout.splitlines()[2:]
    assert [line.split() for line in lines] == [["Feed", "2"], ["Staging", "2"], ["Router", "1", "-1"], ["Target", "1"]]


def test_nothing_past_the_breakpoint_is_read(project, sqlite):
    execute(sqlite, "drop table product")
    assert xltest.trace_record(project.workbook, "id = 1", stop_at="staging").counts == (("Feed", 1), ("Staging", 1))
    with pytest.raises(xltest.CannotRun, match="Did you mean 'Staging'"):
        xltest.trace_record(project.workbook, stop_at="Stagin")


def test_a_stage_without_the_column_is_not_said_to_drop_the_record(project, sqlite):
    lay_out(project, sqlite, stages=[row[:2] for row in STAGES])
    with pytest.raises(xltest.CannotRun, match="Stage Target: It has no column 'name'"):
        xltest.trace_record(project.workbook, "name = 'Desk'")


@pytest.mark.parametrize(
    ("stage", "condition"),
    [
        ("SQL: delete from stage returning *", None),
        ("SQL: delete from stage returning *", "id = 1"),
        ("Table: stage", "1 = 1); delete from stage; select (1"),
    ],
)
def test_a_trace_never_writes(project, sqlite, stage, condition):
    lay_out(project, sqlite, stages=[["Stage", "Input"], ["Staging", stage]])
    with pytest.raises(xltest.CannotRun):
        xltest.trace_record(project.workbook, condition)
    assert execute(sqlite, "select count(*) from stage") == [(2,)]


def test_a_mask_follows_its_column_through_a_rename(project, sqlite):
    lay_out(project, sqlite, 'mask = ["title"]')
    done = project.command("trace", "cases.xlsx", "id = 1")
    assert "Reaches Target" in done.stdout
    assert "Desk" not in done.stdout


def test_a_failed_comparison_says_where_its_first_missing_key_was_lost(project, sqlite):
    execute(sqlite, "create table a as select 2 id", "create table b as select 3 id")
    related, unrelated = project.run(
        ("Source: feed.csv\nTarget: product\nKey: id\nMap: name = title", "Match"),
        ("Source: a\nTarget: b\nKey: id", "Match"),
        sheets={"Stages": STAGES},
    )
    assert "was dropped at Router" in related.actual
    assert (unrelated.verdict, "dropped" in unrelated.actual) == ("Fail", False)


@pytest.mark.parametrize(("loaded", "changed"), [("'2026-03-04'", False), ("'2026-04-03'", True), ("null", True)])
def test_a_value_is_read_as_the_others_in_its_column_are_written(project, new_database, loaded, changed):
    url = new_database("duckdb", f"create table sale as select 1 id, {loaded}::date sold")
    project.settings(target=url)
    project.file("feed.csv", "id,sold\n1,04/03/2026\n1,25/03/2026\n")
    project.cases(("select 1", 1), Stages=[["Stage", "Input"], ["Feed", "File: feed.csv"], ["Target", "Table: sale"]])
    assert xltest.trace_record(project.workbook, "id = 1").table.marked == ({(2, 2)} if changed else set())
