"""What a row runs, from its Input, Procedure and query columns."""

import pytest

from tests.parse.reading import case, cases, settings_from
from xltest.checks.check import ForReview
from xltest.checks.job import Succeeds
from xltest.model.cases import Comparison, Data, JobAlone, JobCall, Load, Pairing, Statements, Trace
from xltest.model.options import Options
from xltest.model.sheets import Stored
from xltest.sources.db_table import TableName
from xltest.sources.file import FileName
from xltest.sources.query import Query
from xltest.sources.sheet import SheetName
from xltest.sources.typed_table import TypedTable

ONE = "select a from t"


def runs(*texts, on="target"):
    return Statements(tuple(Query(text, on) for text in texts))


def clean(*arguments, **fields):
    found = case(*arguments, **fields)
    assert found.problems == ()
    return found


@pytest.mark.parametrize("field", ["input", "procedure", "query"])
@pytest.mark.parametrize("cell", [ONE, f"{ONE};", f"SQL: {ONE}", f"sql query to run:\n{ONE}", f"Query 1 : {ONE}"])
def test_sql_is_found_in_any_of_three_columns(field, cell):
    assert clean(**{field: cell}).subject == runs(ONE)


@pytest.mark.parametrize("field", ["input", "procedure"])
@pytest.mark.parametrize(
    ("cell", "subject"),
    [
        (f"1. Log in\n2. Open the tool\n3. Run the query: {ONE}\n4. Check the result", runs(ONE)),
        (f"step 1 : {ONE}\nstep 2 : select b from u", runs(ONE, "select b from u")),
        (f"Execute {ONE}", runs(ONE)),
        (f"Run: {ONE}", runs(ONE)),
        (f"Select query: {ONE}", runs(ONE)),
        ("Duplicate check query: Select a from t", runs("Select a from t")),
        (f"• Look for strays: {ONE}", runs(ONE)),
        (f"SQL:\n1. {ONE}\n2. select b from u", runs(ONE, "select b from u")),
        (f"{ONE};\nVerify that it is empty", runs(ONE)),
        (f"{ONE}\nNote: ask first", runs(ONE)),
        (f"Table: t\nQuery: {ONE}", runs(ONE)),
        (f"Source: feed.txt\nTarget: Database table – [t]\nSQL: {ONE}", runs(ONE)),
        (f"SQL (Source): {ONE}", runs(ONE, on="source")),
        (f"Check (source): {ONE}", runs(ONE, on="source")),
        (f"SQL (to find strays): {ONE}", runs(ONE)),
        (f"{ONE}\nCONNECTION:source", runs(ONE, on="source")),
        (f"Source query: {ONE}", runs(ONE, on="source")),
        ("SQL:\xa0select\xa0a from t where b = ‘C’", runs("select a from t where b = 'C'")),
        ("SQL: checks/orders.sql", runs("select count(*) from orders")),
    ],
)
def test_sql_among_prose(field, cell, subject):
    assert clean(**{field: cell}).subject == subject


@pytest.mark.parametrize(
    "statement",
    [
        f"{ONE}\nwhere b = 1\n\nand c = 2",
        f"{ONE} where b = 'x\nKey: y\n2. z'",
        f"{ONE} /* a\nNote: b */\nwhere c = 1",
        f"{ONE} where b in (1,\n2) and c = 3",
        "select a\n- b\n* c from t",
        f"{ONE} where b like '50%: x'\nand c = :d",
        "select query from t limit :n",
        f"{ONE}\nwher b = 1",
        "select case when a = 1\nthen 2 end from t",
        f"{ONE}\nand check that it is empty",
        f"({ONE})\nexcept\n(select a from u)",
    ],
)
def test_sql_is_never_cut_short(statement):
    assert clean(f"{statement}\nTimeout: 5 s").subject == runs(statement)


@pytest.mark.parametrize("field", ["input", "procedure"])
@pytest.mark.parametrize(
    "cell",
    [
        "Select the country from the list",
        "1. Select a product\n2. Update the quantity\n3. Delete it from the cart\n4. Show the total\n5. Call support",
        "Execute INSERT statement for Staff",
        "Create a new user",
        "Sources: feed\nTargets: item",
        "Source: the flat file\nTarget: the warehouse tables",
        "Username: ann\nTitle: Dr\nRole: admin\nLabel: x\nTrack: 7\nCollection: Spring",
        "Search query: red shoes",
        "Open SQL Developer: log in as qa",
        "Key: Enter\nOptions: A, B\nTimeout: long\nSetup: log in\nLoad: the page",
        "SQL: NA",
        "Fee: 5\nLot: 7",
        "N/A",
    ],
)
def test_prose_stays_manual(field, cell):
    assert not case(expected="It works", **{field: cell}).automated


def test_procedure_is_read_for_instructions_only_where_they_make_sense():
    assert not case(procedure="Run: the workflow\nTable: is shown on the left\nFile: opens").automated
    found = clean(ONE, procedure="1. Setup: log in\n2. Run: load\n3. Connection: source\n4. select b from u")
    assert (found.subject, found.job, found.setup) == (runs(ONE, on="source"), JobCall("load"), ())


def test_a_query_column_wins_and_whatever_it_holds_is_sql():
    assert clean("select 2\nTimeout: 1 s", query="look at it", procedure="select 3").subject == runs("look at it")
    assert clean("select 2", query="N/A").subject == runs("select 2")


@pytest.mark.parametrize(
    ("cell", "subject"),
    [
        ("Table: dbo.[Order Lines]", Data(TableName("dbo.[Order Lines]", "target"))),
        ('table (source) : "Load ""TS"""', Data(TableName('"Load ""TS"""', "source"))),
        ("Target: [item] table in the warehouse", Data(TableName("[item]", "target"))),
        ("Target: item", Data(TableName("item", "target"))),
        ("Source: Flat file\nTarget: Database table – [item]", Data(TableName("[item]", "target"))),
        ("File: out/orders_*.csv", Data(FileName("out/orders_*.csv"))),
        (r'File: "C:\in\a b.csv"', Data(FileName(r"C:\in\a b.csv"))),
        ("Trace: name = ‘Desk’", Trace("name = 'Desk'")),
        ("Run: LOAD", JobAlone()),
    ],
)
def test_other_subjects(cell, subject):
    assert clean(cell).subject == subject


@pytest.mark.parametrize(
    ("text", "side"),
    [
        ("shop", TableName("shop", "source")),
        ("dbo.shop", TableName("dbo.shop", "source")),
        ('"select"', TableName('"select"', "source")),
        ("Table: shop", TableName("shop", "source")),
        ("in/shop 1.csv", FileName("in/shop 1.csv")),
        ("File: shop", FileName("shop")),
        ("Sheet: golden", SheetName("Golden")),
        ("select null k, 1 v\nwhere 1", Query("select null k, 1 v\nwhere 1", "source")),
        (f"\n{ONE}", Query(ONE, "source")),
        ("checks/orders.sql", Query("select count(*) from orders", "source")),
        ("${kept}", Query("select * from stage where name <> '${who}'", "source")),
        ("id | land\n1 | FR", TypedTable(("id", "land"), (("1", "FR"),))),
    ],
)
def test_each_kind_of_side(text, side):
    assert clean(f"Source: {text}\nTarget: b").subject == Comparison(side, TableName("b", "target"))


@pytest.mark.parametrize(
    ("fields", "connections"),
    [
        ({"input": f"Source: {ONE}\nTarget: select b from u"}, ("source", "target")),
        ({"input": f"Source count: {ONE}\nTarget count: select b from u"}, ("source", "target")),
        ({"input": f"Source (local): {ONE}\nTarget (source): select b from u"}, ("local", "source")),
        ({"input": f"Connection: twin\nSource SQL: {ONE}\nTarget SQL: select b from u"}, ("twin", "twin")),
        ({"source_query": ONE, "target_query": "select b from u"}, ("source", "target")),
        (
            {
                "source_query": ONE,
                "target_query": "select b from u",
                "source_connection": "twin",
                "connection": "source",
            },
            ("twin", "source"),
        ),
    ],
)
def test_each_side_finds_its_connection(fields, connections):
    assert clean(**fields).subject == Comparison(Query(ONE, connections[0]), Query("select b from u", connections[1]))


def test_named_sides_only_describe_sql_that_expected_is_about():
    assert clean("Source: feed.txt\nTarget: [t]", "3 rows", procedure=ONE).subject == runs(ONE)
    assert isinstance(clean("Source: feed.txt\nTarget: [t]", "Match", procedure=ONE).subject, Comparison)


def test_no_query_column_is_passed_over():
    assert "two things" in case(query=ONE, source_query=ONE, target_query=ONE).problems[0].message


def test_a_job_may_be_called_what_a_statement_is():
    settings = settings_from('[jobs.vacuum]\ncommand = ["tidy"]')
    assert cases({"input": "Run: vacuum"}, settings=settings)[0].job == JobCall("vacuum")


def test_one_query_column_alone_is_a_query():
    assert clean(source_query="NA", target_query=ONE, expected="3").subject == runs(ONE)


def test_pairing_and_options():
    found = clean(
        'Source: a.csv\nTarget: b\nKey: id, "a,b"\nIgnore: load_ts\nIgnore: [x y]\nMap: cust_no = customer_id, a -> b\n'
        "Options: Ignore Case, trim, empty is null, date format=DD/MM/YYYY, delimiter=,, widths=3,10, skip header=2\n"
        "Options: columns=id, name, encoding=cp1252; decimal=comma, skip_trailer = 1, rollback"
    )
    assert found.pairing == Pairing(("id", "a,b"), ("load_ts", "x y"), (("cust_no", "customer_id"), ("a", "b")))
    assert found.options == Options(
        True, True, True, True, "DD/MM/YYYY", ",", "cp1252", ",", 2, 1, widths=(3, 10), columns=("id", "name")
    )


@pytest.mark.parametrize(("typed", "mark"), [(";", ";"), ("tab", "\t"), ("'|'", "|"), (";, trim", ";"), ('" "', " ")])
def test_delimiters(typed, mark):
    assert clean(f"File: a.txt\nOptions: delimiter={typed}").options.delimiter == mark


def test_a_job_with_fixtures():
    found = clean(
        "Setup: delete from t;\ninsert into t values (1)\nLoad: in put.csv into t\nLoad: Sheet: Golden into [u v]\n"
        'Run: load day=2026-03-01 note="x; ""y""" path=C:\\in\\a.csv\n'
        "Teardown: delete from t\nwhere a = 1\nTimeout: 5 min",
        tags="smoke, nightly run",
    )
    assert found.job == JobCall("load", (("day", "2026-03-01"), ("note", 'x; "y"'), ("path", "C:\\in\\a.csv")))
    assert found.setup == runs("delete from t", "insert into t values (1)").queries
    assert found.loads == (
        Load(FileName("in put.csv"), TableName("t", "target")),
        Load(SheetName("Golden"), TableName("[u v]", "target")),
    )
    assert found.teardown == runs("delete from t\nwhere a = 1").queries
    assert (found.timeout, found.writes, found.tags) == (300, True, ("smoke", "nightly run"))


def test_a_row_of_fixtures_alone_runs_them():
    found = clean("Setup: delete from t")
    assert (found.subject, found.expected) == (Statements(()), (Succeeds(),))
    assert isinstance(clean("Load: a.csv into t", "3 rows").expected[0], ForReview)


def test_a_query_that_closes_a_setup_is_the_check_if_nothing_else_is():
    found = clean(f"Setup: delete from t\n{ONE}", "No rows")
    assert (found.setup, found.subject) == (runs("delete from t").queries, runs(ONE))


def test_a_query_is_never_dropped_from_beside_another():
    assert clean("select a from x\nselect a from y").subject == runs("select a from x", "select a from y")
    assert "may be SQL too" in case(f"1. select something odd here\n2. {ONE}").problems[0].message


def test_a_lower_case_step_for_a_person_may_stand_beside_sql_in_procedure():
    assert clean(procedure=f"1. select database hr\n2. {ONE}").subject == runs(ONE)
    assert case(procedure=f"1. select odd_one here now\n2. {ONE}").problems


def test_a_file_needs_no_database():
    assert cases({"input": "File: a.csv"}, settings=settings_from(""))[0].problems == ()


def test_a_step_follows_its_cases_connection():
    found = cases(
        {"input": ONE, "connection": "source"},
        {"input": ONE, "case": "T1"},
        {"input": ONE, "case": "T1", "connection": "twin"},
        {"input": f"SQL (twin): {ONE}"},
        {"input": ONE, "case": "T4"},
        {"input": ONE},
    )
    assert [each.sides[0].connection for each in found] == ["source", "source", "twin", "twin", "twin", "target"]


@pytest.mark.parametrize(
    ("words", "state"),
    [
        (["", "Y", "yes", "TRUE", "1", "On"], (False, True, 0)),
        (["N", "no", "FALSE", "0", "Off", "SKIP"], (True, True, 0)),
        (["Manual"], (False, False, 0)),
        (["maybe", ("=A1", Stored.UNSAVED)], (False, True, 1)),
    ],
)
def test_the_run_column_covers_the_case_and_its_steps(words, state):
    for word in words:
        for found in cases({"input": ONE, "run": word}, {"input": ONE, "case": "T1"}):
            assert (found.skipped, found.automated, len(found.problems)) == state, word


def test_a_step_can_be_skipped_alone_but_not_brought_back():
    rows = [
        {"input": ONE, "case": name, "run": word} for name, word in [("T1", ""), ("T1", "N"), ("T3", "N"), ("T3", "Y")]
    ]
    assert [each.skipped for each in cases(*rows)] == [False, True, True, True]


def test_a_skipped_row_has_no_problems():
    assert case("Conection: x\nRun: nothing", run="N").problems == ()
