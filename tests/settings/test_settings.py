from pathlib import Path

import pytest

from xltest.model.problems import CannotCheck, CannotRun, NotFound
from xltest.settings import load_settings
from xltest.settings.secrets import Masks, Secrets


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
def test_which_connection_a_row_uses(project, names, usual, as_source):
    settings = load_settings(project.folder, db=[f"{name}=sqlite://" for name in names])
    assert (settings.connection_name(), settings.connection_name(source=True)) == (usual, as_source)


def test_a_connection_is_never_guessed(project):
    settings = load_settings(project.folder, db=["crm=sqlite://", "dwh=sqlite://"])
    with pytest.raises(CannotCheck, match="crm, dwh"):
        settings.connection_name()
    with pytest.raises(CannotCheck, match="Did you mean 'dwh'"):
        settings.connection_name("dhw")


def test_a_flagged_connection_is_read_only_even_if_it_replaces_a_writable_one(project):
    settings = load(
        project, "[connections.target]\nurl = 'sqlite:///a.db'\nwritable = true", db=["target=sqlite:///b.db"]
    )
    assert not settings.connections["target"].writable
    assert settings.connections["target"].url == f"sqlite:///{Path('b.db').absolute()}"


def test_an_unset_variable_stops_only_what_needs_it(project):
    settings = load(project, "[email]\nhost = 'h'\nfrom = 'a@example.com'\npassword = '${env:XLTEST_UNSET}'")
    settings.require("connections")
    with pytest.raises(CannotRun, match="needs the environment variable XLTEST_UNSET"):
        settings.require("email")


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


def test_a_very_short_secret_is_hidden_only_as_a_word():
    assert Secrets(["qa"]).scrub("qa failed in Qatar") == "*** failed in Qatar"


def test_a_secret_that_was_cut_short_is_hidden_too():
    assert Secrets(["tok-81c4e7-more"]).scrub("got tok-81c4…, not tok-9") == "got ***…, not tok-9"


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
def test_which_columns_a_mask_covers(column, covered):
    assert Masks(["ssn", "*_email"]).cover(column) is covered


class TestFolders:
    @pytest.fixture
    def folders(self, project):
        for name in ("book/a1.csv", "book/a2.csv", "book/[x].csv", "book/.env", "book/.git/config", "book/qa.cfg",
                     "book/other.toml", "landing/in.csv", "private/pay.csv"):  # fmt: skip
            project.file(name, "x")
        config = project.file("book/qa.cfg", "folders = ['../landing']")
        return load_settings(project.folder / "book", config=config).folders

    @pytest.mark.parametrize(
        ("pattern", "names"),
        [("a?.csv", ["a1.csv", "a2.csv"]), ("[x].csv", ["[x].csv"]), ("..\\landing\\in.csv", ["in.csv"])],
    )
    def test_what_is_found(self, folders, pattern, names):
        assert [path.name for path in folders.find(pattern)] == names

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
    def test_what_is_refused_is_not_said_to_be_missing(self, folders, pattern):
        with pytest.raises(CannotCheck) as refusal:
            folders.find(pattern)
        assert not isinstance(refusal.value, NotFound)

    @pytest.mark.parametrize("target", ["private/pay.csv", "book/.env", "book/qa.cfg"])
    def test_a_link_leads_nowhere_new(self, folders, project, target):
        (project.folder / "book/link.csv").symlink_to(project.folder / target)
        with pytest.raises(CannotCheck, match="may"):
            folders.find("link.csv")
