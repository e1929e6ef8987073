"""Every way of saying a thing means that thing, and nothing near it does."""

import pytest

from tests.checks.understanding import (
    AROUND,
    FINDER,
    JOB,
    QUERY,
    SIDES,
    TABLE,
    TRACE,
    WRITE,
    assert_for_review,
    assert_meanings,
    cases,
    meanings,
)
from xltest.checks.expected_lines import GRAMMAR

COUNT = "select count(*) from t"
REWORDINGS = [
    (QUERY, "the value is 107", "107 · 107. · Should be 107 · must equal 107 · =107 · == 107 · Exactly 107"
     " · Value should be 107 · The result is 107 · Should return 107 · It should be 107 · Output: 107 · Expected: 107"
     " · Expected value: 107 · • 107 · 1. 107 · a) 107 · \xa0107\xa0 · Expected Result:\n107"),
    (QUERY, "the value is 0", "0 · zero · Should be zero · 0 (no duplicates) · 0 (zero)"),
    (QUERY, "the value is 1,414,777", "1,414,777"),
    (QUERY, "the value is -5", "-5"),
    (QUERY, "the value is more than 0", "> 0 · >0 · Greater than 0 · must be more than zero · Should be positive"),
    (QUERY, "the value is at least 3", ">= 3 · ≥3 · at least 3 · not less than 3 · 3 or more · minimum 3"),
    (QUERY, "the value is at most 3", "<= 3 · at most 3 · no more than 3 · Should not exceed 3 · 3 or fewer"),
    (QUERY, "the value is less than 3", "< 3 · under 3 · Should be less than three"),
    (QUERY, "the value is not 0", "<> 0 · != 0 · not 0 · Should not be 0 · non-zero · not equal to 0"),
    (QUERY, "the value is between 1 and 5", "between 1 and 5 · 1 to 5 · Between 1 and 5 inclusive"),
    (QUERY, "the value is NULL", "NULL · null · Should be NULL · is null"),
    (QUERY, "the value is not NULL", "not null · NOT NULL · must not be null · shouldn’t be null"),
    (QUERY, "the value is TRUE", "TRUE · Should be TRUE"),
    (QUERY, "the value is 2026-03-01", "2026-03-01"),
    (QUERY, 'the value is "New York"', "\"New  York\" · 'New  York' · “New  York” · is \"New  York\"."),
    (QUERY, 'the value is "No rows"', '"No rows"'),
    (QUERY, 'the value contains "0 errors"', "contains 0 errors · Should contain 0 errors."),
    (QUERY, 'the value contains "abc"', 'Should contain "abc"'),
    (QUERY, "the value matches ^[A-Z]{3}$", "matches ^[A-Z]{3}$ · Should match ^[A-Z]{3}$. · matches '^[A-Z]{3}$'"),
    (QUERY, "the value matches ^A.", "matches ^A."),
    (QUERY, "the value matches \\.com$", 'ends with ".com"'),
    (QUERY, "the value is ${loaded} + ${rejected}",
     "= ${loaded} + ${rejected} · ${loaded} + ${rejected}"),
    (QUERY, "the number of rows is 0", "No rows · no rows selected · No Records Found · 0 rows · (0 rows) · 0 row(s)"
     " · Zero records returned · The query should return no rows · Query must not return any records · No results"
     " · Result set should be empty · Set is empty · Nothing should be returned · There should not be any records"
     " · Row count is zero · Record count: 0 · Count = 0 · Expected 0 rows · - No rows returned!"
     " · 0 records (no duplicates) · 0 records (no kind C) · 0 records - no orphans"),
    (FINDER, "the number of rows is 0", "None · Must be none · No duplicates (0 rows)"
     " · No duplicate records should exist · No duplicate Employee IDs · No future hire dates · No null or blank values"
     " · No orphan records · Zero duplicates · Table should not contain duplicate records · Verify that no rows exist"),
    (QUERY, "the number of rows is 3", "3 rows · 3 Rows Selected. · Three records are returned · Should return 3 rows"
     " · Exactly 3 rows · There should be 3 rows · Table contains 3 records · Number of rows = 3 · Total records: 3"
     " · 3 records should be loaded into the target table · 3 rows in set · 1) 3 rows · Expected row count: 3"),
    (QUERY, "the number of rows is 1", "1 row · one record · A single row · Only 1 row"),
    (QUERY, "the number of rows is at least 1",
     "at least 1 row · At least one record should be returned · one or more rows"),
    (QUERY, "the number of rows is more than 0",
     "not empty · Must not be empty · non-empty · Should return rows · >0 rows"),
    (QUERY, "the run time is less than 5 min", "under 5 min · Should complete in under 5 min · Runtime < 5 min"),
    (TABLE, "no id occurs twice", "id is unique · id must be unique · The id column should be unique · No duplicate id"
     " · id has no duplicates · No duplicate values in the id column · [id] is unique"),
    (TABLE, "no a + b occurs twice", "a, b are unique · a and b are unique · (a, b) is unique · No duplicates on a, b"),
    (TABLE, 'no Order No + a,"b occurs twice', '"Order No", "a,""b" are unique'),
    (TABLE, "no Employee ID occurs twice", "Employee ID is unique"),
    (TABLE, "no row occurs twice",
     "No duplicates · No duplicate rows · No duplicate records found · All rows are unique"),
    (TABLE, "every value is not NULL", "No nulls · No NULL values"),
    (TABLE, "every email is not NULL", "email is not null · email cannot be NULL · email not null"
     " · No nulls in email · email should not contain nulls · email is mandatory"),
    (TABLE, "every is null is not NULL", '"is null" is not null'),
    (TABLE, "every price is at least 0", "price >= 0 · price>=0 · price is not negative"
     " · All price values must be at least 0 · price is greater than or equal to 0"),
    (TABLE, 'every status is one of "A", "B"', "status in (A, B) · status is A or B"
     " · status must be one of A, B · status IN [A,B]"),
    (TABLE, 'every status is none of "A, B", 7', "status not in ('A, B', 7)"),
    (TABLE, 'every status is "ACTIVE"', "status = ACTIVE · status should be ACTIVE"),
    (TABLE, 'every status is not "GONE"', "status <> GONE"),
    (TABLE, "every c is in id of the table dbo.customers on target", "c exists in dbo.customers.id"
     " · Every c should exist in dbo.customers(id)"),
    (TABLE, "the latest loaded_at is no older than 1 day",
     "latest loaded_at within 1 day · latest loaded_at within a day"
     " · Newest loaded_at should be within the last 24 hours"),
    (TABLE, "id holds each of 1 to 3 once, and nothing else",
     "Values from 1 to 3 in the id column · id values from 1 to 3"
     " · Values from 1 to 3 populated against every row in the id column · id runs from 1 to 3"),
    (TABLE, "it has the columns id, a, b", 'has columns id, "a, b" · Should have the columns id and [a, b]'),
    (TABLE, "it exists", "Exists · The table must exist"),
    (TABLE, "it does not exist", "Does not exist · Table should not exist · doesn't exist"),
    (TABLE, "its rows are those of the sheet Golden", "Sheet: golden · Should match sheet: Golden"),
    (TABLE, "its rows are those of the file golden/a b.csv", "File: golden/a b.csv"),
    (TABLE, "its rows are those of a typed table of 2 rows", "id | land\n2 | FR\n1 |"
     " · | id | land |\n|---|---|\n| 2 | FR |\n| 1 | | · id|land\n---+----\n2|FR\n1|"),
    (SIDES, "every row and field matches", " · Match · Must match · Source and Target data should match · SetsMatch"
     " · Source = Target · Both queries should return the same result · No mismatches · Should match within tolerance"
     " · Data should match between source and target · No difference between source and target · may be empty"),
    (SIDES, "the counts match", "Counts match · Record count should match · Source count = Target count"
     " · Should match target count · Source and target must have the same number of rows · Same row count"
     " · Row count in source and target should be the same · Count should match with source"),
    (SIDES, "every source row is in the target", "All source rows are in target · No data loss"
     " · No missing records · All records from source should be loaded into target · Target contains all source rows"),
    (SIDES, "the columns match in name, type and length",
     "Columns match · Schemas match · Column names and data types should match"),
    (AROUND, "the job leaves the result unchanged",
     "Unchanged · No change · Row count should not change · Stays the same"),
    (AROUND, "the increase over the job is more than 0", "Increases · Count should increase"),
    (AROUND, "the increase over the job is 25", "Increases by 25 · Row count goes up by 25 rows"),
    (AROUND, "the decrease over the job is 1", "Decreases by 1"),
    (JOB, "it succeeds", " · Succeeds · Success · The job should succeed · Runs without errors · Status: Succeeded"
     " · Workflow should complete successfully"),
    (JOB, "the exit code is 2", "Exit code 2 · exit code = 2 · Return code should be 2 · Exits with code 2"),
    (JOB, 'the output contains "3 rows; done"', "Output contains 3 rows; done · The log should show 3 rows; done"),
    (JOB, "the job's figure rejected is 0", "rejected = 0 · rejected should be zero"),
    (JOB, "the run time is 2 minutes 30 seconds", "2 minutes 30 seconds"),
    (JOB, "the run time is 0:02:30", "0:02:30"),
    (JOB, "the run time is at most 5 minutes", "within 5 minutes · Should finish within five minutes"),
    (WRITE, "it succeeds", " · Success · Insert should succeed"),
    (WRITE, "it fails", "Fails · Failure · Error · The insert should fail · Should be rejected · Constraint violation"),
    (WRITE, 'it fails and the error contains "UNIQUE"', "Error contains UNIQUE · Error message should say UNIQUE"),
    (WRITE, "the number of rows is 1", "1 row inserted · 1 row affected"),
    (TRACE, "the record reaches Target", "Reaches Target · reaches target · Record should reach the Target stage"),
    (TRACE, "the record is dropped at Router", "Dropped at Router · Is filtered out at the router stage"),
]  # fmt: skip
LINES = [(subject, line, meaning) for subject, meaning, lines in REWORDINGS for line in lines.split(" · ")]


def test_a_rewording_means_the_same(project):
    assert_meanings(project, LINES)


@pytest.mark.parametrize("phrase", GRAMMAR.phrases, ids=lambda phrase: phrase.examples[0])
def test_each_phrase_reads_its_examples_and_no_phrase_reads_its_near_misses(phrase):
    assert phrase.topic and phrase.meaning and phrase.near_misses
    for example in phrase.examples:
        assert phrase in [found for found, _ in GRAMMAR.readings(example)], example
    for miss in phrase.near_misses:
        assert GRAMMAR.readings(miss) == [], miss


def test_what_a_line_means(project):
    table = [
        (QUERY, '""', 'the value is ""'),
        (QUERY, "23:59", "the value is 23:59"),
        (QUERY, "between 5 and 5", "the value is between 5 and 5"),
        (QUERY, "in (red, green)", 'the value is one of "red", "green"'),
        (QUERY, 'contains "all rows"', 'the value contains "all rows"'),
        (QUERY, "does not contain @", 'the value does not contain "@"'),
        (QUERY, "matches ^A B$", "the value matches ^A B$"),
        (QUERY, 'contains "the rows"', 'the value contains "the rows"'),
        (QUERY, "contains OK", 'the value contains "OK"'),
        (QUERY, "contains data", "the number of rows is more than 0"),
        (FINDER, "No null or invalid or future dates", "the number of rows is 0"),
        (QUERY, "0 rows (no b)", "the number of rows is 0"),
        (QUERY, 'x contains "a"', 'every x contains "a"'),
        (QUERY, '"${loaded} min"', 'the value is "${loaded} min"'),
        (QUERY, "- 5 rows", "the number of rows is 5"),
        (QUERY, "2 min", "the run time is 2 min"),
        (FINDER, "No null or invalid values", "the number of rows is 0"),
        (FINDER, "No invalid vat_no", "the number of rows is 0"),
        ("select x from t where state = 'No rows'", "No rows", "the number of rows is 0"),
        (COUNT, "has columns n", "it has the columns n"),
        (TABLE, "No duplicate ship_address", "no ship_address occurs twice"),
        (TABLE, "latest day within the last hour", "the latest day is no older than 1:00:00"),
        (TABLE, "Grade <> A", 'every Grade is not "A"'),
        (TABLE, "email contains @", 'every email contains "@"'),
        ("Table (source): t", "a exists in u.b", "every a is in b of the table u on source"),
        ("File: t.csv", "a exists in u.b", "every a is in b of the table u on target"),
        ("SQL (local): select 1\nConnection: twin", "a exists in u.b", "every a is in b of the table u on twin"),
        (AROUND, "Runs successfully", "it succeeds"),
        (f"Run: spoon\n{QUERY}", "x = 0", "every x is 0"),
        ("Run: spoon", "output.state = DONE", 'the job\'s figure output.state is "DONE"'),
        (f"{QUERY};\nselect y from u", "No rows", "the number of rows is 0"),
        (f"{WRITE};\n{COUNT}", "No rows", "the COUNT is 0"),
    ]
    assert_meanings(project, table)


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


def test_prose_and_doubtful_lines_are_not_taken_for_a_phrase(project):
    lines = [line.strip() for line in PROSE.split(" · ") if line.strip()]
    assert_for_review(project, [(subject, line) for subject in (QUERY, TABLE) for line in lines], "Review")


def test_a_near_miss_holds_only_if_it_is_the_value_itself(project):
    lines = [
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
    ]
    for line, meaning in zip(lines, meanings(project, [(QUERY, line) for line in lines]), strict=True):
        assert meaning.startswith("Review") or meaning == f'the value is "{line}"', line


def test_one_odd_word_is_a_value(project):
    assert_meanings(project, [(QUERY, line, f'the value is "{line}"') for line in ("10-20-30", ".", "TBD2")])


def test_every_line_of_a_cell_counts(project):
    table = [
        (QUERY, "> 1\n\n< 5\n", "the value is more than 1 and the value is less than 5"),
        (QUERY, "- > 1\n- 5", "the value is more than 1 and the value is 5"),
        (QUERY, '"a|b"', 'the value is "a|b"'),  # One line with a bar is no table.
    ]
    assert_meanings(project, table)
    [found] = cases(project, [(TABLE, "Expected:\n- 3 rows\n\n- a, b are not null\n- Looks right\n- may be empty")])
    assert "Passes if the number of rows is 3 and every a is not NULL and every b is not NULL. " in found.meaning
    assert 'Review, unless the value is exactly "Looks right"' in found.meaning
    assert found.meaning.endswith("The data may be empty.")


def test_a_typed_table_may_have_a_frame_and_a_rule(project):
    tables = [
        "id | land\n2 | x--y\n1 |",
        "| id | land |\n|---|---|\n| 2 | x--y |\n| 1 | |",
        "id|land\n---+----\n2|x--y\n1|",
    ]
    project.file("t.csv", "id,land\n1,\n2,x--y\n")
    assert [each.verdict for each in project.run(*(("File: t.csv", each) for each in tables))] == ["Pass"] * 3


def test_every_column_of_a_typed_table_needs_a_name(project):
    [problem] = cases(project, [(QUERY, "a | | c\n1 | 2 | 3")])[0].problems
    assert "has no name" in problem.message


def test_a_pattern_that_cannot_be_used_prints_nothing(project, capfd):
    assert cases(project, [(QUERY, "matches ^(a$")])[0].problems
    assert capfd.readouterr().err == ""


def test_prose_comes_with_a_phrase_that_would_automate_it(project):
    table = [
        (QUERY, "Every customer appears only once, never repeated", "No duplicates"),
        (QUERY, "We want 3 product rows here", "3 rows"),
        (TABLE, "id is unique and never reused", "each condition on a line of its own"),
        (SIDES, "The numbers tie up", "Counts match"),
        (JOB, "The load goes through", "Succeeds"),
        (WRITE, "An error about the key", "Error contains TEXT"),
        (COUNT, "not null and small", "each condition on a line of its own"),
        (COUNT, "> 0 and small", "each condition on a line of its own"),
        (TRACE, "The filter takes this record out", "Dropped at STAGE"),
        (JOB, "The night goes by without any failure at all", "Succeeds"),
    ]
    assert [each.partition("Try: ")[2] for each in meanings(project, [row[:2] for row in table])] == [
        row[2] for row in table
    ]
