from pathlib import Path

import pytest

from xltest import CannotRun
from xltest.settings import load_settings


def load(project, text, **flags):
    project.file("xltest.toml", text)
    return load_settings(project.folder, **flags)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("maks = ['ssn']", "unknown key 'maks'. Did you mean 'mask'?"),
        (
            "[connections.a]\nurl = 'sqlite://'\nwriteable = true",
            "[connections.a] has an unknown key 'writeable'. Did you mean 'writable'?",
        ),
        ("[connections.a]\nwritable = true", "[connections.a] needs the key 'url'"),
        ("[connections.a]\nurl = 'sqlite://'\nwritable = 'perhaps'", "connections.a.writable must be true or false"),
        ("[connections.a]\nurl = 'warehouse.db'", "needs a URL"),
        ("[connections.a]\nurl = 'sqlite://'\ntimezone = 'Europe/Berlinn'", "Did you mean 'Europe/Berlin'?"),
        ("[connections.local]\nurl = 'sqlite://'", "built in"),
        ("[jobs.a]\ncommand = 'python etl.py'", "jobs.a.command must be a list"),
        ("[jobs.a]\nkind = 'ketle'", "Did you mean 'kettle'?"),
        ("[columns]\nexpcted = 'Soll'", "Did you mean 'expected'?"),
        ('folders = ["C:\\Users"]', "single ones"),
        ("mask = 'ssn'", "mask must be a list"),
        ("[environments.uat]\nmaks = []", "Did you mean 'mask'?"),
        (b"mask = ['Pe\xf1a']", "UTF-8"),
    ],
)
def test_a_bad_setting_names_the_file_and_the_remedy(project, text, said):
    project.file("xltest.toml", text)
    with pytest.raises(CannotRun) as refusal:
        project.run(("select 1", "1"))
    assert said in str(refusal.value)
    assert "xltest.toml" in str(refusal.value)


def test_an_environment_overrides_only_what_it_names(project):
    text = """
        [connections.target]
        url = "sqlite:///dev.db"
        timezone = "Europe/Berlin"
        [variables]
        Day = 2026-03-01
        rate = 0.25
        [environments.uat.connections.target]
        url = "sqlite:///uat.db"
    """
    settings = load(project, "\ufeff" + text, env="uat")
    assert settings.connections["target"].url == "sqlite:///uat.db"
    assert settings.connections["target"].timezone == "Europe/Berlin"
    assert settings.variables == {"day": "2026-03-01", "rate": "0.25"}
    with pytest.raises(CannotRun, match="Did you mean 'uat'"):
        load(project, text, env="uta")


@pytest.mark.parametrize(
    ("names", "usual", "as_source"),
    [
        (["only"], "only", "only"),
        (["source", "target"], "target", "source"),
        (["default", "target", "source"], "default", "source"),
        (["crm", "Target"], "Target", "Target"),
    ],
)
def test_which_connection_a_row_uses(project, new_database, names, usual, as_source):
    project.settings(**{name: new_database("sqlite", f"create table me as select '{name}' name") for name in names})
    project.file("source.csv", f"name\n{as_source}\n")
    results = project.run(("select name from me", usual), ("Source: me\nTarget: source.csv", "Match"))
    assert [each.verdict for each in results] == ["Pass", "Pass"]


def test_a_connection_is_never_guessed(project):
    unnamed, mistyped = project.run(
        ("select 1", "1"), ("SQL (dhw): select 1", "1"), db=["crm=sqlite://", "dwh=sqlite://"]
    )
    assert (unnamed.verdict, mistyped.verdict) == ("Error", "Error")
    assert "crm, dwh" in unnamed.actual and "Did you mean 'dwh'" in mistyped.actual


def test_a_flagged_connection_is_read_only_even_if_it_replaces_a_writable_one(project, new_database, monkeypatch):
    project.settings(writable=True, target=new_database("sqlite"))
    flagged = Path(new_database("sqlite", "create table t (a int)").removeprefix("sqlite:///"))
    monkeypatch.chdir(project.file("prompt/empty", "").parent)  # Where a path that is typed as a flag starts.
    rows = [("Table: t", "No rows"), ("SQL: delete from t", "Succeeds")]
    read, written = project.run(*rows, db=f"target=sqlite:///../{flagged.name}")
    assert (read.verdict, written.verdict) == ("Pass", "Error")
    assert "read-only" in written.actual


def test_an_unset_variable_stops_only_what_needs_it(project):
    email = "[email]\nhost = '127.0.0.1'\nfrom = 'a@example.com'\npassword = '${env:XLTEST_UNSET}'"
    project.settings(email, db="sqlite://")
    assert project.run(("select 1", "1"))[0].verdict == "Pass"
    with pytest.raises(CannotRun, match="needs the environment variable XLTEST_UNSET"):
        project.run(("select 1", "1"), email="b@example.com")


def test_passwords_and_environment_values_are_secrets(project, monkeypatch):
    monkeypatch.setenv("XLTEST_HOST", "hidden-host")
    text = """
        [connections.a]
        url = "postgresql://qa:p%40ss-one@${env:XLTEST_HOST}/crm?sslpassword=two-2222"
        [connections.b]
        url = "mssql://qa@db/crm"
        password = "three-333"
        connect_args = { access_token = "four-4444" }
    """
    settings = load(project, text, db=["mysql://qa:five-555@db/crm"])
    said = "p@ss-one p%40ss-one HIDDEN-HOST two-2222 three-333 four-4444 five-555 crm"
    assert settings.secrets.scrub(said) == "*** *** *** *** *** *** *** crm"
    assert settings.address("a") == "postgresql://qa@***/crm"


def shown(project, text, secret):
    project.settings(f"[variables]\ntoken = '{secret}'", db="sqlite://")
    return project.run((f"select '{text}'", "other"))[0].actual


def test_a_very_short_secret_is_hidden_only_as_a_word(project):
    assert "*** failed in Qatar" in shown(project, "qa failed in Qatar", secret="qa")


def test_a_secret_that_was_cut_short_is_hidden_too(project):
    assert "got ***…, not tok-9" in shown(project, "got tok-81c4…, not tok-9", secret="tok-81c4e7-more")


@pytest.mark.parametrize(
    ("column", "covered"),
    [
        ("ssn", True),
        ("SSN", True),
        ("person.ssn", True),
        ("Work Email", True),
        ("work_email", True),
        ("ssn_count", False),
    ],
)
def test_which_columns_a_mask_covers(project, column, covered):
    project.settings("mask = ['ssn', '*_email']")
    project.file("staff.csv", f"id,{column}\n1,v-4471\n")
    assert ("v-4471" not in repr(project.run(("File: staff.csv", "No rows"))[0].tables)) is covered


class TestFolders:
    @pytest.fixture
    def read(self, project):
        for name in ("book/a1.csv", "book/a2.csv", "book/[x].csv", "book/.env", "book/.git/config", "book/qa.cfg",
                     "book/other.toml", "landing/in.csv", "private/pay.csv"):  # fmt: skip
            project.file(name, f"name\n{Path(name).name}\n")
        config = project.file("book/qa.cfg", "folders = ['../landing']")
        project.workbook = project.folder / "book/cases.xlsx"
        return lambda pattern, expected: project.run((f"File: {pattern}", expected), config=config)[0]

    @pytest.mark.parametrize(
        ("pattern", "names"),
        [("a?.csv", ["a1.csv", "a2.csv"]), ("[x].csv", ["[x].csv"]), ("..\\landing\\in.csv", ["in.csv"])],
    )
    def test_what_is_found(self, read, pattern, names):
        assert [row[0] for row in read(pattern, "No rows").tables[0].rows] == names

    @pytest.mark.parametrize(
        "pattern",
        [
            ".env",
            ".git/config",
            "qa.cfg",
            "other.toml",
            "other.*",
            "../private/pay.csv",
            "../*/pay.csv",
            "../nothing.csv",
        ],
    )
    def test_what_is_refused_is_not_said_to_be_missing(self, read, pattern):
        result = read(pattern, "Does not exist")
        assert result.verdict == "Error" and "be read" in result.actual

    @pytest.mark.parametrize("target", ["private/pay.csv", "book/.env", "book/qa.cfg"])
    def test_a_link_leads_nowhere_new(self, read, project, target):
        (project.folder / "book/link.csv").symlink_to(project.folder / target)
        result = read("link.csv", "Rows = 1")
        assert result.verdict == "Error" and "be read" in result.actual
