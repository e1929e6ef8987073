"""An accepted Fail stays accepted only while it is no larger than when it was given its defect."""

import pytest

import xltest
from tests.history.desk import PASSING, record_of

KEPT = "create table kept as select * from items; update items set price = -price where id < 3"
WORSE, BETTER = "update items set price = -20 where id = 3", "update items set price = 45 where id = 2"
SIDES = "Source: select {0} from kept{1}\nTarget: select {0} from items where price > 0{1}"


def judged(old, new):
    broke = [change.shift for change in xltest.diff(old, new)]
    return xltest.status(new, accept="DW-1").exit_code, broke


@pytest.mark.parametrize(
    "row",
    [
        ("select * from items where price < 0", "No rows"),
        ("select count(*) from items where price < 0", "0"),
        ("select * from items where price > 0", "3 rows"),
        ("select sum(price) from items", ">= 100"),
        ("Table: items", "price > 0"),
        ("select count(*) as bad, 1 as one from items where price < 0", "bad = 0"),
        ("Source: kept\nTarget: items\nKey: id", "Match"),
        (SIDES.format("*", ""), "Counts match"),
        ("Source: select sum(price) from kept\nTarget: select sum(price) from items", "Match"),
        (SIDES.format("1 k, sum(price) s", " group by 1").replace(" where price > 0", ""), "Match"),
        ("For each: Ids\nSQL: select price from items where id = ${id}", "> 0"),
    ],
)
@pytest.mark.parametrize(("change", "grown"), [(WORSE, True), (BETTER, False)])
def test_a_fail_that_grows_is_refused_and_broke(desk, row, change, grown):
    desk.sql(KEPT)
    given = desk.type(desk.copy(row, PASSING, Ids=[["id"], [1], [2], [3]]), 1, Defect="DW-1")
    desk.sql(change)
    assert judged(given, desk.run(given).copy) == ((1, ["Broke"]) if grown else (0, []))


def test_it_stays_grown_through_later_runs_until_it_has_a_new_defect(desk):
    desk.sql(KEPT)
    first = desk.copy(("Table: items", "price > 0\nid < 4", "", "DW-1"), PASSING)
    desk.sql("update items set id = 9 where id = 3")
    report = desk.run(baseline=first)
    assert [change.shift for change in report.run.changes] == ["Broke"]
    later = desk.run(report.copy).copy
    assert judged(report.copy, later) == (1, [])
    assert xltest.status(desk.type(later, 1, Defect="DW-1, DW-2"), accept="DW-1,DW-2").passed


def test_a_masked_value_cannot_be_worked_out_from_its_size(desk):
    desk.settings('mask = ["price"]')
    first = desk.copy(("select max(price) * 1001 from items", "0", "", "DW-1"), PASSING)
    assert "120120" not in record_of(first)
    assert judged(first, desk.run(first).copy) == (0, [])
    desk.sql("update items set price = 500")
    assert judged(first, desk.run(first).copy) == (1, ["Broke"])
