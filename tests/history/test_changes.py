from datetime import UTC, datetime

import pytest

import xltest
from tests.history.desk import BROKEN, BY_HAND, FAILING, PASSING, PROSE, lines_of, turn_over
from xltest.history.trends import trend
from xltest.model.results import Outcome
from xltest.model.verdicts import Verdict


def shifts(changes):
    return [(change.id, change.shift, change.before, change.after) for change in changes]


@pytest.mark.parametrize(
    ("before", "after", "shift"),
    [
        ("Pass", "Fail", "Broke"),
        ("Pass", "Error", "Broke"),
        ("Pass", "Review", "Broke"),
        ("Review", "Fail", "Broke"),
        ("Fail", "Pass", "Fixed"),
        ("Blocked", "Passed", "Fixed"),
        ("Fail", "Error", "Changed"),
        ("Fail", "Skipped", "Changed"),
        ("Pass", "Manual", "Changed"),
        ("Review", "Pass", "Changed"),
        ("Pass", "OK", None),
    ],
)
def test_each_change_of_verdict(desk, before, after, shift):
    old, new = (desk.type(desk.cases(BY_HAND), 1, Status=word) for word in (before, after))
    assert [change.shift for change in xltest.diff(old, new)] == [shift] * bool(shift)


def test_the_summary_lists_what_diff_does(desk):
    old = desk.copy(PASSING, FAILING, PASSING, PROSE)
    desk.sql("delete from items where id = 1")
    report = desk.run(desk.type(desk.workbook, 3, ID="T9"), baseline=old)
    expected = [
        ("T1", "Broke", "Pass", "Fail"),
        ("T2", "Fixed", "Fail", "Pass"),
        ("T9", "Appeared", "", "Fail"),
        ("T3", "Vanished", "Pass", ""),
    ]
    assert shifts(xltest.diff(old, report.copy)) == shifts(report.run.changes) == expected
    assert ["T1", "Broke", "Case 1", "Pass → Fail", "Evidence"] in lines_of(report.copy, "xltest Summary")


def test_rows_with_no_id_are_matched_by_their_content(desk):
    copy = desk.copy(PASSING, FAILING, BROKEN, PROSE, ids=False)
    assert xltest.diff(copy, desk.edit(copy, turn_over)) == ()


def test_an_approval_that_the_later_run_was_not_given_did_not_break(desk):
    approved = desk.type(desk.copy(PROSE), 1, Status="Pass")
    assert shifts(xltest.diff(approved, desk.run().copy)) == [("T1", "Changed", "Pass", "Review")]


@pytest.mark.parametrize(
    ("before", "after", "slowed"), [(2, 3, True), (0.01, 0.4, False), (60, 80, False), (3, 1, False)]
)
def test_slowed(desk, before, after, slowed):
    copy = desk.copy(PASSING)
    changes = xltest.diff(desk.type(copy, 1, Duration=before), desk.type(copy, 1, Duration=after))
    assert shifts(changes) == [("T1", "Slowed", "2 s", "3 s")] * slowed


def test_a_folder_gives_each_verdict_once(desk):
    first = desk.copy(PASSING, FAILING, ids=False)
    desk.sql("update items set price = 1")
    desk.run(desk.edit(first, turn_over), failed=True)
    (desk.folder / "torn.xlsx").write_text("PK")
    (desk.folder / "~$copy1.xlsx").write_text("")
    trends, notices = xltest.trends(desk.folder)
    assert [(each.id, each.purpose, [outcome.verdict for outcome in each.outcomes]) for each in trends] == [
        ("Cases!3", "Case 2", ["Fail", "Pass"]),
        ("Cases!4", "Case 1", ["Pass"]),
    ]
    assert ["torn.xlsx" in notice for notice in notices] == [True]


def test_a_trend_counts_passes_and_notices_a_slow_last_run():
    runs = [("Pass", 1), ("Skipped", None), ("Pass", 2), ("Error", 90), ("Fail", 3), ("Pass", 8)]
    outcomes = [
        Outcome("T1", Verdict(verdict), datetime(2026, 3, day, tzinfo=UTC), seconds)
        for day, (verdict, seconds) in enumerate(runs, 1)
    ]
    [found] = trend(reversed(outcomes))
    assert (found.outcomes, found.passes, found.usual_seconds, found.slowed) == (
        tuple(outcomes),
        3,
        2.5,
        True,
    )
