"""Every way of saying a thing means that thing, and nothing near it does."""

from datetime import datetime, timedelta
from decimal import Decimal

import pytest
from msgspec.structs import replace

from tests.parse.reading import case
from xltest.checks.change import Changes
from xltest.checks.check import ForReview
from xltest.checks.column_rules import ExistsIn, Latest, ValuesFrom
from xltest.checks.every_value import EveryValue
from xltest.checks.exact_rows import ExactRows
from xltest.checks.exists import Exists
from xltest.checks.expected_lines import GRAMMAR
from xltest.checks.job import ExitsWith, Fails, Figure, Says, Succeeds
from xltest.checks.match import ColumnsMatch, CountsMatch, SidesMatch, SourceInTarget
from xltest.checks.row_count import RowCount
from xltest.checks.run_time import Takes
from xltest.checks.schema import HasColumns
from xltest.checks.trace import DroppedAt, Reaches
from xltest.checks.unique import Unique
from xltest.checks.value import Value
from xltest.model.predicates import Between, Compare, Contains, IsNull, Literal, Matches, OneOf, Pending, Sign
from xltest.parse import describe
from xltest.sources.db_table import TableName
from xltest.sources.file import FileName
from xltest.sources.sheet import SheetName
from xltest.sources.typed_table import TypedTable

QUERY, TABLE, SIDES = "select x from t", "Table: t", "Source: a\nTarget: b"
JOB, WRITE, AROUND, TRACE = "Run: load", "insert into t values (1)", "Run: load\nselect x from t", "Trace: a = 1"
FINDER = "select x from t where x is null or n > 1"


def number(text):
    return Literal(text, Decimal(text.replace(",", "")))


def word(text):
    return Literal(text, text)


def quoted(text):
    return Literal(text, text, quoted=True)


def sign(mark, operand):
    return Compare(Sign(mark), number(operand) if isinstance(operand, str) else operand)


def minutes(text, count):
    return Literal(text, timedelta(minutes=count))


def meant(subject, line):
    found = case(subject, line)
    assert not found.problems
    return [replace(each, line="") for each in found.expected]


REWORDINGS = [
    (QUERY, Value(sign("=", "107")), "107 · 107. · Should be 107 · must equal 107 · =107 · == 107 · Exactly 107"
     " · Value should be 107 · The result is 107 · Should return 107 · It should be 107 · Output: 107 · Expected: 107"
     " · Expected value: 107 · • 107 · 1. 107 · a) 107 · \xa0107\xa0 · Expected Result:\n107"),
    (QUERY, Value(sign("=", "0")), "0 · zero · Should be zero · 0 (no duplicates) · 0 (zero)"),
    (QUERY, Value(sign("=", "1,414,777")), "1,414,777"),
    (QUERY, Value(sign("=", "-5")), "-5"),
    (QUERY, Value(sign(">", "0")), "> 0 · >0 · Greater than 0 · must be more than zero · Should be positive"),
    (QUERY, Value(sign(">=", "3")), ">= 3 · ≥3 · at least 3 · not less than 3 · 3 or more · minimum 3"),
    (QUERY, Value(sign("<=", "3")), "<= 3 · at most 3 · no more than 3 · Should not exceed 3 · 3 or fewer"),
    (QUERY, Value(sign("<", "3")), "< 3 · under 3 · Should be less than three"),
    (QUERY, Value(sign("<>", "0")), "<> 0 · != 0 · not 0 · Should not be 0 · non-zero · not equal to 0"),
    (QUERY, Value(Between(number("1"), number("5"))), "between 1 and 5 · 1 to 5 · Between 1 and 5 inclusive"),
    (QUERY, Value(IsNull()), "NULL · null · Should be NULL · is null"),
    (QUERY, Value(IsNull(negated=True)), "not null · NOT NULL · must not be null · shouldn’t be null"),
    (QUERY, Value(sign("=", Literal("TRUE", True))), "TRUE · Should be TRUE"),
    (QUERY, Value(sign("=", Literal("2026-03-01", datetime(2026, 3, 1)))), "2026-03-01"),
    (QUERY, Value(sign("=", quoted("New  York"))), "\"New  York\" · 'New  York' · “New  York” · is \"New  York\"."),
    (QUERY, Value(sign("=", quoted("No rows"))), '"No rows"'),
    (QUERY, Value(Contains(word("0 errors"))), "contains 0 errors · Should contain 0 errors."),
    (QUERY, Value(Contains(quoted("abc"))), 'Should contain "abc"'),
    (QUERY, Value(Matches("^[A-Z]{3}$")), "matches ^[A-Z]{3}$ · Should match ^[A-Z]{3}$. · matches '^[A-Z]{3}$'"),
    (QUERY, Value(Matches("^A.")), "matches ^A."),
    (QUERY, Value(Matches(r"\.com$")), 'ends with ".com"'),
    (QUERY, Value(sign("=", Pending("${loaded} + ${rejected}"))),
     "= ${loaded} + ${rejected} · ${loaded} + ${rejected}"),
    (QUERY, RowCount(sign("=", "0")), "No rows · no rows selected · No Records Found · 0 rows · (0 rows) · 0 row(s)"
     " · Zero records returned · The query should return no rows · Query must not return any records · No results"
     " · Result set should be empty · Set is empty · Nothing should be returned · There should not be any records"
     " · Row count is zero · Record count: 0 · Count = 0 · Expected 0 rows · - No rows returned!"
     " · 0 records (no duplicates) · 0 records (no kind C) · 0 records - no orphans"),
    (FINDER, RowCount(sign("=", "0")), "None · Must be none · No duplicates (0 rows)"
     " · No duplicate records should exist · No duplicate Employee IDs · No future hire dates · No null or blank values"
     " · No orphan records · Zero duplicates · Table should not contain duplicate records · Verify that no rows exist"),
    (QUERY, RowCount(sign("=", "3")), "3 rows · 3 Rows Selected. · Three records are returned · Should return 3 rows"
     " · Exactly 3 rows · There should be 3 rows · Table contains 3 records · Number of rows = 3 · Total records: 3"
     " · 3 records should be loaded into the target table · 3 rows in set · 1) 3 rows · Expected row count: 3"),
    (QUERY, RowCount(sign("=", "1")), "1 row · one record · A single row · Only 1 row"),
    (QUERY, RowCount(sign(">=", "1")), "at least 1 row · At least one record should be returned · one or more rows"),
    (QUERY, RowCount(sign(">", "0")), "not empty · Must not be empty · non-empty · Should return rows · >0 rows"),
    (QUERY, Takes(sign("<", minutes("5 min", 5))), "under 5 min · Should complete in under 5 min · Runtime < 5 min"),
    (TABLE, Unique(("id",)), "id is unique · id must be unique · The id column should be unique · No duplicate id"
     " · id has no duplicates · No duplicate values in the id column · [id] is unique"),
    (TABLE, Unique(("a", "b")), "a, b are unique · a and b are unique · (a, b) is unique · No duplicates on a, b"),
    (TABLE, Unique(("Order No", 'a,"b')), '"Order No", "a,""b" are unique'),
    (TABLE, Unique(("Employee ID",)), "Employee ID is unique"),
    (TABLE, Unique(()), "No duplicates · No duplicate rows · No duplicate records found · All rows are unique"),
    (TABLE, EveryValue(None, IsNull(negated=True)), "No nulls · No NULL values"),
    (TABLE, EveryValue("email", IsNull(negated=True)), "email is not null · email cannot be NULL · email not null"
     " · No nulls in email · email should not contain nulls · email is mandatory"),
    (TABLE, EveryValue("is null", IsNull(negated=True)), '"is null" is not null'),
    (TABLE, EveryValue("price", sign(">=", "0")), "price >= 0 · price>=0 · price is not negative"
     " · All price values must be at least 0 · price is greater than or equal to 0"),
    (TABLE, EveryValue("status", OneOf((word("A"), word("B")))), "status in (A, B) · status is A or B"
     " · status must be one of A, B · status IN [A,B]"),
    (TABLE, EveryValue("status", OneOf((quoted("A, B"), number("7")), negated=True)), "status not in ('A, B', 7)"),
    (TABLE, EveryValue("status", sign("=", word("ACTIVE"))), "status = ACTIVE · status should be ACTIVE"),
    (TABLE, EveryValue("status", sign("<>", word("GONE"))), "status <> GONE"),
    (TABLE, ExistsIn("c", TableName("dbo.customers", "target"), "id"), "c exists in dbo.customers.id"
     " · Every c should exist in dbo.customers(id)"),
    (TABLE, Latest("loaded_at", timedelta(days=1)), "latest loaded_at within 1 day · latest loaded_at within a day"
     " · Newest loaded_at should be within the last 24 hours"),
    (TABLE, ValuesFrom("id", number("1"), number("3")), "Values from 1 to 3 in the id column · id values from 1 to 3"
     " · Values from 1 to 3 populated against every row in the id column · id runs from 1 to 3"),
    (TABLE, HasColumns(("id", "a, b")), 'has columns id, "a, b" · Should have the columns id and [a, b]'),
    (TABLE, Exists(), "Exists · The table must exist"),
    (TABLE, Exists(negated=True), "Does not exist · Table should not exist · doesn't exist"),
    (TABLE, ExactRows(SheetName("Golden")), "Sheet: golden · Should match sheet: Golden"),
    (TABLE, ExactRows(FileName("golden/a b.csv")), "File: golden/a b.csv"),
    (TABLE, ExactRows(TypedTable(("id", "land"), (("2", "FR"), ("1", "")))), "id | land\n2 | FR\n1 |"
     " · | id | land |\n|---|---|\n| 2 | FR |\n| 1 | | · id|land\n---+----\n2|FR\n1|"),
    (SIDES, SidesMatch(), " · Match · Must match · Source and Target data should match · SetsMatch"
     " · Source = Target · Both queries should return the same result · No mismatches · Should match within tolerance"
     " · Data should match between source and target · No difference between source and target · may be empty"),
    (SIDES, CountsMatch(), "Counts match · Record count should match · Source count = Target count"
     " · Should match target count · Source and target must have the same number of rows · Same row count"
     " · Row count in source and target should be the same · Count should match with source"),
    (SIDES, SourceInTarget(), "All source rows are in target · No data loss"
     " · No missing records · All records from source should be loaded into target · Target contains all source rows"),
    (SIDES, ColumnsMatch(),
     "Columns match · Schemas match · Column names and data types should match"),
    (AROUND, Changes(None), "Unchanged · No change · Row count should not change · Stays the same"),
    (AROUND, Changes(sign(">", "0")), "Increases · Count should increase"),
    (AROUND, Changes(sign("=", "25")), "Increases by 25 · Row count goes up by 25 rows"),
    (AROUND, Changes(sign("=", "1"), decrease=True), "Decreases by 1"),
    (JOB, Succeeds(), " · Succeeds · Success · The job should succeed · Runs without errors · Status: Succeeded"
     " · Workflow should complete successfully"),
    (JOB, ExitsWith(sign("=", "2")), "Exit code 2 · exit code = 2 · Return code should be 2 · Exits with code 2"),
    (JOB, Says(Contains(word("3 rows; done"))), "Output contains 3 rows; done · The log should show 3 rows; done"),
    (JOB, Figure(sign("=", "0"), "rejected"), "rejected = 0 · rejected should be zero"),
    (JOB, Takes(sign("=", minutes("2 minutes 30 seconds", 2.5))), "2 minutes 30 seconds"),
    (JOB, Takes(sign("=", minutes("0:02:30", 2.5))), "0:02:30"),
    (JOB, Takes(sign("<=", minutes("5 minutes", 5))), "within 5 minutes · Should finish within five minutes"),
    (WRITE, Succeeds(), " · Success · Insert should succeed"),
    (WRITE, Fails(), "Fails · Failure · Error · The insert should fail · Should be rejected · Constraint violation"),
    (WRITE, Says(Contains(word("UNIQUE")), error=True), "Error contains UNIQUE · Error message should say UNIQUE"),
    (WRITE, RowCount(sign("=", "1")), "1 row inserted · 1 row affected"),
    (TRACE, Reaches("Target"), "Reaches Target · reaches target · Record should reach the Target stage"),
    (TRACE, DroppedAt("Router"), "Dropped at Router · Is filtered out at the router stage"),
]  # fmt: skip
LINES = [(subject, line, meaning) for subject, meaning, lines in REWORDINGS for line in lines.split(" · ")]


@pytest.mark.parametrize(("subject", "line", "meaning"), LINES, ids=[line for _, line, _ in LINES])
def test_a_rewording_means_the_same(subject, line, meaning):
    assert meant(subject, line) == [meaning]


@pytest.mark.parametrize("phrase", GRAMMAR.phrases, ids=lambda phrase: phrase.examples[0])
def test_each_phrase_reads_its_examples_and_no_phrase_reads_its_near_misses(phrase):
    assert phrase.topic and phrase.meaning and phrase.near_misses
    for example in phrase.examples:
        assert phrase in [found for found, _ in GRAMMAR.readings(example)], example
    for miss in phrase.near_misses:
        assert [each for _, each in GRAMMAR.readings(miss) if each is not None] == [], miss


def test_different_meanings_are_described_differently():
    by_meaning = {meaning: case(subject, line) for subject, line, meaning in LINES}
    described = [describe(found).partition("Passes if")[2] for found in by_meaning.values()]
    assert all(described)
    assert len(set(described)) == len(by_meaning)


def is_unread(condition):
    """Left to a person, or passed only by a value that is this very text."""
    return isinstance(condition, ForReview) or bool(isinstance(condition, Value) and condition.suggestion)


PROSE = """
    As per the mapping document · Data should be loaded · Data is correct · email should be valid · Email Is Valid
    3 rows (all discounted) · 3 rows (no duplicates) · 0 rows (no duplicates and totals agree) · 0 rows (except Mondays)
    0 rows (no mail is sent) · No duplicates (no test data) · 0 rows (3 rows) · id is unique and not 0
    No valid rows · starts with ""
    No customers are billed twice · a <> b · SRC <> TGT · end_date >= start_date · name is not Truncated · > yesterday
    name does not contain spaces · status not in (select x from y) · status in (A, NULL) · status in (A, B, etc)
    qty in (1,000, 2,000) · code matches source · matches A|B and is unique · matches ^A$ or ^B$ · about 100 · 150 ± 10%
    Should contain all customers · 2 rows per customer · - 5 · 1-3 · 10% · $100 · N/A · < 5m · under 2 days
""".replace("\n", " · ")


@pytest.mark.parametrize("subject", [QUERY, TABLE])
@pytest.mark.parametrize("line", [line.strip() for line in PROSE.split(" · ") if line.strip()])
def test_prose_and_doubtful_lines_are_not_taken_for_a_phrase(subject, line):
    assert [is_unread(each) for each in meant(subject, line)] == [True]


def test_each_line_is_a_condition_and_keeps_its_words():
    found = case(TABLE, "Expected:\n- 3 rows\n\n- a, b are not null\n- Looks right\n- may be empty")
    assert [(type(each), each.line) for each in found.expected] == [
        (RowCount, "3 rows"),
        (EveryValue, "a, b are not null"),
        (EveryValue, "a, b are not null"),
        (Value, "Looks right"),
    ]
    assert found.may_be_empty


@pytest.mark.parametrize(
    ("subject", "line", "suggestion"),
    [
        (QUERY, "Every customer appears only once, never repeated", "No duplicates"),
        (QUERY, "We want 3 product rows here", "3 rows"),
        (TABLE, "id is unique and never reused", "each condition on a line of its own"),
        (SIDES, "The numbers tie up", "Counts match"),
        (JOB, "The load goes through", "Succeeds"),
        (WRITE, "An error about the key", "Error contains TEXT"),
    ],
)
def test_prose_comes_with_a_phrase_that_would_automate_it(subject, line, suggestion):
    assert [each.suggestion for each in meant(subject, line)] == [suggestion]
