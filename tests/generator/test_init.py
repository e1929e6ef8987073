import io
import re
import runpy
import zipfile

import openpyxl
import pytest
from openxml_audit import OpenXmlValidator

import xltest
from tests.support import ROOT, through_libreoffice
from xltest.checks.expected_lines import GRAMMAR
from xltest.settings import load_settings


def parts(content):
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        return {name: package.read(name) for name in package.namelist() if re.search("sheets/|sharedStrings", name)}


@pytest.mark.parametrize("folder", ["templates", "samples"])
def test_the_committed_workbooks_are_what_their_code_makes(folder):
    for name, make in runpy.run_path(str(ROOT / folder / "make.py"))["WORKBOOKS"].items():
        current = parts((ROOT / folder / name).read_bytes()) == parts(make())
        assert current, f"{folder}/{name} is out of date. Run: python {folder}/make.py"


@pytest.mark.parametrize(("checklist", "totals"), [(False, {"Pass": 3}), (True, {"Pass": 17, "Manual": 3})])
def test_a_new_folder_passes_with_nothing_to_remark_on(tmp_path, checklist, totals):
    run = xltest.run(xltest.init(tmp_path / "new" / "my tests", checklist=checklist).paths[0]).run
    assert (run.totals, run.notices) == (totals, ())


def test_the_template_still_passes_after_a_save_by_libreoffice(tmp_path):
    workbook = xltest.init(tmp_path / "a").paths[0]
    through_libreoffice(workbook, tmp_path / "b").replace(workbook)
    assert xltest.run(workbook).run.totals == {"Pass": 3}


def test_the_template_keeps_what_is_typed_as_text_and_offers_help(tmp_path):
    book = openpyxl.load_workbook(xltest.init(tmp_path).paths[0])
    sheet = book["Cases"]
    assert sheet.freeze_panes == "B2"
    assert [sheet[f"{column}10"].number_format for column in "ADEF"] == ["@"] * 4
    assert [sheet.column_dimensions[column].number_format for column in "ADEF"] == ["@"] * 4
    rules = {str(rule.sqref)[0]: rule for rule in sheet.data_validations.dataValidation}
    assert all(rules[column].prompt for column in "ABCDEFGH")
    assert "Pass" in rules["H"].formula1 and not rules["E"].showErrorMessage
    shown = {line for (cell, _) in book["Help"].values for line in (cell or "").split("\n")}
    assert {example for phrase in GRAMMAR.phrases for example in phrase.examples} <= shown


def test_every_commented_setting_is_valid_once_its_mark_is_removed(tmp_path):
    settings = xltest.init(tmp_path).paths[1]
    settings.write_text(re.sub(r"(?m)^# (?=\[|\w+ = )", "", settings.read_text()))
    loaded = load_settings(tmp_path, env="uat")
    assert (loaded.variables, loaded.email.port, loaded.connections["target"].writable) == (
        {"day": "2026-03-01"},
        25,
        True,
    )


@pytest.mark.parametrize("name", ["cases.xlsx", "xltest.toml", "example/target.db"])
def test_init_never_overwrites_a_file_and_then_writes_nothing(project, name):
    mine = project.file(name, "mine")
    with pytest.raises(xltest.CannotRun, match="already exists"):
        xltest.init(project.folder)
    assert {path: path.read_text() for path in project.folder.rglob("*") if path.is_file()} == {mine: "mine"}


def test_init_that_cannot_finish_leaves_nothing(project):
    project.file("example", "a file where the folder should go")
    with pytest.raises(xltest.CannotRun, match="cannot be written"):
        xltest.init(project.folder)
    assert [path.name for path in project.folder.iterdir()] == ["example"]


@pytest.mark.parametrize("name", ["cases.xlsx", "checklist.xlsx"])
def test_the_templates_are_valid_packages(name):
    assert OpenXmlValidator().validate(ROOT / "templates" / name).errors == []
