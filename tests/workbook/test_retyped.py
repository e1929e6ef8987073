"""The same cases, typed in the ways that people really do, get the same verdicts."""

from datetime import datetime

import pytest

import xltest
from tests.support import write_workbook

HEADER = ["Test Case ID", "Purpose", "Input", "Expected Result", "Tolerance"]
CASES = [
    (["T1", "Count", "select count(*) from item", 2, ""], "Pass"),
    (["T2", "Price", "SQL: select max(price) from item", 12.5, 0.01], "Fail"),
    (["T3", "Day", "select max(added) from item", datetime(2026, 3, 2), ""], "Pass"),
    (["T4", "Offenders", "select * from item where price < 0", "No rows selected", ""], "Pass"),
    (["T5", "Key", "Table: item", "id is unique\nprice >= 13", ""], "Fail"),
    (["T6", "Prose", "select * from item", "As per the mapping document", ""], "Review"),
    (["T7", "Screen", "Open the item list", "Both items are shown", ""], "Manual"),
]


def each_text(change):
    return lambda rows: [[change(cell) if cell and isinstance(cell, str) else cell for cell in row] for row in rows]


RETYPINGS = {
    "as it is": list,
    "upper case": each_text(str.upper),
    "lower case": each_text(str.lower),
    "stray spaces": each_text(lambda text: f" {text.replace(' ', '  ')} "),
    "non-breaking spaces": each_text(lambda text: text.replace(" ", "\xa0")),
    "numbers and dates as text": lambda rows: [[str(cell).removesuffix(" 00:00:00") for cell in row] for row in rows],
    "a title and a margin": lambda rows: [["Release 4"], [], ["Status", "Draft"], [], *(["", *row] for row in rows)],
    "empty rows": lambda rows: [each for row in rows for each in (row, [])],
}


@pytest.mark.parametrize("retyping", RETYPINGS)
def test_a_retyped_workbook_gives_the_same_verdicts(project, new_database, retyping):
    table = "create table item (id integer, price numeric, added date)"
    url = new_database("sqlite", table, "insert into item values (1, 12.5, '2026-03-01'), (2, 13, '2026-03-02')")
    write_workbook(project.workbook, {"Cases": RETYPINGS[retyping]([HEADER, *(row for row, _ in CASES)])})
    results = xltest.run(project.workbook, db=url).results
    assert [result.verdict for result in results] == [verdict for _, verdict in CASES]
