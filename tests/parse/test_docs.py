"""The manual covers every phrase, label and option, and its examples are understood."""

import re

import pytest

from tests.parse.reading import case, cases
from tests.parse.test_properties import SUBJECTS, is_unread
from tests.support import ROOT
from xltest.checks.expected_lines import GRAMMAR
from xltest.model.options import Options
from xltest.parse.labels import Label

EXPECTED, _, TOLERANCE = (ROOT / "docs/expected.md").read_text(encoding="utf-8").partition("\n## Tolerance\n")
INPUT = (ROOT / "docs/input.md").read_text(encoding="utf-8")


def examples(page):
    """For each row of a table, what its first cell says to write."""
    return [re.findall("`([^`]+)`", line.split(" | ")[0]) for line in page.splitlines() if line.startswith("| `")]


LINES = [line for row in examples(EXPECTED) for line in row]


@pytest.mark.parametrize("phrase", GRAMMAR.phrases, ids=lambda phrase: phrase.examples[0])
def test_every_phrase_is_documented(phrase):
    assert any(found is phrase for line in LINES for found, _ in GRAMMAR.readings(line))


@pytest.mark.parametrize("line", [*LINES, re.search(r"(?s)```text\n(.*?)```", EXPECTED)[1]])
def test_every_documented_expected_is_understood(line):
    totals = "Source: select sum(x) from a\nTarget: select sum(x) from b"
    found = [case(subject, line) for subject in [*SUBJECTS, totals, "select x from t where x < 0"]]
    assert any(not each.problems and not any(map(is_unread, each.expected)) for each in found)


@pytest.mark.parametrize("cell", [cell for row in examples(TOLERANCE) for cell in row])
def test_every_documented_tolerance_is_understood(cell):
    assert case("select 1", "1", tolerance=cell).problems == ()


@pytest.mark.parametrize("cell", ["\n".join(row) for row in examples(INPUT)])
def test_every_documented_input_is_understood(cell):
    plain, found = cases({"input": "select 1"}, {"input": cell, "procedure": "select 1"})
    assert found.problems == ()
    differs = [name for name in found.__struct_fields__[1:] if getattr(found, name) != getattr(plain, name)]
    assert differs or "connection" in cell or cell.startswith("Note:")


def test_every_label_and_option_is_documented():
    written = " ".join(line for row in examples(INPUT) for line in row)
    assert [label for label in Label if f"{label}:" not in written] == []
    assert [name for name in Options.__struct_fields__ if f" {name.replace('_', ' ')}" not in written] == []
