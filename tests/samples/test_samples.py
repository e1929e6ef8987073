import re
import shutil

import pytest

import xltest
from tests.support import ROOT


@pytest.fixture
def sample(tmp_path):
    """A sample's workbook, copied elsewhere without anything that an earlier run left."""

    def copy(name):
        left = shutil.ignore_patterns("*.db", "*.duckdb", "*.results-*")
        return shutil.copytree(ROOT / "samples" / name, tmp_path / "my tests" / name, ignore=left) / "cases.xlsx"

    return copy


def not_passed(workbook, **options):
    return {each.id: each.verdict for each in xltest.run(workbook, **options).results if each.verdict != "Pass"}


def test_products_passes_twice_from_another_folder_with_no_python_on_the_path(sample, project):
    workbook = sample("products")
    for options in ([], ["--as-of", "2087-06-01"]):
        done = project.command("run", workbook, *options, env={"PATH": ""})
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("right", "wrong", "red"),
    [
        ("", "", []),
        ('category != "C" and ', "", ["T002", "T003", "T004", "T005", "T006"]),
        (" and expiry >= date.today()", "", ["T002", "T003", "T004", "T005", "T006"]),
        ("FIRST_ID = 1001", "FIRST_ID = 1000", ["T004"]),
        ("str(price)", "round(price)", ["T006"]),
        ("yield name, description,", "yield name, description[:20],", ["T006"]),
    ],
)
def test_a_broken_products_load_turns_the_right_rows_red(sample, right, wrong, red):
    workbook = sample("products")
    etl = workbook.with_name("etl.py")
    etl.write_text(etl.read_text().replace(right, wrong))
    verdicts = not_passed(workbook)
    assert [id for id, verdict in verdicts.items() if verdict == "Fail"] == red
    assert verdicts["T008"] == "Manual"
    assert set(verdicts) <= {*red, "T008", *(["T007"] if "T002" in red else [])}


def test_customers_finds_the_short_country_and_the_missing_one(sample):
    results = xltest.run(sample("customers")).results
    [failed] = [each for each in results if each.verdict != "Pass"]
    assert (failed.id, failed.verdict) == ("C03", "Fail")
    assert (failed.comparison.missing, failed.comparison.extra, failed.comparison.different) == (1, 0, 1)
    assert {row[:2] for row in failed.tables[0].rows} == {("Missing", "Portugal"), ("Different", "Spain")}


def test_warehouse_passes_twice(sample):
    workbook = sample("warehouse")
    assert [not_passed(workbook), not_passed(workbook)] == [{"W25": "Manual"}] * 2


DEFECTS = re.findall(r"^\| `(\w+)` \|.*\| (W\d+) \|$", (ROOT / "samples/README.md").read_text("utf-8"), re.MULTILINE)


def test_the_readme_lists_eight_defects():
    assert len(DEFECTS) == 8


@pytest.mark.parametrize(("defect", "case"), DEFECTS)
def test_the_warehouse_workbook_catches_each_defect_where_the_readme_says(sample, defect, case):
    verdicts = not_passed(sample("warehouse"), variables={"defect": defect})
    assert verdicts[case] == "Fail"
    assert "Error" not in verdicts.values()
