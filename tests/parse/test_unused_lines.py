"""Every line of a row is used, is certainly harmless, or stops the Pass and is named."""

import random

import pytest

import xltest
from tests.support import write_workbook

TABLES = (
    "create table sale (id int, region text, net int)",
    "insert into sale values (1, 'N', 10), (2, 'S', 20), (3, 'S', 30)",
    "create table copied as select * from sale",
    "create table blank (id int)",
)
JOB = """[jobs.mark]\ncommand = ["PYTHON", "-c", "open('ran', 'w')"]\n[variables]\nzone = "N"\n"""
COUNT = "select count(*) from sale"
TABLE, FILE, SIDES = ("Table: sale", "3 rows"), ("File: sale.csv", "1 row"), ("Source: sale\nTarget: copied", "Match")

ELSEWHERE = [
    *("Database: source", "DB - crm", "Server: uat01", "Schema: archive", "Environment = UAT", "Run on: source"),
    *("1. Connect to the source database", "Log in to source", "Run this on the reporting server:", "On UAT:"),
    *("Source DB:", "Database name: Oracle", "Run against crm", "Use the archive schema", "(on the prod server)"),
]
NARROWING = ["Filter: amount > 100", "id = 999", "Criteria: open orders", "Columns: email", "and status in (7, 8)"]
STATEMENTS = [
    *("USE archive", "use archive", "Use archive", "USE [old data]", "SET search_path TO archive", "set role auditor"),
    *("Set nocount on", "SET TIME ZONE 'UTC'", "set x = 1", "ALTER SESSION SET CURRENT_SCHEMA = HR", "call tidy_up"),
    *("IF @@SERVERNAME = 'X'", "if exists (select 1 from the_log)", "If 1 = 0", "CALL TIDY", "Call tidy()", "exec p 1"),
    *("EXECUTE tidy", "execute dbo.tidy 5", "drop view gone", "LOCK TABLE sale", "declare n int", "selct id from sale"),
]
BESIDE_SQL = [
    *("Use the query below:", "Use SSMS", "1. Open the client", "2. Log in to the database", "Count the sales:"),
    *(
        "Set up the data first",
        "If the count is 0, raise a defect",
        "Call support",
        "Begin with the count",
        "Author: QA",
    ),
    *("Run in SQL Server:", "Database: target", "Connect to the target database", "3. Execute wf_load_sales"),
    *(
        "Execute the query",
        "Start the client",
        "Set status to Closed",
        "Execute query",
        "Use case 12",
        "Use this query",
    ),
]
ANYWHERE = [
    "Note: only active rows",
    "note: Database: crm",
    "Note: delete from sale where id = 1",
    "-----",
    "Where: NA",
]


@pytest.fixture
def desk(project, new_database):
    target = new_database("sqlite", *TABLES)
    project.settings(JOB, writable=True, source=new_database("sqlite", *TABLES), target=target)
    project.file("sale.csv", "id,region\n1,N\n")
    return project


def verdicts(results):
    return [str(result.verdict) for result in results]


def passed(desk, rows):
    return [row[0] for row, result in zip(rows, desk.run(*rows), strict=True) if result.verdict == "Pass"]


def test_a_line_added_to_a_passing_row_stops_the_pass_unless_it_is_harmless(desk):
    chance = random.Random(12)
    words = ["active", "rows", "region", "March", "unique", "id", "net", "7", "by", "only", "Owner:", "=", "of"]
    rows, harmless = [], []
    for _ in range(400):
        cell, expected = chance.choice([TABLE, FILE, SIDES, (COUNT, 3), (f"SQL: {COUNT}\nTimeout: 1 min", 3)])
        noise = " ".join(chance.sample(words, chance.randint(2, 5)))
        harmful = [*ELSEWHERE, *NARROWING, *STATEMENTS, *([] if expected == 3 else [noise] * 30)]
        allowed = [*ANYWHERE, f"Note: {noise}", *(BESIDE_SQL if expected == 3 else ["in SQL Server"])]
        line = chance.choice(chance.choice([harmful, harmful, allowed]))
        # Prose right below bare SQL is part of it, and a connection's name above it is used.
        below = chance.random() < 0.5 and cell != COUNT
        rows.append((f"{cell}\n{line}" if below else f"{line}\n{cell}", expected))
        harmless += [rows[-1][0]] * (line in allowed)
    assert passed(desk, rows) == harmless


@pytest.mark.parametrize(("lines", "passes"), [([*ELSEWHERE, *NARROWING, *STATEMENTS], False), (BESIDE_SQL, True)])
def test_each_line_above_sql(desk, lines, passes):
    rows = [(f"{line}\n{label}{COUNT}", 3) for line in lines for label in ("", "SQL: ")]
    assert passed(desk, rows) == [cell for cell, _ in rows if passes]


def test_the_line_is_quoted_by_a_run_and_by_check(desk):
    [result] = desk.run(("Table: sale\nBusiness key: region", "No duplicates"))
    assert result.verdict == "Review"
    assert "Cases!C2: 'Business key: region' was not used." in result.actual
    assert "Business key: region" in desk.command("check", "cases.xlsx").stdout


def test_sentences_about_the_feed_may_stand_above_a_lone_target(desk):
    target = "Target: Database table – [sale] opened in SQL Server"
    good = [f"The feed has 5 lines, of which only 3 are valid\nA sequence numbers them\nSource: Flat file\n{target}"]
    bad = [f"{line}\n{target}" for line in ("only active rows", "Index: ix_sale", "id = 9", "Database: source")]
    bad += [f"{target}\nThe rows are those of March", "Target: [sale] as of March", "Table: cancelled [sale]"]
    assert passed(desk, [(cell, "3 rows") for cell in good + bad]) == good


def test_a_known_label_that_is_not_used(desk):
    repeats = "select region from sale where id < 3 group by region having count(*) > 1"
    bad = [
        ("Table: sale\nIgnore: id, net", "No duplicates"),
        ("Table: sale\nKey: id = 999", "Record exists"),
        ("Table: sale\nOptions: skip trailer=1", "3 rows"),
        ("Table: sale\nTarget: blank", "not empty"),
        (f"{SIDES[0]}\nIgnore: cancelled rows", "Counts match"),
        (f"{repeats}\nOptions: ignore case", "No rows"),
        (f"Source connection: source\n{COUNT}", 3),
        (f"Run on source:\n1. {COUNT}\n2. select count(*) from copied", 3),
        (f"SQL (on the UAT server): {COUNT}", 3),
    ]
    good = [
        (f"{SIDES[0]}\nKey: id\nIgnore: net", "Counts match"),
        ("Table: sale\nKey: id", "3 rows"),
        ("Source: sale.csv\nTable: sale", "3 rows"),
        (f"Source connection: source\nTarget connection: target\n{COUNT}", 3),
        (f"Run on source:\n{COUNT}\nRun on target:\nselect count(*) from copied", 3),
        (f"Compare these:\n1. Source query: {COUNT}\n2. Target query: {COUNT}", "Match"),
        (f"Source count: {COUNT}\nTarget count: {COUNT}", "Match"),
        (f"id = 2\n{COUNT} where id = 2", 1),
        ("Table: sale\nNote:\nagreed last week", "3 rows"),
    ]
    assert passed(desk, bad + good) == [cell for cell, _ in good]


def test_a_row_that_acts_does_not_run_over_where_or_what(desk):
    acts = ("SQL: delete from sale\nTimeout: 1 min", "Run: mark", "Setup: delete from sale\nTable: blank")
    rows = [(f"{line}\n{act}", "") for line in (*ELSEWHERE, *NARROWING) for act in acts]
    rows += [(f"{acts[0]}\nwhere id = 1", ""), ("Run: mark\nonly March", ""), ("Do not run:\ndelete from sale;", "")]
    rows += [("USE archive\nSetup: delete from sale\nSQL: select 1", 1), ("use archive\nRun: mark", "")]
    assert [row for row, result in zip(rows, desk.run(*rows), strict=True) if result.verdict != "Error"] == []
    assert verdicts(desk.run(TABLE)) == ["Pass"]
    assert not (desk.folder / "ran").exists()


def test_other_cells_and_earlier_steps(desk):
    rows = [
        ["ID", "Procedure", "Input", "Query", "Expected"],
        ["A", "Connect to source", COUNT, "", 3],
        ["B", "1. USE archive\n2. Count them", COUNT, "", 3],
        ["C", "", "Server: uat01", COUNT, 3],
        ["D", "", "select count(*) from blank", COUNT, 3],
        ["E", "Connect to source for the figure, then count on target", COUNT, "", 3],
        ["F", "Look only at the active rows", "Table: sale", "", "3 rows"],
        ["G", "Log in", "Database: archive", "", "It opens"],
        ["", "Clear it", "delete from sale;", "", "Succeeds"],
    ]
    results = xltest.run(write_workbook(desk.workbook, {"Cases": rows})).results
    assert verdicts(results) == ["Review"] * 4 + ["Pass", "Pass", "Manual", "Error"]


def test_mistyped_sql_on_a_manual_row_is_named(desk):
    bad = ["slect name frm sale", "selec t * from sale", "count(*) from sale", "use archive select * from sale"]
    good = ["Select the country from the list", "select pickup from branch", "Payload: select * from users", "id = 5"]
    results = desk.run(*((cell, "It looks right") for cell in bad + good))
    assert [each.case.row.text("input") for each in results if each.case.unused] == bad


def test_a_stage_has_no_unused_line(desk):
    stages = [["Stage", "Input"], ["Feed", "Table: sale"], ["Kept", "Table: copied\nWhere: id > 1"]]
    [result] = desk.run(("Trace: id = 1", "Reaches Kept"), sheets={"Stages": stages})
    assert (result.verdict, "Where: id > 1" in result.actual) == ("Error", True)


@pytest.mark.parametrize("end", ["", ";"])
def test_a_transaction_around_a_statement_is_kept(project, new_database, database_kind, end):
    project.settings(writable=True, target=new_database(database_kind, *TABLES))
    cells = [
        ["BEGIN", "DELETE FROM sale", "ROLLBACK", COUNT],
        ["1. begin", "2. delete from sale where id > 0", "3. rollback", f"4. {COUNT}"],
        ["Begin", "SQL: delete from sale", "Timeout: 1 min", "Rollback", f"Query: {COUNT}"],
    ]
    rows = [("\n".join(line + end * ("Timeout" not in line) for line in cell), 3) for cell in cells]
    assert verdicts(project.run(*rows, TABLE)) == ["Pass"] * 4


def test_a_schema_that_is_set_above_the_sql_is_the_one_read(project, new_database):
    url = new_database("postgres", *TABLES, "create schema archive", "create table archive.sale as select 1 id")
    project.settings(writable=True, target=url)
    cells = [f"set search_path to archive{joint}{COUNT}" for joint in ("\n", ";\n", "; ", "\nSQL: ", " -- old\n\n")]
    assert verdicts(project.run(*((cell, 1) for cell in cells), (COUNT, 3))) == ["Pass"] * 6


def test_use_and_set_on_mariadb(project, new_database):
    other = new_database("mariadb", "create table sale as select 1 id")
    project.settings(writable=True, target=new_database("mariadb", *TABLES))
    name = other.partition("?")[0].split("/")[-1]
    rows = [(f"use {name}\n{COUNT}", 1), (f"SET @least = 2\n{COUNT} where id > @least", 1), (COUNT, 3)]
    assert verdicts(project.run(*rows)) == ["Pass"] * 3


def test_a_null_variable_is_not_passed_over(desk):
    bad = [
        ("select * from sale where id > ${top}", "No rows"),
        ("select count(*) from sale where (net > 0) and region in ('${top}')", 0),
        ("select max(id) from blank", "${top}"),
        ("delete from sale where not exists (select 1 from copied where id > ${top})", "Succeeds"),
        ("For each: Zones\nselect * from sale where region = '${name}'", "No rows"),
    ]
    good = [("select * from sale where id > coalesce(${top}, 0)", "3 rows"), ("select ${top}", "NULL"), TABLE]
    saver = ("select max(id) from blank\nSave as: top", "")
    results = desk.run(saver, *bad, *good, sheets={"Zones": [["Name", "Why"], [None, "left blank"]]})
    assert verdicts(results) == ["Pass", "Review", "Review", "Review", "Error", "Review", "Pass", "Pass", "Pass"]
    assert all("NULL" in result.actual for result in results[1:6])


def test_a_variable_must_be_typed_in_full(desk):
    def rows(*texts):
        return [(f"select * from sale where region = '{text}'", "No rows") for text in texts]

    bad = [*rows("${zone", "${zoen", "$zone}", "{zone}", "$zone", "$(zone)", "$ {zone}"), ("select 'N'", "<> '${zone'")]
    good = [*rows("$5", "{other}", "$.zone", "v$zone", "%${%", '{"zone": 1}'), (f"{COUNT} -- ${{zone", 3)]
    assert verdicts(desk.run(*bad, *good)) == ["Error"] * len(bad) + ["Pass"] * len(good)


def test_a_query_in_procedure_is_not_overruled_in_silence(desk):
    rows = [
        ["ID", "Procedure", "Input", "Expected"],
        ["A", "Run the query: select count(*) from blank", COUNT, 3],
        ["B", "select * from blank", *TABLE],
        ["C", "1. Open the client\n2. SELECT COUNT(*)\nFROM sale;", COUNT, 3],
        ["D", "Select Sales from Menu", COUNT, 3],
    ]
    results = xltest.run(write_workbook(desk.workbook, {"Cases": rows})).results
    assert verdicts(results) == ["Review", "Review", "Pass", "Pass"]
    assert "from blank" in results[0].actual


def test_what_picks_rows_a_key_or_a_place_is_no_description(desk):
    above = ["Records that have region W", "Look at sales whose net is 0", "The key is region"]
    rows = [(f"{line}\nTarget: sale", "No duplicates") for line in above]
    assert verdicts(desk.run(*rows, (f"[source]\n{COUNT}", 3))) == ["Review"] * 4


def test_set_local_needs_a_transaction(project, new_database):
    project.settings("", True, target=new_database("postgres", *TABLES, "create schema old"))
    local = "set local search_path to old"
    results = project.run(
        (f"{local};\ndelete from sale;", "Succeeds"),
        (f"SQL: {local}; select current_schema()\nOptions: rollback", "old"),
        (f"begin; {local}; select current_schema(); commit;", "old"),
        (COUNT, 3),
        ("select date '2004-05-06' + 1", "2004-05-07"),
    )
    assert verdicts(results) == ["Error", "Pass", "Pass", "Pass", "Pass"]
    assert "outside a transaction" in results[0].actual
