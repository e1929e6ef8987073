"""A write or a trace passes only for the reason that Expected gives."""

import pytest

TABLE = ("create table bin (id integer primary key, label varchar(40) not null)", "insert into bin values (1, 'a')")
UPSERT = "insert into bin values (1, 'b') on conflict (id) do update set label = 'b'"
MERGE = "merge into bin using (select 1 as id) s on s.id = bin.id when matched then delete"


@pytest.mark.parametrize(
    ("statement", "expected", "verdict"),
    [
        ("delete from bin", "1 row inserted", "Review"),
        ("update bin set label = 'deleted'", "1 row deleted", "Review"),
        ("insert into bin values (2, 'b')", "1 row updated", "Review"),
        (UPSERT, "1 row inserted", "Review"),
        (UPSERT, "1 row affected", "Pass"),
        (MERGE, "1 row deleted", "Pass"),
        (MERGE + " when not matched then insert values (1, 'c')", "1 row inserted", "Review"),
        ("with one as (select 1 as id) delete from bin where id in (select id from one)", "1 row deleted", "Pass"),
        ("insert into bin select id + 1, replace(label, 'a', 'b') from bin", "1 row inserted", "Pass"),
        ("update bin set label = 'b'", "2 rows updated", "Fail"),
        ("insert into bin values (1, 'b')", "Duplicate key error", "Pass"),
        ("insert into bin values (2, null)", "Not null violation", "Pass"),
        ("insert into bin values (2, null)", "Foreign key violation", "Fail"),
        ("insert into bin values (2, null)", 'Error contains "null"', "Pass"),
        (
            "insert into bin select label::int, 'b' from (select 'duplicate key' as label) s",
            "Duplicate key error",
            "Review",
        ),
    ],
)
def test_a_write(project, new_database, statement, expected, verdict):
    project.settings(writable=True, target=new_database("postgres", *TABLE))
    assert project.run((f"SQL: {statement}", expected))[0].verdict == verdict


@pytest.mark.parametrize(
    ("counts", "expected", "verdict"),
    [
        ((3, 3, 2), "Reaches Mart", "Review"),
        ((2, 1, 2), "Reaches Mart", "Review"),
        ((3, 3, 2), "Reaches Staging", "Pass"),
        ((1, 3, 2), "Reaches Mart", "Pass"),
        ((2, 2, 0), "Reaches Mart", "Fail"),
        ((2, 2, 0), "Dropped at Mart", "Pass"),
        ((2, 1, 0), "Dropped at Mart", "Review"),
    ],
)
def test_a_trace_of_several_records(project, counts, expected, verdict):
    stages = [["Stage", "Input"]]
    for name, count in zip(("Feed", "Staging", "Mart"), counts, strict=True):
        project.file(f"{name}.csv", "id,shop\n9,Oslo\n" + "".join(f"{at},Bergen\n" for at in range(count)))
        stages.append([name, f"File: {name}.csv"])
    assert project.run(("Trace: shop = 'Bergen'", expected), sheets={"Stages": stages})[0].verdict == verdict
