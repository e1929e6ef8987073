"""Lines of Expected and Tolerance that lie just inside or just outside what is understood."""

from datetime import time, timedelta
from decimal import Decimal

import pytest
from msgspec.structs import replace

from tests.parse.reading import bound, case
from tests.parse.test_phrases import (
    AROUND,
    FINDER,
    JOB,
    QUERY,
    SIDES,
    TABLE,
    TRACE,
    WRITE,
    meant,
    minutes,
    number,
    quoted,
    sign,
    word,
)
from xltest.checks.check import ForReview
from xltest.checks.column_rules import ExistsIn, Latest
from xltest.checks.every_value import EveryValue
from xltest.checks.exact_rows import ExactRows
from xltest.checks.job import Figure, Succeeds
from xltest.checks.row_count import RowCount
from xltest.checks.run_time import Takes
from xltest.checks.schema import HasColumns
from xltest.checks.trace import Reaches
from xltest.checks.unique import Unique
from xltest.checks.value import Value
from xltest.model.predicates import Between, Contains, Literal, Matches, OneOf, Pending
from xltest.model.problems import CannotCheck
from xltest.model.sheets import Stored
from xltest.model.tolerance import Unit
from xltest.sources.db_table import TableName
from xltest.sources.typed_table import TypedTable

COUNT = "select count(*) from t"
NO_ROWS = RowCount(sign("=", "0"))


@pytest.mark.parametrize(
    ("subject", "line", "meaning"),
    [
        (QUERY, '""', Value(sign("=", quoted("")))),
        (QUERY, "23:59", Value(sign("=", Literal("23:59", time(23, 59))))),
        (QUERY, "between 5 and 5", Value(Between(number("5"), number("5")))),
        (QUERY, "in (red, green)", Value(OneOf((word("red"), word("green"))))),
        (QUERY, 'contains "all rows"', Value(Contains(quoted("all rows")))),
        (QUERY, "does not contain @", Value(Contains(word("@"), negated=True))),
        (QUERY, "matches ^A B$", Value(Matches("^A B$"))),
        (QUERY, 'contains "the rows"', Value(Contains(quoted("the rows")))),
        (QUERY, "contains OK", Value(Contains(word("OK")))),
        (QUERY, "contains data", RowCount(sign(">", "0"))),
        (FINDER, "No null or invalid or future dates", NO_ROWS),
        (QUERY, "0 rows (no b)", NO_ROWS),
        (QUERY, 'x contains "a"', EveryValue("x", Contains(quoted("a")))),
        (QUERY, '"${loaded} min"', Value(sign("=", Pending("${loaded} min", quoted=True)))),
        (QUERY, "- 5 rows", RowCount(sign("=", "5"))),
        (QUERY, "2 min", Takes(sign("=", minutes("2 min", 2)))),
        (FINDER, "No null or invalid values", NO_ROWS),
        (FINDER, "No invalid vat_no", NO_ROWS),
        ("select x from t where state = 'No rows'", "No rows", NO_ROWS),
        (COUNT, "has columns n", HasColumns(("n",))),
        (TABLE, "No duplicate ship_address", Unique(("ship_address",))),
        (TABLE, "latest day within the last hour", Latest("day", timedelta(hours=1))),
        (TABLE, "Grade <> A", EveryValue("Grade", sign("<>", word("A")))),
        (TABLE, "email contains @", EveryValue("email", Contains(word("@")))),
        ("Table (source): t", "a exists in u.b", ExistsIn("a", TableName("u", "source"), "b")),
        ("File: t.csv", "a exists in u.b", ExistsIn("a", TableName("u", "target"), "b")),
        ("SQL (local): select 1\nConnection: twin", "a exists in u.b", ExistsIn("a", TableName("u", "twin"), "b")),
        (AROUND, "Runs successfully", Succeeds()),
        (f"Run: spoon\n{QUERY}", "x = 0", EveryValue("x", sign("=", "0"))),
        ("Run: spoon", "output.state = DONE", Figure(sign("=", word("DONE")), "output.state")),
        (f"{QUERY};\nselect y from u", "No rows", NO_ROWS),
        (f"{WRITE};\n{COUNT}", "No rows", RowCount(sign("=", "0"), counted=True)),
    ],
)
def test_what_a_line_means(subject, line, meaning):
    assert meant(subject, line) == [meaning]


@pytest.mark.parametrize(
    ("subject", "line"),
    [
        (WRITE, "Exit code 0"),
        (WRITE, "Output contains done"),
        (TABLE, "Fails"),
        (f"{QUERY};\nselect y from u;\n{COUNT}", "No rows"),
        (COUNT, "between 1 and 2026-01-03"),
        (TABLE, "SUCCESS"),
        (TABLE, "No nulls customer orders"),
        (QUERY, "rc = 0"),
        (TABLE, "No duplicate first name"),
        (TABLE, "No duplicate values"),
        (TABLE, "No duplicate customer orders"),
        (SIDES, "x > 0"),
        (SIDES, "0:02:30"),
        (JOB, "colour = RED"),
        ("Run: spoon", "colour = RED"),
        (AROUND, "between +1 and 5"),
        (TRACE, "Reaches ${who} in good time"),
        ("Source: select sum(x) from a\nTarget: select x from b", "Totals match"),
    ],
)
def test_a_line_that_does_not_fit_its_subject_is_for_review(subject, line):
    assert [type(each) for each in meant(subject, line)] == [ForReview]


@pytest.mark.parametrize(
    "line",
    [
        "24:00",
        "10:30 or so",
        "= source",
        "- 5",
        "3 rows..",
        "between 1 and 5 min",
        "not in (A, anything else)",
        "does not contain 2 spaces",
        "starts with ${who}",
        "Query should return contains x",
        "(a, b are unique",
        "A <> B",
        "message contains useful text",
        "Values from 2026-01-01 to 2026-01-03",
        "Duration is fine",
        "contains nulls",
        "matches ^A$|^B$ on 3",
        "0 rows (no more than 3)",
        "0 rows (no longer needed)",
        "latest day within 5",
        "No null unless invalid values",
        "0 rows (no kind C; all others too)",
        '"${loaded}" rows',
        "No invalid vat_no/x",
        "No null or good values",
    ],
)
def test_a_near_miss_holds_only_if_it_is_the_value_itself(line):
    [meaning] = meant(QUERY, line)
    assert isinstance(meaning, ForReview) or meaning.predicate in (sign("=", word(line)), sign("=", Pending(line)))


@pytest.mark.parametrize(
    ("text", "meanings"),
    [
        ("> 1\n\n< 5\n", [Value(sign(">", "1")), Value(sign("<", "5"))]),
        ("- > 1\n- 5", [Value(sign(">", "1")), Value(sign("=", "5"))]),
        ("a | b\n--|--\n1 | x--y", [ExactRows(TypedTable(("a", "b"), (("1", "x--y"),)))]),
    ],
)
def test_every_line_of_a_cell_counts(text, meanings):
    assert meant(QUERY, text) == meanings


def test_one_line_with_a_bar_is_no_table():
    assert meant(QUERY, '"a|b"') == [Value(sign("=", quoted("a|b")))]


def test_every_column_of_a_typed_table_needs_a_name():
    [problem] = case(QUERY, "a | | c\n1 | 2 | 3").problems
    assert "has no name" in problem.message


@pytest.mark.parametrize(
    ("subject", "line", "suggestion"),
    [
        (COUNT, "not null and small", "each condition on a line of its own"),
        (COUNT, "> 0 and small", "each condition on a line of its own"),
        (TRACE, "The filter takes this record out", "Dropped at STAGE"),
        (JOB, "The night goes by without any failure at all", "Succeeds"),
    ],
)
def test_prose_gets_the_nearest_phrase(subject, line, suggestion):
    assert [each.suggestion for each in meant(subject, line)] == [suggestion]


@pytest.mark.parametrize(
    ("subject", "line", "values", "meaning"),
    [
        (QUERY, "between 1 and ${n}", {"n": "5"}, Value(Between(number("1"), number("5")))),
        (QUERY, "in (07, ${n})", {"n": "5"}, Value(OneOf((number("07"), number("5"))))),
        (JOB, "under ${n}", {"n": "0:02:00"}, Takes(sign("<", minutes("0:02:00", 2)))),
        (QUERY, "a | b\n1 | ${n}", {"n": ""}, ExactRows(TypedTable(("a", "b"), (("1", ""),)))),
        (f"{TABLE}\nKey: ${{key}}", "No duplicates", {"key": "a, b"}, Unique(("a", "b"))),
        (f'{TABLE}\nKey: "a, b", ${{key}}', "No duplicates", {"key": "c"}, Unique(("a, b", "c"))),
        (TRACE, "Reaches ${stage}", {"stage": "Target"}, Reaches("Target")),
    ],
)
def test_variables_are_filled_in_beside_typed_values(subject, line, values, meaning):
    assert [replace(each, line="") for each in bound(subject, line, **values).expected] == [meaning]


def test_a_variable_that_is_no_length_of_time_cannot_limit_one():
    with pytest.raises(CannotCheck, match="is 'soon', and Expected needs a length of time"):
        bound(JOB, "under ${n}", n="soon")


@pytest.mark.parametrize(
    ("text", "plain", "columns"),
    [
        ("exact", [], []),
        (("0:00:30", Stored.TIME), [(30, Unit.SECONDS)], []),
        ("0:02:00", [(120, Unit.SECONDS)], []),
        ("exact; 5", [(5, Unit.AMOUNT)], []),
        ("5 s; 0.01", [(5, Unit.SECONDS), (Decimal("0.01"), Unit.AMOUNT)], []),
        ("within ±5", [(5, Unit.AMOUNT)], []),
        ("a, b: 1; c: exact", [], [("a", 1), ("b", 1), ("c", 0)]),
    ],
)
def test_a_tolerance(text, plain, columns):
    found = case(SIDES, "Match", tolerance=text)
    assert not found.problems
    assert [(each.amount, each.unit) for each in found.tolerance.plain] == plain
    assert [(name, each.amount) for name, each in found.tolerance.columns] == columns


@pytest.mark.parametrize("text", ["5 rows; 1% of rows", "a: 1; a, b: 2", "1; 2%", "5 s; 1 day"])
def test_two_tolerances_for_one_thing_are_a_problem(text):
    [problem] = case(SIDES, "Match", tolerance=text).problems
    assert "Two tolerances" in problem.message


def test_a_pattern_that_cannot_be_used_prints_nothing(capfd):
    assert case(QUERY, "matches ^(a$").problems
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("line", ["10-20-30", ".", "TBD2"])
def test_one_odd_word_is_a_value(line):
    assert [(type(each), each.predicate) for each in meant(QUERY, line)] == [(Value, sign("=", word(line)))]


def test_prose_with_a_variable_in_it_is_not_exact_text():
    [meaning] = bound(QUERY, "Loaded by ${n} overnight", n="Ann").expected
    assert meaning.predicate == sign("=", word("Loaded by Ann overnight"))


@pytest.mark.parametrize("text", ["±5 below", ("2026-01-03", Stored.DATE)])
def test_an_ambiguous_tolerance_is_a_problem(text):
    assert case(SIDES, "Match", tolerance=text).problems


def test_a_typed_table_may_have_a_frame():
    assert meant(QUERY, "| a | b |\n| 1 | 2 |") == [ExactRows(TypedTable(("a", "b"), (("1", "2"),)))]
