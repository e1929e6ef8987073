"""Rows as testers type them, run against a real database."""

import pytest

from tests import servers
from tests.support import Project

ITEMS = """
create table item (id integer unique, name text, band text, price numeric, added date);
insert into item values (1, 'Acme Inc.', 'Negative', -5, '2026-03-02'), (2, 'NULL', '1 to 5', 7, '2026-03-25');
create table options (name text)
"""
COUNT = "select count(*) from item"
FIRST_DAY = "select min(added) from item"
ROWS = [
    # Values
    ("select 'NULL'", "NULL", "Fail"),
    ("""select '"Desk"'""", '"Desk"', "Fail"),
    ("select name from item where id = 2", "NULL", "Fail"),
    ("select name from item where id = 1", "Acme Inc.", "Pass"),
    ("select name from item where id = 1", "Should return Acme Inc.", "Pass"),
    ("select name from item where id = 1", "Should return Acme", "Review"),
    ("select name from item where id = 1", "like 'A_me%'", "Pass"),
    ("select name from item where id = 1", "like '%Inc'", "Fail"),
    ("select band from item where id = 1", "Negative", "Pass"),
    ("select band from item where id = 1", "Positive", "Fail"),
    ("select band from item where id = 2", "1 to 5", "Pass"),
    ("select min(price) from item", "negative", "Pass"),
    ("select min(price) from item", "−5", "Pass"),
    (COUNT, "２", "Pass"),
    ("select name from options where name < ''", "1.\tNo  orphan\trecords", "Pass"),
    ("select 'a b'", 'Should  be  "a  b"', "Fail"),
    ("Table: item", "Id Is Non-Negative", "Pass"),
    (COUNT, "ACTIVE", "Fail"),
    (COUNT, "2 or 3", "Pass"),
    (COUNT, "3+ rows", "Fail"),
    (COUNT, "All 2 records should be loaded", "Pass"),
    ("Table: item", "item.id is unique and not null", "Pass"),
    ("Table: item", "other.id is unique", "Error"),
    # Dates
    (FIRST_DAY, "2 March 2026", "Pass"),
    (FIRST_DAY, "03-Mar-2026", "Fail"),
    (FIRST_DAY, '"02-Mar-2026"', "Fail"),
    (FIRST_DAY, "02/03/2026", "Error"),
    (FIRST_DAY, "02-MAR-26", "Error"),
    (f"{FIRST_DAY}\nOptions: date format=DD/MM/YYYY", "02/03/2026", "Pass"),
    ("Table: item", "added <= 25/03/2026", "Pass"),
    ("Table: item", "added < 25-Mar-2026", "Fail"),
    ("Table: item", "added > 01/02/2026", "Review"),
    # Statements
    ("delete from item where id = 9", "No rows deleted", "Pass"),
    ("delete from item where id = 9", "Query OK, 0 rows affected (0.01 sec)", "Pass"),
    ("insert into item (id) values (1)", 'Error contains "UNIQUE constraint"', "Pass"),
    # Where SQL is
    (f"```sql\n{COUNT}\n```", "2", "Pass"),
    (f'"{COUNT}"', "2", "Pass"),
    (f"SQL> {COUNT};", "2", "Pass"),
    (f"Verify the count using {COUNT}", "2", "Pass"),
    ("File:\xa0a.csv\nOptions:\xa0skip\xa0header=0,\xa0trim", "1 row", "Pass"),
    ("count.sql", "2", "Pass"),
    ("select 'x' where 1", "x", "Pass"),
    ("select 'a' = 'a'", "1", "Pass"),
    ("select name from options", "No rows", "Pass"),
    ("select name from options", "The form opens", "Manual"),
    ("Select name from item", "2 rows", "Pass"),
    ("Select India from Country", "The flag is shown", "Manual"),
    ("Delete from item", "It is no longer listed", "Manual"),
    ("Delete from item", "Succeeds", "Error"),
    ("Drop table here", "It lands on the canvas", "Manual"),
    ("Truncate table item", "Succeeds", "Error"),
    ("Payload: DROP TABLE item;", "The input is refused", "Manual"),
    ("Do not run: DELETE FROM item;", "Succeeds", "Manual"),
    ("Call login(user, password) with valid data", "Succeeds", "Manual"),
    (f"1. {COUNT}\n2. Then do the same with select count(*) from options", "2", "Error"),
    ("Table: item\nwhere id = 1", "2 rows", "Error"),
    # The source's table is empty.
    (f"Run this on the source database: {COUNT}", "0", "Pass"),
    (f"Run in source:\n{COUNT}", "0", "Pass"),
    (f"SQL (source db): {COUNT}", "0", "Pass"),
    (f"Rows that are not in source: {COUNT}", "2", "Pass"),
    (f"Depends on T1\n{COUNT}", "2", "Error"),
    (f"Connection = source\n{COUNT}", "2", "Error"),
    (f"Connection: source; {COUNT}", "2", "Error"),
    ("Source (local): select max(f.code) as zip from 'a.csv' f\nTarget: select '00420' zip", "Match", "Fail"),
    ("Source (local): select code zip from 'a.csv'\nTarget: select 420 zip", "Match", "Pass"),
]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("verdicts"))
    urls = {side: f"sqlite:///{project.folder / side}.db" for side in ("source", "target")}
    servers.execute(urls["source"], "create table item (id integer)")
    servers.execute(urls["target"], *ITEMS.split(";"))
    project.settings(writable=True, **urls)
    project.file("count.sql", COUNT)
    project.file("a.csv", "code\n420\n")
    return dict(zip(ROWS, project.run(*(row[:2] for row in ROWS)), strict=True))


@pytest.mark.parametrize("row", ROWS, ids=" | ".join)
def test_a_row_gets_its_verdict(results, row):
    assert results[row].verdict == row[2], results[row].actual


def test_a_named_constraint_is_told_from_the_others(project, new_database, database_kind):
    tables = "create table p (id int primary key)", "create table c (p int not null, foreign key (p) references p (id))"
    project.settings(writable=True, target=new_database(database_kind, *tables, "insert into p values (1)"))
    broken = {"Duplicate entry error": "p values (1)", "Should fail with a not null violation": "c values (null)"}
    if database_kind != "sqlite":  # It enforces no foreign keys by default.
        broken["Foreign key violation"] = "c values (2)"
    pairs = [(cause, line) for cause in broken for line in broken]
    results = project.run(*((f"insert into {broken[cause]}", line) for cause, line in pairs))
    assert [result.verdict for result in results] == ["Pass" if cause == line else "Fail" for cause, line in pairs]


def test_local_says_how_to_read_a_file(project):
    [result] = project.run(("SQL (local): select * from read_csv('a.csv')", "1 row"))
    assert "from 'in/orders.csv'" in result.actual
