"""Lines whose meaning depends on what the row runs."""

from datetime import date, time, timedelta

from tests.checks.tables import assert_results, assert_verdicts, column, query
from tests.checks.understanding import (
    AROUND,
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

COUNT = "select count(*) from t where bad"
HAVING = "select id, count(*) from t group by id having count(*) > 1"
MINUS = "select id from a except select id from b"


def test_the_subject_settles_what_a_line_means(project):
    table = [
        (COUNT, "No rows selected", "the COUNT is 0"),
        (COUNT, "No invalid rows", "the COUNT is 0"),
        (COUNT, "Count should be 0", "the COUNT is 0"),
        (COUNT, "not empty", "the COUNT is more than 0"),
        (f"select count(*) from ({HAVING}) d", "No duplicates", "the COUNT is 0"),
        ("select count(*) as n from t", "n = 0", "every n is 0"),
        ("select kind, count(*) from t group by kind", "No rows", "the number of rows is 0"),
        ("select * from t where id in (select max(id) from t)", "No rows", "the number of rows is 0"),
        ("select sum(x) from t", "Total should be 5", "the value is 5"),
        ("select total from t", "total > 5", "every total is more than 5"),
        (HAVING, "id is unique", "the number of rows is 0"),
        (f"{TABLE}\nKey: id", "No duplicates", "no id occurs twice"),
        (QUERY, "x is unique", "no x occurs twice"),
        (f"{QUERY} where x is null", "No nulls in x", "the number of rows is 0"),
        (MINUS, "No data loss", "the number of rows is 0"),
        (MINUS, "No missing records", "the number of rows is 0"),
        ("select * from etl_errors where run = 7", "No errors", "the number of rows is 0"),
        (f"{JOB}\n{QUERY}", "Succeeds", "it succeeds"),
        ("select 1 / 0", "Fails", "it fails"),
        (f"{JOB}\n{QUERY}", "rejected = 0", "the job's figure rejected is 0"),
        (f"{JOB}\n{QUERY}", "x = 0", "every x is 0"),
        ("Run: spoon", "table_output.written = 3", "the job's figure table_output.written is 3"),
        ("Source: select sum(x) from a\nTarget: select sum(x) from b", "Totals match", "every row and field matches"),
    ]
    assert_meanings(project, table)


def test_a_line_that_would_prove_nothing_here_is_for_review(project):
    rows = [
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
    ]
    assert_for_review(project, rows)


def test_a_line_that_does_not_fit_its_subject_is_for_review(project):
    rows = [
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
    ]
    assert_for_review(project, rows)


def test_a_job_that_should_fail_must_say_how(project):
    table = [
        ("Fails", True),
        ("Exit code is not 0", True),
        ('Fails\nOutput does not contain "x"', True),
        ("Fails\nExit code 7", False),
        ("Fails\nOutput contains no_such_file", False),
        ("Error contains boom", False),
        ("Fails with exit code 2", False),
    ]
    found = meanings(project, [(JOB, expected) for expected, _ in table])
    assert ["Review: " in each for each in found] == [doubted for _, doubted in table]


def test_a_value_that_looks_like_a_phrase_is_a_value(project):
    table = [
        ("select status from runs", "SUCCESS"),
        ("select status from runs", "Failed"),
        (f"{JOB}\nselect status from runs", "FAILED"),
        ("select case when count(*) = 0 then 'No duplicates' else 'Some' end from t", "No duplicates"),
        ("select case when a = b then 'Match' else 'Mismatch' end from t", "Match"),
    ]
    found = meanings(project, table)
    assert all(f'"{line}"' in each and "the value is" in each for (_, line), each in zip(table, found, strict=True))


def test_a_doubtful_line_still_passes_if_it_is_the_value(project):
    table = [("Unchanged", "Unchanged"), ("10%", "10%"), ("Should be open", "open"), ("New York.", "New York.")]
    ways = [("", "Pass"), ("x", "Review")]
    assert_verdicts(
        project,
        [
            (query(f"select concat('{text}', '{more}')"), line, verdict)
            for line, text in table
            for more, verdict in ways
        ],
    )


def test_a_full_stop_after_one_word_may_or_may_not_belong_to_it(project):
    assert meanings(project, [(QUERY, "Inc.")]) == ['the value is one of "Inc", "Inc."']


def test_what_excel_made_of_a_time_or_a_range_is_not_misread(project):
    table = [
        (JOB, time(2, 30), "Review"),
        (JOB, time(0, 45), "Review"),
        (JOB, time(0, 2, 30), "the run time is"),
        (QUERY, time(2, 30), "the value is"),
        (QUERY, timedelta(hours=26), "the value is"),
        (COUNT, date(2026, 1, 3), "Review"),
        (JOB, date(2026, 1, 3), "Review"),
        (QUERY, date(2026, 1, 3), "the value is"),
    ]
    for row, meaning in zip(table, meanings(project, [row[:2] for row in table]), strict=True):
        assert meaning.startswith(row[2]), row


def test_a_match_phrase_makes_two_queries_a_comparison(project):
    cells = [
        "select a from x;\nselect a from y;",
        "select a from x\nselect a from y",
        "select a from x union all select a from y",
    ]
    found = cases(project, [(cell, line) for cell in cells for line in ("Counts match", "No rows", "")])
    compares = "Compares `select a from x` on target with `select a from y` on target."
    assert [each.meaning.startswith(compares) for each in found] == [True, False, False] * 3
    assert [each.meaning.startswith("Runs") for each in found] == [False, True, True] * 3


def test_a_comparison_that_is_only_timed_must_still_match(project):
    assert meanings(project, [(SIDES, "under 5 min")]) == [
        "the run time is less than 5 min and every row and field matches"
    ]


def test_save_as_needs_no_expected(project):
    assert meanings(project, [(f"{QUERY}\nSave as: n", "")]) == [""]


def test_expected_is_about_the_statements_that_it_can_be_about(project):
    table = [
        (f"{WRITE}; {QUERY}", "3 rows", {0}),
        (f"{WRITE}; {QUERY}; delete from t", "3", {0, 2}),
        (f"{WRITE}; {QUERY}", "", {0}),
        (f"{WRITE}; {QUERY}", "Succeeds", {1}),
        (f"{WRITE}; {QUERY}", "FAILED", {0}),
        (f"{WRITE}; {WRITE}", "Fails", {0}),
        (f"{WRITE}; {WRITE}", "", set()),
        (f"{QUERY}; {QUERY}", "3", set()),
    ]
    for (*row, unchecked), found in zip(table, cases(project, [row[:2] for row in table]), strict=True):
        steps = found.meaning.partition(". ")[0].split(", then ")
        assert {at for at, step in enumerate(steps) if step.endswith("unchecked")} == unchecked, row


def test_variables_are_filled_in_beside_typed_values(project):
    variables = {"n": "5", "limit": "0:02:00", "none": "", "key": "a, b", "one": "c", "who": "Ann"}
    pairs = query("""from (values (1, 1, 1, 1), (1, 2, 1, 2)) t(a, b, "a, b", c)""")
    table = [
        (column("int", "5"), "between 1 and ${n}", "Pass", "5"),
        (column("int", "6"), "between 1 and ${n}", "Fail", "6"),
        (column("int", "5"), "in (07, ${n})", "Pass", "5"),
        (column("int", "7"), "in (07, ${n})", "Pass", "7"),
        (column("int", "7"), "Query takes under ${limit}", "Pass", "…s"),
        (column("int", "7"), "Query takes under ${who}", "Error", "…is 'Ann', and Expected needs a length of time"),
        (query("select 1 a, null::text b"), "a | b\n1 | ${none}", "Pass", "…"),
        (f"{pairs}\nKey: ${{key}}", "All rows are unique", "Pass", "…true of 2 rows"),
        (f'{pairs}\nKey: "a, b", ${{one}}', "All rows are unique", "Pass", "…true of 2 rows"),
        (f'{pairs}\nKey: "a, b"', "All rows are unique", "Fail", "a, b: 1 of 2 rows repeating another"),
        # Prose with a variable in it is not exact text.
        (column("text", "Loaded by Ann overnight"), "Loaded by ${who} overnight", "Pass", "…"),
        (column("text", "Loaded"), "Loaded by ${who} overnight", "Review", "…"),
    ]
    assert_results(project, table, variables=variables)
