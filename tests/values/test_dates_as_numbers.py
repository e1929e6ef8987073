"""A warehouse often keeps a date as a whole number."""


def test_a_whole_number_meets_a_date(project, new_database, database_kind):
    fill = ["create table sales (day_key integer)", "insert into sales values (20251231), (20260102)"]
    project.settings(target=new_database(database_kind, *fill))
    days = "(local): select date '2025-12-31' day_key union all select date '2026-01-0{}'"
    table = [
        ("select max(day_key) from sales", "2026-01-02", "Pass"),
        ("select max(day_key) from sales", "2026-01-03", "Fail"),
        ("Table: sales", "day_key <> 2026-01-02", "Fail"),
        ("Table: sales", "day_key <> 2026-01-03", "Pass"),
        ("select count(*) from sales", "<> 2026-01-03", "Review"),
        ("Table: sales", "day_key >= 2025-12-31", "Pass"),
        ("Table: sales", "day_key < 2026-01-01", "Fail"),
        (f"Source {days.format(2)}\nTarget: sales", "Match", "Pass"),
        (f"Source {days.format(3)}\nTarget: sales", "Match", "Fail"),
    ]
    results = project.run(*(row[:2] for row in table))
    assert not [(row, r.verdict, r.actual) for row, r in zip(table, results, strict=True) if r.verdict != row[2]]
