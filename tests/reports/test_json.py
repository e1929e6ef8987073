import json
from datetime import datetime

from tests.reports.running import ALL_AWKWARD, AWKWARD, report, run


def test_each_case_has_the_documented_fields(project):
    ran = run(project, json=project.folder / "report.json")
    document = json.loads((project.folder / "report.json").read_bytes())
    fields = ["sheet", "row", "id", "verdict", "actual", "seconds", "comparison"]
    counts = {"source_rows": 251, "target_rows": 250, "missing": 1, "extra": 0, "different": 250}
    assert [[case[field] for field in fields] for case in document["cases"][:2]] == [
        ["Cases", 2, "T1", "Pass", "3 rows", ran.results[0].seconds, None],
        ["Cases", 3, "T2", "Fail", ran.results[1].actual, ran.results[1].seconds, counts],
    ]
    assert document["exit_code"] == 1
    assert datetime.fromisoformat(document["started"]) <= ran.results[0].executed_at
    assert set(document["totals"].values()) == {1}


def test_text_comes_back_as_it_was(project):
    assert json.loads(report(project, "json", ALL_AWKWARD).read_bytes())["cases"][0]["purpose"] == AWKWARD
