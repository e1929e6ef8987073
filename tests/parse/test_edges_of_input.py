"""Input, Procedure and the supporting sheets, just inside or just outside what is understood."""

import pytest

from tests.parse.reading import TODAY, case, cases, read_sql, settings, suite_of
from xltest.model.cases import Comparison, Data, JobAlone, RuntimeOf, Statements, Trace
from xltest.model.options import Options
from xltest.model.problems import CannotCheck
from xltest.model.sheets import Stored
from xltest.parse import Variables, read_stages
from xltest.sources.db_table import TableName
from xltest.sources.file import FileName
from xltest.sources.query import Query
from xltest.sources.typed_table import TypedTable

A, B = "select x from a", "select x from b"
COUNT, WRITE = "select count(*) from orders", "delete from a"
MINUS = "select x from a except select x from c"


def on(text, connection="target"):
    return Query(text, connection)


def runs(*texts):
    return Statements(tuple(map(on, texts)))


@pytest.mark.parametrize(
    ("text", "expected", "subject"),
    [
        ("SQL: select x\nfrom a", "1", runs("select x\nfrom a")),
        (f"SQL：{A}", "1", runs(A)),
        ("File：a.csv", "1 row", Data(FileName("a.csv"))),
        ("Table\xa0: a", "1 row", Data(TableName("a", "target"))),
        ("Table\t: a", "1 row", Data(TableName("a", "target"))),
        ("select x y z w", "1", None),
        ("Source: a", "1", None),
        (f"SQL: {A}\nDepends on: none, nil", "1", runs(A)),
        (f"Lookup query:{A}", "1", runs(A)),
        ("Select ${who} in the list", "1", None),
        (f"Query on the source system: {A}", "1", runs(A)),
        (f"- {A}\n- {B}", "1", runs(A, B)),
        ("select x from a where y = :n", "1", runs("select x from a where y = :n")),
        (f"SQL: {A}\nAnd y in (0): z", "1", runs(f"{A}\nAnd y in (0): z")),
        ("Table: a\nConnection: twin\nConnection: TWIN", "1 row", Data(TableName("a", "twin"))),
        (
            "Source: x | y\n1 | 2\nTarget: x | y\n1 | 3",
            "",
            Comparison(*(TypedTable(("x", "y"), (("1", y),)) for y in "23")),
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
        (f"Run source query: {A}\nRun target query: {B}", "Match", Comparison(on(A, "source"), on(B))),
        (f"Source lookup query: {A}\nTarget: b", "Match", Comparison(on(A, "source"), TableName("b", "target"))),
        (
            "Source: SQL: select x\nfrom a\nTarget: b",
            "",
            Comparison(on("select x\nfrom a", "source"), TableName("b", "target")),
        ),
        ("Source: a\nTarget: a", "", Comparison(TableName("a", "source"), TableName("a", "target"))),
        (f"Source: {A}\nTarget: {A}", "", Comparison(on(A, "source"), on(A))),
        ("Source: a\nTarget: a.csv", "", Comparison(TableName("a", "source"), FileName("a.csv"))),
        ("Source: a\nTarget: call b()", "", Comparison(TableName("a", "source"), on("call b()"))),
        (
            "Source: x | y\n1 | 2\nTarget: b",
            "",
            Comparison(TypedTable(("x", "y"), (("1", "2"),)), TableName("b", "target")),
        ),
        (f"Table: the orders of last week\nSQL: {COUNT}", "1", runs(COUNT)),
        (f"Table: dbo.[orders]\nSQL: {COUNT}", "1", runs(COUNT)),
        (f"{A};\n{B}", "No data loss", Comparison(on(A), on(B))),
        (f"{MINUS};\n{B}", "Match", Comparison(on(MINUS), on(B))),
        (f"{MINUS};\n{B} except {A}", "No data loss", runs(MINUS, f"{B} except {A}")),
        (f"{A};\n{B};\n{COUNT}", "Match", runs(A, B, COUNT)),
        (f"{A} union all {B};\n{B};\n{COUNT}", "Match", runs(f"{A} union all {B}", B, COUNT)),
        (f"{WRITE};\n{A}", "Match", Statements((on(WRITE), on(A)), frozenset({0}))),
        (f"{WRITE};\n{A}\nSave as: n", "Succeeds", Statements((on(WRITE), on(A)), frozenset({0}))),
        ("Source: the old system\nTarget: the new one", "Match", None),
        ("Source: Daily feed - a.csv\nTarget: the new one", "Match", None),
        ("Track: 7\nMile: 3\nKeep: all\nRuin: none", "1", None),
        ("Step 2 table 3: a", "1", None),
    ],
)
def test_what_a_cell_runs(text, expected, subject):
    found = case(text, expected)
    assert (found.subject, found.problems) == (subject, ())


@pytest.mark.parametrize(
    ("text", "words"),
    [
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
    ],
)
def test_a_problem(text, words):
    assert any(words in each.message for each in case(text, "Match").problems)


@pytest.mark.parametrize(
    ("procedure", "subject"),
    [
        (f"Run {A}", runs(A)),
        ("Query: checks/orders.sql", runs(COUNT)),
        ("Query: select x y z w", runs("select x y z w")),
        ("Query: Select the country", None),
        ("Search query: select a country", None),
        ("Query: ${kept}", runs("select * from stage where name <> '${who}'")),
        ("Run:", None),
        ("Query: Select count(*) from orders", runs("Select count(*) from orders")),
        ("Lookup query: Select x from a", runs("Select x from a")),
        ("Source: a_old\nTarget: a_new", Comparison(TableName("a_old", "source"), TableName("a_new", "target"))),
        ("Source: Excel\nTarget: Oracle", None),
        ("Trace: x = 1", Trace("x = 1")),
        ("Trace: the record by hand", None),
        ("Setup: checks/orders.sql", Statements(())),
        ("Load: Sheet: Golden into a", Statements(())),
        ("Load: mock.csv into a", Statements(())),
        ("Load: paper into tray", None),
        ("Run: load", JobAlone()),
    ],
)
def test_what_procedure_runs(procedure, subject):
    found = case(procedure=procedure)
    assert (found.subject, found.problems) == (subject, ())


@pytest.mark.parametrize(("procedure", "key"), [("Key: a, b", ("a", "b")), ("Key: the one on the hook", ())])
def test_procedure_modifies_a_plain_query_unless_it_is_prose(procedure, key):
    assert case(A, "1", procedure=procedure).pairing.key == key


@pytest.mark.parametrize(
    ("fields", "subject"),
    [
        ({"query": "Select the country from a"}, runs("Select the country from a")),
        ({"source_query": "a.csv", "target_query": "b"}, Comparison(FileName("a.csv"), TableName("b", "target"))),
        ({"source_query": "my a.csv", "target_query": "b"}, Comparison(FileName("my a.csv"), TableName("b", "target"))),
        ({"input": "SQL: selct 1", "procedure": A, "connection": "source"}, None),
        ({"input": "Table (nowhere): b", "procedure": A}, None),
        ({"input": f"SQL (source): {A}", "connection": "target"}, Statements((on(A, "source"),))),
    ],
)
def test_which_cell_wins(fields, subject):
    assert case(expected="1", **fields).subject == subject


def test_a_later_cell_may_repeat_a_label():
    found = case("Table: a\nKey: x", "No duplicates", procedure="Key: y")
    assert (found.pairing.key, found.problems) == (("x",), ())


@pytest.mark.parametrize("text", [A, f"SQL: {A}"])
def test_the_first_step_settles_how_a_plain_step_runs(text):
    step = {"id": "T1.2", "case": "T1", "input": text, "expected": "1"}
    assert cases({"input": B, "run": "N"}, step)[1].skipped
    assert cases({"input": B, "run": "N"}, step, step | {"id": "T1.3"})[2].skipped
    assert cases({"input": "Table (source): b"}, step)[1].sides == (on(A, "source"),)


def test_a_source_side_does_not_follow_the_first_steps_query():
    step = {"id": "T1.2", "case": "T1", "input": "Source: a\nTarget: b"}
    found = cases({"input": f"SQL (twin): {A}"}, step)[1]
    assert found.sides == (TableName("a", "source"), TableName("b", "twin"))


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
    assert (found.writes, len(found.sides)) == (writes, statements)


def test_a_timeout_in_procedure_limits_a_plain_query():
    assert case("select x from a", "1", procedure="Timeout: 5 s").timeout == 5


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("columns=a|b c", Options(columns=("a", "b c"))),
        ("delimiter=~||~", Options(delimiter="~||~")),
    ],
)
def test_options(line, options):
    assert case(f"File: a.txt\nOptions: {line}", "1 row").options == options


def test_a_key_may_be_in_brackets():
    assert case("Table: a\nKey: (x + y)", "No duplicates").pairing.key == ("x", "y")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"run": ("Y", Stored.UNSAVED), "input": A}, "no saved value"),
        ({"query": ("#REF!", Stored.ERROR), "procedure": "Tavle: a"}, "#REF!"),
    ],
)
def test_an_unreadable_cell_is_an_error(fields, words):
    assert words in case(**fields).problems[0].message


def test_a_wrong_name_is_the_only_problem_of_its_row():
    assert len(case("Table: two words\nSave as: n", "1").problems) == 1
    assert case("Run: lode", "rejected = 0").expected == ()


def test_a_mistyped_id_gets_the_nearest_earlier_one():
    found = cases({"id": "ORDERS", "input": A}, {"input": f"{B}\nDepends on: ORDRES"})[1]
    assert "ORDERS" in found.problems[0].hint


def test_a_step_can_time_an_earlier_step_of_its_own_case():
    steps = [{"id": f"T1.{number}", "case": "T1", "input": "Runtime of: T1.1"} for number in (2, 3)]
    assert cases({"input": "Run: load"}, *steps)[1].depends_on == ("T1",)


QUERIES = [["Name", "SQL"], ["inner", A], ["outer", "select * from ${inner} i"], ["filed", "checks/orders.sql"]]


@pytest.mark.parametrize(
    ("text", "inside"),
    [("${inner}", A), ("${filed}", COUNT), ("select 1 from ${outer} o", A), ("select 1 from ${filed} f", COUNT)],
)
def test_a_reusable_query_may_be_a_file_or_use_another(text, inside):
    [found] = cases({"input": f"SQL: {text}"}, sheets={"Queries": QUERIES})
    assert not found.problems
    assert inside in found.sides[0].sql


def test_a_reusable_query_alone_may_hold_several_statements():
    [found] = cases({"input": "SQL: ${both}"}, sheets={"Queries": [["Name", "SQL"], ["both", f"{A}; {B}"]]})
    assert found.subject == runs(A, B)


@pytest.mark.parametrize(
    "sheet",
    [
        [["Note", "Name", "Unit", "Value"], ["a", "n", "kg", "5"]],
        [["Name", "Setting", "Note"], ["n", "5", "a"]],
    ],
)
def test_the_columns_of_the_variables_sheet(sheet):
    assert Variables(suite_of(sheets={"Variables": sheet}), settings, TODAY).value("n") == "5"


@pytest.mark.parametrize(
    "sheet", [[["Stage", "Note"], ["Feed", "a"]], [["Note", "Input"], ["Feed", "a"]], [["Stage", "Input"]]]
)
def test_the_stages_sheet_needs_both_columns(sheet):
    with pytest.raises(CannotCheck, match="needs the columns Stage and Input"):
        read_stages(suite_of(sheets={"Stages": sheet}), settings, read_sql)


def test_a_trace_needs_a_stages_sheet():
    [found] = cases({"input": "Trace: x = 1"}, sheets={})
    assert "needs a sheet called Stages" in found.problems[0].message
    assert not cases({"procedure": "Trace: x = 1"}, sheets={})[0].automated


def test_a_manual_row_may_have_lines_that_would_be_problems():
    found = case("Key: a\nKey: b", "It looks right", tolerance="some")
    assert not found.automated


def test_the_runtime_of_a_case_is_that_of_its_one_automated_step():
    step = {"id": "T1.2", "case": "T1", "input": A}
    assert cases({"input": "Log in"}, step, {"input": "Runtime of: T1"})[2].subject == RuntimeOf("T1.2")


def test_a_reusable_query_that_uses_itself_is_a_problem():
    sheets = {"Queries": [["Name", "SQL"], ["loop", "select * from ${loop} l"]]}
    assert cases({"input": "select * from ${loop} l"}, sheets=sheets)[0].problems


def test_a_stage_needs_a_name():
    with pytest.raises(CannotCheck, match="needs a name and an Input"):
        read_stages(suite_of(sheets={"Stages": [["Stage", "Input"], ["Feed", "a"], [None, "b"]]}), settings, read_sql)


def test_a_later_step_cannot_switch_off_the_steps_after_it():
    steps = [{"id": f"T1.{number}", "case": "T1", "input": A, "run": run} for number, run in ((2, "N"), (3, ""))]
    assert [each.skipped for each in cases({"input": B}, *steps)] == [False, True, False]


def test_a_runtime_does_not_need_the_manual_steps_of_its_case():
    step = {"id": "T1.2", "case": "T1", "input": "Run: load"}
    assert cases({"input": "Log in"}, step, {"input": "Runtime of: T1"})[2].depends_on == ("T1.2",)


def test_a_stage_may_say_that_it_has_no_map():
    sheet = [["Stage", "Input", "Map"], ["Feed", "a", "NA"], ["-", "-", "-"]]
    assert [each.map for each in read_stages(suite_of(sheets={"Stages": sheet}), settings, read_sql)] == [()]


def test_a_write_after_a_plain_query_on_its_line_is_seen():
    assert case(f"{A}; {WRITE}", "1").writes
