"""A kind of source that is added from outside the package can be either side of a comparison."""

import pytest

import tests.extending.source  # noqa: F401
import xltest


@pytest.fixture
def workbook(project, new_database):
    project.settings(
        "[variables]\nlast = '3'",
        db=new_database("sqlite", "create table t (n int)", "insert into t values (1), (2), (3)"),
    )
    return project.cases(
        ("Source: Numbers: 1 to ${last}\nTarget: t", "Match"),
        ("Source: t\nTarget: Numbers: 1 to 400", "Match"),
        ("Source: t\nTarget: Numbers: 1 to 400", "Counts match"),
        ("Source: Numbers: a few\nTarget: t", "Match"),
    )


def test_run_reads_it(workbook):
    results = xltest.run(workbook).results
    assert [each.verdict for each in results] == ["Pass", "Fail", "Fail", "Error"]
    assert results[1].comparison.extra == 397
    assert "like 1 to 500" in results[3].actual


def test_check_describes_it(workbook):
    rows = xltest.check(workbook, connect=True).cases
    assert not [problem for row in rows for problem in row.problems]
    assert rows[0].meaning.startswith("Compares the numbers 1 to ${last} with the table t on db")
