"""Lines whose meaning depends on what the row runs."""

import pytest

from tests.parse.reading import case
from tests.parse.test_phrases import JOB, QUERY, SIDES, TABLE, WRITE, meant, sign, word
from xltest.checks.check import ForReview
from xltest.checks.every_value import EveryValue
from xltest.checks.job import Fails, Figure, Succeeds
from xltest.checks.match import SidesMatch
from xltest.checks.row_count import RowCount
from xltest.checks.run_time import Takes
from xltest.checks.unique import Unique
from xltest.checks.value import Value
from xltest.model.cases import Comparison, Statements
from xltest.model.predicates import OneOf
from xltest.model.sheets import Stored
from xltest.sources.query import Query

COUNT = "select count(*) from t where bad"
HAVING = "select id, count(*) from t group by id having count(*) > 1"
MINUS = "select id from a except select id from b"
NO_ROWS, COUNTS_NONE = RowCount(sign("=", "0")), RowCount(sign("=", "0"), counted=True)


@pytest.mark.parametrize(
    ("subject", "line", "meaning"),
    [
        (COUNT, "No rows selected", COUNTS_NONE),
        (COUNT, "No invalid rows", COUNTS_NONE),
        (COUNT, "Count should be 0", COUNTS_NONE),
        (COUNT, "not empty", RowCount(sign(">", "0"), counted=True)),
        (f"select count(*) from ({HAVING}) d", "No duplicates", COUNTS_NONE),
        ("select count(*) as n from t", "n = 0", EveryValue("n", sign("=", "0"))),
        ("select kind, count(*) from t group by kind", "No rows", NO_ROWS),
        ("select * from t where id in (select max(id) from t)", "No rows", NO_ROWS),
        ("select sum(x) from t", "Total should be 5", Value(sign("=", "5"))),
        ("select total from t", "total > 5", EveryValue("total", sign(">", "5"))),
        (HAVING, "id is unique", NO_ROWS),
        (f"{TABLE}\nKey: id", "No duplicates", Unique(("id",))),
        (QUERY, "x is unique", Unique(("x",))),
        (f"{QUERY} where x is null", "No nulls in x", NO_ROWS),
        (MINUS, "No data loss", NO_ROWS),
        (MINUS, "No missing records", NO_ROWS),
        ("select * from etl_errors where run = 7", "No errors", NO_ROWS),
        (f"{JOB}\n{QUERY}", "Succeeds", Succeeds()),
        ("select 1 / 0", "Fails", Fails()),
        (f"{JOB}\n{QUERY}", "rejected = 0", Figure(sign("=", "0"), "rejected")),
        (f"{JOB}\n{QUERY}", "x = 0", EveryValue("x", sign("=", "0"))),
        ("Run: spoon", "table_output.written = 3", Figure(sign("=", "3"), "table_output.written")),
        ("Source: select sum(x) from a\nTarget: select sum(x) from b", "Totals match", SidesMatch()),
    ],
)
def test_the_subject_settles_what_a_line_means(subject, line, meaning):
    assert meant(subject, line) == [meaning]


@pytest.mark.parametrize(
    ("subject", "line"),
    [
        ("select count(*), sum(id) from t", "at least 1 row"),
        ("select max(id) from t", "No duplicates"),
        ("select count(*) + 1 from t", "1 row"),
        ("select kind, count(*) from t group by kind", "Count = 2"),
        (COUNT, "email is not null"),
        (COUNT, "id is unique"),
        (COUNT, "Success"),
        ("select distinct id from t", "id is unique"),
        ("select id from t group by id", "id is unique"),
        ("select row_number() over () id from t", "id is unique"),
        ("select id from a union select id from b", "id is unique"),
        (MINUS, "id is unique"),
        (MINUS, "No mismatches"),
        (QUERY, "No data loss"),
        (QUERY, "No errors"),
        (QUERY, "No duplicates on weekdays"),
        (QUERY, "Match"),
        (QUERY, "Unchanged"),
        (QUERY, "Succeeds"),
        (QUERY, "Exists"),
        (QUERY, "Exit code 0"),
        (QUERY, "Reaches Target"),
        (QUERY, "1 row inserted"),
        (QUERY, ""),
        (QUERY, "may be empty"),
        (f"{COUNT};\n{QUERY}", "No rows"),
        (TABLE, "No orphan records"),
        (TABLE, "No duplicate emails"),
        (TABLE, "None"),
        (TABLE, "No nulls in a, b"),
        ("Source: select x from a\nTarget: select x from b", "Totals match"),
        (TABLE, "Fails"),
        (SIDES, "0"),
        (SIDES, "3 rows"),
        (SIDES, "No duplicates"),
        (SIDES, "Totals match"),
        (JOB, "0"),
        (JOB, "3 rows"),
        (JOB, "Unchanged"),
        (JOB, "2:30"),
        (JOB, "Status is GOOD"),
        (f"{JOB}\n{QUERY}", ""),
        (f"{JOB}\n{QUERY}", "+25"),
        (WRITE, "No duplicates"),
        ("Trace: a = 1", "Reaches Target twice"),
    ],
)
def test_a_line_that_would_prove_nothing_here_is_for_review(subject, line):
    (found,) = meant(subject, line)
    assert isinstance(found, ForReview)
    assert found.suggestion


@pytest.mark.parametrize(
    ("expected", "doubted"),
    [
        ("Fails", True),
        ("Exit code is not 0", True),
        ('Fails\nOutput does not contain "x"', True),
        ("Fails\nExit code 7", False),
        ("Fails\nOutput contains no_such_file", False),
        ("Error contains boom", False),
        ("Fails with exit code 2", False),
    ],
)
def test_a_job_that_should_fail_must_say_how(expected, doubted):
    assert any(isinstance(each, ForReview) for each in meant(JOB, expected)) == doubted


@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("select status from runs", "SUCCESS"),
        ("select status from runs", "Failed"),
        (f"{JOB}\nselect status from runs", "FAILED"),
        ("select case when count(*) = 0 then 'No duplicates' else 'Some' end from t", "No duplicates"),
        ("select case when a = b then 'Match' else 'Mismatch' end from t", "Match"),
    ],
)
def test_a_value_that_looks_like_a_phrase_is_a_value(query, line):
    assert [each.predicate for each in meant(query, line)] == [sign("=", word(line))]


@pytest.mark.parametrize(
    ("line", "text"),
    [("Unchanged", "Unchanged"), ("10%", "10%"), ("Should be open", "open"), ("New York.", "New York.")],
)
def test_a_doubtful_line_still_passes_if_it_is_the_value(line, text):
    assert [each.unless_value for each in meant(QUERY, line)] == [text]


def test_a_full_stop_after_one_word_may_or_may_not_belong_to_it():
    assert [each.predicate for each in meant(QUERY, "Inc.")] == [OneOf((word("Inc"), word("Inc.")))]


@pytest.mark.parametrize(
    ("subject", "cell", "kind"),
    [
        (JOB, ("2:30:00", Stored.TIME), ForReview),
        (JOB, ("0:45:00", Stored.TIME), ForReview),
        (JOB, ("0:02:30", Stored.TIME), Takes),
        (QUERY, ("2:30:00", Stored.TIME), Value),
        (QUERY, ("26:00:00", Stored.TIME), Value),
        (COUNT, ("2026-01-03", Stored.DATE), ForReview),
        (JOB, ("2026-01-03", Stored.DATE), ForReview),
        (QUERY, ("2026-01-03", Stored.DATE), Value),
    ],
)
def test_what_excel_made_of_a_time_or_a_range_is_not_misread(subject, cell, kind):
    assert [type(each) for each in meant(subject, cell)] == [kind]


@pytest.mark.parametrize(
    "cell",
    [
        "select a from x;\nselect a from y;",
        "select a from x\nselect a from y",
        "select a from x union all select a from y",
    ],
)
def test_a_match_phrase_makes_two_queries_a_comparison(cell):
    sides = Query("select a from x", "target"), Query("select a from y", "target")
    assert case(cell, "Counts match").subject == Comparison(*sides)
    assert isinstance(case(cell, "No rows").subject, Statements)
    assert isinstance(case(cell, "").subject, Statements)


def test_a_comparison_that_is_only_timed_must_still_match():
    assert [type(each) for each in meant(SIDES, "under 5 min")] == [Takes, SidesMatch]


def test_save_as_needs_no_expected():
    assert case(f"{QUERY}\nSave as: n").expected == ()


@pytest.mark.parametrize(
    ("cell", "expected", "unjudged"),
    [
        (f"{WRITE}; {QUERY}", "3 rows", {0}),
        (f"{WRITE}; {QUERY}; delete from t", "3", {0, 2}),
        (f"{WRITE}; {QUERY}", "", {0}),
        (f"{WRITE}; {QUERY}", "Succeeds", {1}),
        (f"{WRITE}; {QUERY}", "FAILED", {0}),
        (f"{WRITE}; {WRITE}", "Fails", {0}),
        (f"{WRITE}; {WRITE}", "", set()),
        (f"{QUERY}; {QUERY}", "3", set()),
    ],
)
def test_expected_is_about_the_statements_that_it_can_be_about(cell, expected, unjudged):
    assert case(cell, expected).subject.unjudged == unjudged
