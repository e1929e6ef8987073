"""Numbers, durations and parts of text, as a tester types them and as a file holds them."""

import pytest


def verdicts(project, new_database, table):
    project.settings(target=new_database("duckdb"))
    results = project.run(*(row[:-1] for row in table))
    return [(*row[:-1], result.verdict) for row, result in zip(table, results, strict=True)]


def test_numbers(project, new_database):
    table = [
        ("select 12.5 v", "12.50", "Pass"),
        ("select 1414777 v", "1,414,777", "Pass"),
        ("SQL: select -1000 v", "-1e3", "Pass"),
        ("select 141 v", "v = 1,41", "Review"),
        ("select 100 v", "v = 0,100", "Review"),
        ("select 5 v", "v < NaN", "Review"),
    ]
    assert verdicts(project, new_database, table) == table


def test_durations(project, new_database):
    def apart(seconds):
        return f"select timestamp '2026-03-01' + to_milliseconds({round(seconds * 1000)}) v", "2026-03-01"

    lengths = {"500 ms": 0.5, "2 minutes 30 seconds": 150, "1h and 5 min": 3900}
    table = [(*apart(seconds), text, "Pass") for text, seconds in lengths.items()]
    table += [(*apart(seconds + 0.001), text, "Fail") for text, seconds in lengths.items()]
    table += [(*apart(1), "5", "Error"), (*apart(1), "5 min or so", "Error"), (*apart(1), "1 s 2 s", "Error")]
    assert verdicts(project, new_database, table) == table


@pytest.mark.parametrize("rows", [1, 120])
def test_contains_never_splits_a_number(project, new_database, rows):
    texts = [
        ("0 errors", "0 errors", "Pass"),
        ("10 errors", "0 errors", "Fail"),
        ("1,000 errors", "000 errors", "Fail"),
        ("loaded 15", "loaded 1", "Fail"),
        ("loaded 1.5", "loaded 1", "Fail"),
        ("loaded 1.", "loaded 1", "Pass"),
        ("balance -5", "5", "Fail"),
        ("ORA-00001", "00001", "Pass"),
        *(("1,2,3", part, "Pass") for part in ("1", "2", "3", "1,2")),
        ("ids 11,12,13", "1", "Fail"),
        ("1.5,2.5", "2.5", "Pass"),
        *((number, "1", "Fail") for number in ("1,5", "1,234,567", "1,23,456", "1.234,5", "1.5,2.5", "1,200,3,400")),
    ]
    table = [(f"select '{whole}' v from range({rows})", f'v contains "{part}"', found) for whole, part, found in texts]
    assert verdicts(project, new_database, table) == table


def test_a_stray_comma_does_not_make_a_negative_pass(project, new_database):
    project.file("pay.csv", "id,salary\n1,100\n2,1000.50\n")
    project.file("lohn.csv", "id;salary\n1;2,00\n2;1000,50\n")
    query = "select unnest([100, 1000]) salary"
    table = [
        (query, 'salary <> "1,00"', "Review"),
        (query, 'salary not in ("5", "1,00")', "Review"),
        (f"{query}\nOptions: decimal=comma", 'salary <> "1,00"', "Pass"),
        (query, 'salary <> "1,000.00"', "Fail"),
        ("File: pay.csv", 'salary <> "1,00"', "Review"),
        ("File: pay.csv", 'salary <> "1,000.50"', "Review"),
        ("File: lohn.csv", 'salary <> "1,00"', "Pass"),
        ("File: lohn.csv", 'salary <> "2,00"', "Fail"),
    ]
    assert verdicts(project, new_database, table) == table


@pytest.mark.parametrize(
    ("delimiter", "texts"),
    [
        (",", ['"1,234.50"', "9.25"]),
        (";", ["1.234,50", "9,25"]),
        (";", ["1 234,5", "9,25"]),
        (",", ["9.25", "1'234.5"]),
    ],
)
def test_a_number_is_the_same_to_a_comparison_to_local_and_to_load(project, new_database, delimiter, texts):
    project.settings(target=new_database("duckdb", "create table t (k int, v decimal(9, 2))"), writable=True)
    project.file("a.csv", "".join(f"{k}{delimiter}{text}\n" for k, text in [("k", "v"), *enumerate(texts)]))
    found = project.run(
        ("Source: a.csv\nTarget: select unnest([1234.5, 9.25]) v\nIgnore: k", "Match"),
        ("SQL (local): select max(v) from 'a.csv'", "1234.5"),
        ("Load: a.csv into t\nSQL: select sum(v) from t", "1243.75"),
    )
    assert [each.verdict for each in found] == ["Pass"] * 3


def test_local_leaves_groups_of_digits_as_text_unless_some_have_decimals(project):
    project.file("a.csv", 'phone,address,ids,either\n555 123 456,192.168.100.200,"101,102","1,500"\n7,7,7,2.500\n')
    query = "select distinct typeof(phone) || typeof(address) || typeof(ids) || typeof(either) from 'a.csv'"
    assert project.run((f"SQL (local): {query}", '"' + "VARCHAR" * 4 + '"'))[0].verdict == "Pass"
