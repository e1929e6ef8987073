"""A run replaces xltest's own sheets, and keeps what a tester typed on them."""

import shutil
from itertools import dropwhile

import openpyxl
import pytest
from openpyxl.comments import Comment

import xltest
from tests.support import ROOT, through_libreoffice

ODD = "select 1.50 as a, ' x ' as b, null as c, '_x0041_' as d, '=1+1' as e, 1e20 as f, char(7) as g, 7 h, 8 i, 9 j"


@pytest.fixture
def copy(project, new_database):
    project.settings(target=new_database("sqlite"))
    return xltest.run(project.cases((ODD, "No rows"), ("select 0.1", "As designed"), ("Ask the owner", "Agreed"))).copy


def kept(path):
    copy = xltest.run(path).copy
    rows = list(openpyxl.load_workbook(copy)["xltest Evidence"].values)
    listed = list(dropwhile(lambda row: row[0] != "Text that results replaced", rows))[2:]
    return copy, {row[3]: row[1] for row in listed}


def sign(book):
    label = next(cell for cell in book["xltest Summary"]["B"] if cell.value == "Signed off by")
    label.offset(0, 1).value = "QA lead"
    book["xltest Summary"]["M4"] = "Go, says the owner"


def test_notes_are_kept_in_every_later_copy(copy):
    book = openpyxl.load_workbook(copy)
    sign(book)
    book["xltest Evidence"].insert_rows(1)
    book["xltest Evidence"]["C1"] = 4711
    book["xltest Summary"]["B1"] = "Test results, second drop"
    book["xltest Summary"]["C7"].comment = Comment("Expected to rise", "QA")
    book["xltest Summary"]["N9"] = "=C7*2"
    book.save(copy)
    second, texts = kept(copy)
    typed = {"QA lead", "Go, says the owner", "4711", "Test results, second drop", "Expected to rise", "=C7*2"}
    assert (texts.keys(), texts["Go, says the owner"]) == (typed, "xltest Summary!M4")
    assert kept(second)[1] == texts


def test_another_programs_save_adds_no_notes(copy, tmp_path):
    saved = shutil.copy(through_libreoffice(copy, tmp_path / "saved"), tmp_path / "saved.xlsx")
    assert kept(saved)[1] == {}


def test_the_margins_of_a_format_1_copy_are_kept(project, copy):
    book = openpyxl.load_workbook(ROOT / "tests/history/approved-format-1.xlsx")
    sign(book)
    book["xltest Evidence"]["P4"] = "Ticket raised"
    book.save(project.workbook)
    texts = kept(project.workbook)[1]
    assert [text for text, cell in texts.items() if "xltest" in cell] == [
        "Go, says the owner",
        "QA lead",
        "Ticket raised",
    ]
