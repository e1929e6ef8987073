import subprocess
import sys

import pytest

from tests.checks.making import be, case, judged, long, rows, tolerance, typed
from tests.support import ROOT
from xltest.checks.change import Changes
from xltest.checks.check import ForReview, Need, needs_of
from xltest.checks.exact_rows import ExactRows
from xltest.checks.exists import Exists
from xltest.checks.judging import judge
from xltest.checks.measure import same_value, single_value
from xltest.checks.row_count import RowCount
from xltest.checks.run_time import Takes
from xltest.checks.schema import HasColumns
from xltest.checks.trace import Reaches
from xltest.checks.value import Value
from xltest.model.observations import Absent, Timed
from xltest.model.options import Options
from xltest.model.predicates import Between, Contains, IsNull, Matches, OneOf
from xltest.model.problems import CannotCheck
from xltest.sources.sheet import SheetName


def one(cell):
    return rows(f"v:{cell[0]}", cell[2:]) if cell else rows("v:i", None)


@pytest.mark.parametrize(
    ("cell", "predicate", "verdict"),
    [
        ("n 12.5", be("12.50"), "Pass"),
        ("i 9007199254740993", be("9007199254740992"), "Fail"),
        ("f 0.30000000000000004", be("0.3"), "Pass"),
        ("f 0.30000000000000004", be("<= 0.3"), "Pass"),
        ("f nan", be("> 0"), "Fail"),
        ("f nan", be("<= 0"), "Fail"),
        ("f inf", be("> 1e300"), "Pass"),
        ("t 1,500", be("1,500"), "Pass"),
        ("t 12.50", be("12.5"), "Pass"),
        ("t 7", be("007"), "Fail"),
        ("t 7.0", be('"7"'), "Fail"),
        ("i 7", be("007"), "Pass"),
        ("t n/a", be("< 5"), "Fail"),
        ("t 30 days", be("30 days"), "Pass"),
        ("i 150", be("150 s"), "Review"),
        ("c 00:02:30", be("150 s"), "Pass"),
        ("t 2026-03-01 00:00:00", be("2026-03-01"), "Pass"),
        ("s 2026-03-01 00:00:01", be("2026-03-01"), "Fail"),
        ("d 2026-03-04", be("4 March 2026"), "Pass"),
        ("d 2026-03-05", be("4 March 2026"), "Fail"),
        ("i 1", be("TRUE"), "Pass"),
        ("b f", be("Y"), "Fail"),
        ("t Lamp", be("Desk"), "Fail"),
        ("t desk", be("Desk"), "Fail"),
        ("t New York", be("New York"), "Pass"),
        ("t Boston", be("New York"), "Review"),
        ("t Boston", be('"New York"'), "Fail"),
        ("i 3", be("<> the same as yesterday"), "Review"),
        ("f 1.5", be("<> NaN"), "Pass"),
        (None, be("0"), "Fail"),
        (None, be("<> 0"), "Fail"),
        (None, be('""'), "Fail"),
        (None, IsNull(), "Pass"),
        ("t NULL", IsNull(), "Fail"),
        ("t ", IsNull(), "Fail"),
        ("i 5", Between(typed("1"), typed("5")), "Pass"),
        ("n 5.000000000000000000001", Between(typed("1"), typed("5")), "Fail"),
        ("t B", OneOf((typed("A"), typed("B"))), "Pass"),
        (None, OneOf((typed("1"),), negated=True), "Fail"),
        ("t 10 errors", Contains(typed("0 errors")), "Fail"),
        ("t had 0 errors", Contains(typed("0 errors")), "Pass"),
        ("t ABCD", Matches("[A-Z]{3}"), "Fail"),
        ("t ABCD", Matches("^A"), "Pass"),
        ("t ABC\n", Matches("^[A-Z]{3}$"), "Fail"),
        ("t " + "a" * 5000 + "!", Matches("(a+)+"), "Fail"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_one_value(space, cell, predicate, verdict):
    assert judged(space, one(cell), Value(predicate)).verdict == verdict


@pytest.mark.parametrize(
    ("cell", "expected", "allowed", "verdict", "actual"),
    [
        ("i 135", "150", "10%", "Pass", "135, 10.0% under 150"),
        ("i 134", "150", "10%", "Fail", "134, 10.7% under 150 (allowed: 10%)"),
        ("i 135", "150", "10% above", "Fail", "135, 10.0% under 150 (allowed: 10% above)"),
        ("n 0.31", "0.3", "0.01", "Pass", "0.31, 0.01 over 0.3"),
        ("i -105", "-100", "5%", "Pass", "-105, 5.0% under -100"),
        ("f 284.84000000000003", "284.84", "1%", "Pass", "284.84"),
        ("i 1", "0", "50%", "Fail", "1, 1 over 0 (allowed: 50%)"),
        ("f inf", "1", "50%", "Fail", "inf"),
        (None, "0", "5", "Fail", "NULL"),
        ("i 5", "> 5", "1", "Fail", "5"),
        ("d 2026-03-02", "2026-03-01", "86400 s", "Pass", "2026-03-02, 1 day after 2026-03-01"),
    ],
)
def test_tolerance_loosens_equality_only(space, cell, expected, allowed, verdict, actual):
    result = judged(space, one(cell), Value(be(expected)), tolerance=tolerance(allowed))
    assert (result.verdict, result.actual, result.discreet) == (verdict, actual, "1 value")


@pytest.mark.parametrize(
    ("cell", "predicate", "more", "message"),
    [
        ("i 5", be("5"), {"tolerance": tolerance(w="1")}, "no column 'w'"),
        ("i 5", be("6"), {"tolerance": tolerance("5 s")}, "does not fit"),
        ("t 1,500", be("1500"), {}, "decimal="),
        ("d 2026-03-04", be("04/03/2026"), {}, "date format"),
        ("d 2026-03-04", be("04/03/2026"), {"options": Options(date_format="MM/YYYY")}, "needs a day"),
        ("t a", Matches("(?<=a)b"), {}, "cannot be used"),
    ],
)
def test_what_is_ambiguous_is_an_error(space, cell, predicate, more, message):
    with pytest.raises(CannotCheck, match=message):
        judged(space, one(cell), Value(predicate), **more)


@pytest.mark.parametrize(
    ("result", "line", "more", "verdict", "actual"),
    [
        (rows("v", *"abc"), RowCount(be("3")), {}, "Pass", "3 rows"),
        (rows("v", *"abc"), RowCount(be("0"), line="None"), {}, "Fail", "3 rows (expected: None)"),
        (rows("v", *"abc"), RowCount(be("0")), {"tolerance": tolerance("5", rows="5")}, "Fail", "3 rows"),
        (rows("v", *"abc"), RowCount(be("4")), {"tolerance": tolerance(rows="1")}, "Pass", "3 rows, 1 under 4"),
        (rows("v"), RowCount(be("0")), {}, "Pass", "No rows"),
        (rows("n:i", "0"), RowCount(be("> 0"), counted=True), {}, "Fail", "No rows"),
        (rows("n:n", "1414777"), RowCount(be("1,414,777"), counted=True), {}, "Pass", "1,414,777 rows"),
        (rows("v"), Value(IsNull()), {}, "Fail", "No rows"),
        (rows("v:i", "3", "3"), Value(be("3")), {}, "Review", "2 rows: 3, 3"),
        (rows("a:i b:i", ("3", "3")), Value(be("3")), {}, "Review", "a = 3, b = 3"),
        (rows("v", "Unchanged"), ForReview(unless_value="Unchanged"), {}, "Pass", "Unchanged"),
        (rows("v", "Changed"), ForReview(unless_value="Unchanged"), {}, "Review", "Changed"),
        (rows("Order_ID"), HasColumns(("order id",)), {}, "Pass", "Has order id"),
        (rows("id"), HasColumns(("id", "name")), {}, "Fail", "No column name"),
        (rows("id"), Exists(negated=True), {}, "Fail", "Exists"),
        (rows("id", "1"), Reaches("Target"), {}, "Review", "1"),
    ],
)
def test_lines_about_a_result(space, result, line, more, verdict, actual):
    found = judged(space, result, line, **more)
    assert (found.verdict, found.actual.splitlines()[0]) == (verdict, actual)


def test_a_line_for_review_yields_only_to_a_failure(space):
    prose = ForReview("It is prose.", "No rows")
    review = judged(space, rows("a b", ("1", "2"), ("3", "4")), RowCount(be("2")), prose)
    assert review.verdict == "Review" and review.tables[0].rows == (("1", "2"), ("3", "4"))
    assert review.actual == "2 rows of 2 columns\nIt is prose. To automate it, write: No rows"
    assert judged(space, rows("a"), prose, RowCount(be("2"))).verdict == "Fail"


def test_the_digest_covers_the_whole_result_in_any_order(space):
    def digest(result):
        return judged(space, result, ForReview()).digest

    data = [("1", "é"), ("2", None), ("2", "")]
    assert digest(rows("a b", *data)) == digest(long(rows("a b", *data[::-1]), 1)) == "975ce44759dc2d0c173d555ca19870fc"
    others = [data[:2], [*data, data[0]], [*data, data[0], data[0]], [("1é", ""), *data[1:]], [*data[:2], ("2", "-")]]
    assert len({digest(rows("a b", *each)) for each in [data, *others]} | {digest(rows("a c", *data))}) == 7
    assert digest(rows("a b", *data).counted(500)) == ""


def test_prose_needs_every_row_so_that_it_can_be_approved():
    lines = [Value(be("as per the mapping")), ForReview(), Value(be("3")), RowCount(be("3"))]
    assert [(Need.EVERY_ROW in needs_of(case(line))) for line in lines] == [True, True, False, False]


def test_save_as_needs_one_value_and_no_expected(space):
    assert judged(space, rows("v:m", "i7"), save_as="n").actual == single_value(rows("v:m", "i7")) == "7"
    assert judged(space, rows("v", "7")).verdict == "Review"
    with pytest.raises(CannotCheck, match="2 rows of 1 column"):
        judged(space, rows("v", "7", "8"), save_as="n")


def test_something_absent_meets_only_does_not_exist(space):
    def verdict(*lines):
        return judge(case(*lines), Absent("No such file."), space).verdict

    assert (verdict(Exists(negated=True)), verdict(Exists(), RowCount(be("0")))) == ("Pass", "Fail")
    with pytest.raises(CannotCheck, match="No such file"):
        verdict(Exists(negated=True), RowCount(be("0")))


@pytest.mark.parametrize(
    ("seconds", "expected", "verdict", "actual"),
    [
        (135, "150 s", "Pass", "135 s, 10.0% under 150 s"),
        (134.9, "2 min 30 s", "Fail", "134.9 s, 10.1% under 150 s (allowed: 10%)"),
        (301, "< 5 min", "Fail", "301 s"),
    ],
)
def test_a_run_time(space, seconds, expected, verdict, actual):
    result = judge(case(Takes(be(expected)), tolerance=tolerance("10%")), Timed("T1", seconds), space)
    assert (result.verdict, result.actual) == (verdict, actual)


@pytest.mark.parametrize(
    ("before", "after", "line", "verdict", "actual"),
    [
        (rows("n:i", "5"), rows("n:i", "30"), Changes(be("25")), "Pass", "From 5 to 30 (+25)"),
        (rows("n:i", "30"), rows("n:i", "5"), Changes(be("25")), "Fail", "From 30 to 5 (-25)"),
        (rows("n:i", "30"), rows("n:i", "5"), Changes(be("25"), decrease=True), "Pass", "From 30 to 5 (-25)"),
        (rows("n:i", "5"), rows("n:i", "5"), Changes(be("> 0")), "Fail", "From 5 to 5 (0)"),
        (rows("n:i", None), rows("n:i", "5"), Changes(be("5")), "Review", "Before: NULL; After: 5"),
        (rows("d", "2026-03-01"), rows("d", "2026-03-02"), Changes(be("> 0")), "Pass", "From 2026-03-01 to 2026-03-02"),
        (rows("v"), rows("v", *"ab"), Changes(be("2")), "Pass", "From 0 to 2 rows (+2)"),
        (rows("n:i", "5"), rows("n:i", "5"), Changes(None), "Pass", "Unchanged: 5"),
        (rows("n:i", "5"), rows("n:i", "6"), Changes(None), "Fail", "Before 5, after 6"),
        (rows("v", *"ab"), rows("v", *"ba"), Changes(None), "Pass", "Unchanged: 2 rows"),
        (rows("v", *"ab"), rows("v", *"ac"), Changes(None), "Fail", "1 missing, 1 extra of 2 rows before"),
    ],
)
def test_before_and_after(space, before, after, line, verdict, actual):
    result = judged(space, after, line, seen={"before": before})
    assert (result.verdict, result.actual.splitlines()[0]) == (verdict, actual)


@pytest.mark.parametrize(
    ("golden", "result", "verdict"),
    [(["2", "1.0"], ["1", "2"], "Pass"), (["1"], ["1", "2"], "Fail"), (["1"], [], "Fail"), ([], [], "Review")],
)
def test_golden_rows(space, golden, result, verdict):
    others = {SheetName("Golden"): rows("ID", *golden, from_file=True)}
    assert (
        judged(space, rows("id:i", *result), ExactRows(SheetName("Golden")), seen={"others": others}).verdict == verdict
    )


def test_same_value_reads_a_cell_by_its_columns_notation(space):
    file, table = rows("d", "04/03/2026", "25/03/2026", from_file=True), rows("d:d", "2026-03-04")

    def same(text):
        return same_value("04/03/2026", file.columns[0], file, text, table.columns[0], table, Options(), space)

    assert (same("2026-03-04"), same("2026-04-03"), same(None)) == (True, False, False)


def test_small_checks_that_pass_never_import_duckdb():
    script = """
import sys
from tests.checks.making import *
from xltest.checks.every_value import EveryValue, Value
from xltest.checks.unique import Unique
from xltest.checks.row_count import RowCount
from xltest.workspace import Scratch, Workspace
space, few = Workspace(Scratch()), rows("id:i", "1", "2")
assert judged(space, rows("n:i", "3"), Value(be("4"))).verdict == "Fail"
assert judged(space, few, Unique(("id",)), EveryValue("id", be("> 0")), RowCount(be("2"))).verdict == "Pass"
assert compared(space, few, few, "id").verdict == "Pass"
assert "duckdb" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
