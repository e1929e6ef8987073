"""A kind of file that is added from outside the package works wherever a file does."""

import pytest

import tests.extending.file_format  # noqa: F401
import xltest


@pytest.fixture
def workbook(project):
    project.file("wards.ini", "[east]\nid = 1\nbeds = 12\n[west]\nid = 2\nbeds = 30\n")
    project.file("wards.csv", "id,beds\n1,12\n2,31\n")
    project.file("broken.ini", "beds = 12\n")
    return project.cases(
        ("File: wards.ini", "2 rows\nid is unique"),
        ("Source: wards.ini\nTarget: wards.csv\nKey: id", "Match"),
        ("SQL (local): select max(beds::int) from 'wards.ini'", "30"),
        ("File: broken.ini", "Not empty"),
    )


def test_run_reads_it(workbook):
    results = xltest.run(workbook).results
    assert [each.verdict for each in results] == ["Pass", "Fail", "Pass", "Error"]
    assert results[1].comparison.different == 1
    assert "broken.ini is not an INI file" in results[3].actual


def test_check_takes_its_name_for_a_files(workbook):
    rows = xltest.check(workbook, connect=True).cases
    assert not [problem for row in rows for problem in row.problems]
    assert rows[1].meaning.startswith("Compares the file wards.ini with the file wards.csv")
