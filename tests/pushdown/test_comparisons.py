"""A server that discards identical rows must change nothing that the tester sees."""

import random

import pytest

from tests import servers
from tests.compare.test_planted_differences import PLACES, TYPES, literal, plant
from tests.pushdown.both_ways import both_ways
from xltest.databases.session import Session
from xltest.model.results import Counts

BLIND = "create collation blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
BLIND_TEXT = {
    "postgres": "text collate blind",
    "mariadb": "varchar(40) collate utf8mb4_general_ci",
    "duckdb": "text collate nocase.noaccent",
}
SIDES = "Source: a\nTarget: b"
QUERIES = "Source: select * from a\nTarget: select * from b"


def database(project, new_database, kind, *statements, settings="", writable=False):
    url = new_database(kind, *([BLIND, "create extension citext"] if kind == "postgres" else []), *statements)
    project.settings(settings, target=url, writable=writable)
    return url


def table(name, columns, filler, *rows):
    """200 rows that are the same in every table, with {n} for their number, and then these."""
    values = ", ".join(f"({row})" for row in [*(filler.format(n=n) for n in range(1, 201)), *rows])
    return f"create table {name} ({columns})", f"insert into {name} values {values}"


@pytest.mark.parametrize("kind", ["postgres", "mariadb"])
@pytest.mark.parametrize("seed", range(4))
def test_planted_differences_are_the_same_with_and_without(project, new_database, kind, seed):
    chance = random.Random(f"{kind} {seed}")
    types, *both, (missing, extra, different) = plant(chance, 250)
    names = {each: TYPES[each][2][PLACES.index(kind)] for each in types} | {"words": BLIND_TEXT[kind]}
    columns = ", ".join(f"{each}_ {names[each]}" for each in types)
    statements = []
    for name, rows in zip("ab", both, strict=True):
        values = ", ".join(f"({', '.join(literal(value, kind) for value in row)})" for row in rows)
        statements += [f"create table {name} (id decimal(30) primary key, {columns})"]
        statements += [f"insert into {name} values {values}"]
    database(project, new_database, kind, *statements)

    found = both_ways(project, (SIDES, "Match"), (f"{QUERIES}\nKey: id", "Match"), (QUERIES, "Match"))

    keyed = Counts(250, 250 - missing + extra, missing, extra, different)
    bags = Counts(250, 250 - missing + extra, missing + different, extra + different, 0)
    assert [result.comparison for result, _ in found] == [keyed, keyed, bags]
    differing = missing + extra + 2 * different
    assert [rows for _, rows in found] == [differing, *[None if kind == "mariadb" else differing] * 2]


# The two sides' types, a filler, pairs of values, how many of those differ, and whether the server can help.
VALUES = [
    ("postgres", "text collate blind", "citext", "'x'", [("'a'", "'A'"), ("'e'", "'é'"), ("''", "null")], 3, True),
    ("postgres", "citext", "citext", "'x'", [("'a'", "'A'"), ("''", "null")], 2, True),
    ("postgres", "char(5)", "varchar(5)", "'x'", [("'a'", "'a '"), ("'a '", "'a'")], 1, True),
    ("postgres", "inet", "text", "'1.1.1.1'", [("'1.2.3.4'", "'1.2.3.4/32'")], 1, True),
    ("postgres", "interval", "interval", "'1 day'", [("'1 day'", "'24 hours'")], 1, True),
    ("postgres", "numeric[]", "numeric[]", "'{{1}}'", [("'{1.0}'", "'{1.00}'")], 1, True),
    ("postgres", "bigint", "numeric(20,2)", "{n}", [("7", "7.01"), (f"{2**53 + 1}", f"{2**53}")], 2, True),
    ("postgres", "numeric", "numeric", "{n}", [("7.5", "7.50"), ("'NaN'", "'NaN'"), ("'NaN'", "0")], 1, True),
    ("postgres", "float8", "float8", "{n}", [("0.1::float8 + 0.2", "0.3"), ("'NaN'", "'NaN'"), ("'-0'", "0")], 0, True),
    ("postgres", "real", "float8", "{n}", [("0.1", "0.1::real"), ("0.1", "0.1")], 1, False),
    ("postgres", "bigint", "float8", "{n}", [(f"{2**53 + 1}", f"{2**53}")], 1, False),
    ("postgres", "money", "money", "{n}", [("1.5", "1.51")], 1, True),
    ("postgres", "json", "jsonb", "'1'", [("""'{"a":1.0}'""", """'{"a":1}'"""), ("'null'", "null")], 1, True),
    ("postgres", "bytea", "bytea", "'x'", [("'a'", "'A'")], 1, True),
    ("postgres", "timestamp", "timestamptz", "null", [("'2026-01-01 10:00'", "'2026-01-01 10:00+01'")], 1, False),
    ("postgres", "date", "date", "'2026-01-01'", [("'infinity'", "'infinity'"), ("'infinity'", "null")], 1, True),
    ("postgres", "text", "date", "'2026-01-01'", [("'13/01/2026'", "'2026-01-13'"), ("'2/3/2026'", "null")], 1, False),
    ("mariadb", "text", "varchar(9)", "'x'", [("'a'", "'A'"), ("'e'", "'é'"), ("'a'", "'a '")], 3, True),
    ("mariadb", "char(5) charset latin1", "varchar(5)", "'x'", [("'é '", "'é'"), ("'é'", "'É'")], 1, True),
    ("mariadb", "text", "text", "'x'", [("repeat('a', 5000)", "concat(repeat('a', 4999), 'A')")], 1, True),
    ("mariadb", "enum('x', 'b')", "enum('x', 'B')", "'x'", [("'b'", "'B'")], 1, True),
    ("mariadb", "float", "float", "{n}", [("0.1", "0.1"), ("1.2345678", "1.2345679")], 1, True),
    ("mariadb", "double(9,1)", "double(9,3)", "{n}", [("0.1", "0.104")], 1, True),
    ("mariadb", "int(5) zerofill", "decimal(9,2)", "{n}", [("7", "7.01")], 1, True),
    ("mariadb", "bit(8)", "bit(8)", "{n}", [("49", "1")], 1, True),
    ("mariadb", "year", "year", "2026", [("1999", "2000"), ("0", "null")], 2, True),
    ("mariadb", "json", "json", "'1'", [("""'{"a":"b"}'""", """'{"a":"B"}'""")], 1, True),
    ("mariadb", "varbinary(4)", "blob", "'x'", [("x'ff00'", "x'ff'")], 1, True),
    ("mariadb", "datetime(3)", "datetime(3)", "'2026-01-01'", [("'0000-00-00'", "null")], 1, True),
    ("mariadb", "time(1)", "time(3)", "'1:00'", [("'1:00:00.1'", "'1:00:00.101'")], 1, True),
    ("mariadb", "varchar(9)", "int", "{n}", [("'7 up'", "7"), ("'007'", "7")], 1, False),
]


@pytest.mark.parametrize(("kind", "left", "right", "filler", "pairs", "different", "helps"), VALUES)
def test_no_type_or_collation_hides_a_difference(
    project, new_database, kind, left, right, filler, pairs, different, helps
):
    statements = [
        statement
        for side, (name, declared) in enumerate([("a", left), ("b", right)])
        for statement in table(
            name,
            f"id int primary key, v {declared}",
            f"{{n}}, {filler}",
            *(f"{900 + at}, {pair[side]}" for at, pair in enumerate(pairs)),
        )
    ]
    database(project, new_database, kind, *statements)
    (result, travelled), *_ = both_ways(project, (SIDES, "Match"), (f"{QUERIES}\nKey: id", "Match"), (QUERIES, "Match"))
    assert result.comparison == Counts(200 + len(pairs), 200 + len(pairs), 0, 0, different)
    assert travelled <= 2 * len(pairs) if helps else travelled is None


KEYED = f"{SIDES}\nKey: k"
# Rows of each side, Input, Expected, Tolerance, a part of Actual Results, and how many rows travel.
ROWS = [
    (["'x', 1"] * 2, ["'x', 1"] * 2, KEYED, "Match", "", "1 key repeated in the target", 4),
    (["'x', 1", "'x', 2"], ["'x', 1"], KEYED, "Match", "", "1 key repeated in the source", 3),
    (["null, 1"], ["null, 1"], KEYED, "Match", "", "201 rows match", 0),
    (["null, 1"], ["null, 2"], KEYED, "Match", "", "1 different (v: 1) of 201", 2),
    (["null, 1"] * 2, ["null, 1"] * 2, KEYED, "Match", "", "1 key repeated", 4),
    (["'x', 1", "'X', 1"], ["'x', 1", "'X', 1"], KEYED, "Match", "", "202 rows match", 0),
    (["'x', 1", "'X', 1"], ["'x', 1", "'X', 1"], f"{KEYED}\nOptions: ignore case", "Match", "", "repeated", None),
    (["'x', 1", "'x ', 1"], ["'x', 1", "'x ', 1"], f"{KEYED}\nOptions: trim", "Match", "", "repeated", None),
    (["'', 1", "null, 1"], ["'', 1", "null, 1"], f"{KEYED}\nOptions: empty is null", "Match", "", "repeated", None),
    (["'x', 0"], ["'X', 0"], f"{SIDES}\nKey: v\nOptions: ignore case", "Match", "", "201 rows match", 2),
    (["'x', 1"] * 3, ["'x', 1"], SIDES, "Match", "", "2 missing of 203", 2),
    (["'x', 1"], ["'x', 1"] * 150, SIDES, "Match", "", "149 extra of 201", 149),
    (["'x', 1"], ["'x', 1"] * 150, SIDES, "All source rows are in target", "", "found among 350", 149),
    (["'x', 1", "'x', 2"], ["'x', 2", "'x', 3"], SIDES, "Match", "v: 1", "202 rows match", None),
    (["'x', 1"], ["'x', 2"], KEYED, "Match", "v: 1", "201 rows match, 1 within tolerance", 2),
    (["'x', 1"], ["'x', 2"], KEYED, "Match", "0.5% of rows", "(allowed: 0.5% of rows)", 2),
    (["'x', 1"], ["'x', 2"], f"{KEYED}\nIgnore: v", "Match", "", "201 rows match", 0),
    (["'x', 1"], [], KEYED, "Match\nCounts match\nColumns match", "", "Source 201 rows, target 200", 1),
    (["'x', 1"], ["'x', 1"], KEYED, "Match\nLooks right to the product owner", "", "201 rows of 2 columns", None),
    (["'x', 1"], ["'x', 1"], f"{SIDES}\nKey: nothing", "Match", "", "no column 'nothing'", None),
    ([], [], "Source: select k, v, 1 n from a\nTarget: b\nKey: k", "Match", "", "only in the source: n", 0),
    ([], [], "Source: select v, v from a -- twice\nTarget: select v, v + 0 from b", "Match", "", "200 rows match", 0),
    ([], [], "Source: with x as (from_a) select * from x order by v\nTarget: b", "Match", "", "200 rows match", 0),
    ([], [], "Source: select k, w from a\nTarget: b", "Match", "", '"w"', None),
    ([], [], "Source: select * from a where v < 9\nTarget: b", "Match", "", "192 extra of 8", None),
    (["'x', 1"], [], f"Setup: delete from a where k = 'x'\n{KEYED}\nOptions: rollback", "Match", "", "200 rows", None),
    ([], [], f"Setup: begin\nSetup: delete from a where v = 1\n{KEYED}", "Match", "", "1 extra of 199", None),
]


@pytest.mark.parametrize(("left", "right", "lines", "expected", "tolerance", "said", "travels"), ROWS)
def test_keys_repeats_and_tolerances(project, new_database, left, right, lines, expected, tolerance, said, travels):
    columns = "k text collate blind, v int"
    tables = *table("a", columns, "'k{n}', {n}", *left), *table("b", columns, "'k{n}', {n}", *right)
    database(project, new_database, "postgres", *tables, writable="Setup" in lines)
    [(result, travelled)] = both_ways(project, (lines.replace("from_a", "select * from a"), expected, tolerance))
    assert said in result.actual
    assert travelled == travels


def test_a_key_that_does_not_cover_an_inheriting_table_is_not_trusted(project, new_database):
    statements = [
        statement
        for name in "ab"
        for statement in (
            *table(name, "id int primary key", "{n}"),
            f"create table more_{name} () inherits ({name})",
            f"insert into more_{name} values (1)",
        )
    ]
    database(project, new_database, "postgres", *statements)
    [(result, travelled)] = both_ways(project, (SIDES, "Match"))
    assert "1 key repeated in the source" in result.actual
    assert travelled == 4


@pytest.mark.parametrize(("charset", "travels"), [("utf8mb4", 2), ("latin1", None)])
def test_mariadb_joins_only_through_both_indexes(project, new_database, charset, travels):
    left = table("a", "k varchar(9) primary key, v int", "'k{n}', {n}", "'x', 1")
    right = table("b", f"k varchar(9) charset {charset} primary key, v int", "'k{n}', {n}", "'X', 1")
    database(project, new_database, "mariadb", *left, *right)
    [(result, travelled)] = both_ways(project, (SIDES, "Match"))
    assert (result.comparison, travelled) == (Counts(201, 201, 1, 1, 0), travels)


def test_a_primary_key_that_is_invisible_pairs_nothing(project, new_database):
    columns = "v int, id int auto_increment invisible primary key"
    database(project, new_database, "mariadb", *table("a", columns, "{n}", "900"), *table("b", columns, "{n}"))
    [(result, travelled)] = both_ways(project, (SIDES, "Match"))
    assert (result.comparison, travelled) == (Counts(201, 200, 1, 0, 0), None)


def test_text_that_is_read_as_numbers_travels_whole(project, new_database):
    # Only the identical rows show that the comma is a decimal mark.
    left = table("a", "id int primary key, v text", "{n}, '1'", "900, '2,5'", "901, '1,500'")
    right = table("b", "id int primary key, v text", "{n}, '1'", "900, '2,5'", "901, '1,501'")
    database(project, new_database, "postgres", *left, *right)
    [(result, travelled)] = both_ways(project, (SIDES, "Match", "v: 0.01"))
    assert (result.verdict, travelled) == ("Pass", None)


def test_the_first_rows_and_not_the_rest_tell_what_text_looks_like(project, new_database):
    left = table("a", "id int primary key, v text", "{n}, 'n/a'", "900, '1.50'")
    right = table("b", "id int primary key, v text", "{n}, 'n/a'", "900, '1.51'")
    database(project, new_database, "postgres", *left, *right)
    [(result, travelled)] = both_ways(project, (SIDES, "Match", "0.05"))
    assert (result.verdict, travelled) == ("Fail", 2)


def test_rows_that_change_after_the_first_were_read_are_counted_once(project, new_database, monkeypatch):
    tables = *table("a", "id int primary key", "{n}"), *table("b", "id int primary key", "{n}")
    url, query = database(project, new_database, "postgres", *tables), Session.query

    def after_a_load(session, sql, *more, **how):
        if "full join" in sql:
            servers.execute(url, "insert into a values (900), (901)", "insert into b values (900)")
        return query(session, sql, *more, **how)

    monkeypatch.setattr(Session, "query", after_a_load)
    (result,) = project.run((SIDES, "Match"))
    assert result.comparison == Counts(202, 201, 1, 0, 0)
