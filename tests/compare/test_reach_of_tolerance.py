"""A tolerance never excuses every row, or an ID that it does not name."""

import pytest

from tests.pushdown.both_ways import both_ways


@pytest.mark.parametrize(
    ("target", "tolerance", "verdict"),
    [("1,x\n2,x\n", "2 rows", "Review"), ("1,a\n2,x\n", "1 row", "Pass"), ("1,a\n2,b\n", "9 rows", "Pass")],
)
def test_rows_in_a_comparison(project, target, tolerance, verdict):
    project.file("a.csv", "k,v\n1,a\n2,b\n")
    project.file("b.csv", "k,v\n" + target)
    [result] = project.run(("Source: a.csv\nTarget: b.csv\nKey: k", "Match", tolerance))
    assert result.verdict == verdict
    assert ("whatever the data" in result.actual) == (verdict == "Review")


def test_rows_in_a_column_rule(project):
    project.file("a.csv", "k,v\n1,a\n2,a\n3,a\n")
    rules = [("k > 5", "3 rows"), ("k > 2", "2 rows"), ("v is unique", "2 rows"), ("k > 5", "2 rows")]
    found = project.run(*(("File: a.csv", *rule) for rule in rules))
    assert [each.verdict for each in found] == ["Review", "Pass", "Review", "Fail"]


def test_exists_in_needs_values(project, new_database, database_kind):
    rows = ", ".join(f"({n}, null, {n if n == 150 else 'null'}, {-1 if n < 3 else 'null'})" for n in range(1, 151))
    table = "create table t (id int primary key, unset int, late int, lost int)"
    project.settings(target=new_database(database_kind, table, f"insert into t values {rows}"))
    found = both_ways(
        project,
        ("Table: t", "unset exists in t.id"),
        ("Table: t", "unset exists in t.id\nmay be empty"),
        ("Table: t", "late exists in t.id"),
        ("Table: t", "lost exists in t.id", "2 rows"),
        ("Table: t", "lost exists in t.id", "1 row"),
    )
    assert [result.verdict for result, _ in found] == ["Review", "Pass", "Pass", "Review", "Fail"]


def test_a_plain_tolerance_leaves_ids_alone(project, new_database):
    project.settings(source=new_database("sqlite"), target=new_database("sqlite"))
    ids = ["buyer_id", "BuyerID", "empno", "acct_nbr", "partkey", "zip", "id_cliente", "customer", "tax_code2"]
    figures = ["qty", "amount_paid", "prepaid", "num_orders", "count_id", "id_count", "num", "takings"]

    def sides(name):
        return f"Source: select 'a' k, 5000 {name}\nTarget: select 'a' k, 5001 {name}\nKey: k"

    found = project.run(*((sides(name), "Match", "1%") for name in ids + figures))
    assert [each.verdict for each in found] == ["Fail"] * len(ids) + ["Pass"] * len(figures)
    assert "write 'buyer_id: 1%'" in found[0].actual
    found = project.run(
        (sides("buyer_id"), "Match", "buyer_id: 1%"),
        ("select 5001 buyer_id, 99 qty", "buyer_id = 5000\nqty = 100", "2"),
        ("select 5000 buyer_id, 99 qty", "buyer_id = 5000\nqty = 100", "2"),
        ("select 5001 buyer_id", "5000", "2"),
    )
    assert [each.verdict for each in found] == ["Pass", "Fail", "Pass", "Fail"]
