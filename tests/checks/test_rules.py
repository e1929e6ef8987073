from datetime import timedelta

import pytest

from tests.checks.making import be, judged, long, rows, tolerance, typed
from xltest.checks.column_rules import ExistsIn, Latest, ValuesFrom
from xltest.checks.every_value import EveryValue
from xltest.checks.unique import Unique
from xltest.model.options import Options
from xltest.model.predicates import IsNull, OneOf
from xltest.model.problems import CannotCheck
from xltest.sources.db_table import TableName

CUSTOMERS = TableName("customers", "db")
DAY = timedelta(days=1)
ONE_TO_THREE = ValuesFrom("v", typed("1"), typed("3"))


def column(kind, texts):
    return rows(f"v:{kind}", *(None if text == "_" else text for text in texts.split("|")))


@pytest.mark.parametrize(
    ("kind", "texts", "rule", "more", "verdict", "actual"),
    [
        ("i", "0|5", EveryValue("V", be(">= 0"), line="v >= 0"), {}, "Pass", "v >= 0: true of 2 rows"),
        ("i", "-1|5|_", EveryValue("v", be(">= 0")), {}, "Fail", "v: 2 of 3 rows break the rule"),
        ("i", "1|_", EveryValue("v", be("<> 0")), {}, "Fail", "v: 1 of 2 rows breaks the rule"),
        ("t", "7,50|-0,01|n/a", EveryValue("v", be(">= 0")), {}, "Fail", "v: 2 of 3 rows break the rule"),
        ("m", "i1|f2.5|t3|tx", EveryValue("v", be("> 0")), {}, "Fail", "v: 1 of 4 rows breaks the rule"),
        ("n", "10.5", EveryValue("v", be("<= 10"), line="v <= 10"), {}, "Fail", "v = 10.5 (expected: v <= 10)"),
        ("n", "9.9|10.1", EveryValue("v", be("10")), {"tolerance": tolerance("1%")}, "Pass", "true of 2 rows"),
        ("t", "a|_", EveryValue(None, IsNull(negated=True)), {}, "Fail", "1 of 2 rows with NULL"),
        (
            "t",
            "a|_",
            EveryValue("v", IsNull(negated=True)),
            {"tolerance": tolerance(rows="50%")},
            "Pass",
            "50% allowed",
        ),
        ("t", "a|_|_", EveryValue("v", IsNull(negated=True)), {"tolerance": tolerance(rows="1")}, "Fail", "2 of 3"),
        (
            "t",
            "a| ",
            EveryValue("v", IsNull(negated=True)),
            {"options": Options(trim=True, empty_is_null=True)},
            "Fail",
            "1 of 2",
        ),
        ("t", "v|w", EveryValue("v", OneOf((typed("v"), typed("w")))), {}, "Pass", "true of 2 rows"),
        ("t", "a|b", EveryValue("v", be("<> v")), {}, "Review", "could be a column"),
        ("i", "1|2|_|_", Unique(("v",)), {}, "Pass", "true of 4 rows"),
        ("i", "1|2|_|_", Unique(()), {}, "Fail", "1 of 4 rows repeating another"),
        ("n", "1|1.0|1.00|2", Unique(("v",)), {}, "Fail", "v: 2 of 4 rows repeating another"),
        ("t", "a|A|7|07", Unique(("v",)), {}, "Pass", "true of 4 rows"),
        ("t", "a|A", Unique(("v",)), {"options": Options(ignore_case=True)}, "Fail", "1 of 2"),
        ("t", "01|2|_", ExistsIn("v", CUSTOMERS, "id"), {}, "Pass", "true of 3 rows"),
        ("i", "1|3|3", ExistsIn("v", CUSTOMERS, "id"), {}, "Fail", "v: 2 of 3 rows with no match"),
        ("i", "3|1|2", ONE_TO_THREE, {}, "Pass", "true of 3 rows"),
        ("i", "1|2", ONE_TO_THREE, {}, "Fail", "v: 1 missing"),
        ("i", "1|2|2", ONE_TO_THREE, {}, "Fail", "v: 1 missing, 1 repeated"),
        ("n", "1|2|3.0|2.5|4|_", ONE_TO_THREE, {}, "Fail", "v: 3 outside the range"),
        ("s", "2026-03-09 12:00:00|2020-01-01 00:00:00", Latest("v", DAY), {}, "Pass", "1 day ago"),
        ("s", "2026-03-09 11:59:59", Latest("v", DAY), {}, "Fail", "Latest v is 2026-03-09 11:59:59"),
        ("t", "2026-03-10|9999-12-31", Latest("v", DAY), {}, "Fail", "ahead"),
        ("d", "2026-03-10|_", Latest("v", DAY), {}, "Fail", "1 of 2 rows with no date"),
        ("i", "5", Latest("v", DAY), {"tolerance": tolerance(rows="1")}, "Fail", "No date in v"),
    ],
)
def test_column_rules(space, kind, texts, rule, more, verdict, actual):
    seen = {"others": {CUSTOMERS: rows("id:i", "1", "2", None)}}
    for result in (column(kind, texts), long(column(kind, texts), 1)):
        found = judged(space, result, rule, seen=seen, **more)
        assert found.verdict == verdict and actual in found.actual


@pytest.mark.parametrize("rule", [EveryValue("v", be("> 0")), Unique(("v",)), ONE_TO_THREE, Latest("v", DAY)])
def test_a_rule_on_no_rows_proves_nothing(space, rule):
    assert [judged(space, rows("v:i"), rule, may_be_empty=may).verdict for may in (False, True)] == ["Review", "Pass"]


def test_an_unknown_column_is_an_error_even_on_no_rows(space):
    with pytest.raises(CannotCheck, match=r"no column 'colour'\. Did you mean 'color'"):
        judged(space, rows("id color"), Unique(("colour",)), may_be_empty=True)


def test_evidence_marks_the_offending_cells_in_a_stable_order(space):
    result = rows("id:i a b:m", ("10", None, "tx"), ("9", "y", None), ("8", "z", "i1"))
    [table] = judged(space, result, EveryValue(None, IsNull(negated=True))).tables
    assert table.rows == tuple(table.every_row()) == (("9", "y", None), ("10", None, "x"))
    assert (table.marked, table.origins, table.numeric) == ({(0, 2), (1, 1)}, (("id",), ("a",), ("b",)), {0})


def test_missing_values_are_listed_as_ranges(space):
    result = judged(space, column("i", "2|5"), ValuesFrom("", typed("1"), typed("1000000000000")))
    assert result.tables[0].rows == (("1", "1"), ("3", "4"), ("6", "1000000000000"))


def test_a_masked_row_is_told_without_its_values(space):
    lines = EveryValue("v", be("secret"), line="v = secret"), Latest("v", DAY)
    discreet = judged(space, rows("v", "2020-05-06"), *lines).discreet
    assert discreet == "v: 1 of 1 row breaks the rule\nLatest v is not recent enough"
