"""Secrets that are known by their name or place, and masked columns under another name."""

import json

import pytest

import xltest

HIDDEN = "zq-7741"


def told(project, *rows, **options):
    """All that the results and the reports say."""
    reports = {kind: project.folder / f"report.{kind}" for kind in ("json", "html", "junit")}
    results = project.run(*rows, **reports, **options)
    said = [(each.actual, each.output, each.statements, each.tables) for each in results]
    return repr(said) + "".join(path.read_text("utf-8") for path in reports.values())


@pytest.mark.parametrize(
    "words",
    [
        ["--password", HIDDEN],
        ["--db-pass", f"{HIDDEN} {HIDDEN}"],
        [f"--api-key={HIDDEN}"],
        [f"/pass:{HIDDEN}"],
        [f"load --pwd '{HIDDEN}' now"],
        [f"PGPASSWORD={HIDDEN} load"],
        [f"etl/{HIDDEN}@//dwh:1521/x"],
        [f'userid=etl/"{HIDDEN}"@dwh'],
        [f"jdbc:oracle:thin:etl/{HIDDEN}@//dwh:1521/x"],
        ["sqlplus", "-S", f"etl/{HIDDEN}"],
        ["mysql", "-uetl", f"-p{HIDDEN}"],
        ["sqlcmd", "-P", HIDDEN],
        ["curl", "-u", f"etl:{HIDDEN}"],
        ["--password", "${word}"],
    ],
)
def test_a_password_in_a_command(project, words):
    project.file("echo.py", "import sys; print(*sys.argv[1:], sep='\\n')")
    project.settings(f"[jobs.load]\ncommand = {json.dumps(['echo.py', *words, '--no-password', 'Monday'])}")
    said = told(project, ("Run: load" + f" word={HIDDEN}" * ("${word}" in words), "Output contains nothing"))
    assert "Monday" in said
    assert HIDDEN not in said


def test_a_password_for_a_job_that_never_starts(project):
    project.settings('[jobs.load]\ncommand = ["nowhere", "--password", "${word}"]')
    rows = ("SQL (local): select 1", "2"), (f"Run: load Word={HIDDEN}\nDepends on: T1", "Succeeds")
    assert HIDDEN not in told(project, *rows) + repr(
        [each.meaning for each in xltest.check(project.cases(*rows)).cases]
    )


@pytest.mark.parametrize("options", ["delimiter=;", "widths=4,12"])
def test_a_masked_header_that_is_split_in_the_wrong_place(project, options):
    project.settings('mask = ["pin"]')
    project.file("staff.csv", f"city,pin\nOslo,{HIDDEN}\n")
    assert HIDDEN not in told(project, (f"File: staff.csv\nOptions: {options}", "No rows"))


@pytest.mark.parametrize(("name", "shown"), [("sftp_pass", False), ("ApiKey", False), ("token_count", True)])
@pytest.mark.parametrize("source", ["flag", "sheet", "rounds", "saved"])
def test_a_variable_named_like_a_secret(project, new_database, name, shown, source):
    project.settings(target=new_database("sqlite", "create table t (v text)", f"insert into t values ('{HIDDEN}')"))
    query = f"SQL: select '${{{name}}}' as a, '${{{name}}}', 2 as b"
    rows, options = {
        "flag": ([(query, "No rows")], {"variables": {name: HIDDEN}}),
        "sheet": ([(query, "No rows")], {"sheets": {"Variables": [["Name", "Value"], [name, HIDDEN]]}}),
        "rounds": ([(f"For each: Logins\n{query}", "No rows")], {"sheets": {"Logins": [[name], [HIDDEN]]}}),
        "saved": ([(f"SQL: select v from t\nSave as: {name}", ""), (query, "No rows")], {}),
    }[source]
    assert (HIDDEN in told(project, *rows, **options)) == shown


@pytest.mark.parametrize("kind", ["sqlite", "duckdb"])
def test_a_masked_column_that_the_engine_numbers(project, new_database, kind):
    url = new_database(kind, "create table t (city text, pin text)", f"insert into t values ('Oslo', '{HIDDEN}')")
    project.settings('mask = ["pin"]', target=url)
    said = told(project, ("select * from (select * from (select * from t a, t b) c, t d) e", "No rows"))
    assert "Oslo" in said
    assert HIDDEN not in said


@pytest.mark.parametrize("options", ["skip header=1", "skip header=1, columns=town,code", "columns=town,code"])
@pytest.mark.parametrize("expected", ["No rows", "As designed", "nothing is unique"])
@pytest.mark.parametrize("subject", ["File: staff.csv", "SQL (local): select * from 'staff.csv'"])
def test_a_masked_header_that_options_skip_or_rename(project, subject, options, expected):
    project.settings('mask = ["pin"]')
    project.file("staff.csv", f"city,pin\nOslo,{HIDDEN}a\nBergen,{HIDDEN}b\n")
    assert HIDDEN not in told(project, (f"{subject}\nOptions: {options}", expected))
