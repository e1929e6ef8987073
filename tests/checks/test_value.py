"""Lines about one value, and what is shown of a result that a person must judge."""

import subprocess
import sys

from tests.checks.tables import MANY, assert_results, assert_verdicts, column, query

DECIMAL, FINE = "decimal(18, 2)", "decimal(38, 21)"
EMPTY_IS_NULL = "\nOptions: empty is null"


def test_one_value(project):
    table = [
        (DECIMAL, "12.5", "12.500", "Pass"),
        ("bigint", "9007199254740993", "9007199254740992", "Fail"),
        ("double", "0.30000000000000004", "0.3", "Pass"),
        ("double", "0.30000000000000004", "<= 0.3", "Pass"),
        ("double", "nan", "> 0", "Fail"),
        ("double", "nan", "<= 0", "Fail"),
        ("double", "inf", "> 1e300", "Pass"),
        ("text", "1,500", "1,500", "Pass"),
        ("text", "12.50", "12.5", "Pass"),
        ("text", "7", "007", "Fail"),
        ("text", "7.0", '"7"', "Fail"),
        ("int", "7", "007", "Pass"),
        ("text", "n/a", "< 5", "Fail"),
        ("text", "30 days", "30 days", "Pass"),
        ("int", "150", "Query should return 150 s", "Review"),
        ("time", "00:02:30", "Query should return 150 s", "Pass"),
        ("text", "2026-03-01 00:00:00", "2026-03-01", "Pass"),
        ("timestamp", "2026-03-01 00:00:01", "2026-03-01", "Fail"),
        ("date", "2026-03-04", "4 March 2026", "Pass"),
        ("date", "2026-03-05", "4 March 2026", "Fail"),
        ("text", "x", "4 March 2026", "Review"),
        ("int", "1", "TRUE", "Pass"),
        ("boolean", "f", "Y", "Fail"),
        ("text", "Lamp", "Desk", "Fail"),
        ("text", "desk", "Desk", "Fail"),
        ("text", "New York", "New York", "Pass"),
        ("text", "Boston", "New York", "Review"),
        ("text", "New  York", "“New  York”", "Pass"),
        ("text", "New York", '"New  York"', "Fail"),
        ("text", "Boston", '"New York"', "Fail"),
        ("int", "3", "<> the same as yesterday", "Review"),
        ("double", "1.5", "<> NaN", "Pass"),
        ("int", None, "0", "Fail"),
        ("int", None, "<> 0", "Fail"),
        ("int", None, '""', "Fail"),
        ("int", None, "NULL", "Pass"),
        ("text", "NULL", "NULL", "Fail"),
        ("int", "5", "between 1 and 5", "Pass"),
        (FINE, "5.000000000000000000001", "between 1 and 5", "Fail"),
        ("text", "B", "one of (A, B)", "Pass"),
        ("int", None, "not in (1)", "Fail"),
        ("text", "10 errors", "contains 0 errors", "Fail"),
        ("text", "had 0 errors", "contains 0 errors", "Pass"),
        ("text", "ABCD", "matches [A-Z]{3}", "Fail"),
        ("text", "ABCD", "matches ^A", "Pass"),
        ("text || chr(10)", "ABC", "matches ^[A-Z]{3}$", "Fail"),
        ("text", "a" * 5000 + "!", "matches (a+)+", "Fail"),
        ("text", "Unchanged", "Unchanged", "Pass"),
        ("text", "Changed", "Unchanged", "Review"),
        ("text", None, "Should be open", "Review"),
        ("text", "", "Should be open", "Review"),
    ]
    assert_verdicts(project, [(column(kind, text), line, verdict) for kind, text, line, verdict in table])


def test_a_value_alone_and_in_a_column(project):
    table = [
        ("boolean", "t", "= FALSE", "", "", "Fail"),
        ("boolean", "f", "= FALSE", "", "", "Pass"),
        ("double", "Infinity", "= 100", "1%", "", "Fail"),
        ("double", "NaN", "= 100", "1%", "", "Fail"),
        (DECIMAL, "100", "= Infinity", "1%", "", "Fail"),
        ("text", "many", "= 100", "1%", "", "Fail"),
        ("text", "many", "<> 100", "", "", "Review"),
        ("text", "many", "> 100", "", "", "Fail"),
        ("text", "2026-03-01 or so", "= 2026-03-01", "", "", "Fail"),
        ("text", "1.234,5", "= 1234.5", "", "", "Pass"),
        ("text", "1:05 AM", "= 01:05", "", "", "Pass"),
        ("text", "1:05 AM", "= 13:05", "", "", "Fail"),
        ("text", "12:05 AM", "= 00:05", "", "", "Pass"),
        ("text", "costs 5$", r"matches 5\$", "", "", "Fail"),
        (DECIMAL, "101", "= 100", "1 above", "", "Pass"),
        (DECIMAL, "101", "= 100", "1 below", "", "Fail"),
        ("text", "", "is null", "", "", "Fail"),
        ("text", "v", '= "v"', "", "", "Pass"),
        ("text", "30 days", '= "30 days"', "", "", "Pass"),
        ("json", '{"b": 1, "a": 2}', """= '{"a": 2, "b": 1}'""", "", "", "Pass"),
        ("json", '["\\u001f"]', """= '["\\u001f"]'""", "", "", "Pass"),
        ("text", "a", "= b", "1%", "", "Fail"),
        ("text", None, "= a", "", EMPTY_IS_NULL, "Fail"),
        ("text", None, '= ""', "", EMPTY_IS_NULL, "Pass"),
        ("text", "a", '= ""', "", EMPTY_IS_NULL, "Fail"),
        ("int", "5", '<> "none"', "", "", "Review"),
        ("text", "error 105", 'contains "error 10"', "", "", "Fail"),
        ("text", "step 1a2", "contains 1a", "", "", "Pass"),
    ]
    both_ways = [
        (column(kind, text, copies=copies) + options, name + line, tolerance, verdict)
        for kind, text, line, tolerance, options, verdict in table
        for name, copies in [("", 1), ("v ", MANY)]
    ]
    assert_verdicts(project, both_ways)


def test_tolerance_loosens_equality_only(project):
    table = [
        (column("int", "135"), "150", "10%", "Pass", "135, 10.0% under 150"),
        (column("int", "134"), "150", "10%", "Fail", "134, 10.7% under 150 (allowed: 10%)"),
        (column("int", "135"), "150", "10% above", "Fail", "135, 10.0% under 150 (allowed: 10% above)"),
        (column(DECIMAL, "0.31"), "0.3", "0.01", "Pass", "0.31, 0.01 over 0.3"),
        (column("int", "-105"), "-100", "5%", "Pass", "-105, 5.0% under -100"),
        (column("double", "284.84000000000003"), "284.84", "1%", "Pass", "284.84"),
        (column("int", "1"), "0", "50%", "Fail", "1, 1 over 0 (allowed: 50%)"),
        (column("double", "inf"), "1", "50%", "Fail", "inf"),
        (column("int", None), "0", "5", "Fail", "NULL"),
        (column("int", "5"), "> 5", "1", "Fail", "5"),
        (column("date", "2026-03-02"), "2026-03-01", "86400 s", "Pass", "2026-03-02, 1 day after 2026-03-01"),
    ]
    assert_results(project, table)


def test_a_masked_value_is_left_out_however_near_it_is(project):
    project.settings('mask = ["v"]')
    results = project.run(*((column("int", "42"), line, "1") for line in ("41", "42", "50")))
    assert [(each.verdict, each.actual) for each in results] == [("Pass", "1 value")] * 2 + [("Fail", "1 value")]


def test_what_is_ambiguous_is_an_error(project):
    day = column("date", "2026-03-04")
    table = [
        (column("int", "5"), "5", "w: 1", "Error", "…no column 'w'"),
        (column("int", "5"), "6", "5 s", "Error", "…does not fit this value. It needs an amount or a percentage"),
        (column("text", "1,500"), "1500", "Error", "…decimal="),
        (day, "04/03/2026", "Error", "…date format"),
        (day + "\nOptions: date format=MM/YYYY", "04/03/2026", "Error", "…day"),
        (column("text", "a"), "matches ^(?<=a)b$", "Error", "…not a regular expression that xltest can use"),
    ]
    assert_results(project, table)


def test_lines_about_a_result(project):
    project.file("blank.csv", 'a\n""\n')
    project.file("unchanged.csv", "a\nUnchanged\n")
    project.file("half.csv", "a,b\nx,\n")
    three, none = column("text", *"abc"), column("text")
    table = [
        (three, "3 rows", "Pass", "3 rows"),
        (three, "No rows", "Fail", "3 rows (expected: No rows)"),
        (three, "No rows", "5 rows", "Fail", "3 rows"),
        (three, "No rows", "5", "Fail", "3 rows"),
        (three, "4 rows", "1 row", "Pass", "3 rows, 1 under 4"),
        (none, "No rows", "Pass", "No rows"),
        (query("select count(*) from range(0)"), "not empty", "Fail", "No rows"),
        (query("select count(*) from range(1414777)"), "1,414,777 rows", "Pass", "1,414,777 rows"),
        (query("select count(*) from range(3) having count(*) > 5"), "No rows", "Review", "No rows"),
        (none, "NULL", "Fail", "No rows"),
        (column("int", "3", "3"), "3", "Review", "2 rows: 3, 3"),
        (query("select 3 a, 3 b"), "3", "Review", "a = 3, b = 3"),
        (query("select 3 a, 3 b from range(0)"), "5", "Review", "No rows"),
        (query("select 1 as Order_ID"), 'has columns "order id"', "Pass", "Has order id"),
        (query("select 1 as id"), "has columns id, name", "Fail", "No column name"),
        (column("text", "1"), "Reaches Target", "Review", "1"),
        (column("text", "x "), "y", "Fail", '"x "'),
        ("File: unchanged.csv", "Unchanged", "Pass", "Unchanged"),
        (column("text", "Changed"), "Unchanged", "Review", "Changed"),
        (column("text", None), "Unchanged", "Review", "NULL"),
        (column("text", ""), "Unchanged", "Review", '""'),
        (column("text", "x"), "4 March 2026", "Review", "x"),
        ("File: half.csv", "No nulls", "Fail", "1 of 1 row with NULL"),
        (column("int", "3"), "> 1\n< 5", "Pass", "3"),
        (column("text", *"1234567"), "", "Review", "7 rows of 1 column"),
        (none, "", "Review", "No rows"),
        (query("select 1 a, 2 b, 3 c, 4 d, 5 e, 6 f, 7 g"), "", "Review", "1 row of 7 columns"),
        (column("text", "7"), "", "Review", "…Expected is blank."),
        (column("int", "7") + "\nSave as: n", "", "Pass", "7"),
        (column("int", "7", "8") + "\nSave as: m", "", "Error", "…2 rows of 1 column"),
        ("File: blank.csv", "NULL", "Pass", "NULL"),
        ("File: blank.csv", "Does not exist", "Fail", "Exists"),
        ("File: gone.csv", "Does not exist", "Pass", "…gone.csv"),
        ("File: gone.csv", "Exists\nNo rows", "Fail", "…gone.csv"),
        ("File: gone.csv", "Does not exist\nNo rows", "Error", "…gone.csv"),
    ]
    assert_results(project, table)


def test_golden_rows(project):
    sheets = {"Two": [["ID"], ["2"], ["1.0"]], "One": [["ID"], ["1"]], "None": [["ID"]]}
    two, none = query("select range + 1 as id from range(2)"), query("select range as id from range(0)")
    table = [(two, "Sheet: Two", "Pass"), (two, "Sheet: One", "Fail"), (none, "Sheet: One", "Fail")]
    assert_verdicts(project, [*table, (none, "Sheet: None", "Review")], sheets=sheets)


def test_a_line_for_review_yields_only_to_a_failure(project):
    two, none = query("from (values ('1', '2'), ('3', '4')) t(a, b)"), column("text")
    review, failed, empty = project.run((two, "2 rows\nMatch"), (none, "Match\n2 rows"), (none, "Match"))
    assert review.verdict == "Review" and review.tables[0].rows == (("1", "2"), ("3", "4"))
    assert review.actual.startswith("2 rows of 2 columns\n'Match' needs two sides")
    assert "To automate it, write: " in review.actual
    assert failed.verdict == "Fail"
    assert (empty.verdict, empty.tables) == ("Review", ())


def test_the_digest_covers_the_whole_result_in_any_order(project):
    def result(*rows, names="a, b"):
        return query(f"select * from (values {', '.join(rows)}) t({names})")

    def long(order, last="i"):
        return query(f"select if(i = 0, {last}, i) as v from range({MANY}) t(i) order by i {order}")

    data = ["('1', 'é')", "('2', null)", "('2', '')"]
    others = [data[:2], [*data, data[0]], [*data, *data[:1] * 2], ["('1é', '')", *data[1:]], [*data[:2], "('2', '-')"]]
    inputs = [result(*data), result(*data[::-1]), *(result(*each) for each in others), result(*data, names="a, c")]
    short = [each.digest for each in project.run(*((each, "") for each in inputs))]
    assert short[0] == short[1] == "975ce44759dc2d0c173d555ca19870fc"
    assert len(set(short)) == 7

    # Prose, and one value where there are many, are for Review too, so each needs every row.
    rows = [(long("asc"), ""), (long("desc"), "as per the mapping"), (long("desc"), "3"), (long("desc", "-1"), "")]
    *same, other = [each.digest for each in project.run(*rows)]
    assert len(set(same)) == 1 and all(same) and other not in same


def test_a_variable_may_have_a_space_in_its_name_wherever_it_stands(project, new_database):
    variables = {"key column": "v", "time limit": "5 min", "order id": "7", "main table": "t"}
    project.settings(db=new_database("sqlite", "create table t (a)"))
    table = [
        (column("int", "1", "1"), "${Key Column} is unique", "Fail"),
        (column("int", "1", "2"), "${Key Column} is unique", "Pass"),
        ("Table: ${Main Table}", "No rows", "Pass"),
        (column("int", "1"), "Query takes under ${Time Limit}", "Pass"),
        (column("text", "A-7", "A-7"), "v = A-${Order ID}", "Pass"),
        (column("text", "A-7", "A-8"), "v = A-${Order ID}", "Fail"),
    ]
    assert_verdicts(project, table, variables=variables)


def test_rows_that_should_not_be_there_can_all_be_written_out(project, new_database):
    numbers = f"with recursive n(i) as (select 1 union all select i + 1 from n where i < {MANY}) select 'x', i from n"
    project.settings(
        writable=True, db=new_database("sqlite", "create table t (a text, b int)", f"insert into t {numbers}")
    )
    project.file("t.csv", "a,b\n" + "x,1\n" * MANY)
    rows = [
        (query(f"select 'x' a, range b from range({MANY})"), "No rows\nb >= 0"),
        ("select * from t", "No rows"),
        ("select * from t where b > 0", "No invalid records"),
        ("Table: t", "3 rows"),
        ("File: t.csv", "No rows"),
        ("SQL: delete from t returning a, b", "No rows"),
    ]
    results = project.run(*rows, evidence=project.folder / "all")
    assert results[0].tables[0].numeric == {1}
    assert [(each.verdict, each.tables[0].total) for each in results] == [("Fail", MANY)] * len(rows)
    written = [len(each.read_text().splitlines()) for each in (project.folder / "all").rglob("*.csv")]
    assert written == [MANY + 1] * len(rows)


def test_small_checks_that_pass_never_import_duckdb(project, new_database):
    project.settings(
        db=new_database(
            "sqlite", "create table a (id int)", "insert into a values (1), (2)", "create table b as select * from a"
        )
    )
    workbook = project.cases(
        ("select 3", "4"), ("Table: a", "id is unique\nid > 0\n2 rows"), ("Source: a\nTarget: b\nKey: id", "Match")
    )
    script = """
import sys, xltest
assert [each.verdict for each in xltest.run(sys.argv[1]).results] == ["Fail", "Pass", "Pass"]
assert "duckdb" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, workbook], check=True)
