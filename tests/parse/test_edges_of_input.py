"""Input, Procedure and the supporting sheets, just inside or just outside what is understood."""

import pytest

from tests.parse.checking import (
    MANUAL,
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

A, B = "select x from a", "select x from b"
COUNT, WRITE = "select count(*) from orders", "delete from a"
MINUS = "select x from a except select x from c"


def test_what_a_cell_runs():
    rows = [
        ("SQL: select x\nfrom a", "1", runs("select x\nfrom a")),
        (f"SQL：{A}", "1", runs(A)),
        ("File：a.csv", "1 row", reads("the file a.csv")),
        ("Table\xa0: a", "1 row", reads(table("a"))),
        ("Table\t: a", "1 row", reads(table("a"))),
        ("select x y z w", "1", MANUAL),
        ("Source: a", "1", MANUAL),
        (f"SQL: {A}\nDepends on: none, nil", "1", runs(A)),
        (f"Lookup query:{A}", "1", runs(A)),
        ("Select ${who} in the list", "1", MANUAL),
        (f"Query on the source system: {A}", "1", runs(A)),
        (f"- {A}\n- {B}", "1", runs(A, B)),
        ("select x from a where y = :n", "1", runs("select x from a where y = :n")),
        (f"SQL: {A}\nAnd y in (0): z", "1", runs(f"{A}\nAnd y in (0): z")),
        ("Table: a\nConnection: twin\nConnection: TWIN", "1 row", reads(table("a", "twin"))),
        (
            "Source: x | y\n1 | 2\nTarget: x | y\n1 | 3",
            "",
            compares("a typed table of 1 row", "a typed table of 1 row"),
        ),
        ("SQL: checks/orders.sql\nand then look", "1", runs(COUNT)),
        ("SQL: select x from logs.sql", "1", runs("select x from logs.sql")),
        ("SQL: SELECT a,\n1. * b\nfrom t", "1", runs("SELECT a,\n1. * b\nfrom t")),
        ("SQL: select (a +\n1) b\nfrom t", "1", runs("select (a +\n1) b\nfrom t")),
        (f"SQL: {COUNT}\n2. Look at it", "1", runs(COUNT)),
        (f"SQL: {A}\nWhere y = :n", "1", runs(f"{A}\nWhere y = :n")),
        (f"SQL: {A}\nNote: it is slow", "1", runs(A)),
        (f"Select query: {A}", "1", runs(A)),
        ("select sql from log limit :n", "1", runs("select sql from log limit :n")),
        (f"Check (quickly): {A}", "1", runs(A)),
        (f"Source of the figure: {A}", "1", runs(A)),
        (f"Run source query: {A}\nRun target query: {B}", "Match", compares(query(A, "source"), query(B))),
        (f"Source lookup query: {A}\nTarget: b", "Match", compares(query(A, "source"), table("b"))),
        (
            "Source: SQL: select x\nfrom a\nTarget: b",
            "",
            compares(query("select x\nfrom a", "source"), table("b")),
        ),
        ("Source: a\nTarget: a", "", compares(table("a", "source"), table("a"))),
        (f"Source: {A}\nTarget: {A}", "", compares(query(A, "source"), query(A))),
        ("Source: a\nTarget: a.csv", "", compares(table("a", "source"), ("the file a.csv"))),
        ("Source: a\nTarget: call b()", "", compares(table("a", "source"), query("call b()"))),
        (
            "Source: x | y\n1 | 2\nTarget: b",
            "",
            compares("a typed table of 1 row", table("b")),
        ),
        (f"Table: the orders of last week\nSQL: {COUNT}", "1", runs(COUNT)),
        (f"Table: dbo.[orders]\nSQL: {COUNT}", "1", runs(COUNT)),
        (f"{A};\n{B}", "No data loss", compares(query(A), query(B))),
        (f"{MINUS};\n{B}", "Match", compares(query(MINUS), query(B))),
        (f"{MINUS};\n{B} except {A}", "No data loss", runs(MINUS, f"{B} except {A}")),
        (f"{A};\n{B};\n{COUNT}", "Match", runs(A, B, COUNT)),
        (f"{A} union all {B};\n{B};\n{COUNT}", "Match", runs(f"{A} union all {B}", B, COUNT)),
        (f"{WRITE};\n{A}", "Match", f"Runs {query(WRITE)} unchecked, then runs {query(A)}."),
        (f"{WRITE};\n{A}\nSave as: n", "Succeeds", f"Runs {query(WRITE)} unchecked, then runs {query(A)}."),
        ("Source: the old system\nTarget: the new one", "Match", MANUAL),
        ("Source: Daily feed - a.csv\nTarget: the new one", "Match", MANUAL),
        ("Track: 7\nMile: 3\nKeep: all\nRuin: none", "1", MANUAL),
        ("Step 2 table 3: a", "1", MANUAL),
    ]
    assert_meanings(({"input": text, "expected": expected}, does) for text, expected, does in rows)


def test_a_problem():
    rows = [
        (f"Look at this one\nand at that one union\n{B}", "second half of a statement"),
        ("Load (local): a.csv into a", "'local'"),
        ("Table (no such one): a", "no such one"),
        ("Table: [a] > 5", "not the name of one table"),
        ("Source (nowhere): a\nTarget: b", "nowhere"),
        (f"{A}\nOptions: encoding=cp1252, trimm", "not one encoding"),
        ("Tavle: a", "There is no label"),
        (f"{A}\nFle: a.csv", "There is no label"),
        (f"{A}\nDepandsan: T1", "There is no label"),
        (f"{A}\nKey: x\nKey: y", "a second Key: line"),
        (f"SQL: {COUNT}\nFile: extra.orders", "two things to check"),
        (f"SQL: {COUNT}\nFile: out/feed.orders", "two things to check"),
        (f"Table: a\nSource: {B}", "two things to check"),
        ("Table: a\nSource query: checks/orders.sql", "two things to check"),
        ("Source: a|b\nTarget: b", "cannot be compared"),
        ("Source: ${kept} and more\nTarget: b", "cannot be compared"),
        (f"1. {A}\n2. select x y z w\n3. Run: load", "may be SQL too"),
        ("Source: select x y z w\nTarget: the new one", "cannot be compared"),
        (f"{A}\nOptions: skip header=1,2", "whole numbers"),
        (f"{A}\nOptions: widths=4,x", "whole numbers"),
        (f"{A}\nOptions: widths=4x", "whole numbers"),
        (f"{A}\nOptions: decimal=;", "not a decimal mark"),
        (f"{A}\nOptions: delimiter=colon", "not a delimiter"),
        ("select '${today-ish}'", "no variable"),
        ("Table: ${nobody}\nKey: x", "no variable"),
        ("SQL: ${nobody}", "no variable"),
    ]
    found = cases(*({"input": text, "expected": "Match"} for text, _ in rows))
    for each, (text, words) in zip(found, rows, strict=True):
        assert any(words in problem.message for problem in each.problems), text


def test_what_procedure_runs():
    rows = [
        (f"Run {A}", runs(A)),
        ("Query: checks/orders.sql", runs(COUNT)),
        ("Query: select x y z w", runs("select x y z w")),
        ("Query: Select the country", MANUAL),
        ("Search query: select a country", MANUAL),
        ("Query: ${kept}", runs("select * from stage where name <> '${who}'")),
        ("Run:", MANUAL),
        ("Query: Select count(*) from orders", runs("Select count(*) from orders")),
        ("Lookup query: Select x from a", runs("Select x from a")),
        ("Source: a_old\nTarget: a_new", compares(table("a_old", "source"), table("a_new"))),
        ("Source: Excel\nTarget: Oracle", MANUAL),
        ("Trace: x = 1", "Traces x = 1 through the stages."),
        ("Trace: the record by hand", MANUAL),
        ("Setup: checks/orders.sql", "Sets up with 1 statement on target."),
        ("Load: Sheet: Golden into a", f"Loads the sheet Golden into {table('a')}."),
        ("Load: mock.csv into a", f"Loads the file mock.csv into {table('a')}."),
        ("Load: paper into tray", MANUAL),
        ("Run: load", "Runs the job load."),
    ]
    assert_meanings(({"procedure": procedure}, does) for procedure, does in rows)


@pytest.mark.parametrize(("procedure", "key"), [("Key: a, b", "a, b."), ("Key: the one on the hook", "")])
def test_procedure_modifies_a_plain_query_unless_it_is_prose(procedure, key):
    assert case(A, "1", procedure=procedure).meaning.partition("Pairs rows by ")[2] == key


def test_which_cell_wins():
    rows = [
        ({"query": "Select the country from a"}, runs("Select the country from a")),
        ({"source_query": "a.csv", "target_query": "b"}, compares(("the file a.csv"), table("b"))),
        ({"source_query": "my a.csv", "target_query": "b"}, compares(("the file my a.csv"), table("b"))),
        ({"input": "SQL: selct 1", "procedure": A, "connection": "source"}, "Cannot run"),
        ({"input": "Table (nowhere): b", "procedure": A}, "Cannot run"),
        ({"input": f"SQL (source): {A}", "connection": "target"}, runs(A, on="source")),
    ]
    assert_meanings(({"expected": "1", **cells}, does) for cells, does in rows)


def test_a_later_cell_may_repeat_a_label():
    found = case("Table: a\nKey: x", "No duplicates", procedure="Key: y")
    assert found.meaning.endswith("Pairs rows by x.")


@pytest.mark.parametrize("text", [A, f"SQL: {A}"])
def test_the_first_step_settles_how_a_plain_step_runs(text):
    step = {"step": True, "input": text, "expected": "1"}
    assert cases({"input": B, "run": "N"}, step)[1].meaning == SKIPPED
    assert cases({"input": B, "run": "N"}, step, step)[2].meaning == SKIPPED
    assert cases({"input": "Table (source): b"}, step)[1].meaning.startswith(runs(A, on="source"))


def test_a_source_side_does_not_follow_the_first_steps_query():
    step = {"step": True, "input": "Source: a\nTarget: b"}
    found = cases({"input": f"SQL (twin): {A}"}, step)[1]
    assert found.meaning.startswith(compares(table("a", "source"), table("b", "twin")))


@pytest.mark.parametrize(
    ("text", "writes", "statements"),
    [
        (A, False, 1),
        (f"{A}; {B}", False, 2),
        ("select x into c from a", True, 1),
        (f"Load: a.csv into a\n{A}", True, 1),
    ],
)
def test_a_row_knows_whether_it_writes(text, writes, statements):
    found = case(text, "1")
    assert (found.case.writes, found.meaning.lower().count("runs `")) == (writes, statements)


def test_a_timeout_in_procedure_limits_a_plain_query():
    assert case("select x from a", "1", procedure="Timeout: 5 s").meaning.endswith("Stops after 5 s.")


def test_columns_may_be_parted_by_bars():
    assert case("File: a.txt\nOptions: columns=a|b c", "1 row").meaning.endswith("columns=('a', 'b c').")


def test_a_key_may_be_in_brackets():
    assert case("Table: a\nKey: (x + y)", "No duplicates").meaning.endswith("Pairs rows by x, y.")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"run": UNSAVED, "input": A}, "no saved value"),
        ({"query": "#REF!", "procedure": "Tavle: a"}, "#REF!"),
    ],
)
def test_an_unreadable_cell_is_an_error(fields, words):
    assert words in case(**fields).problems[0].message


def test_a_wrong_name_is_the_only_problem_of_its_row():
    assert len(case("Table: two words\nSave as: n", "1").problems) == 1
    assert len(case("Run: lode", "rejected = 0").problems) == 1


def test_a_mistyped_id_gets_the_nearest_earlier_one():
    found = cases({"id": "ORDERS", "input": A}, {"input": f"{B}\nDepends on: ORDRES"})[1]
    assert "ORDERS" in found.problems[0].hint


def test_a_step_can_time_an_earlier_step_of_its_own_case():
    steps = [{"step": True, "input": "Runtime of: T1.1"}] * 2
    assert cases({"input": "Run: load"}, *steps)[1].meaning.startswith("Needs T1. ")


QUERIES = [["Name", "SQL"], ["inner", A], ["outer", "select * from ${inner} i"], ["filed", "checks/orders.sql"]]


@pytest.mark.parametrize(
    ("text", "inside"),
    [("${inner}", A), ("${filed}", COUNT), ("select 1 from ${outer} o", A), ("select 1 from ${filed} f", COUNT)],
)
def test_a_reusable_query_may_be_a_file_or_use_another(text, inside):
    [found] = cases({"input": f"SQL: {text}"}, sheets={"Queries": QUERIES})
    assert not found.problems
    assert inside in found.case.sides[0].sql


def test_a_reusable_query_alone_may_hold_several_statements():
    [found] = cases({"input": "SQL: ${both}"}, sheets={"Queries": [["Name", "SQL"], ["both", f"{A}; {B}"]]})
    assert found.meaning.startswith(runs(A, B))


@pytest.mark.parametrize(
    "sheet",
    [
        [["Note", "Name", "Unit", "Value"], ["a", "n", "kg", "5"]],
        [["Name", "Setting", "Note"], ["n", "5", "a"]],
    ],
)
def test_the_columns_of_the_variables_sheet(sheet):
    assert cases({"input": "select 1\nTimeout: ${n} s"}, sheets={"Variables": sheet})[0].meaning.endswith("after 5 s.")


def trace(project, stages):
    project.settings(target="sqlite:///:memory:")
    return project.run(("Trace: x = 1", "Reaches Feed"), sheets={"Stages": stages})[0]


@pytest.mark.parametrize(
    "sheet", [[["Stage", "Note"], ["Feed", "a"]], [["Note", "Input"], ["Feed", "a"]], [["Stage", "Input"]]]
)
def test_the_stages_sheet_needs_both_columns(project, sheet):
    assert "needs the columns Stage and Input" in trace(project, sheet).actual


def test_a_trace_needs_a_stages_sheet():
    [found] = cases({"input": "Trace: x = 1"}, sheets={})
    assert "needs a sheet called Stages" in found.problems[0].message
    assert cases({"procedure": "Trace: x = 1"}, sheets={})[0].meaning == MANUAL


def test_a_manual_row_may_have_lines_that_would_be_problems():
    found = case("Key: a\nKey: b", "It looks right", tolerance="some")
    assert found.meaning == MANUAL


def test_the_runtime_of_a_case_is_that_of_its_one_automated_step():
    step = {"step": True, "input": A}
    assert cases({"input": "Log in"}, step, {"input": "Runtime of: T1"})[2].meaning.count("run time of T1.2.") == 1


def test_a_reusable_query_that_uses_itself_is_a_problem():
    sheets = {"Queries": [["Name", "SQL"], ["loop", "select * from ${loop} l"]]}
    assert cases({"input": "select * from ${loop} l"}, sheets=sheets)[0].problems


def test_a_stage_needs_a_name(project):
    assert "needs a name and an Input" in trace(project, [["Stage", "Input"], ["Feed", "a"], [None, "b"]]).actual


def test_a_later_step_cannot_switch_off_the_steps_after_it():
    steps = [{"step": True, "input": A, "run": run} for run in ("N", "")]
    assert [each.meaning == SKIPPED for each in cases({"input": B}, *steps)] == [False, True, False]


def test_a_runtime_does_not_need_the_manual_steps_of_its_case():
    step = {"step": True, "input": "Run: load"}
    assert cases({"input": "Log in"}, step, {"input": "Runtime of: T1"})[2].meaning.startswith("Needs T1.2. ")


def test_a_stage_may_say_that_it_has_no_map(project):
    sheet = [["Stage", "Input", "Map"], ["Feed", "select 1 as x", "NA"], ["-", "-", "-"]]
    assert trace(project, sheet).verdict == "Pass"


def test_a_write_after_a_plain_query_on_its_line_is_seen():
    assert case(f"{A}; {WRITE}", "1").case.writes
