"""What a row runs, from its Input, Procedure and query columns."""

import pytest

from tests.parse.checking import (
    MANUAL,
    SETTINGS,
    SKIPPED,
    UNSAVED,
    assert_meanings,
    case,
    cases,
    compares,
    query,
    reads,
    runs,
    table,
)

ONE = "select a from t"


def meaning(*arguments, **cells):
    """Of a row that may have lines that are not used."""
    return case(*arguments, **cells).meaning


def clean(*arguments, **cells):
    found = case(*arguments, **cells)
    assert found.problems == ()
    return found.meaning


@pytest.mark.parametrize("field", ["input", "procedure", "query"])
def test_sql_is_found_in_any_of_three_columns(field):
    rows = [ONE, f"{ONE};", f"SQL: {ONE}", f"sql query to run:\n{ONE}", f"Query 1 : {ONE}"]
    assert_meanings(({field: cell}, runs(ONE)) for cell in rows)


@pytest.mark.parametrize("field", ["input", "procedure"])
def test_sql_among_prose(field):
    rows = [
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
    ]
    assert_meanings(({field: cell}, does) for cell, does in rows)


def test_sql_is_never_cut_short():
    rows = [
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
    ]
    found = cases(*({"input": f"{statement}\nTimeout: 5 s"} for statement in rows))
    # The meaning shortens long SQL.
    assert [[side.sql for side in each.case.sides] for each in found if not each.problems] == [[each] for each in rows]


@pytest.mark.parametrize("field", ["input", "procedure"])
def test_prose_stays_manual(field):
    rows = [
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
    ]
    assert_meanings(({field: cell, "expected": "It works"}, MANUAL) for cell in rows)


def test_procedure_is_read_for_instructions_only_where_they_make_sense():
    assert clean(procedure="Run: the workflow\nTable: is shown on the left\nFile: opens") == MANUAL
    found = meaning(ONE, procedure="1. Setup: log in\n2. Run: load day=1\n3. Connection: source\n4. select b from u")
    assert found.startswith(f"Runs the job load day=1, then runs {query(ONE, 'source')}.")


def test_a_query_column_wins_and_whatever_it_holds_is_sql():
    assert meaning("select 2\nTimeout: 1 s", query="select x y z", procedure="select c from v").startswith(
        runs("select x y z")
    )
    assert clean("Timeout: 1 s", query="look at it").startswith(runs("look at it"))
    assert clean("select 2", query="N/A").startswith(runs("select 2"))


def test_other_subjects():
    rows = [
        ("Table: dbo.[Order Lines]", reads(table("dbo.[Order Lines]"))),
        ('table (source) : "Load ""TS"""', reads(table('"Load ""TS"""', "source"))),
        ("Target: [item] table in the warehouse", reads(table("[item]"))),
        ("Target: item", reads(table("item"))),
        ("Source: Flat file\nTarget: Database table – [item]", reads(table("[item]"))),
        ("File: out/orders_*.csv", reads("the file out/orders_*.csv")),
        (r'File: "C:\in\a b.csv"', reads(r"the file C:\in\a b.csv")),
        ("Trace: name = ‘Desk’", "Traces name = 'Desk' through the stages."),
        ("Run: LOAD", "Runs the job load."),
    ]
    assert_meanings(({"input": cell}, does) for cell, does in rows)


def test_each_kind_of_side():
    rows = [
        ("shop", table("shop", "source")),
        ("dbo.shop", table("dbo.shop", "source")),
        ('"select"', table('"select"', "source")),
        ("Table: shop", table("shop", "source")),
        ("in/shop 1.csv", ("the file in/shop 1.csv")),
        ("File: shop", ("the file shop")),
        ("Sheet: golden", ("the sheet Golden")),
        ("select null k, 1 v\nwhere 1", query("select null k, 1 v\nwhere 1", "source")),
        (f"\n{ONE}", query(ONE, "source")),
        ("checks/orders.sql", query("select count(*) from orders", "source")),
        ("${kept}", query("select * from stage where name <> '${who}'", "source")),
        ("id | land\n1 | FR", "a typed table of 1 row"),
    ]
    assert_meanings(({"input": f"Source: {text}\nTarget: b"}, compares(side, table("b"))) for text, side in rows)


def test_each_side_finds_its_connection():
    rows = [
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
    ]
    assert_meanings(
        (row, compares(query(ONE, first), query("select b from u", second))) for row, (first, second) in rows
    )


def test_named_sides_only_describe_sql_that_expected_is_about():
    assert clean("Source: feed.txt\nTarget: [t]", "3 rows", procedure=ONE).startswith(runs(ONE))
    assert meaning("Source: feed.txt\nTarget: [t]", "Match", procedure=ONE).startswith("Compares")


def test_no_query_column_is_passed_over():
    assert "two things" in case(query=ONE, source_query=ONE, target_query=ONE).problems[0].message


def test_a_job_may_be_called_what_a_statement_is():
    settings = '[jobs.vacuum]\ncommand = ["tidy"]'
    assert cases({"input": "Run: vacuum"}, settings=settings)[0].meaning.startswith("Runs the job vacuum.")


def test_one_query_column_alone_is_a_query():
    assert clean(source_query="NA", target_query=ONE, expected="3").startswith(runs(ONE))


def test_pairing_and_options():
    found = clean(
        'Source: a.csv\nTarget: b\nKey: id, "a,b"\nIgnore: load_ts\nIgnore: [x y]\nMap: cust_no = customer_id, a -> b\n'
        "Options: Ignore Case, trim, empty is null, date format=DD/MM/YYYY, delimiter=,, widths=3,10, skip header=2\n"
        "Options: columns=id, name, encoding=cp1252; decimal=comma, skip_trailer = 1, rollback"
    )
    assert found.endswith(
        "Pairs rows by id, a,b. Ignores load_ts, x y. Pairs the columns cust_no with customer_id, a with b. "
        "Options: ignore case, trim, empty is null, rollback, date format='DD/MM/YYYY', decimal=',', "
        "encoding='cp1252', delimiter=',', skip header=2, skip trailer=1, widths=(3, 10), columns=('id', 'name')."
    )


def test_delimiters():
    marks = {";": ";", "tab": "\t", "'|'": "|", ";, trim": ";", '" "': " ", "~||~": "~||~"}
    found = cases(*({"input": f"File: a.txt\nOptions: delimiter={typed}"} for typed in marks))
    assert [each.meaning.partition("delimiter=")[2] for each in found] == [f"{mark!r}." for mark in marks.values()]


def test_a_job_with_fixtures():
    cell = (
        "Setup: delete from t;\ninsert into t values (1)\nLoad: in put.csv into t\nLoad: Sheet: Golden into [u v]\n"
        'Run: load day=2026-03-01 note="x; ""y""" path=C:\\in\\a.csv\n'
        "Teardown: delete from t\nwhere a = 1\nTimeout: 5 min"
    )
    settings = SETTINGS.replace('"${day}"', '"${day}", "${note}", "${path}"')
    [found] = cases({"input": cell, "tags": "smoke, nightly run"}, settings=settings)
    assert found.meaning.startswith(
        f"Sets up with 2 statements on target, then loads the file in put.csv into {table('t')}, then loads the sheet "
        f'Golden into {table("[u v]")}, then runs the job load day=2026-03-01 note=x; "y" path=C:\\in\\a.csv.'
    )
    assert "Stops after 300 s" in found.meaning
    fixtures = [each.sql for each in (*found.case.setup, *found.case.teardown)]
    assert fixtures == ["delete from t", "insert into t values (1)", "delete from t\nwhere a = 1"]
    assert (found.case.writes, found.case.tags) == (True, ("smoke", "nightly run"))


def test_a_row_of_fixtures_alone_runs_them():
    assert clean("Setup: delete from t") == "Sets up with 1 statement on target. Passes if it succeeds."
    assert "Review" in clean("Load: a.csv into t", "3 rows")


def test_a_query_that_closes_a_setup_is_the_check_if_nothing_else_is():
    found = clean(f"Setup: delete from t\n{ONE}", "No rows")
    assert found.startswith(f"Sets up with 1 statement on target, then runs {query(ONE)}.")


def test_a_query_is_never_dropped_from_beside_another():
    assert clean("select a from x\nselect a from y").startswith(runs("select a from x", "select a from y"))
    assert "may be SQL too" in case(f"1. select something odd here\n2. {ONE}").problems[0].message


def test_a_lower_case_step_for_a_person_may_stand_beside_sql_in_procedure():
    assert meaning(procedure=f"1. select database hr\n2. {ONE}").startswith(runs(ONE))
    assert case(procedure=f"1. select odd_one here now\n2. {ONE}").problems


def test_a_file_needs_no_database():
    assert cases({"input": "File: a.csv"}, settings="")[0].problems == ()


def test_a_step_follows_its_cases_connection():
    found = cases(
        {"input": ONE, "connection": "source"},
        {"input": ONE, "step": True},
        {"input": ONE, "step": True, "connection": "twin"},
        {"input": f"SQL (twin): {ONE}"},
        {"input": ONE, "step": True},
        {"input": ONE},
    )
    assert [each.meaning.partition(".")[0].split()[-1] for each in found] == [*["source"] * 2, *["twin"] * 3, "target"]


@pytest.mark.parametrize(
    ("words", "does"),
    [
        (["", "Y", "yes", "TRUE", "1", "On"], runs(ONE)),
        (["N", "no", "FALSE", "0", "Off", "SKIP"], SKIPPED),
        (["Manual"], MANUAL),
        (["maybe", UNSAVED], "Cannot run: 1 problem."),
    ],
)
def test_the_run_column_covers_the_case_and_its_steps(words, does):
    rows = [row for word in words for row in ({"input": ONE, "run": word}, {"input": ONE, "step": True})]
    assert_meanings((row, does) for row in rows)


def test_a_step_can_be_skipped_alone_but_not_brought_back():
    rows = [{"input": ONE, "step": step, "run": word} for step, word in [(0, ""), (1, "N"), (0, "N"), (1, "Y")]]
    assert [each.meaning == SKIPPED for each in cases(*rows)] == [False, True, True, True]


def test_a_skipped_row_has_no_problems():
    assert case("Conection: x\nRun: nothing", run="N").problems == ()
