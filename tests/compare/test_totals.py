"""Counts, sums and grouped figures."""

from tests.compare.sides import Side, check, counts, match, rows


def count(number):
    return Side(f"select count(*) n from range({number})", "duckdb")


def plain(number):
    return Side(f"select 'x' a, 'y' b from range({number})", "duckdb")


def total(outputs):
    return Side(f"select {outputs}", "duckdb")


def grouped(*data):
    return Side(f"select land, sum(n) n from ({rows('land n:i', *data).text}) group by land", "duckdb")


def test_counts_match(run):
    two = rows("a", "x", "y")
    pairs = [
        (plain(500), plain(500), "", "Pass", "Source 500 rows, target 500 rows"),
        (plain(500), count(500), "", "Pass", "Source 500 rows, target 500 rows"),
        (count(4), count(3), "", "Fail", "Source 4, target 3"),
        (count(400), count(3), "5 rows", "Fail", "Source 400, target 3, variance -397 (99.2%)"),
        (count(7), count(3), "5 rows", "Pass", "Source 7, target 3, variance -4 (57.1%)"),
        (plain(200), count(190), "5%", "Pass", "variance -10 (5.0%)"),
        (plain(0), count(0), "", "Review", "proves nothing"),
        (count(0), count(0), "", "Review", "proves nothing"),
        (rows("n:i", 500), rows("n:i", 499), "", "Review", "may be a count"),
        (rows("n:i", 500), count(500), "", "Pass", "500"),
        (rows("n:i", 0), rows("n:i", 0), "", "Review", ""),
        (grouped(("x", 9)), plain(7), "", "Review", "figures"),
        (rows("a:i b", (7, "x")), rows("a:i b", (8, "y")), "", "Pass", ""),
        (rows("n:i", 2), two, "", "Pass", ""),
        (rows("n:i", 3), two, "", "Fail", ""),
        (rows("n:n", 2.5), two, "", "Fail", ""),
        (count(2), rows("a:i b:i", (2, 2)), "", "Fail", ""),
    ]
    table = [(match(*sides, expected="Counts match", tolerance=text), verdict) for *sides, text, verdict, _ in pairs]
    empty = [(match(side(0), side(0), expected="Counts match\nmay be empty"), "Pass") for side in (plain, count)]
    *results, _, both_zero = check(run, table + empty)
    assert not [
        (words, each.actual) for (*_, words), each in zip(pairs, results, strict=True) if words not in each.actual
    ]
    assert "Source 0, target 0" in both_zero.actual


def test_zeros_and_totals(run):
    table = [
        (match(rows("n:i"), rows("n:i", 5)), "Fail"),
        (match(rows("n:i", 0, 5), rows("n:i", 0, 5)), "Pass"),
        (match(rows("n:i", 0), rows("n:i", 1), tolerance="1"), "Pass"),
        (match(rows("n:i", 1), rows("n:i", 0), tolerance="1"), "Pass"),
        (match(total("sum(100) n"), count(101), tolerance="5 rows"), "Fail"),
    ]
    check(run, table)


def test_one_row_of_totals_is_not_excused_as_one_offending_row(run):
    case = match(*(total(f"sum(4) n, sum({each}) total") for each in (1000, 77)), tolerance="5 rows")
    [result], [masked] = run(case), run(case, settings='mask = ["total"]')
    assert (result.verdict, result.actual.splitlines()[0]) == (
        "Fail",
        "n: source 4, target 4; total differs: source 1000, target 77",
    )
    assert [each.title for each in result.tables] == ["Rows that differ"]
    assert "77" not in masked.actual


def test_grouped_figures_are_compared_by_group_and_shown_when_within_tolerance(run):
    source, targets = grouped(("DE", 100), ("FR", 50)), [[("DE", 110), ("FR", 50)], [("DE", 111), ("IT", 50)]]
    passed, failed = run(*(match(source, grouped(*each), expected="Counts match", tolerance="10%") for each in targets))
    assert (passed.verdict, passed.actual) == ("Pass", "2 rows match, 1 within tolerance")
    assert passed.tables[0].rows == (
        ("Within tolerance", "DE", "100", "110", "+10 (10.0%)"),
        ("Equal", "FR", "50", "50", "0"),
    )
    assert counts(failed) == (1, 1, 1)
