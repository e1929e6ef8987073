import shutil
from pathlib import Path

import pytest

import xltest
from tests.history.desk import BROKEN, FAILING, PASSING, PROSE, lines_of, record_of, turn_over, verdicts
from tests.support import through_libreoffice

FIXTURE = Path(__file__).with_name("approved-format-1.xlsx")
REPRICE = "update items set price = 50 where id = 2"


@pytest.fixture
def approved(desk):
    return desk.type(desk.copy(PROSE, PASSING), 1, Status="Pass")


def test_an_approved_result_passes_in_any_row_order(desk, approved):
    desk.sql("delete from items where id = 1; insert into items values (1, 'Desk', 120)")
    report = desk.run(baseline=approved)
    assert verdicts(report) == ["Pass", "Pass"]
    assert "The same as the approved result" in report.results[0].actual
    assert xltest.status(report.copy).passed


def test_without_a_typed_pass_or_a_baseline_it_stays_review(desk, approved):
    untouched = desk.run()
    assert verdicts(untouched) == verdicts(desk.run(baseline=untouched.copy)) == ["Review", "Pass"]


def test_a_changed_result_returns_to_review_and_shows_what_changed(desk, approved):
    passed = desk.run(baseline=approved).copy
    desk.sql(f"{REPRICE}; delete from items where id = 3; insert into items values (4, 'Rug', 7)")
    report = desk.run(baseline=passed)
    assert verdicts(report) == ["Review", "Pass"]
    changes = report.results[0].tables[0]
    assert changes.rows == (
        ("Approved", "Chair", "45"),
        ("Now", "Chair", "50"),
        ("Gone", "Lamp", "20"),
        ("New", "Rug", "7"),
    )
    assert changes.marked == {(0, 2), (1, 2)}
    assert ["Approved", "Chair", 45] in lines_of(report.copy, "xltest Evidence")


@pytest.mark.parametrize(("rows", "verdict"), [(3, "Pass"), (300, "Review")])
def test_rows_that_were_only_counted_have_no_digest_and_cannot_be_approved(desk, rows, verdict):
    numbers = f"with recursive n(i) as (select 1 union all select i + 1 from n where i < {rows}) select i from n"
    # A line about time keeps only the first rows, and this one may be about the column instead.
    first = desk.run(desk.cases((numbers, "under 5 min")))
    assert (verdicts(first), bool(first.results[0].digest)) == (["Review"], verdict == "Pass")
    assert verdicts(desk.run(baseline=desk.type(first.copy, 1, Status="Pass"))) == [verdict]


def test_a_second_approval_replaces_the_first(desk, approved):
    desk.sql(REPRICE)
    again = desk.type(desk.run(baseline=approved).copy, 1, Status="Pass")
    assert verdicts(desk.run(baseline=again))[0] == "Pass"
    desk.sql("update items set price = 45 where id = 2")
    result = desk.run(baseline=again).results[0]
    assert (result.verdict, result.tables[0].rows) == ("Review", (("Approved", "Chair", "50"), ("Now", "Chair", "45")))


@pytest.mark.parametrize("expected", [PROSE[1], "Correct"])
def test_a_change_below_the_rows_that_are_shown_is_noticed(desk, expected):
    desk.sql("with recursive n(i) as (select 4 union all select i + 1 from n where i < 300) "
             "insert into items select i, 'x', i from n")  # fmt: skip
    approved = desk.type(desk.copy((PROSE[0], expected)), 1, Status="Pass")
    assert verdicts(desk.run(baseline=approved)) == ["Pass"]
    desk.sql("update items set price = 0 where id = 300")
    result = desk.run(baseline=approved).results[0]
    assert (result.verdict, result.tables[0].title) == ("Review", "As approved: Rows returned")


@pytest.mark.parametrize(
    "cells", [{"Expected": "Prices agree with the contract"}, {"Input": PROSE[0] + " where 1 = 1"}]
)
def test_an_edit_to_the_case_ends_the_approval(desk, approved, cells):
    assert verdicts(desk.run(desk.type(desk.workbook, 1, **cells), baseline=approved))[0] == "Review"
    assert verdicts(desk.run(desk.type(approved, 1, **cells)))[0] == "Review"


def test_an_edit_to_its_reusable_query_ends_it_and_one_to_another_does_not(desk):
    queries = [["Name", "SQL"], ["stock", "select * from items"], ["other", "select 1"]]
    approved = desk.type(desk.copy(("select name from ${stock} s", PROSE[1]), Queries=queries), 1, Status="Pass")
    other = desk.edit(approved, lambda sheet: sheet.cell(3, 2, "select 2"), "Queries")
    own = desk.edit(approved, lambda sheet: sheet.cell(2, 2, "select * from items where 1 = 1"), "Queries")
    assert (verdicts(desk.run(other)), verdicts(desk.run(own))) == (["Pass"], ["Review"])


def test_an_edit_to_its_sql_file_ends_it(desk):
    (desk.folder / "q.sql").write_text(PROSE[0])
    approved = desk.type(desk.copy(("SQL: q.sql", PROSE[1])), 1, Status="Pass")
    assert verdicts(desk.run(approved)) == ["Pass"]
    (desk.folder / "q.sql").write_text(PROSE[0] + " where 1 = 1")
    assert verdicts(desk.run(approved)) == ["Review"]


@pytest.mark.parametrize(("row", "verdict"), [(FAILING, "Fail"), (BROKEN, "Error")])
def test_only_review_can_be_approved(desk, row, verdict):
    typed = desk.type(desk.copy(row), 1, Status="Pass")
    assert verdicts(desk.run(baseline=typed)) == verdicts(desk.run(typed)) == [verdict]


def test_a_pass_that_was_there_before_the_run_is_no_approval(desk):
    assert verdicts(desk.run(desk.copy((*PROSE, "", "", "Pass")))) == ["Review"]


@pytest.mark.parametrize("as_baseline", [True, False])
def test_it_carries_through_runs_that_leave_the_row_out_or_cannot_check_it(desk, approved, as_baseline):
    def after(copy, **options):
        return desk.run(baseline=copy, **options) if as_baseline else desk.run(copy, **options)

    left_out = after(approved, only="T2")
    desk.sql("alter table items rename to away")
    erred = after(left_out.copy)
    desk.sql("alter table away rename to items")
    assert (verdicts(erred)[0], verdicts(after(erred.copy))[0]) == ("Error", "Pass")


@pytest.mark.parametrize("word", ["Fail", "Review"])
def test_typing_over_the_pass_withdraws_it(desk, approved, word):
    withdrawn = desk.type(desk.run(approved).copy, 1, Status=word)
    assert verdicts(desk.run(baseline=withdrawn))[0] == "Review"
    assert verdicts(desk.run(withdrawn, baseline=approved))[0] == "Review"
    assert verdicts(desk.run(desk.run(withdrawn, only="T2").copy))[0] == "Review"


def test_it_can_be_taken_back_after_a_run_that_left_the_row_out(desk, approved):
    taken_back = desk.type(desk.run(approved, only="T2").copy, 1, Status="Review")
    assert verdicts(desk.run(taken_back))[0] == "Review"


@pytest.mark.parametrize("ids", [True, False])
def test_it_follows_its_row_through_a_sort_an_inserted_row_and_libreoffice(desk, ids):
    copy = desk.copy(PROSE, ("select id from items", PROSE[1]), PROSE, PASSING, ids=ids)
    moved = desk.edit(desk.type(copy, 1, Status="Pass"), turn_over)
    saved = shutil.copy(through_libreoffice(moved, desk.folder / "saved"), desk.new_path())
    assert verdicts(desk.run(baseline=saved)) == ["Pass", "Review", "Review", "Pass"]
    rerun = desk.run(saved)
    assert verdicts(rerun) == ["Pass", "Review", "Review", "Pass"]
    assert [result.approved for result in rerun.results] == [False, False, False, True]
    assert ["Text that results replaced"] not in lines_of(rerun.copy, "xltest Evidence")


def test_a_mask_added_later_hides_the_approved_values_too(desk):
    approved = desk.type(desk.copy(("select * from items", PROSE[1])), 1, Status="Pass")
    desk.settings('mask = ["name"]')
    desk.sql(REPRICE)
    report = desk.run(baseline=approved)
    assert "Chair" not in repr(report.results[0].tables) + report.results[0].actual
    assert "Chair" not in record_of(report.copy)


def test_a_workbook_that_was_never_run_is_no_baseline(desk):
    with pytest.raises(xltest.CannotRun, match="cannot be a baseline"):
        desk.run(desk.cases(PROSE), baseline=desk.workbook)


def test_the_first_format_is_still_read(desk):
    """Never make the fixture again: it stands for the copies that teams have kept."""
    kept = shutil.copy(FIXTURE, desk.folder)
    assert xltest.status(kept, accept="DW-412").passed
    report = desk.run(kept)
    assert [(result.id, result.verdict, result.approved) for result in report.results] == [
        ("T1", "Pass", True),
        ("T2", "Pass", True),
        ("T3", "Pass", True),
        ("T4", "Pass", False),
        ("T5", "Fail", False),
        ("T6", "Manual", False),
    ]
    assert "Seen in March" in [line[-1] for line in lines_of(report.copy, "xltest Evidence")]
    desk.sql(REPRICE)
    assert desk.run(kept).results[0].tables[0].rows == (("Approved", "Chair", "45"), ("Now", "Chair", "50"))
