"""What is wrong with a row is said once, by cell, with a caret and a remedy."""

import pytest

from tests.parse.checking import (
    UNSAVED,
    case,
    cases,
)

ONE = "select a from t"


def test_a_problem_in_input():
    rows = [
        (f"Conection: source\n{ONE}", "Conection", "Did you mean 'Connection:'?"),
        ("Tabel: t", "Tabel", "Did you mean 'Table:'?"),
        (f"{ONE}\nKye: id", "Kye", "Did you mean 'Key:'?"),
        (f"{ONE}\nTeardwon: delete from t", "Teardwon", "Did you mean 'Teardown:'?"),
        (f"SLQ: {ONE}", "SLQ", "Did you mean 'SQL:'?"),
        (f"Connection: sorce\n{ONE}", "sorce", "Did you mean 'source'?"),
        (f"Connection: source\nConnection: target\n{ONE}", "target", "second Connection: line"),
        ("Run: laod day=1", "laod", "Did you mean 'load'?"),
        ("Run: load day=1 now", "now", "name=value"),
        ("Run: load day=1 day=2", "day=2", "each one once"),
        ("Source: Sheet: Goldn\nTarget: b", "Goldn", "Did you mean 'Golden'?"),
        (f"{ONE} where b = '${{name}}'\nFor each: Nmes", "Nmes", "Did you mean 'Names'?"),
        (f"{ONE}\nOptions: trim, ignor case", "ignor case", "Did you mean 'ignore case'?"),
        (f"{ONE}\nOptions: skip header=two", "two", "whole numbers"),
        (f"{ONE}\nOptions: encoding=utf-8, trimm", "utf-8, trimm", "spelling of the option"),
        (f"{ONE}\nOptions: trim=no", "no", "takes no value"),
        (f"{ONE}\nMap: a", "a", "cust_no = customer_id"),
        (f"{ONE}\nTimeout: 30", "30", "with its unit"),
        (f"{ONE}\nSave as: two words", "two words", "variable's name"),
        ("Run: load\nSave as: n", "n", "one value of one query"),
        (f"{ONE}\nLoad: a.csv", "a.csv", "into stg_orders"),
        (f"{ONE} where b = '${{whoo}}'", "${whoo}", "Did you mean 'who'?"),
        ("select '${env:HOME}'", "${env:HOME}", "cannot read environment variables"),
        ("Run: load day=${env:HOME}", "${env:HOME}", "cannot read environment variables"),
        ("select '${unset}'", "${unset}", "has no value"),
        ("SQL: selct a from t", "selct", "Did you mean SELECT?"),
        ("SQL: -- nothing", "-- nothing", "no SQL statement"),
        ("SQL: gone.sql", "gone.sql", "no file 'gone.sql'"),
        (f"slct a frm u\nminus\n{ONE}", ONE, "second half"),
        ("Table: [orders] where open", "[orders] where open", "one table"),
        ("Table: order lines", "order lines", "[brackets]"),
        (f"Table: u\n{ONE}", "u", "two things to check"),
        (f"Source: {ONE}\nTarget: the other one", "the other one", "cannot be compared"),
        (f"Source: {ONE}; {ONE}\nTarget: b", f"{ONE}; {ONE}", "one query"),
        ("Source: a\nTarget: SQL: delete from b", "SQL: delete from b", "only reads"),
    ]
    for number, (found, (cell, marked, said)) in enumerate(
        zip(cases(*({"input": cell, "expected": "3"} for cell, _, _ in rows)), rows, strict=True), 2
    ):
        (problem,) = found.problems
        assert (str(problem.at), problem.line[slice(*problem.span)]) == (f"Cases!D{number}", marked), cell
        assert said in problem.brief()
        assert found.meaning == "Cannot run: 1 problem."


def test_a_problem_in_expected():
    rows = [
        (ONE, "Sheet: Goldn", "Did you mean 'Golden'?"),
        (ONE, "a | b\n1 | 2 | 3", "has 3 values"),
        (ONE, "a matches ^(A$", "not a regular expression"),
        (ONE, "= ${lodaed}", "Did you mean 'loaded'?"),
        (ONE, UNSAVED, "no saved value"),
        (ONE, "#N/A", "shows the error #N/A"),
        ("Run: load", "rejectd = 0", "Did you mean 'rejected'?"),
        ("Trace: a = 1", "Dropped at Ruter", "Did you mean 'Router'?"),
        ("File: a.csv", "File: ./a.csv", "same thing"),
    ]
    found = cases(*({"input": subject, "expected": cell} for subject, cell, _ in rows))
    for number, (each, (_, _, said)) in enumerate(zip(found, rows, strict=True), 2):
        (problem,) = each.problems
        assert str(problem.at) == f"Cases!E{number}"
        assert said in problem.brief()


@pytest.mark.parametrize("field", ["input", "procedure", "query", "source_query"])
@pytest.mark.parametrize("cell", [UNSAVED, "#REF!"])
def test_a_cell_that_may_have_held_sql_is_never_taken_for_manual(field, cell):
    assert len(case(**{field: cell}).problems) == 1


def test_the_same_thing_on_both_sides_is_a_problem():
    rows = [
        "Source (target): shop\nTarget: SHOP",
        "Source (twin): shop\nTarget: shop",
        "Source (target): select *  from shop -- all\nTarget: shop",
        "Source: in/a.csv\nTarget: in\\..\\in\\a.csv",
        "Source: Sheet: Golden\nTarget: Sheet: golden",
        f"{ONE};\n{ONE.upper()}",
        f"{ONE} union all {ONE}",
    ]
    found = cases(*({"input": cell, "expected": "Match"} for cell in rows))
    assert [["same thing" in problem.message for problem in each.problems] for each in found] == [[True]] * len(rows)


def test_a_match_with_one_side_is_a_problem():
    assert [problem.hint for problem in case("Source: shop", "Match").problems] == ["Add a Target: line."]


def test_a_write_on_a_read_only_connection_stops_the_whole_row():
    rows = [
        "delete from t",
        f"{ONE}; delete from t",
        "SQL: call tidy()",
        f"Setup: delete from t\n{ONE}",
        f"{ONE}\nTeardown: delete from t",
        "Load: a.csv into t\nRun: load",
    ]
    for found in cases(*({"input": cell, "connection": "source"} for cell in rows)):
        (problem,) = found.problems
        assert "writable = true" in problem.hint
    assert not any(each.problems for each in cases(*({"input": cell, "connection": "target"} for cell in rows)))


def test_a_row_of_one_query_is_checked_like_any_other():
    assert case(ONE, "3", procedure=UNSAVED).problems
    assert case(ONE, "matches ^(A$").problems


@pytest.mark.parametrize(
    "cell", ["select '{who}'", "SQL: select 1; select ‘{who}’", "Setup: call p('{who}')\nselect 1"]
)
def test_a_half_typed_variable_is_reported_once(cell):
    assert [problem.message for problem in case(cell, "1").problems] == [
        "'{who}' is a variable that is not typed in full."
    ]


def test_no_database():
    (problem,) = cases({"input": ONE}, settings="")[0].problems
    assert "--db URL" in problem.message


def test_all_of_a_rows_problems_come_at_once_and_the_next_row_is_untouched():
    bad, good = cases(
        {"input": "Run: laod\nSQL: select '${x}'\nTimeout: soon", "tolerance": "1,500", "depends_on": "T9", "run": "?"},
        {"input": ONE},
    )
    assert sorted(problem.at.ref for problem in bad.problems) == ["D2", "D2", "D2", "F2", "G2", "H2"]
    assert (bad.meaning, good.problems) == ("Cannot run: 6 problems.", ())


def test_how_a_problem_is_shown():
    (problem,) = case(f"{ONE}\nOptions: trim, ignor case").problems
    assert str(problem) == (
        "Cases!D2: There is no option 'ignor case'.\n"
        "  | Options: trim, ignor case\n"
        "  |                ^^^^^^^^^^\n"
        "  hint: Did you mean 'ignore case'?"
    )


def test_a_row_is_described_in_plain_words():
    rows = [
        ({"input": "Open the page"}, "Manual: nothing to run."),
        ({"input": ONE, "run": "N"}, "Skipped: its Run cell says no."),
        (
            {"input": "select count(*) from t", "expected": "No rows"},
            "Runs `select count(*) from t` on target. Passes if the COUNT is 0.",
        ),
        (
            {"input": "Source: a.csv\nTarget: b\nKey: id\nOptions: trim", "tolerance": "tax: 1%"},
            "Compares the file a.csv with the table b on target. Passes if every row and field matches. "
            "Allows 1% on tax. Pairs rows by id. Options: trim.",
        ),
        (
            {"input": "Load: Sheet: Golden into t\nRun: load day=1\nTable: t", "expected": "Increases by 2\nNone"},
            "Loads the sheet Golden into the table t on target, then runs the job load day=1, then reads the table t "
            "on target. Passes if the increase over the job is 2. "
            "Review: 'None' needs a query that finds the offending rows. Try: No rows.",
        ),
        (
            {"input": ONE, "expected": "As per the design"},
            'Runs `select a from t` on target. Review, unless the value is exactly "As per the design". '
            "Try: a value, a number of rows or a rule on a column.",
        ),
    ]
    assert [each.meaning for each in cases(*(cells for cells, _ in rows))] == [words for _, words in rows]
