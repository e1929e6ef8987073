from datetime import datetime, timedelta
from decimal import Decimal

import pytest
from msgspec.structs import replace

from tests.parse.reading import SHEETS, bound, case, cases, read_sql, settings, suite_of, variables
from xltest.checks.value import Value
from xltest.model.cases import Data, JobCall, Stage
from xltest.model.options import Options
from xltest.model.predicates import Compare, IsNull, Literal, Matches, Sign
from xltest.model.problems import CannotCheck
from xltest.model.sheets import Stored
from xltest.parse import bind, bind_stage, for_each_rows, read_stages
from xltest.sources.db_table import TableName
from xltest.sources.file import FileName
from xltest.sources.query import Query
from xltest.sources.sheet import SheetName

ONE = "select a from t"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("WHO", "O'Neil"),
        ("limit", "5 min"),
        ("today", "2026-03-10"),
        ("today-10", "2026-02-28"),
        ("since", "2026-03-09"),
    ],
)
def test_settings_come_before_the_sheet_and_today_is_built_in(name, value):
    assert variables().value(name) == value


def test_saved_values_come_first_and_leave_the_others_alone():
    usual = variables()
    assert (usual.with_values({"Who": None}).value("who"), usual.value("who")) == (None, "O'Neil")


def test_a_name_given_twice_on_the_sheet_is_refused():
    sheets = {"Variables": [["Name", "Value"], ["a", "1"], ["A", "2"]]}
    assert "given twice" in cases({"input": "select ${a}"}, sheets=sheets)[0].problems[0].message


def test_for_each_rows_are_variables():
    rows = for_each_rows(suite_of().sheet("Names"))
    assert rows == [{"name": "Desk", "order_date": "2026-03-01"}, {"name": "Lamp", "order_date": None}]
    found = case("For each: names\nselect a from t where n = '${Name}' and d = '${Order Date}'")
    assert (found.for_each, found.problems) == ("Names", ())
    assert bind(found, variables(**rows[1])).sides[0].sql == "select a from t where n = 'Lamp' and d = NULL"


def test_a_for_each_sheet_with_an_error_cell_is_refused():
    sheet = suite_of(sheets={"L": [["name"], [("#REF!", Stored.ERROR)]]}).sheet("L")
    with pytest.raises(CannotCheck, match="L!A2"):
        for_each_rows(sheet)


def test_reusable_queries_are_spliced_in_and_their_variables_filled():
    found = bound("select count(*) from ${kept} k")
    assert (
        " ".join(found.sides[0].sql.split()) == "select count(*) from (select * from stage where name <> 'O''Neil') k"
    )


def test_names_paths_and_parameters_are_filled():
    found = bound("Run: load day=${today} n=${v}\nTable: ${schema}.t_${v}\nKey: ${key}", v="x", schema="dw", key="a, b")
    assert found.job == JobCall("load", (("day", "2026-03-10"), ("n", "x")))
    assert (found.subject, found.pairing.key) == (Data(TableName("dw.t_x", "target")), ("a", "b"))
    assert bound("File: in/${today-1}.csv").subject == Data(FileName("in/2026-03-09.csv"))


@pytest.mark.parametrize(
    ("expected", "values", "value"),
    [
        ("= ${a} + ${b}", {"a": "0.1", "b": "0.2"}, Decimal("0.3")),
        ("${a} - ${b}", {"a": "9007199254740993", "b": "-1"}, Decimal(9007199254740994)),
        ("${a} + 1", {"a": "9" * 60}, Decimal(10**60)),
        ("(${a} + 1) * 2 - 1.5", {"a": "1,000"}, Decimal("2000.5")),
        ("${a} / 3 * 3", {"a": "1"}, Decimal(1)),
        ("> -${a} / 8", {"a": "1"}, Decimal("-0.125")),
        ("${a}", {"a": "2026-03-01"}, datetime(2026, 3, 1)),
        ("ORD-${a}", {"a": "7"}, "ORD-7"),
        ('"${a} + 1"', {"a": "7"}, "7 + 1"),
        ("under ${a} min", {"a": "2"}, timedelta(minutes=2)),
        ("${a} rows", {"a": "3"}, Decimal(3)),
    ],
)
def test_operands_are_worked_out_exactly(expected, values, value):
    assert bound(ONE, expected, **values).expected[0].predicate.operand.value == value


@pytest.mark.parametrize("value", ["not null", "> 0", "No rows", "NULL", "1 + 1", "${who}", "5 min", '"x"', "a\nb", ""])
def test_a_value_never_changes_which_phrase_a_line_is(value):
    (found,) = bound(ONE, "${v}", v=value).expected
    assert found == Value(Compare(Sign.EQUAL, Literal(value, value, quoted=True)), line="${v}")


@pytest.mark.parametrize(
    ("typed", "plain", "value"),
    [
        ("${v} is unique", "id is unique", "id"),
        ("${v} > 0", "id > 0", "id"),
        ("id exists in ${v}.id", "id exists in u.id", "u"),
        ("Values from 1 to ${v} in the id column", "Values from 1 to 3 in the id column", "3"),
        ("between 1 and ${v}", "between 1 and 3", "3"),
        ("one of (1, ${v})", "one of (1, 3)", "3"),
        ("contains ${v}", 'contains "a b"', "a b"),
        ("Sheet: ${v}", "Sheet: Golden", "Golden"),
        ("a | b\n1 | ${v}", "a | b\n1 | x", "x"),
        ("a | b\n1 | ${v}", "a | b\n1 |", None),
    ],
)
def test_a_filled_line_is_the_line_as_it_would_be_typed(typed, plain, value):
    (filled, *_), (wanted,) = bound("Table: t", typed, v=value).expected, case("Table: t", plain).expected
    assert replace(filled, line="") == replace(wanted, line="")


def test_a_quotient_that_never_ends_is_not_rounded_to_a_short_number():
    assert str(bound(ONE, "${v} / 3", v="1").expected[0].predicate.operand.value) == "0." + "3" * 70


def test_a_saved_null_is_null_and_a_value_in_a_pattern_is_text():
    assert bound(ONE, "${v}", v=None).expected[0].predicate == IsNull()
    assert bound(ONE, "matches ^${v}$", v="a|.*").expected[0].predicate == Matches(r"^a\|\.\*$")


@pytest.mark.parametrize(
    ("subject", "expected", "value", "said"),
    [
        (ONE, "${v} rows", "at least 0", "needs a number"),
        (ONE, "${v} + 1", "1) * (0", "not a number"),
        (ONE, "${v} + 1", None, "empty or NULL"),
        (ONE, "1 / ${v}", "0", "divides by zero"),
        (ONE, "(${v} + 1", "0", "brackets"),
        (ONE, "contains ${v}", "", "is empty"),
        ("Run: load day=1", "under ${v}", "5", "length of time"),
        ("Table: ${v}", "Exists", "t; drop table t", "name of one table"),
        ("Source (target): ${v}\nTarget: t", "", "t", "same thing"),
    ],
)
def test_a_value_that_does_not_fit_is_an_error(subject, expected, value, said):
    with pytest.raises(CannotCheck, match=said):
        bound(subject, expected, v=value)


def stages(*rows):
    sheets = SHEETS | {"Stages": [["Stage", "Input", "Connection", "Map"], *rows]}
    return read_stages(suite_of(sheets=sheets), settings, read_sql)


def test_stages():
    found = stages(
        ["Feed", "File: in/${today}.txt\nOptions: delimiter=|"],
        ["Mock", "Sheet: Golden"],
        ["Staging", "stage", "source", "cust_no = id"],
        ["Kept", "select a\nfrom t"],
        ["Final", "Table (twin): final"],
    )
    assert [bind_stage(stage, variables()) for stage in found] == [
        Stage("Feed", FileName("in/2026-03-10.txt"), (), Options(delimiter="|")),
        Stage("Mock", SheetName("Golden")),
        Stage("Staging", TableName("stage", "source"), (("cust_no", "id"),)),
        Stage("Kept", Query("select a\nfrom t", "target")),
        Stage("Final", TableName("final", "twin")),
    ]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (["B", "SQL: delete from t"], "only reads"),
        (["B", "SQL: call tidy()"], "only reads"),
        (["B", "Run: load"], "one file, table or query"),
        (["B", None], "needs a name and an Input"),
        (["a", "u"], "two stages called"),
        (["B", "u", "nowhere"], "Stages!C3: There is no connection"),
    ],
)
def test_a_bad_stage_is_named_by_its_cell(row, said):
    with pytest.raises(CannotCheck, match=said):
        stages(["A", "t"], row)
