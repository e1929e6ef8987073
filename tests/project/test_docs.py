"""The manual keeps up with the product."""

import inspect
import re

import pytest
import typer

import xltest
from tests.support import ROOT
from xltest.cli.commands import app
from xltest.settings import load_settings

PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
MANUAL = "\n".join(PAGES.values())
COMMANDS = typer.main.get_command(app).commands


def block(page, language, number=0):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[ROOT / page], re.DOTALL)[number]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_flag_is_documented_and_help_has_an_example(name):
    command = COMMANDS[name]
    flags = [flag for parameter in command.params for flag in parameter.opts if flag.startswith("-")]
    assert f"xltest {name}" in PAGES[ROOT / "docs/commands.md"]
    assert [flag for flag in flags if not re.search(rf"(?<![\w-]){flag}(?![\w-])", MANUAL)] == []
    assert command.epilog.startswith(f"Example: xltest {name} ")


@pytest.mark.parametrize("name", [name for name in xltest.__all__ if name.islower()])
def test_every_function_and_argument_is_documented(name):
    line = next(line for line in PAGES[ROOT / "docs/api.md"].splitlines() if line.startswith(f"| `{name}("))
    assert [each for each in inspect.signature(getattr(xltest, name)).parameters if each not in line] == []


def test_the_api_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(block("docs/api.md", "python"), names)
    assert names["report"].copy.exists()


def test_the_settings_example_loads(project):
    project.file("xltest.toml", block("docs/settings.md", "toml"))
    assert load_settings(project.folder, env="uat").connections["target"].url == "postgresql://qa@uat/dwh"


def test_ci_runs_the_readmes_test_command():
    assert "\n".join(block("README.md", "sh", 1).strip().split(" && ")) in (ROOT / ".ci/run").read_text()


def test_every_page_is_listed_and_every_link_leads_somewhere():
    assert [
        path.name for path in PAGES if path.parent != ROOT and f"docs/{path.name}" not in PAGES[ROOT / "README.md"]
    ] == []
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            linked = (path.parent / target).resolve() if target else path
            assert linked.exists(), f"{path.name} links to {target}"
            headings = re.findall(r"^#+ (.*)", PAGES.get(linked, ""), re.MULTILINE)
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_tests_that_the_safety_page_names_exist():
    defined = {
        name
        for path in (ROOT / "tests").rglob("test_*.py")
        for name in re.findall(r"def (test_\w+)", path.read_text("utf-8"))
    }
    named = set(re.findall(r"`(test_\w+)`", PAGES[ROOT / "docs/safety.md"]))
    assert named
    assert named - defined == set()


@pytest.mark.parametrize(("number", "name"), list(enumerate(["phrase", "database", "file_format"])))
def test_the_recipes_for_adding_are_the_tested_ones(number, name):
    assert block("docs/architecture.md", "python", number) == (ROOT / f"tests/extending/{name}.py").read_text("utf-8")


def test_the_files_that_the_architecture_page_names_exist():
    named = re.findall(r"`(\w+/[\w/.-]*)`", PAGES[ROOT / "docs/architecture.md"])
    assert named
    assert [name for name in named if not ((ROOT / name).exists() or (ROOT / "xltest" / name).exists())] == []
