"""Comparisons that the cluster can do itself: within one catalog, and across its connectors."""

import pytest

from tests import servers
from tests.benchmarks.lab import compared
from tests.benchmarks.timing import once
from tests.pushdown.both_ways import both_ways
from xltest.model.results import Counts

# The same ten rows are planted at either scale, so only the number of identical rows grows.
PLANTED = """
    select orderkey, partkey, suppkey, linenumber, quantity,
        if(linenumber = 1 and orderkey in (4, 5, 6), extendedprice + 0.01, extendedprice) as extendedprice,
        discount, tax, returnflag, linestatus,
        if(linenumber = 1 and orderkey = 7, null, shipdate) as shipdate,
        commitdate, receiptdate, shipinstruct,
        if(linenumber = 1 and orderkey = 32, lower(shipmode), shipmode) as shipmode,
        comment
    from {lineitem} where not (linenumber = 1 and orderkey in (1, 2, 3))
    union all
    select orderkey + 8, partkey, suppkey, linenumber, quantity, extendedprice, discount, tax, returnflag, linestatus,
        shipdate, commitdate, receiptdate, shipinstruct, shipmode, comment
    from {lineitem} where linenumber = 1 and orderkey in (1, 2) -- TPC-H leaves the keys 8 to 31 free.
"""
KEY = "Key: orderkey, linenumber"


def lineitem_sides(cluster, schema):
    lineitem, copy = f'tpch."{schema}".lineitem', f"lineitem_{schema.replace('.', '_')}"
    cluster.execute(f"create table if not exists {copy} as {PLANTED.format(lineitem=lineitem)}")
    return f"Source: {lineitem}\nTarget: {copy}"


@pytest.mark.parametrize(("key", "counts"), [(KEY, (3, 2, 5)), ("", (8, 7, 0))], ids=["keyed", "no key"])
def test_lineitem_against_a_copy(cluster, project, key, counts):
    user = "keyed" if key else "keyless"
    project.settings(target=cluster.url(user))
    (result,) = project.run((f"{lineitem_sides(cluster, 'tiny')}\n{key}", "Match"))
    assert result.verdict == "Fail", result.actual
    assert result.comparison == Counts(60_175, 60_174, *counts)
    assert cluster.rows_sent_to(user) < 1000


def test_postgres_against_mariadb_through_the_connectors(cluster, behind_trino, project):
    create = "create table customers (id integer primary key, name varchar(20), balance decimal(12, 2), born date)"
    same = "(1, 'Zoë', 10.50, '1990-01-31'), (2, null, null, null), "
    same += ", ".join(f"({-number}, 'Same', {number}, null)" for number in range(200))
    source = "(3, 'ann', 1, null), (4, 'Bo', 1, null), (5, 'Cy', 0.01, null), (6, '', 1, null), (7, 'Gone', 1, null)"
    target = "(3, 'ANN', 1, null), (4, 'Bo ', 1, null), (5, 'Cy', 0.02, null), (6, null, 1, null), (8, 'New', 1, null)"
    for kind, rows in (("postgres", source), ("mariadb", target)):
        servers.execute(behind_trino[kind], create, f"insert into customers values {same}, {rows}")
    left, right = "postgres.public.customers", f"mariadb.{behind_trino['mariadb'].rpartition('/')[2]}.customers"
    project.settings(target=cluster.url())
    (whole, whole_rows), (alike, alike_rows), (rule, rule_rows) = both_ways(
        project,
        (f"Source: {left}\nTarget: {right}\nKey: id", "Match"),
        (f"Source: select * from {left} where id < 3\nTarget: select * from {right} where id < 3\nKey: id", "Match"),
        (f"Table: {left}", f"name exists in {right}.name"),
    )
    assert (whole.verdict, whole.comparison) == ("Fail", Counts(207, 207, 1, 1, 4)), whole.actual
    assert (alike.verdict, alike.comparison) == ("Pass", Counts(202, 202, 0, 0, 0)), alike.actual
    assert "4 of 207 rows with no match" in rule.actual
    assert (whole_rows, alike_rows, rule_rows) == (10, 0, 4)


# A value of the source and one of the target, all in one row. Five differ.
NEARLY = {
    "padded": ("cast('a' as char(3))", "'a '"),
    "chars": ("cast('a' as char(3))", "cast('a' as char(5))"),
    "whole": ("9007199254740993", "decimal '9007199254740992.00'"),
    "zero": ("-0e0", "0e0"),
    "nan": ("nan()", "nan()"),
    "fine": ("timestamp '2026-01-01 00:00:00.000000001'", "timestamp '2026-01-01 00:00:00'"),
    "zoned": ("timestamp '2026-01-01 10:00:00 Europe/Berlin'", "timestamp '2026-01-01 09:00:00 UTC'"),
    "doc": ("json '[1]'", "json '[2]'"),
    "bytes": ("x'00ff'", "x'00fe'"),
}


def test_types_come_out_the_same_with_and_without(cluster, project):
    source, target = (
        "select n, "
        + ", ".join(f"if(n = {at}, {both[side]}) {name.title()}" for at, (name, both) in enumerate(NEARLY.items(), 1))
        + ", n + 1 from unnest(sequence(1, 200)) numbers(n)"
        for side in (0, 1)
    )
    project.settings(target=cluster.url())
    sides = f"Source: {source}\nTarget: {target}"
    found = both_ways(project, (f"{sides}\nKey: n", "Match"), (sides, "Match"))
    assert [(result.comparison, rows) for result, rows in found] == [
        (Counts(200, 200, 0, 0, 5), 10),
        (Counts(200, 200, 5, 5, 0), 10),
    ]


def test_column_rules_come_out_the_same_with_and_without(cluster, project):
    rules = [
        "custkey is unique\nname is not null\nnationkey exists in tpch.tiny.nation.nationkey",
        "Values from 1 to 1500 populated against every row in the custkey column",
        "acctbal between -990 and 9999.99\nmktsegment in (AUTOMOBILE, BUILDING, FURNITURE, HOUSEHOLD, MACHINERY)",
        "acctbal is unique",
    ]
    cluster.execute("create table days as select orderdate from tpch.tiny.orders where orderkey < 1000")
    project.settings(target=cluster.url())
    dated = ("Table: days", "orderdate >= 1992-01-01\nlatest orderdate within 1 day")
    found = both_ways(project, *(("Table: tpch.tiny.customer", lines) for lines in rules), dated)
    assert [result.verdict for result, _ in found] == ["Pass", "Pass", "Fail", "Fail", "Fail"]
    assert all(rows < 10 for _, rows in found)


def test_rows_fetched_and_memory_do_not_grow_with_the_table(cluster, project):
    def cost(schema, user):
        project.settings(target=cluster.url(user))
        project.cases((f"{lineitem_sides(cluster, schema)}\n{KEY}", "Match"))
        measured = once(compared(project.folder, [(3, 2, 5)]))
        rows = cluster.rows_sent_to(user)
        print(f"lineitem {schema}: {rows} rows fetched, {measured.megabytes:.0f} MB, {measured.seconds:.1f} s")
        return rows, measured.megabytes

    small_rows, small_megabytes = cost("tiny", "small")
    assert 15 <= small_rows < 1000  # Of 120,349. The differing rows do have to travel.
    large_rows, large_megabytes = cost("sf0.1", "large")
    assert large_rows == small_rows
    assert large_megabytes < small_megabytes + 20
