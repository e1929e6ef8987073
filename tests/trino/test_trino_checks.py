"""Ordinary checks, refusals and a time-out, on a real cluster."""

import time

import pytest

NATION = "tpch.tiny.nation"


@pytest.mark.parametrize(
    ("subject", "expected", "verdict"),
    [
        (f"select count(*) from {NATION};", "25", "Pass"),
        (f"select count(*) from {NATION}", "24", "Fail"),
        (f"select name from {NATION} where name like 'GERM%'", "GERMANY", "Pass"),
        (f"select * from {NATION} where regionkey > 4", "No rows selected", "Pass"),
        (f"select * from {NATION} where regionkey = 4", "No rows selected", "Fail"),
        (f"Table: {NATION}", "25 rows\nnationkey is unique\nregionkey between 0 and 4", "Pass"),
        (f"Table: {NATION}", "regionkey is unique", "Fail"),
        (f"Table: {NATION}", "regionkey exists in tpch.tiny.region.regionkey", "Pass"),
        (f"Table: {NATION}", "has columns nationkey, name", "Pass"),
        (f"Source: {NATION}\nTarget: tpch.sf1.nation", "Columns match", "Pass"),
        (f"Source: {NATION}\nTarget: tpch.tiny.region", "Counts match", "Fail"),
        ("Table: no_such_table", "Does not exist", "Pass"),
        ("select count(*) from no_such_table", "0", "Error"),
        ("SQL: select decimal '12345678901234567890.123456789'", "12345678901234567890.123456789", "Pass"),
        ("select 9007199254740993", "9007199254740992", "Fail"),
        ("select cast('ab' as char(5))", '"ab"', "Pass"),
        ("SQL: select date '2026-03-01'", "2026-03-01", "Pass"),
        ("SQL: select timestamp '2026-03-01 10:00:00 Europe/Berlin'", "2026-03-01 09:00:00", "Pass"),
        ("select cast(null as integer)", "0", "Fail"),
        ("select 1 / 0", "Fails", "Pass"),
    ],
)
def test_checks(cluster, project, subject, expected, verdict):
    project.settings(target=cluster.url())
    (result,) = project.run((subject, expected))
    assert result.verdict == verdict, result.actual


@pytest.mark.parametrize(
    "statement",
    [
        "insert into kept values 2",
        "drop table kept",
        "create table made as select 1 n",
        "alter table kept rename to made",
        "explain analyze insert into kept values 2",
        "commit; insert into kept values 2",
    ],
)
def test_a_read_only_connection_refuses_writes(cluster, project, statement):
    cluster.execute("drop table if exists made", "drop table if exists kept", "create table kept as select 1 n")
    project.settings(target=cluster.url())
    (result,) = project.run((f"SQL: {statement}", "Succeeds"))
    assert result.verdict == "Error"
    assert "writable = true" in result.actual
    assert cluster.execute("select n from kept") == [[1]]
    assert cluster.execute("show tables like 'made'") == []


def test_a_writable_connection_takes_fixtures(cluster, project):
    project.settings(target=cluster.url(), writable=True)
    project.file("mock.csv", "id,name,amount,day\n1,O'Neil,1.50,2026-03-01\n2,,2.25,2026-03-02\n")
    create = "create table mock (id integer, name varchar, amount decimal(9, 2), day date)"
    (result,) = project.run((f"Setup: {create}\nLoad: mock.csv into mock\nSQL: select sum(amount) from mock", "3.75"))
    assert result.verdict == "Pass", result.actual
    assert cluster.execute("select id, name from mock order by id") == [[1, "O'Neil"], [2, None]]


def test_a_time_out_stops_the_query_on_the_cluster(cluster, project):
    project.settings(target=cluster.url("impatient"))
    endless = "select max(comment) from tpch.sf100000.lineitem"
    slow, after = project.run((f"Timeout: 3 s\nSQL: {endless}", "not null"), ("select 1", "1"), parallel=1)
    assert (slow.verdict, after.verdict) == ("Error", "Pass")
    assert "3 s" in slow.actual
    states = "select state from system.runtime.queries where user = 'impatient' and query like '%sf100000%'"
    give_up = time.monotonic() + 30
    while cluster.execute(states) != [["FAILED"]]:
        assert time.monotonic() < give_up, cluster.execute(states)
        time.sleep(0.5)
