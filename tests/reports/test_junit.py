from pathlib import Path

import pytest
from junitparser import JUnitXml
from lxml import etree

from tests.reports.runs import awkward, one_of_each, result, run_of
from xltest.reports.junit import junit_xml


@pytest.mark.parametrize("run", [one_of_each(), awkward(), run_of()])
def test_it_has_only_what_jenkins_allows(run):
    etree.XMLSchema(file=str(Path(__file__).with_name("junit.xsd"))).assertValid(etree.fromstring(junit_xml(run)))


def test_only_a_pass_is_read_as_passed_and_fail_is_not_error():
    suites = list(JUnitXml.fromstring(junit_xml(one_of_each())))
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
    assert [(s.tests, s.failures, s.errors, s.skipped, s.time) for s in suites] == [
        (3, 1, 1, 0, 62.25),
        (4, 0, 2, 2, 0),
    ]


def test_a_failure_says_where_and_shows_its_first_rows():
    failure = etree.fromstring(junit_xml(one_of_each())).find(".//failure")
    assert failure.get("message") == "Fail: 250 rows differ"
    assert failure.text == (
        "Where: Cases, row 3\nExpected: Match\nActual: 250 rows differ\n\n"
        "Different rows\nid | name (source) | name (target)\n1 | Desk | Desk \n2 | NULL | \n… 250 rows in all\n\n"
        "select * from t"
    )


def test_names_are_unique():
    run = run_of(result("T1 a", "Pass"), result("T1", "Fail", purpose="a", row=3), result("T1  a", "Pass", row=4))
    assert etree.fromstring(junit_xml(run)).xpath("//testcase/@name") == ["T1 a", "T1 a (row 3)", "T1 a (row 4)"]


def test_markup_stays_text_and_control_characters_are_spelt_out():
    root = etree.fromstring(junit_xml(awkward()))
    assert root.findtext(".//system-out").endswith(r"& ]]> <!-- {{ 7*7 }} \x00\x1b\x7f\uffff Peña 日本 😀")
    assert root.find(".//img") is None
