from pathlib import Path

import pytest
from junitparser import JUnitXml
from lxml import etree

from tests.reports.running import ALL_AWKWARD, AWKWARD, ONE_OF_EACH, SPELT_OUT, report


@pytest.mark.parametrize("sheets", [ONE_OF_EACH, ALL_AWKWARD, {"Cases": []}])
def test_it_has_only_what_jenkins_allows(project, sheets):
    schema = etree.XMLSchema(file=str(Path(__file__).with_name("junit.xsd")))
    schema.assertValid(etree.parse(report(project, "junit", sheets)))


def test_only_a_pass_is_read_as_passed_and_fail_is_not_error(project):
    suites = list(JUnitXml.fromstring(report(project, "junit").read_bytes()))
    cases = [(case.classname, case.name, [type(each).__name__ for each in case.result]) for s in suites for case in s]
    assert cases == [
        ("cases.Cases", "T1 Rows load", []),
        ("cases.Cases", "T2 Names match", ["Failure"]),
        ("cases.Cases", "T3", ["Error"]),
        ("cases.v1_2", "S2", ["Error"]),
        ("cases.v1_2", "S3", ["Error"]),
        ("cases.v1_2", "S4", ["Skipped"]),
        ("cases.v1_2", "S5", ["Skipped"]),
    ]
    assert [(s.tests, s.failures, s.errors, s.skipped) for s in suites] == [(3, 1, 1, 0), (4, 0, 2, 2)]
    assert suites[0].time == pytest.approx(sum(case.time for case in suites[0]), abs=0.003)


def test_a_failure_says_where_and_shows_its_first_rows(project):
    sheets = {"Cases": [["T1", "", "select * from old", "No rows"]]}
    failure = etree.parse(report(project, "junit", sheets)).find(".//failure")
    assert failure.get("message") == "Fail: 251 rows (expected: No rows)"
    assert failure.text == (
        "Where: Cases, row 2\nExpected: No rows\nActual: 251 rows (expected: No rows)\n\n"
        "Rows returned\nid | name\n1 | Desk\n2 | NULL\n3 | Desk\n4 | Desk\n5 | Desk\n… 251 rows in all\n\n"
        "select * from old"
    )


def test_names_are_unique(project):
    rows = [[*named, "select 1", "1"] for named in [("T1 a", "b"), ("T1", "a b"), ("T1 a b", "")]]
    names = etree.parse(report(project, "junit", {"Cases": rows})).xpath("//testcase/@name")
    assert names == ["T1 a b", "T1 a b (row 3)", "T1 a b (row 4)"]


def test_markup_stays_text_and_control_characters_are_spelt_out(project):
    project.file("job.py", f"import sys; sys.stdout.buffer.write({AWKWARD.encode()}); sys.exit(1)")
    project.settings('[jobs.load]\ncommand = ["PYTHON", "job.py"]')
    root = etree.parse(report(project, "junit", {**ALL_AWKWARD, "Jobs": [["J1", "", "Run: load", "Succeeds"]]}))
    assert SPELT_OUT in root.findtext(".//failure")
    assert "& ]]> <!-- {{ 7*7 }}" in root.findtext("testsuite[@name='Jobs']//system-out")
    assert root.find(".//img") is None
