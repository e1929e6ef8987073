"""Which rows and which columns are held against each other."""

import pytest

from tests.compare.sides import Side, check, counts, long, match, rows

SHOP = rows("id:i land takings:n", (1, "FR", 100), (2, "FR", 200), (3, "DE", 300), (4, "ES", 400))
COPY = rows("ID:i Land Takings:n", (1, "FR", "100.0"), (2, "FR", 210), (3, "DE", 300), (5, "IT", 500))


def test_rows_pair_by_key_or_by_all_their_values(run):
    def side(text):
        return rows("k:i v", *(tuple(None if c == "_" else c for c in row) for row in text.split()))

    pairs = [
        ("1a 2b", "2b 1a", "", "Pass", (0, 0, 0)),
        ("1a 2b", "1a 2b 2b", "", "Fail", (0, 1, 0)),
        ("1a 1a 1a 2b", "1a 2b 2b 2b", "", "Fail", (2, 2, 0)),
        ("1a 1a", "1a 1a", "", "Pass", (0, 0, 0)),
        ("1a 1a", "1a 1a", "k", "Fail", (0, 0, 0)),
        ("1b", "1a 1b", "k", "Fail", (0, 1, 0)),
        ("1a 1b 2c", "1a 1c 2d", "k", "Fail", (0, 0, 2)),
        ("1a 2b 2b", "1a", "k", "Fail", (2, 0, 0)),
        ("_a 1b", "1b _a", "k", "Pass", (0, 0, 0)),
        ("_a", "_b", "k", "Fail", (0, 0, 1)),
        ("_a _a", "_a _a", "k", "Fail", (0, 0, 0)),
        ("1_ 1a", "1a 1_", "k, v", "Pass", (0, 0, 0)),
        ("1a 1b", "1a 1c", "k, v", "Fail", (1, 1, 0)),
        ("1a", "", "k", "Fail", (1, 0, 0)),
        ("", "1a", "", "Fail", (0, 1, 0)),
    ]
    table = [
        (match(kept(side(source)), kept(side(target)), key and f"Key: {key}"), (verdict, found))
        for source, target, key, verdict, found in pairs
        for kept in (lambda short: short, long)
    ]
    table.append((match(side(""), side(""), "Key: k"), ("Review", (0, 0, 0))))
    check(run, table, lambda result: (result.verdict, counts(result)))


def test_wide_rows_taken_in_slices_give_the_same_counts(run, monkeypatch):
    for module in ("table.column", "compare.by_key", "compare.without_key"):
        monkeypatch.setattr(f"xltest.{module}.COLUMNS_THAT_SPILL", 1)
    for module in ("table.column", "compare.without_key"):
        monkeypatch.setattr(f"xltest.{module}.CELLS_IN_MEMORY", 4)
    check(run, [(match(SHOP, COPY, "Key: id"), (1, 1, 1)), (match(SHOP, COPY), (2, 2, 0))], counts)


def test_a_repeated_key_fails_whatever_the_tolerance_and_however_it_is_written(run):
    [result] = run(match(rows("k:i", 1), rows("k", "1", "2", "02"), "Key: k", tolerance="9 rows"))
    assert (result.verdict, result.actual.splitlines()[0]) == ("Fail", "1 key repeated in the target (k)")
    assert result.tables[-1].rows == (("02", "2"),)


def test_a_key_with_few_values_does_not_make_the_join_explode(run):
    many = Side("select 1 k, i v from range(200000) r(i)", "duckdb")
    assert run(match(many, many, "Key: k"))[0].actual.startswith("1 key repeated in the source")


def test_tables_pair_by_the_targets_primary_key_and_never_by_position(project, new_database):
    source = new_database(
        "duckdb", f"create table a as {SHOP.text}", "create table c as select 1 cust_no, 'a' FirstName"
    )
    target = new_database(
        "duckdb",
        'create table b ("ID" int primary key, land text, takings decimal(9, 1))',
        f"insert into b {COPY.text}",
        "create table d as select 'a' first_name, 1 id",
    )
    project.settings(source=source, target=target)
    keyed, ignored, mapped, unmapped = project.run(
        *((f"Source: a\nTarget: b\n{line}", "Match") for line in ("", "Ignore: id")),
        *((f"Source: c\nTarget: d\n{line}", "Match") for line in ("Map: cust_no = id", "")),
    )
    assert (counts(keyed), counts(ignored), mapped.actual) == ((1, 1, 1), (2, 2, 0), "1 row matches")
    assert unmapped.verdict == "Fail"
    assert unmapped.actual.startswith("Column only in the source: cust_no\nColumn only in the target: id")


def test_columns_pair_by_name_then_map_then_position(run):
    named = rows("cust_no:i FirstName x", (1, "a", "p")), rows("first_name id:i y", ("a", 1, "q"))
    renamed = rows("id:i old", (1, "x")), rows("id:i new", (1, "y"))
    found = run(
        match(*named, "Ignore: x, y"),
        match(*renamed, "Key: id"),
        match(*renamed, "Ignore: old", "Map: old = new"),
        match(rows("id:i a b", (1, "x", "x")), rows("id:i c", (1, "x"))),
    )
    assert [each.verdict for each in found] == ["Pass", "Fail", "Pass", "Fail"]
    assert found[0].actual == "1 row matches\nPaired by position: cust_no with id"
    assert found[1].actual == "1 different (old / new: 1) of 1 source row\nPaired by position: old with new"
    assert found[3].actual.startswith("Columns only in the source: a, b\nColumn only in the target: c")


def test_what_cannot_be_meant_is_an_error(run):
    figures = rows("id:i weight:n amount:n", (1, 1000, 5)), rows("id:i weight:n amount:n", (1, 1001, 5))
    table = [
        (match(SHOP, COPY, tolerance="1%"), "could cover id, takings"),
        (match(*figures, "Key: id", tolerance="1"), "could cover weight, amount"),
        (match(*figures, "Key: id", tolerance="0.5%"), "could cover weight, amount"),
        (match(SHOP, COPY, tolerance="taking: 1"), "Did you mean 'Takings'"),
        (match(SHOP, COPY, "Key: id", tolerance="id: 1"), "pairs the rows"),
        (match(SHOP, COPY, tolerance="takings: 5 s"), "does not fit"),
        (match(SHOP, COPY, "Key: idd"), "no column 'idd'"),
        (match(SHOP, COPY, "Ignore: lnd"), "no column 'lnd' to ignore"),
        (match(SHOP, COPY, "Map: id = nr"), "no column 'nr' in the target"),
        (match(rows("a_b", 1), rows("b c", (1, 1)), "Map: a_b = b, ab = c"), "Map cannot tell"),
        (match(SHOP, COPY, "Ignore: id, land, takings"), "Every column is ignored, so nothing was compared"),
        (match(SHOP, COPY, expected="Counts match", tolerance="takings: 1"), "names a column"),
    ]
    for result, (_, words) in zip(run(*(case for case, _ in table)), table, strict=True):
        assert result.verdict == "Error" and words in result.actual, result.actual


def test_source_in_target_allows_extra_rows_only(run):
    verdicts = {"ab": "Pass", "ad": "Fail", "aa": "Fail", "": "Review"}
    target = rows("v", *"abc")
    check(
        run,
        [
            (match(rows("v", *v), target, expected="Every source row is in the target"), each)
            for v, each in verdicts.items()
        ],
    )


@pytest.mark.parametrize("lines", ["Map: a = b", "Map: b = a"])
def test_golden_rows(project, new_database, lines):
    project.settings(target=new_database("duckdb"))
    found = project.run(
        ("SQL: select 'x' a where false", "Sheet: Empty\nmay be empty"),
        ("SQL: select 'x' a", "Sheet: Empty"),
        (f"select 'x' b\n{lines}", "Sheet: Golden"),
        sheets={"Empty": [["a"]], "Golden": [["a"], ["x"]]},
    )
    assert [each.verdict for each in found] == ["Pass", "Fail", "Pass"]
