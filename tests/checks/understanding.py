"""What `xltest check` makes of lines of Expected, beside each thing that a row can run."""

import re

import xltest
from tests.parse.checking import SETTINGS

QUERY, TABLE, SIDES = "select x from t", "Table: t", "Source: a\nTarget: b"
JOB, WRITE, AROUND, TRACE = "Run: load", "insert into t values (1)", "Run: load\nselect x from t", "Trace: a = 1"
FINDER = "select x from t where x is null or n > 1"

SHEETS = {
    "Golden": [["id", "land"], ["3", "DE"]],
    "Stages": [["Stage", "Input"], ["Feed", "File: feed.csv"], ["Router", "Table: stage"], ["Target", "final"]],
}


def cases(project, rows):
    project.settings(SETTINGS)
    return xltest.check(project.cases(*rows, **SHEETS)).cases


def meanings(project, rows):
    """Of each row, when it passes and what is left for review."""
    found = cases(project, rows)
    assert [each.case.problems for each in found if each.case.problems] == []
    said = (
        re.search(r"(?s)\. (?:Passes if |(?=Review))(.*?)\.(?: Pairs rows.*| The data may be empty\.)?$", each.meaning)
        for each in found
    )
    return [each[1] if each else "" for each in said]


def assert_meanings(project, table):
    """Each row is Input, Expected, and when it passes."""
    wrong = [
        (*row, found)
        for row, found in zip(table, meanings(project, [row[:2] for row in table]), strict=True)
        if found != row[2]
    ]
    assert not wrong, wrong


def assert_for_review(project, rows, start="Review: "):
    """Nothing else is made of the line, and a phrase is suggested."""
    pairs = zip(rows, meanings(project, rows), strict=True)
    wrong = [
        (*row, found)
        for row, found in pairs
        if not found.startswith(start) or found.count(". Review") or "Try: " not in found
    ]
    assert not wrong, wrong
