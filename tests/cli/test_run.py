"""`xltest run` and `xltest check`, as a tester types them."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress

import openpyxl
import pytest

import xltest
from tests.support import write_workbook

PASS, FAIL = ("select 1", 1), ("select 1", 2)
ERROR, REVIEW, MANUAL = ("select * from nowhere", 1), ("select 1, 2", "As designed"), ("Open the report", "It opens")


@pytest.fixture(autouse=True)
def url(project, new_database):
    url = new_database("sqlite", "create table item (id integer, name text)", "insert into item values (1, 'Lamp')")
    project.settings(target=url)
    return url


def verdict_cells(path):
    header, *rows = openpyxl.load_workbook(path)["Cases"].values
    column = next(index for index, name in enumerate(header) if name in ("Status", "Remarks"))
    return [row[column] for row in rows]


@pytest.mark.parametrize(
    ("rows", "code"),
    [([PASS, MANUAL], 0), ([PASS, FAIL, ERROR], 1), ([PASS, ERROR], 3), ([PASS, REVIEW], 3), ([MANUAL], 3)],
)
def test_exit_codes(project, rows, code):
    project.cases(*rows)
    assert project.command("run", "cases.xlsx").returncode == code


def test_it_lists_what_did_not_pass_then_the_totals_and_the_copy(project):
    before = project.cases(PASS, ("select 'a' || char(27) || '[2J'", "b"), MANUAL).read_bytes()
    done = project.command("run", "cases.xlsx")
    *table, totals, last = done.stdout.splitlines()
    assert [line.split()[:2] for line in table[2:] if line] == [["T2", "Fail"]]
    assert totals.startswith("1 Pass, 1 Fail, 1 Manual in ")
    assert re.fullmatch(r"Results: cases\.results-\d{8}-\d{6}\.xlsx", last)
    assert verdict_cells(project.folder / last.removeprefix("Results: ")) == ["Pass", "Fail", "Manual"]
    assert ("\x1b" in done.stdout, done.stderr, project.workbook.read_bytes()) == (False, "", before)


def test_a_console_that_cannot_show_a_character_does_not_stop_it(project):
    project.cases(("select '日本'", "b"))
    done = project.command("run", "cases.xlsx", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stderr) == (1, "")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_long_run_on_a_terminal_shows_progress(project, url):
    project.settings('[jobs.nap]\ncommand = ["PYTHON", "-c", "import time; time.sleep(3)"]', target=url)
    project.cases(PASS, ("Run: nap", ""))
    watcher, terminal = os.openpty()
    command = [sys.executable, "-m", "xltest", "run", "cases.xlsx"]
    env = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, cwd=project.folder, stdout=terminal, stderr=terminal, env=env):
        os.close(terminal)
        shown = b""
        with os.fdopen(watcher, "rb", buffering=0) as screen, suppress(OSError):  # Linux ends a terminal with an error.
            while chunk := screen.read(4096):
                shown += chunk
    assert b"1/2" in shown and b"Results:" in shown


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "Name either a workbook"),
        (["absent.xlsx"], "absent.xlsx"),
        (["xltest.toml"], "xltest.toml"),
        (["cases.xlsx", "--only", "T11"], "Did you mean 'T1'"),
        (["cases.xlsx", "--tag", "smoke"], "no case has the tag"),
        (["cases.xlsx", "--env", "uat"], "no environment 'uat'"),
        (["cases.xlsx", "--config", "absent.toml"], "absent.toml"),
        (["cases.xlsx", "--as-of", "01/02/2026"], "year-month-day"),
        (["cases.xlsx", "--var", "day"], "NAME=VALUE"),
        (["cases.xlsx", "--failed"], "never run"),
        (["cases.xlsx", "--email"], "[email]"),
    ],
)
def test_a_run_that_cannot_start_says_why(project, arguments, said):
    project.cases(PASS)
    done = project.command("run", *arguments)
    assert (done.returncode, said in done.stderr, "Traceback" in done.stderr) == (2, True, False), done.stderr
    assert not list(project.folder.glob("*.results-*"))


def test_rows_left_out_stay_as_they_were(project):
    rows = [["ID", "Input", "Expected", "Tags", "Status"], ["A", *PASS, "Smoke, db", ""], ["B", *PASS, "", "Fail"]]
    write_workbook(project.workbook, {"Cases": rows})
    for flags in (["--tag", "smoke"], ["--only", "a"]):
        done = project.command("run", "cases.xlsx", "-o", "out.xlsx", *flags)
        assert (done.returncode, "1 row left out" in done.stdout) == (0, True)
        assert verdict_cells(project.folder / "out.xlsx") == ["Pass", "Fail"]


def test_a_database_can_be_given_without_settings(project, url):
    (project.folder / "xltest.toml").unlink()
    assert "--db" in project.run(PASS)[0].actual
    results = project.run(("Table: item", "1 row"), ("SQL: delete from item", "Succeeds"), db=url)
    assert [result.verdict for result in results] == ["Pass", "Error"]


def test_a_row_that_once_ran_cannot_quietly_become_manual(project):
    copy = xltest.run(project.cases(PASS)).copy
    book = openpyxl.load_workbook(copy)
    book["Cases"]["C2"] = "see the wiki"
    book.save(copy)
    assert xltest.run(copy).results[0].verdict == "Error"


def test_check_runs_nothing_and_lists_every_problem(project, url):
    project.settings("""[jobs.mark]\ncommand = ["PYTHON", "-c", "open('ran', 'w')"]""", target=url)
    project.cases(("Run: mark", ""), ("Conection: x\nSQL: select 1", 1), (*PASS, "roughly"), MANUAL)
    done = project.command("check", "cases.xlsx", "--json", "check.json")
    assert done.returncode == 3
    assert all(part in done.stdout for part in ("Cases!C3", "^^^^^^^^^", "Cases!E4", "2 problems"))
    found = json.loads((project.folder / "check.json").read_text())
    assert {"id": "A", "expected": "D", "actual": None}.items() <= found["tables"][0]["columns"].items()
    assert [case["automated"] for case in found["cases"]] == [True, True, True, False]
    assert not (project.folder / "ran").exists()


def test_check_can_have_the_database_verify_without_running(project, new_database, database_kind):
    url = new_database(database_kind, "create table item (id integer)", "insert into item values (1)")
    project.settings(writable=True, target=url, absent="sqlite:///no/such.db")
    project.cases(
        ("select di from item", 1),
        ("Table: itme", "1 row"),
        ("Table: gone", "Does not exist"),
        ("File: absent.csv", "1 row"),
        ("SQL: delete from item", "Succeeds"),
    )
    checked = xltest.check(project.workbook, connect=True)
    assert [str(problem.at) for problem in checked.problems] == ["Cases!C2", "Cases!C3", "Cases!C5"]
    assert {name: bool(fault) for name, fault in checked.connections.items()} == {"target": False, "absent": True}
    assert project.run(("Table: item", "1 row"))[0].verdict == "Pass"
