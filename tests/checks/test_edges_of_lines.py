"""Lines about one result, job or trace that lie just inside or just outside a Pass, and what is said of them."""

from datetime import time, timedelta

import pytest

from tests.checks.making import be, case, judged, long, rows, tolerance, typed
from tests.checks.test_outcomes import REFUSED, WORKED, WROTE
from xltest.checks.change import Changes
from xltest.checks.check import ForReview
from xltest.checks.column_rules import Latest, ValuesFrom
from xltest.checks.every_value import EveryValue
from xltest.checks.job import Fails, Succeeds
from xltest.checks.judging import judge
from xltest.checks.row_count import RowCount
from xltest.checks.trace import Reaches
from xltest.checks.unique import Unique
from xltest.checks.value import Value
from xltest.model.observations import Executed, Journey, Timed
from xltest.model.options import Options
from xltest.model.predicates import Between, Compare, Contains, IsNull, Literal, Matches, OneOf, Sign
from xltest.model.problems import CannotCheck
from xltest.model.results import EvidenceTable

EMPTY_IS_NULL = {"options": Options(empty_is_null=True)}
ONE_PERCENT = {"tolerance": tolerance("1%")}


@pytest.mark.parametrize(
    ("kind", "text", "predicate", "more", "verdict"),
    [
        ("b", "t", be("FALSE"), {}, "Fail"),
        ("b", "f", be("FALSE"), {}, "Pass"),
        ("n", "Infinity", be("100"), ONE_PERCENT, "Fail"),
        ("n", "NaN", be("100"), ONE_PERCENT, "Fail"),
        ("n", "100", be("Infinity"), ONE_PERCENT, "Fail"),
        ("t", "many", be("100"), ONE_PERCENT, "Fail"),
        ("t", "many", be("<> 100"), {}, "Pass"),
        ("t", "many", be("> 100"), {}, "Fail"),
        ("t", "2026-03-01 or so", be("2026-03-01"), {}, "Fail"),
        ("t", "1.234,5", be("1234.5"), {}, "Pass"),
        ("t", "1:05 AM", Compare(Sign.EQUAL, Literal("01:05", time(1, 5))), {}, "Pass"),
        ("t", "1:05 AM", Compare(Sign.EQUAL, Literal("13:05", time(13, 5))), {}, "Fail"),
        ("t", "costs 5$", Matches(r"5\$"), {}, "Fail"),
        ("t", "12:05 AM", Compare(Sign.EQUAL, Literal("00:05", time(0, 5))), {}, "Pass"),
        ("n", "101", be("100"), {"tolerance": tolerance("1 above")}, "Pass"),
        ("n", "101", be("100"), {"tolerance": tolerance("1 below")}, "Fail"),
        ("t", "", IsNull(), {}, "Fail"),
        ("t", "v", be('"v"'), {}, "Pass"),
        ("j", '{"b": 1, "a": 2}', be('"{"a": 2, "b": 1}"'), {}, "Pass"),
        ("t", "a", be("b"), ONE_PERCENT, "Fail"),
        ("t", None, be("a"), EMPTY_IS_NULL, "Fail"),
        ("t", None, be('""'), EMPTY_IS_NULL, "Pass"),
        ("t", "a", be('""'), EMPTY_IS_NULL, "Fail"),
        ("i", "5", be('<> "none"'), {}, "Pass"),
        ("t", "error 105", Contains(typed("error 10")), {}, "Fail"),
        ("t", "step 1a2", Contains(typed("1a")), {}, "Pass"),
        ("j", '["\\u001f"]', Compare(Sign.EQUAL, typed('"["\\u001f"]"')), {}, "Pass"),
    ],
)
def test_a_value_alone_and_in_a_column(space, kind, text, predicate, more, verdict):
    assert judged(space, rows(f"v:{kind}", text), Value(predicate), **more).verdict == verdict
    assert judged(space, long(rows(f"v:{kind}", text, text), 1), EveryValue("v", predicate), **more).verdict == verdict


def test_text_that_is_just_what_was_typed_needs_no_reading(space):
    result = long(rows("v", "30 days", "30 days"), 1)
    assert judged(space, result, EveryValue("v", be("30 days"))).verdict == "Pass"
    result = long(rows("v", "1,500", "2.5"), 2)
    assert judged(space, result, EveryValue("v", OneOf((typed("1,500"), typed("2.5"))))).verdict == "Pass"


@pytest.mark.parametrize(
    ("result", "line", "verdict"),
    [
        (rows("a b"), Value(be("5")), "Review"),
        (rows("a", None), ForReview(unless_value="ACTIVE"), "Review"),
        (rows("a", ""), ForReview(unless_value="ACTIVE"), "Review"),
        (rows("a", "All is well"), ForReview(line="All is well"), "Review"),
        (rows("a", "x"), Value(be("4 March 2026")), "Review"),
        (rows("n:i", None), RowCount(be("0"), counted=True), "Review"),
        (rows("n:i", "0", "0"), RowCount(be("0"), counted=True), "Review"),
        (rows("a:i b:i", ("1", "1")), ValuesFrom("", typed("1"), typed("1")), "Review"),
        (rows("a:i", "1"), ValuesFrom("", typed("1"), typed("1")), "Pass"),
        (rows("a", "", from_file=True), Value(IsNull()), "Pass"),
        (long(rows("a", "x", "y")), Unique(("a",)), "Pass"),
    ],
)
def test_a_line_against_a_result(space, result, line, verdict):
    assert judged(space, result, line).verdict == verdict


def test_values_from_needs_whole_numbers(space):
    with pytest.raises(CannotCheck, match="needs whole numbers"):
        judged(space, rows("a:i", "1"), ValuesFrom("a", typed("1"), typed("1.5")))


def test_a_tolerance_that_does_not_fit_says_what_would(space):
    with pytest.raises(CannotCheck, match="needs an amount or a percentage"):
        judged(space, rows("a:i", "1"), Value(be("2")), tolerance=tolerance("5 s"))


@pytest.mark.parametrize(
    ("result", "line", "offenders"),
    [
        (rows("a b", ("x", None), ("x", None), ("x", "y")), Unique(("a", "b")), [("x", None)] * 2),
        (rows("a:i", "1", "1", "2", "9"), ValuesFrom("a", typed("1"), typed("2")), [("1",), ("9",)]),
        (rows("a b:i", ("y", "-1"), ("x", "0")), EveryValue("b", be("> 0")), [("x", "0"), ("y", "-1")]),
    ],
)
def test_the_evidence_has_just_the_offenders(space, result, line, offenders):
    assert list(judged(space, result, line).tables[0].rows) == offenders


def test_rows_that_should_not_be_there_can_all_be_written_out(space):
    [table] = judged(space, long(rows("a b:i", ("x", "1"), ("y", "2")), 1), RowCount(be("0"))).tables
    assert (table.numeric, sorted(table.every_row())) == ({1}, [("x", "1"), ("y", "2")])


def test_a_mixed_column_is_typed_by_all_its_rows(space):
    result = long(rows("a:m", "i1", "t2", "n2.5"), 1)
    assert judged(space, result, EveryValue("a", be("> 0"))).verdict == "Pass"


def latest(text):
    return rows("t:s", f"2026-03-{text}"), Latest("t", timedelta(days=5)), {}


@pytest.mark.parametrize(
    ("result", "line", "more", "actual"),
    [
        (rows("a", "x "), Value(be("y")), {}, '"x "'),
        (rows("a", "x", None), EveryValue("a", IsNull()), {}, "a: 1 of 2 rows breaks the rule"),
        (rows("a b", ("x", None)), EveryValue(None, IsNull(negated=True)), {}, "1 of 1 row with NULL"),
        (
            rows("a:i", "0"),
            EveryValue("a", be("> 0")),
            {"tolerance": tolerance(rows="1")},
            "a: 1 of 1 row breaks the rule, 1 allowed",
        ),
        (*latest("08 12:00:00"), "Latest t is 2026-03-08 12:00:00, 2 days ago"),
        (*latest("09 06:00:00"), "Latest t is 2026-03-09 06:00:00, 30 hours ago"),
        (*latest("10 11:54:30"), "Latest t is 2026-03-10 11:54:30, 5 minutes ago"),
        (rows("a", *"1234567"), ForReview(), {}, "7 rows of 1 column\nExpected is blank."),
        (rows("a"), ForReview(), {}, "No rows\nExpected is blank."),
        (rows("a b c d e f g", tuple("1234567")), ForReview(), {}, "1 row of 7 columns\nExpected is blank."),
    ],
)
def test_actual_results(space, result, line, more, actual):
    assert judged(space, result, line, **more).actual == actual


def test_what_two_lines_both_found_is_said_once(space):
    assert judged(space, rows("a:i", "3"), Value(be("> 1")), Value(be("< 5"))).actual == "3"


@pytest.mark.parametrize("line", [Value(be("41")), Value(be("42"))])
def test_the_discreet_account_of_a_tolerated_value_leaves_the_value_out(space, line):
    assert judged(space, rows("a:i", "42"), line, tolerance=tolerance("1")).discreet == "1 value"


@pytest.mark.parametrize(
    ("before", "after", "difference", "verdict"),
    [
        (rows("a:i", "5"), rows("a:i", "5", "5"), be("1"), "Pass"),
        (rows("a:i", "5", "5"), rows("a:i", "5"), be("0"), "Fail"),
        (rows("a:i", "5"), rows("a:i", None), be("> 0"), "Review"),
        (rows("a", "x"), rows("a", "y"), be("> 0"), "Review"),
        (rows("a:i", None), rows("a:i", None), be("> 0"), "Fail"),
        (rows("a:n", "Infinity"), rows("a:n", "5"), be("< 0"), "Review"),
        (rows("a:d", "2026-03-01"), rows("a:d", "2026-03-02"), Between(typed("0"), typed("1")), "Review"),
        (rows("a b", ("x", "y")), rows("a", "x"), None, "Fail"),
    ],
)
def test_before_and_after(space, before, after, difference, verdict):
    assert judged(space, after, Changes(difference), seen={"before": before}).verdict == verdict


def test_an_approval_covers_the_result_before_the_job_too(space):
    found = [judged(space, rows("a", "z"), ForReview(), seen={"before": rows("a", each)}) for each in "xy"]
    assert found[0].digest != found[1].digest


def test_an_empty_result_needs_no_evidence_for_its_review(space):
    assert judged(space, rows("a"), ForReview()).tables == ()


@pytest.mark.parametrize(
    ("seen", "lines", "verdict", "actual"),
    [
        (WROTE, [Succeeds()], "Pass", "Succeeded, 3 rows changed"),
        (REFUSED, [Fails()], "Pass", "Rejected: UNIQUE constraint failed: 900-11"),
        (REFUSED, [Succeeds(), ForReview()], "Fail", "Rejected: UNIQUE constraint failed: 900-11"),
        (REFUSED, [RowCount(be("1")), ForReview()], "Error", "Rejected: UNIQUE constraint failed: 900-11"),
    ],
)
def test_a_statement_after_a_job_answers_for_itself(space, seen, lines, verdict, actual):
    finding = judge(case(*lines), seen, space, WORKED)
    assert (finding.verdict, finding.actual) == (verdict, actual)


@pytest.mark.parametrize("seen", [Timed("T1", 2.0), Executed(0.1), WORKED])
def test_text_cannot_be_the_value_of_what_has_no_rows(space, seen):
    assert judge(case(ForReview(unless_value="DONE")), seen, space).verdict == "Review"


def journey(*counts):
    table = EvidenceTable("Stages", (), (), 0, ())
    return Journey(tuple(zip(("Feed", "Target"), counts, strict=True)), table)


@pytest.mark.parametrize(
    ("seen", "actual", "tables"),
    [(journey(1, 1), "Found (Feed: 1, Target: 1)", 0), (journey(1, 0), "Dropped at Target (Feed: 1, Target: 0)", 1)],
)
def test_a_trace_shows_its_stages_when_it_fails(space, seen, actual, tables):
    finding = judge(case(Reaches("Target")), seen, space)
    assert (finding.actual, len(finding.tables)) == (actual, tables)


def test_an_unknown_stage_is_an_error(space):
    with pytest.raises(CannotCheck, match="no stage 'Router'"):
        judge(case(Reaches("Router")), journey(1, 1), space)


def test_a_rows_tolerance_does_not_loosen_the_change_in_a_value(space):
    more = {"seen": {"before": rows("a:i", "5")}, "tolerance": tolerance(rows="5")}
    assert judged(space, rows("a:i", "8"), Changes(be("2")), **more).verdict == "Fail"
