"""Comparisons that the cluster can do itself: within one catalog, and across its connectors."""

import pytest

from tests import servers
from tests.benchmarks.lab import compared
from tests.benchmarks.timing import once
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
    select -orderkey, partkey, suppkey, linenumber, quantity, extendedprice, discount, tax, returnflag, linestatus,
        shipdate, commitdate, receiptdate, shipinstruct, shipmode, comment
    from {lineitem} where linenumber = 1 and orderkey in (1, 2)
"""
KEY = "Key: orderkey, linenumber"


def lineitem_sides(cluster, schema):
    lineitem, copy = f'tpch."{schema}".lineitem', f"lineitem_{schema.replace('.', '_')}"
    cluster.execute(f"create table if not exists {copy} as {PLANTED.format(lineitem=lineitem)}")
    return f"Source: {lineitem}\nTarget: {copy}"


@pytest.mark.parametrize(("key", "counts"), [(KEY, (3, 2, 5)), ("", (8, 7, 0))], ids=["keyed", "no key"])
def test_lineitem_against_a_copy(cluster, project, key, counts):
    project.settings(target=cluster.url())
    (result,) = project.run((f"{lineitem_sides(cluster, 'tiny')}\n{key}", "Match"))
    assert result.verdict == "Fail", result.actual
    assert result.comparison == Counts(60_175, 60_174, *counts)


def test_postgres_against_mariadb_through_the_connectors(cluster, behind_trino, project):
    create = "create table customers (id integer primary key, name varchar(20), balance decimal(12, 2), born date)"
    same = "(1, 'Zoë', 10.50, '1990-01-31'), (2, null, null, null)"
    source = "(3, 'ann', 1, null), (4, 'Bo', 1, null), (5, 'Cy', 0.01, null), (6, '', 1, null), (7, 'Gone', 1, null)"
    target = "(3, 'ANN', 1, null), (4, 'Bo ', 1, null), (5, 'Cy', 0.02, null), (6, null, 1, null), (8, 'New', 1, null)"
    for kind, rows in (("postgres", source), ("mariadb", target)):
        servers.execute(behind_trino[kind], create, f"insert into customers values {same}, {rows}")
    left, right = "postgres.public.customers", f"mariadb.{behind_trino['mariadb'].rpartition('/')[2]}.customers"
    project.settings(target=cluster.url())
    whole, alike = project.run(
        (f"Source: {left}\nTarget: {right}\nKey: id", "Match"),
        (f"Source: select * from {left} where id < 3\nTarget: select * from {right} where id < 3\nKey: id", "Match"),
    )
    assert (whole.verdict, whole.comparison) == ("Fail", Counts(7, 7, 1, 1, 4)), whole.actual
    assert (alike.verdict, alike.comparison) == ("Pass", Counts(2, 2, 0, 0, 0)), alike.actual


def test_rows_fetched_and_memory_do_not_grow_with_the_table(cluster, project):
    def cost(schema, user):
        project.settings(target=cluster.url(user))
        project.cases((f"{lineitem_sides(cluster, schema)}\n{KEY}", "Match"))
        megabytes = once(compared(project.folder, [(3, 2, 5)])).megabytes
        return cluster.rows_sent_to(user), megabytes

    small_rows, small_megabytes = cost("tiny", "small")
    assert 15 <= small_rows < 1000  # Of 120,349. The differing rows do have to travel.
    large_rows, large_megabytes = cost("sf0.1", "large")
    assert large_rows == small_rows
    assert large_megabytes < small_megabytes + 20
