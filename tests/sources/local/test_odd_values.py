"""`local` never orders or compares as text what is meant as numbers or dates."""

import pytest

COLUMNS = {
    "grouped": ['"2,100,000"', "870"],
    "bare point": ["870", ".25", "2100"],
    "null word": ["870", "2100", "NULL"],
    "placeholders": ["870", "2100", "n/a", "n/a", "n/a"],
    "currency": ["$870", "$2100"],
    "sign last": ["870.10", "21.50-"],
    "either order": ["03/04/2026", "01/05/2026"],
    "no such day": ["2026-01-31", "2026-02-31"],
    "German months": ["04-Mrz-2026", "12-Okt-2025"],
    "short years": ["24MAR26", "01APR26"],
}
ORDERING = [
    "select max(v) from 'a.csv'",
    "select count(*) from 'a.csv' a where a.V > '900'",
    "select count(*) from 'a.csv' where trim(v) between '1' and '9'",
    "select id from 'a.csv' order by v desc limit 1",
    "select * from 'a.csv' order by 2 limit 1",
    "select v from 'a.csv' order by all limit 1",
    "with t as (select coalesce(v, '0') as w from 'a.csv') select min(w) from t",
    "select max(y) from (select * from 'a.csv') t(x, y)",
    "select max(y) from 'a.csv' t(x, y)",
    "select arg_max(id, v) from 'a.csv'",
    "select max(columns(*)) from 'a.csv'",
    "select rank() over (order by v) from 'a.csv'",
    "select list_max(list(v)) from 'a.csv'",
]


def run(project, values, queries, expected="is not null"):
    project.file("a.csv", "id,v\n" + "".join(f"{at},{value}\n" for at, value in enumerate(values)))
    return project.run(*((f"SQL (local): {sql}", expected) for sql in queries))


@pytest.mark.parametrize("values", COLUMNS.values(), ids=COLUMNS)
def test_such_a_column_is_not_ordered(project, values):
    results = zip(ORDERING, run(project, values, ORDERING), strict=True)
    assert not [sql for sql, result in results if result.verdict != "Error" or "as text" not in result.actual]


def test_nor_is_it_compared(project):
    queries = [
        "select id from 'a.csv' where v <> '2100'",
        "select count(distinct v) from 'a.csv'",
        "select v from 'a.csv' group by 1",
        "select 1 from 'a.csv' a join 'a.csv' b using (v)",
    ]
    assert [result.verdict for result in run(project, COLUMNS["grouped"], queries)] == ["Error"] * 4


def test_it_can_be_listed_searched_and_converted(project):
    queries = [
        "select v from (select * from 'a.csv' order by id limit 1)",
        "select id from 'a.csv' where v like '2,%' or v = 'n/a'",
        "select max(replace(v, ',', '')::decimal(12, 2)) from 'a.csv'",
        "select max(length(v)) from 'a.csv'",
    ]
    assert [result.verdict for result in run(project, COLUMNS["grouped"], queries)] == ["Pass"] * 4


@pytest.mark.parametrize("values", [["Ines", "Omar"], ["00420", "10115"], ["A1", "B22", "C3", "7"]])
def test_words_and_codes_are_still_ordered(project, values):
    assert run(project, values, ORDERING[:1])[0].verdict == "Pass"


@pytest.mark.parametrize(
    "values", [["10.0.0.1", "10.0.0.12"], ["555-0100", "+1 555 0101"], ["03/04/2026", "01/05/2026"]]
)
def test_what_is_written_one_way_can_be_grouped(project, values):
    assert run(project, values, ["select count(distinct v) from 'a.csv'"], "2")[0].verdict == "Pass"


def test_the_word_null_is_not_overlooked(project):
    queries = ["select id from 'a.csv' where v is null", "select id from 'a.csv' where nullif(v, 'NULL') is null"]
    assert [result.verdict for result in run(project, ["Ines", "NULL"], queries, "No rows")] == ["Review", "Fail"]


def test_each_row_that_reads_a_doubtful_file_is_told(project):
    results = run(project, ["a", "b\nid,v"], ["select count(*) from 'a.csv'"] * 2, "3")
    assert [result.verdict for result in results] == ["Review"] * 2
