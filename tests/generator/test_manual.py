"""The tutorial and the cookbook, run straight from their pages."""

import csv
import io
import json
import re

import openpyxl

import xltest
from tests.support import ROOT, Project
from xltest.settings import load_settings


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def table_rows(text):
    lines = re.findall(r"(?m)^\| (.*`.*) \|$", text)
    return [[cell.strip().replace("`", "").replace("<br>", "\n") for cell in line.split(" | ")] for line in lines]


def type_in(workbook, rows):
    book = openpyxl.load_workbook(workbook)
    for number, row in enumerate(rows, 5):
        for column, text in enumerate(row, 1):
            book["Cases"].cell(number, column, text or None)
    book.save(workbook)


def test_the_tutorial_goes_as_it_says(tmp_path):
    project, outcomes = Project(tmp_path), []
    for step in page("tutorial.md").split("\n## ")[2:7]:
        if "Type these into" in step:
            type_in(project.workbook, [[id, purpose, "", *rest] for id, purpose, *rest in table_rows(step)])
        if edit := re.search(r"Open `(.+?)` in Notepad.*Change `(.+?)` to `(.+?)`", step):
            file = project.folder / edit[1]
            file.write_text(file.read_text().replace(edit[2], edit[3]))
        for command in "".join(re.findall(r"(?s)```console\n(.*?)```", step)).splitlines():
            program, *arguments = command.split()
            if program == "cd":
                project = Project(project.folder / arguments[0])
            elif arguments[0] == "run":
                report = tmp_path / f"{len(outcomes)}.json"
                code = project.command(*arguments, "--json", report).returncode
                cases = json.loads(report.read_text("utf-8"))["cases"]
                outcomes.append((code, len(cases), [case["id"] for case in cases if case["verdict"] != "Pass"]))
            else:
                assert project.command(*arguments).returncode == 0, command
    assert outcomes == [(0, 3, []), (0, 5, []), (1, 5, ["T003"]), (0, 15, [])]


def test_the_settings_in_the_tutorial_are_valid(project):
    project.file("xltest.toml", re.search(r"(?s)```toml\n(.*?)```", page("tutorial.md"))[1])
    assert [each.address.kind for each in load_settings(project.folder).connections.values()] == ["postgresql", "mysql"]


def pasted():
    block = re.search(r"(?s)```tsv\n(.*?)```", page("cookbook.md"))[1]
    return [[*row, ""][:6] for row in csv.reader(io.StringIO(block), delimiter="\t")]


def test_the_block_to_paste_is_the_recipes_above_it():
    titles = re.findall(r"(?m)^## \d+\. (.*)$", page("cookbook.md"))
    recipes = [[title, *row] for title, row in zip(titles, table_rows(page("cookbook.md")), strict=True)]
    assert [[purpose, *rest] for _, purpose, _, *rest in pasted()] == recipes


def test_every_recipe_passes_when_pasted_into_the_template(tmp_path):
    workbook = xltest.init(tmp_path).paths[0]
    type_in(workbook, pasted())
    results = xltest.run(workbook).results[3:]
    assert [each.verdict for each in results] == ["Pass"] * 15, [each.actual for each in results]
