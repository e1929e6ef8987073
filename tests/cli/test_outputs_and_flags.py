"""No report replaces what a case reads, no older one passes for a newer, and no `--var` is passed over."""

import json

import pytest

import xltest
from xltest.workspace import new_files

FEED = '[{"id": 1}]'
OUTPUTS = {"output": "out.xlsx", "json": "out.json", "junit": "out.xml", "html": "out.html"}
NAMED = {"Variables": [["Name", "Value"], ["feed", "feed.json"]]}


@pytest.fixture(autouse=True)
def settings(project, new_database):
    job = '[jobs.load]\ncommand = ["PYTHON", "-c", "pass", "${batch}"]'
    project.settings(job, target=new_database("sqlite"))


@pytest.fixture
def outputs(project):
    return {flag: project.folder / name for flag, name in OUTPUTS.items()}


@pytest.mark.parametrize("command", [xltest.run, xltest.check])
@pytest.mark.parametrize(
    ("rows", "sheets"),
    [
        ([("SQL (local): select * from 'feed.json'", "1 row")], {}),
        ([("SQL (local): select * from '${feed}'", "1 row")], NAMED),
        ([("File: ${feed}", "1 row")], NAMED),
        ([("For each: Feeds\nSQL: select 1 as id", "File: ${name}.json")], {"Feeds": [["name"], ["feed"]]}),
        ([("For each: Feeds\nFile: ${name}.json", "1 row")], {"Feeds": [["name"], ["other"], ["feed"]]}),
        ([("Trace: id = 1", "Reaches Feed")], {"Stages": [["Stage", "Input"], ["Feed", "File: feed.json"]]}),
        ([("select 'feed.json'\nSave as: found", ""), ("File: ${found}", "1 row")], {}),
        ([("Run: load batch=feed.json", "")], {}),
        ([("File: feed.json\nOptoins: trim", "1 row")], {}),
    ],
)
def test_a_report_never_replaces_a_file_that_a_case_reads(project, command, rows, sheets):
    feed = project.file("feed.json", FEED)
    with pytest.raises(xltest.CannotRun, match="Give --json another name"):
        command(project.cases(*rows, **sheets), json=feed)
    assert feed.read_text() == FEED


def test_a_report_replaces_a_file_that_no_case_reads(project):
    project.file("feed.json", FEED)
    older = project.file("older.json", "{}")
    assert project.run(("File: ${feed}", "1 row"), sheets=NAMED, json=older)[0].verdict == "Pass"
    assert json.loads(older.read_text())["exit_code"] == 0


def test_reports_replace_their_own_kind_even_if_a_case_could_read_any_file(project, outputs):
    project.file("feed.json", FEED)
    project.cases(("select 'feed.json'\nSave as: found", ""), ("File: ${found}", "1 row"))
    assert [xltest.run(project.workbook, **outputs).exit_code for _ in range(2)] == [0, 0]


def test_a_run_that_cannot_start_leaves_no_older_output_under_its_names(project, outputs):
    xltest.run(project.cases(("select 1", 1)), **outputs)
    green = {path.name: path.read_bytes() for path in outputs.values()}
    project.file("xltest.toml", "no such = settings")
    with pytest.raises(xltest.CannotRun):
        xltest.run(project.workbook, **outputs)
    assert {path.name: path.read_bytes() for path in project.folder.glob("out.*")} == {
        f"{name}.old": content for name, content in green.items()
    }


def test_a_full_disk_leaves_no_older_output_under_its_names(project, outputs, monkeypatch):
    xltest.run(project.cases(("select 1", 1)), **outputs)

    def full(folder, content):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(new_files, "draft", full)
    assert xltest.run(project.cases(("select 1", 2)), **outputs).exit_code == 2
    assert [path.name for path in outputs.values() if path.exists()] == []


def test_a_run_that_cannot_start_moves_nothing_of_the_testers(project, outputs):
    xltest.run(project.cases(("select 1", 1)), **outputs)
    outputs["junit"].write_text("<testsuites/>")
    with pytest.raises(xltest.CannotRun):
        xltest.run(project.cases(("File: out.json", "Exists")), baseline=outputs["output"], **outputs)
    assert [path.name for path in outputs.values() if path.exists()] == ["out.xlsx", "out.json", "out.xml"]


@pytest.mark.parametrize("command", [xltest.run, xltest.check])
def test_a_variable_that_nothing_names_is_refused(project, command):
    project.cases(("select '${feed}'", "not null"), **NAMED)
    with pytest.raises(xltest.CannotRun, match=r"no row or job has \$\{fede\}.*Did you mean 'feed'"):
        command(project.workbook, variables={"fede": "other.json"})


def test_a_variable_may_be_named_by_a_job_a_file_a_sheet_or_a_row_that_is_left_out(project):
    project.file("count.sql", "select ${in_file}")
    sheets = {
        "Queries": [["Name", "SQL"], ["q", "select ${in_query} n"]],
        "Stages": [["Stage", "Input"], ["Feed", "select ${in_stage} id"]],
    }
    rows = [("select 1", 1), ("SQL: count.sql", "${min_amount}"), ("select n from ${q} q", 1)]
    variables = dict.fromkeys(["batch", "in_file", "in_query", "in_stage", "Min Amount"], 1)
    assert [each.verdict for each in project.run(*rows, sheets=sheets, variables=variables, only="T1")] == ["Pass"]
