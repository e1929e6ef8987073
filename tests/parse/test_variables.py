"""Where a variable gets its value, and that the value never changes what a line means."""

from datetime import date

import openpyxl
import pytest

import xltest
from tests.parse.checking import SHEETS, cases

SETTINGS = """
[jobs.echo]
command = ["PYTHON", "-c", "import sys; print(*sys.argv[1:])", "${day}", "${n}"]
[variables]
who = "O'Neil"
"""
TABLES = (
    "create table t_x (a int, b text)",
    "insert into t_x values (1, 'x'), (2, 'a b'), (3, null)",
    "create table stage (name text)",
    "insert into stage values ('O''Neil'), ('Kim')",
)


@pytest.fixture
def run(project, new_database):
    url = new_database("sqlite", *TABLES)
    project.settings(SETTINGS, writable=True, target=url, twin=url)
    return lambda *rows, **sheets: project.run(*rows, sheets=SHEETS | sheets, as_of=date(2026, 3, 10))


@pytest.fixture
def with_values(run):
    """Rows of Input, Expected and the values that earlier rows save for it. Gives the results of those rows."""

    def literal(value):
        return "null" if value is None else "'" + value.replace("'", "''").replace("{", "' || char(123) || '") + "'"

    def with_values(*rows):
        table, places = [], []
        for *cells, values in rows:
            table += [(f"SQL: select {literal(value)}\nSave as: {name}", "") for name, value in values.items()]
            places.append(len(table))
            table.append(cells)
        results = run(*table)
        return [results[place] for place in places]

    return with_values


def not_passed(results):
    return [(each.case.row.entries, each.actual) for each in results if each.verdict != "Pass"]


def test_settings_come_before_the_sheet_and_today_is_built_in(run):
    values = {"WHO": "O'Neil", "limit": "5 min", "today": "2026-03-10", "today-10": "2026-02-28", "since": "2026-03-09"}
    assert not_passed(run(*((f"select '${{{name}}}'", f'"{value}"') for name, value in values.items()))) == []


def test_saved_values_come_first_and_leave_earlier_rows_alone(run):
    results = run(("select '${who}'", '"O\'Neil"'), ("select null\nSave as: Who", ""), ("select '${who}'", "NULL"))
    assert not_passed(results[::2]) == []


def test_a_name_given_twice_on_the_sheet_is_refused():
    sheets = {"Variables": [["Name", "Value"], ["a", "1"], ["A", "2"]]}
    assert "given twice" in cases({"input": "select ${a}"}, sheets=sheets)[0].problems[0].message


def test_for_each_rows_are_variables(run):
    [result] = run(
        ("For each: names\nselect '${Name}' || coalesce('${Order Date}', '!')", "one of (Lamp!, Desk2026-03-01)")
    )
    assert (result.verdict, result.actual) == ("Pass", "2 rows of Names: 2 Pass")


def test_a_for_each_sheet_with_an_error_cell_is_refused(project, run):
    book = openpyxl.load_workbook(project.cases(("For each: L\nselect '${name}'", "x"), L=[["name"], ["a"]]))
    book["L"]["A2"] = "#REF!"
    book.save(project.workbook)
    [result] = xltest.run(project.workbook).results
    assert (result.verdict, "L!A2" in result.actual) == ("Error", True)


def test_reusable_queries_are_spliced_in_and_their_variables_filled(run):
    [result] = run(("select count(*) from ${kept} k", "2"))
    assert " ".join(result.statements[0].split()).endswith("(select * from stage where name <> 'O''Neil') k")


def test_names_paths_and_parameters_are_filled(project, with_values):
    project.file("in/2026-03-09.csv", "a\n1\n")
    names = {"v": "x", "schema": "main", "key": "a, b"}
    results = with_values(
        ("Run: echo day=${today} n=${v}\nTable: ${schema}.t_${v}\nKey: ${key}", "No duplicates", names),
        ("File: in/${today-1}.csv", "1 row", {}),
    )
    assert (not_passed(results), results[0].output) == ([], "2026-03-10 x")


def test_operands_are_worked_out_exactly(with_values):
    rows = [
        ("0.3", "= ${a} + ${b}", {"a": "0.1", "b": "0.2"}),
        ("9007199254740994", "${a} - ${b}", {"a": "9007199254740993", "b": "-1"}),
        (str(10**60), "${a} + 1", {"a": "9" * 60}),
        ("2000.5", "(${a} + 1) * 2 - 1.5", {"a": "1,000"}),
        ("1", "${a} / 3 * 3", {"a": "1"}),
        ("-0.125", "= -${a} / 8", {"a": "1"}),
        ("2026-03-01 00:00:00", "${a}", {"a": "2026-03-01"}),
        ("ORD-7", "ORD-${a}", {"a": "7"}),
        ("7 + 1", '"${a} + 1"', {"a": "7"}),
        ("x", "under ${a} min", {"a": "2"}),
        ("x", "${a} rows", {"a": "1"}),
    ]
    assert not_passed(with_values(*((f"select '{value}'", *rest) for value, *rest in rows))) == []


def test_a_value_never_changes_which_phrase_a_line_is(with_values):
    values = ["not null", "> 0", "No rows", "NULL", "1 + 1", "${who}", "5 min", '"x"', "a\nb", ""]
    rows = [(query, "${v}", {"v": value}) for value in values for query in ("select '${v}'", "select 2")]
    assert [each.verdict for each in with_values(*rows)] == ["Pass", "Fail"] * len(values)


def test_a_filled_line_is_the_line_as_it_would_be_typed(with_values):
    lines = [
        ("Table: t_x", "${v} is unique", "a is unique", "a"),
        ("Table: t_x", "${v} > 1", "a > 1", "a"),
        ("Table: t_x", "b exists in ${v}.name", "b exists in stage.name", "stage"),
        ("Table: t_x", "Values from 1 to ${v} in the a column", "Values from 1 to 3 in the a column", "3"),
        ("select 3", "between 1 and ${v}", "between 1 and 3", "3"),
        ("select 3", "one of (1, ${v})", "one of (1, 3)", "3"),
        ("select 'a b c'", "contains ${v}", 'contains "a b"', "a b"),
        ("select 3 as id, 'DE' as land", "Sheet: ${v}", "Sheet: Golden", "Golden"),
        ("select 1 as a, 'x' as b", "a | b\n1 | ${v}", "a | b\n1 | x", "x"),
    ]
    results = with_values(*((cell, line, {"v": value}) for cell, *both, value in lines for line in both))
    assert [each.verdict for each in results[::2]] == ["Pass", "Fail", "Fail", *["Pass"] * 6]
    assert [each.verdict for each in results[::2]] == [each.verdict for each in results[1::2]]


def test_a_blank_for_each_cell_is_a_blank_in_a_typed_table(run):
    row = ("For each: Blank\nselect 1 as a, null as b", "a | b\n1 | ${v}")
    assert not_passed(run(row, Blank=[["n", "v"], ["1", None]])) == []


def test_a_quotient_that_never_ends_is_not_rounded_to_a_short_number(with_values):
    rows = [(f"select '0.{'3' * digits}'", "${v} / 3", {"v": "1"}) for digits in (38, 70)]
    assert [each.verdict for each in with_values(*rows)] == ["Fail", "Pass"]


def test_a_blank_value_is_null_and_a_value_in_a_pattern_is_text(run):
    rows = [("select null", "${blank}"), ("select 'a|.*'", "matches ^${v}$"), ("select 'a'", "matches ^${v}$")]
    results = run(*((f"For each: One\n{query}", line) for query, line in rows), One=[["v", "blank"], ["a|.*", None]])
    assert [each.verdict for each in results] == ["Pass", "Pass", "Fail"]


def test_a_value_that_does_not_fit_is_an_error(with_values):
    rows = [
        ("select 1", "${v} rows", "at least 0", "needs a number"),
        ("select 1", "${v} + 1", "1) * (0", "not a number"),
        ("select 1", "${v} + 1", None, "empty or NULL"),
        ("select 1", "1 / ${v}", "0", "divides by zero"),
        ("select 1", "(${v} + 1", "0", "brackets"),
        ("select 1", "contains ${v}", "", "is empty"),
        ("Run: echo day=1 n=1", "under ${v}", "5", "length of time"),
        ("Table: ${v}", "Exists", "t; drop table t", "name of one table"),
        ("Source (target): ${v}\nTarget: t_x", "", "t_x", "same thing"),
    ]
    results = with_values(*((cell, line, {"v": value}) for cell, line, value, _ in rows))
    for result, (*_, said) in zip(results, rows, strict=True):
        assert (result.verdict, said in result.actual) == ("Error", True), result.actual


def trace(run, *stages):
    return run(("Trace: id = 3", "Reaches Final"), Stages=[["Stage", "Input", "Connection", "Map"], *stages])[0]


def test_stages(project, run):
    project.file("in/2026-03-10.txt", "id|land\n3|DE\n")
    result = trace(
        run,
        ["Feed", "File: in/${today}.txt\nOptions: delimiter=|"],
        ["Mock", "Sheet: Golden"],
        ["Staging", "t_x", "twin", "id = a"],
        ["Kept", "select a\nfrom t_x"],
        ["Final", "Table (twin): t_x"],
    )
    assert result.verdict == "Pass", result.actual


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (["B", "SQL: delete from t"], "only reads"),
        (["B", "SQL: call tidy()"], "only reads"),
        (["B", "Run: load"], "one file, table or query"),
        (["B", None], "needs a name and an Input"),
        (["final", "u"], "two stages called"),
        (["B", "u", "nowhere"], "Stages!C3: There is no connection"),
    ],
)
def test_a_bad_stage_is_named_by_its_cell(run, row, said):
    result = trace(run, ["Final", "t_x"], row)
    assert (result.verdict, said in result.actual) == ("Error", True), result.actual
