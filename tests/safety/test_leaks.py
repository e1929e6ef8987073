"""Secrets and masked values, looked for in everything that a run leaves behind."""

import os
import re
import zipfile

import pytest
from aiosmtpd.controller import Controller

import xltest
from tests import servers
from tests.reports.test_mail import Inbox
from xltest.history.copies import read_copy
from xltest.settings import load_settings

SSN, OTHER_SSN, TOKEN, PASSWORD = "900-11-2222", "900-33-4444", "tok-81c4e7", "pw-5be2-x"
TABLES = (
    "create table person (id integer primary key, ssn varchar(11) unique)",
    f"insert into person values (1, '{SSN}'), (2, '{OTHER_SSN}')",
    "create table staff (id integer primary key, code varchar(11))",
    f"insert into staff values (1, '{OTHER_SSN}')",
    "create table item (id integer, name varchar(11))",
    "insert into item values (1, 'Lamp')",
)
MASKED = [
    ("select * from person", "No rows"),
    ("select * from person", "As designed"),
    ("select ssn from person where id = 1", "x"),
    ("select upper(SSN) as code from person", "code matches ^x"),
    ("Table: person", "ssn matches ^x\nssn in (a, b)\nssn exists in item.name"),
    ("Source: person\nTarget: staff\nMap: ssn = code", "Match"),
    ("Source: select * from person\nTarget: select * from staff\nKey: id", "Match"),
    ("Source: people.csv\nTarget: person\nKey: ssn", "Match"),
    ("File: ragged.csv", "1 row"),
    ("File: people.json", "No rows"),
    ("select id, name from item union all select * from person", "No rows"),
    ("with t(a, b) as (select * from person) select b from t", "No rows"),
    ("select b from person p(a, b)", "No rows"),
    ("select p from person p", "No rows"),
    ("select concat(p.*) from person p", "No rows"),
    ("select cast(cast(p as text) as integer) from person p", "No rows"),
    ("select #2 as code from person", "No rows"),
    ("SQL: insert into person select id + 10, ssn from person", "Fails"),
    ("Load: people.csv into person\nSQL: select 1", 1),
    ("SQL: select ssn from person where id = 1\nSave as: first", ""),
    ("select '${first}'", "x"),
    ("select 'x'", "= ${first}"),
    ("select ssn as code from person", "2 rows"),
    ("SQL (local): select code from T23", "No rows"),
    ("SQL (local): select columns('s.*') as code from 'people.csv'", "No rows"),
    ("File: family.json", "No rows"),
    ("File: family.json", "As designed"),
    ("Trace: id = 1", "Dropped at Staff"),
]
SECRET = [
    ("Run: chatty", "Output contains nothing like this"),
    ("select '${token}'", "x"),
    ("select '${token}' as a, 2 as b", "No rows"),
    ("select nothing from item where name = '${token}'", 1),
    ("SQL (down): select 1", 1),
    ("select '${env:XLTEST_TOKEN}'", "x"),
]


def test_no_output_holds_a_secret_or_a_masked_value(project, new_database, database_kind):
    url, log = new_database(database_kind, *TABLES), new_database("sqlite")
    inbox, port = Inbox(), servers.unused_port()
    settings = f"""
        mask = ["ssn"]
        variables = {{ token = "${{env:XLTEST_TOKEN}}" }}
        log = {{ connection = "log" }}
        email = {{ host = "127.0.0.1", port = {port}, from = "qa@example.com", to = "team@example.com" }}
        [jobs.chatty]
        command = ["PYTHON", "-c", "import sys; print(sys.argv[1])", "${{env:XLTEST_TOKEN}}"]
    """
    down = f"postgresql://qa:{PASSWORD}@127.0.0.1:{servers.unused_port()}/crm"
    project.settings(settings, writable=True, target=url, log=log, down=down)
    project.file("people.csv", f"id,ssn\n7,{SSN}\n")
    project.file("ragged.csv", f"id,ssn\n7,{SSN}\n8,{SSN},extra\n")
    project.file("people.json", f'[{{"id": 7, "person": {{"ssn": "{SSN}"}}}}]')
    project.file("family.json", f'[{{"children": [{{"ssn": "{SSN}"}}]}}]')
    stages = [["Stage", "Input", "Map"], ["People", "Table: person", ""], ["Staff", "Table: staff", "ssn = code"]]
    project.cases(*MASKED, *SECRET, Stages=stages)
    reports = "-o out/copy.xlsx --json out/a.json --junit out/a.xml --html out/a.html --evidence out/rows --email"
    server = Controller(inbox, hostname="127.0.0.1", port=port, ready_timeout=60, server_hostname="test")
    server.start()
    try:
        commands = [f"run cases.xlsx {reports}", "check cases.xlsx --connect", "trace cases.xlsx id=1", "history"]
        done = [project.command(*each.split(), env=os.environ | {"XLTEST_TOKEN": TOKEN}) for each in commands]
    finally:
        server.stop()

    copy = project.folder / "out/copy.xlsx"
    with zipfile.ZipFile(copy) as package:
        outputs = {name: package.read(name).decode(errors="ignore") for name in package.namelist()}
    outputs["record"] = repr(read_copy(copy, load_settings(project.folder)).records)
    outputs["log"] = repr(servers.execute(log, "select * from xltest_results"))
    outputs["mail"] = repr([part.get_content() for part in inbox.messages[0].walk() if not part.is_multipart()])
    outputs |= {command: each.stdout + each.stderr for command, each in zip(commands, done, strict=True)}
    outputs |= {path.name: path.read_text("utf-8") for path in copy.parent.rglob("*.*") if path != copy}
    assert [each.returncode for each in done] == [1, 3, 0, 0]
    assert "***" in outputs["a.html"]
    secrets = f".{{0,60}}(?:{SSN}|{OTHER_SSN}|{TOKEN}|{PASSWORD})"
    assert [f"{name}: {leak}" for name, text in outputs.items() for leak in re.findall(secrets, text)] == []


@pytest.mark.parametrize(
    "query",
    [
        "select * from item",
        "select name from item where id in (select id from person)",
        "select * from item union all select * from item",
        "select i from item i",
    ],
)
def test_a_mask_hides_nothing_from_a_query_that_cannot_show_its_column(project, new_database, query):
    project.settings('mask = ["ssn"]', target=new_database("postgres", *TABLES))
    assert "Lamp" in repr(project.run((query, "No rows"))[0].tables)


def test_a_masked_result_can_be_approved_but_not_recovered_from_its_digest(project, new_database):
    url = new_database("sqlite", *TABLES)
    project.cases(("select ssn from person where id = 1", "As in the HR system"))
    digests = []
    for settings in ("", 'mask = ["ssn"]', 'mask = ["ssn"]'):
        project.settings(settings, target=url)
        digests.append(xltest.run(project.workbook).results[0].digest)
    assert digests[0] != digests[1] == digests[2] != ""
