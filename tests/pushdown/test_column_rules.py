"""A server that discards the rows that meet a column rule must change nothing that the tester sees."""

import pytest

from tests.pushdown.both_ways import both_ways
from tests.pushdown.test_comparisons import BLIND_TEXT, database, table

MOMENT = {"postgres": "timestamp", "mariadb": "datetime(6)", "duckdb": "timestamp"}
FILLER = "{n}, {n}, 'A', {n}.5, {n}.25, '2026-01-01 10:00:00'"
ODD = [
    "201, null, null, null, null, null",
    "202, 7, 'a', 0, 1.0000000000000002, '2026-02-01 00:00:00.000001'",
    "203, 999, 'A ', -0.01, 0, '2025-12-31 23:59:59.999999'",
    "204, null, '', 200.51, -1e-30, '2026-01-01'",
]
# Options, Expected, a part of Actual Results, and how many rows travel.
RULES = [
    ("", "id is not null", "true of 204 rows", 0),
    ("", "code is not null", "1 of 204 rows with NULL", 1),
    ("empty is null", "code is not null", "2 of 204 rows with NULL", 2),
    ("empty is null, trim", "code is not null", "2 of 204 rows with NULL", None),
    ("", "No nulls", "2 of 204 rows with NULL", 2),
    ("", "price >= 0", "2 of 204", 2),
    ("", "price between 0 and 200.505", "3 of 204", 3),
    ("", "price <> 0", "2 of 204", 2),
    ("", "ref < 7.5", "196 of 204", 196),
    ("", "ratio > 1", "4 of 204", 4),
    ("", "ratio >= 0", "2 of 204", 2),
    ("", "ratio <> 1", "2 of 204", None),
    ("", "code in (A, B)", "4 of 204", 4),
    ("ignore case, trim", "code in (A, B)", "2 of 204", 4),
    ("", 'code <> "a"', "2 of 204", 2),
    ("ignore case", 'code <> "a"', "202 of 204", None),
    ("", "code in (1, 2)", "204 of 204", None),
    ("", "code matches [A-Z]", "4 of 204", None),
    ("", "loaded between 2026-01-01 and 2026-02-01", "3 of 204", 3),
    ("", "price <> negative", "204 rows of 6 columns", None),
    ("", "id is unique", "true of 204 rows", 0),
    ("", "No duplicates", "true of 204 rows", 0),
    ("ignore case", "code is unique", "200 of 204 rows repeating", None),
    ("", "ref exists in t.id", "1 of 204 rows with no match", 1),
    ("", "code exists in codes.code", "3 of 204 rows with no match", 3),
    ("ignore case", "code exists in codes.code", "2 of 204 rows with no match", None),
    ("", "latest loaded within 1 day", "Latest loaded is 2026-02-01 00:00:00.000001", 2),
    ("", "Values from 1 to 204 populated against every row in the id column", "true of 204 rows", 0),
    ("", "Values from 1 to 205 populated against every row in the id column", "1 missing", 204),
    ("", "204 rows\nid is unique\nprice >= 0\ncode is not null\nhas columns id", "price: 2 of 204", 4),
    ("", "id is unique\nThe figures look plausible", "204 rows of 6 columns", None),
    ("", "colour is not null", "no column 'colour'", None),
]


@pytest.fixture(params=BLIND_TEXT)
def kind(request, project, new_database):
    kind = request.param
    columns = (
        f"id int primary key, ref int, code {BLIND_TEXT[kind]}, price decimal(9,2), ratio float8, loaded {MOMENT[kind]}"
    )
    codes = f"create table codes (code {BLIND_TEXT[kind]})", "insert into codes values ('A'), ('A'), ('B'), (null)"
    database(project, new_database, kind, *table("t", columns, FILLER, *ODD), *codes)
    return kind


def test_rules(project, kind):
    cases = [("Table: t" + f"\nOptions: {options}" * bool(options), expected) for options, expected, _, _ in RULES]
    # MariaDB would have to sort the whole table.
    whole = ["code exists in codes.code"] if kind == "mariadb" else []
    for (result, travelled), (_, expected, said, travels) in zip(both_ways(project, *cases), RULES, strict=True):
        assert said in result.actual, expected
        assert travelled == (None if expected in whole else travels), expected


def test_only_the_repeated_rows_travel(project, kind):
    [(result, travelled)] = both_ways(project, ("Table: t", "ref is unique"))
    assert "1 of 204 rows repeating another" in result.actual
    assert travelled == (None if kind == "mariadb" else 4)


def test_a_share_of_rows_is_of_the_whole_table(project, kind):
    found = both_ways(project, ("Table: t", "price >= 0", "1% of rows"), ("Table: t", "price >= 0", "0.9% of rows"))
    assert [(result.verdict, travelled) for result, travelled in found] == [("Pass", 2), ("Fail", 2)]


def test_a_later_local_query_gets_every_row(project, kind):
    found = both_ways(project, ("Table: t", "id is unique"), ("SQL (local): select count(*) from T1", "204"))
    assert [(result.verdict, travelled) for result, travelled in found] == [("Pass", None), ("Pass", None)]


@pytest.mark.parametrize(
    ("engine", "declared", "filler", "odd", "expected", "said"),
    [
        ("postgres", "numeric", "{n}", ["'NaN'", "'Infinity'"], "v >= 0", "1 of 202"),
        ("postgres", "float8", "{n}", ["'NaN'"], "v >= 0", "1 of 201"),
        ("duckdb", "double", "{n}", ["'NaN'"], "v >= 0", "1 of 201"),
        ("duckdb", "timestamp_s", "'2026-01-02'", ["'2026-01-01'"], "v >= 2026-01-01 00:00:00.4", "1 of 201"),
        ("postgres", "real", "{n}", ["0.1"], "v > 0.1", "1 of 201"),
        ("postgres", "char(3)", "'A'", ["'A '", "' A'"], 'v = "A"', "1 of 202"),
        ("postgres", "citext", "'A'", ["'a'"], "v in (A, B)", "1 of 201"),
        ("postgres", "boolean", "true", ["false"], "v = TRUE", "1 of 201"),
        ("postgres", "pg_am", "null", ["row(null, null, null, null)"], "v is null", "1 of 201"),
        ("postgres", "date", "'2026-01-01'", ["'infinity'", "'12026-01-01'"], "v > 2025-01-01", "2 of 202"),
        ("postgres", "date", "'2026-01-01'", ["'infinity'"], "latest v within 1 day", "Latest v is 2026-01-01"),
        ("postgres", "timestamptz", "'2026-01-01 0:00Z'", ["'2026-01-01 0:00+02'"], "v >= 2026-01-01", "1 of 201"),
        ("mariadb", "date", "'2026-01-01'", ["'2026-02-00'", "'0000-00-00'"], "v < 2027-01-01", "2 of 202"),
        ("mariadb", "date not null", "'2026-01-01'", ["'0000-00-00'"], "v is null", "201 of 201"),
        ("mariadb", "date not null", "'2026-01-01'", ["'0000-00-00'"], "v is not null", "true of 201"),
        ("mariadb", "float", "{n}", ["0.1"], "v > 0.1", "1 of 201"),
        ("mariadb", "varchar(9)", "'A'", ["'it''s \\\\'"], 'v <> "it\'s \\"', "1 of 201"),
    ],
)
def test_values_that_a_server_takes_for_something_else(
    project, new_database, engine, declared, filler, odd, expected, said
):
    url = database(project, new_database, engine, *table("t", f"v {declared}", filler, *odd))
    project.settings(f'[connections.target]\nurl = "{url}"\ntimezone = "Europe/Berlin"')
    [(result, travelled)] = both_ways(project, ("Table: t", expected))
    assert said in result.actual
    assert travelled is not None
