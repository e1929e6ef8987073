import json

import pytest

from tests.reports.runs import AWKWARD, awkward, one_of_each, result, run_of
from xltest.reports.json import run_json
from xltest.reports.wording import headline


def test_each_case_has_the_documented_fields():
    document = json.loads(run_json(one_of_each()))
    fields = ["sheet", "row", "id", "verdict", "actual", "seconds", "comparison"]
    counts = {"source_rows": 300, "target_rows": 299, "missing": 1, "extra": 0, "different": 250}
    assert [[case[field] for field in fields] for case in document["cases"][:2]] == [
        ["Cases", 2, "T1", "Pass", "3 rows", 0.25, None],
        ["Cases", 3, "T2", "Fail", "250 rows differ", 2, counts],
    ]
    assert (document["exit_code"], document["started"]) == (1, "2026-03-01T06:00:00+01:00")
    assert set(document["totals"].values()) == {1}


def test_text_comes_back_as_it_was():
    assert json.loads(run_json(awkward()))["cases"][0]["actual"] == AWKWARD


@pytest.mark.parametrize(
    ("verdicts", "interrupted", "words"),
    [
        ("Pass Pass Manual Skipped", False, "All 2 automated cases passed"),
        ("Pass", False, "1 automated case passed"),
        ("Pass Fail Error", False, "1 of 3 automated cases failed"),
        ("Pass Review", False, "1 of 2 automated cases needs attention"),
        ("Pass Blocked Blocked", True, "Interrupted: 2 of 3 automated cases need attention"),
        ("Pass", True, "Interrupted"),
        ("Manual", False, "No automated case ran"),
    ],
)
def test_the_headline_says_passed_only_of_a_run_that_did(verdicts, interrupted, words):
    assert headline(run_of(*(result("T", each) for each in verdicts.split()), interrupted=interrupted)) == words
