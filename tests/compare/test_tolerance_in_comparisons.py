"""Which differences a Tolerance allows."""

from datetime import time

from tests.compare.sides import Side, check, counts, match, rows
from tests.compare.test_pairing import COPY, SHOP


def test_amounts_and_rows(run):
    tolerances = [
        ("5%", "Fail", 0),
        ("4.99%", "Fail", 1),
        ("takings: 10 above", "Fail", 0),
        ("takings: 10 below", "Fail", 1),
        ("3 rows", "Pass", 1),
        ("2 rows", "Fail", 1),
        ("10; 50% of rows", "Pass", 0),
    ]
    table = [(match(SHOP, COPY, "Key: id", tolerance=text), (verdict, (1, 1, n))) for text, verdict, n in tolerances]
    check(run, table, lambda result: (result.verdict, counts(result)))


def test_a_percentage_of_rows_is_of_the_source_rows(run):
    source = rows("a:i", *range(20))
    verdicts = {2: "Pass", 3: "Fail"}
    check(run, [(match(source, rows("a:i", *range(n, 20)), tolerance="10% of rows"), v) for n, v in verdicts.items()])


def test_without_a_key_the_nearest_are_paired(run):
    pairs = [("1 2", "2 3", (0, 0, 0)), ("10 50 90", "50.5 89.5", (1, 0, 0)), ("10 10 10", "10.5 9.5 12", (1, 1, 0))]
    table = [(match(*(rows("v:n", *side.split()) for side in sides), tolerance="1"), found) for *sides, found in pairs]
    sides = rows("a:n b:n", ("10.001", 5), ("10.002", 7)), rows("a:n b:n", ("10.002", 5), ("10.001", 7))
    results = check(run, [*table, (match(*sides, tolerance="0.01"), (0, 0, 0))], counts)
    assert results[-1].actual == "2 rows match, 2 within tolerance"


def test_amounts_in_text_are_read_but_codes_are_not(run):
    sides = rows("k code amount", ("a", "007", "10.00")), rows("k code amount", ("a", "7", "10,01"))
    codes, amounts = run(match(*sides, "Key: k", tolerance="0.01"), match(*sides, "Ignore: code", tolerance="1%"))
    assert ([row[0] for row in codes.tables[1].rows], amounts.verdict) == (["code"], "Pass")


def test_a_time_covers_only_times(run):
    source = rows("k:i at:s n:i", (1, "2026-03-01 10:00:00", 1), (2, "2026-03-01 10:00:00", 1))
    target = rows("k:i at:s n:i", (1, "2026-03-01 10:00:05", 2), (2, "2026-03-01 10:00:05.000001", 1))
    [result] = run(match(source, target, "Key: k", tolerance="5 s"))
    assert [row[:2] for row in result.tables[1].rows] == [("at", "1"), ("n", "1")]


def two(header, source, target):
    return rows(f"id:i {header}", (1, *source.split())), rows(f"id:i {header}", (1, *target.split()))


def unlike(source, target):
    return (rows(f"id:i v:{each[0]}", (1, each[2:])) for each in (source, target))


def test_which_columns_a_tolerance_covers(run):
    grouped = [Side(f"select 1 id, sum({n}) weight, sum(5) amount group by 1", "duckdb") for n in (1000, 1001)]
    pairs = [
        (two("a:n b:b", "100 t", "101 t"), "1%", "Pass"),
        (two("a:n b:n", "100 5", "101 6"), "1%; a: 1; b: 1", "Pass"),
        (two("a:n b:s", "1 2026-03-01T10:00:00", "1 2026-03-01T10:00:05"), "5 s", "Pass"),
        (two("a:n b", "1 10:00:00", "1 10:00:01"), "5 s", "Fail"),
        (two("a:n b", "1.5 1.5", "1.5 1.6"), "0.01", "Fail"),
        (two("a:n", "100", "100.001"), "0%", "Fail"),
        (two("a:n", "100", "50"), "1", "Fail"),
        (two("a:n", "100", "99.5"), "1 above", "Fail"),
        (two("a:f", "100", "Infinity"), "1%", "Fail"),
        (two("a:f", "Infinity", "100"), "1%", "Fail"),
        (two("a:f", "100", "NaN"), "1", "Fail"),
        (two("a", "2026-03-01T10:00:00", "2026-03-01T10:00:05"), "5 s", "Pass"),
        (two("a", "1.99", "2"), "0.01", "Pass"),
        (two("a", "1.5x", "1.50x"), "0.01", "Fail"),
        (two("a", "7", "007"), "0.01", "Fail"),
        (unlike("i 2", "n 2.01"), "0.01", "Pass"),
        (unlike("t 2.01", "n 2"), "v: 0.01", "Pass"),
        (unlike("b t", "i 0"), "1", "Fail"),
        (unlike("t 2026-03-01T10:00:00", "t 1-MAR-2026 10:00:05"), "5 s", "Pass"),
        (grouped, "1", "Pass"),
        (grouped, "0.5%", "Pass"),
        ((Side("Sheet: A"), Side("Sheet: B")), "1; 1 s", "Pass"),
    ]
    sheets = {name: [["id", "v"], [1, 5 + more], [2, time(10, 0, more)]] for more, name in enumerate("AB")}
    check(run, [(match(*sides, "Key: id", tolerance=text), verdict) for sides, text, verdict in pairs], sheets=sheets)
