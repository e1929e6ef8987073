import shutil
from datetime import date, datetime, timedelta

import pytest

import xltest
from tests.history.desk import BROKEN, BY_HAND, FAILING, PASSING, PROSE, SHOP, turn_over

TODAY = date.today()
SKIPPED = (*FAILING, "No")


def refused(copy, **options):
    return [(finding.id, finding.reason) for finding in xltest.status(copy, **options).refusals]


@pytest.mark.parametrize(
    ("row", "typed", "code", "listed", "reason"),
    [
        (PASSING, "Pass", 0, False, ""),
        (PASSING, "Skipped", 0, True, ""),
        (PASSING, "Fail", 1, True, "It failed"),
        (PASSING, None, 3, False, "no verdict"),
        (PROSE, "Review", 3, False, "waits for a person"),
        (PROSE, " passed ", 0, True, ""),
        (PROSE, "Fail", 1, True, "It failed"),
        (PROSE, "Skipped", 3, True, "set its Run to No"),
        (PROSE, "Pass, mostly", 3, False, "is not a verdict"),
        (FAILING, "Fail", 1, False, "It failed"),
        (FAILING, "Pass", 1, True, "only a Review can be passed"),
        (FAILING, "Skipped", 1, True, "set its Run to No"),
        (BROKEN, "Error", 3, False, "could not be checked"),
        (BROKEN, "Pass", 3, True, "only a Review can be passed"),
        (SKIPPED, "Skipped", 0, False, ""),
        (SKIPPED, "Pass", 3, True, "xltest skipped"),
        (BY_HAND, "Manual", 3, False, "waits for a person"),
        (BY_HAND, "OK", 0, False, ""),
        (BY_HAND, "Skipped", 0, False, ""),
        (BY_HAND, "N/A", 3, False, "is not a verdict"),
        (BY_HAND, "Failed", 1, False, "It failed"),
    ],
)
def test_the_gate_on_each_typed_verdict(desk, row, typed, code, listed, reason):
    status = xltest.status(desk.type(desk.copy(row, PASSING), 1, Status=typed))
    assert (status.exit_code, bool(status.typed_over)) == (code, listed)
    assert [reason in finding.reason for finding in status.refusals] == [True] * bool(reason)


def test_something_must_pass(desk):
    assert refused(desk.copy(SKIPPED)) == [("", "No case passed.")]


@pytest.mark.parametrize(
    ("cells", "passes"),
    [
        ({"Expected": "4"}, False),
        ({"Input": "select 3"}, False),
        ({"Input": "Count the items by hand"}, False),
        ({"Purpose": "Reworded", "Defect": "DW-1", "Actual_Results": "Checked twice"}, True),
    ],
)
def test_a_row_edited_after_it_ran_is_refused_until_it_runs_again(desk, cells, passes):
    edited = desk.type(desk.copy(PASSING, PASSING), 1, **cells)
    assert xltest.status(edited).passed is xltest.status(desk.run(edited, only="T2").copy, since=TODAY).passed is passes


@pytest.mark.parametrize(
    ("row", "sheet", "rows"),
    [
        (("select count(*) from items", "${n}"), "Variables", [["Name", "Value"], ["n", 3]]),
        (("select * from ${q} q", "3 rows"), "Queries", [["Name", "SQL"], ["q", "select * from items"]]),
        (("select id, price from items where id = 1", "Sheet: Gold"), "Gold", [["id", "price"], [1, 120]]),
        (("For each: Ids\nSQL: select ${id}", "> 0"), "Ids", [["id", "note"], [1, "x"]]),
    ],
)
def test_an_edit_to_a_sheet_that_the_row_uses_is_refused(desk, row, sheet, rows):
    copy = desk.copy(row, PASSING, **{sheet: rows})
    assert xltest.status(copy).passed
    assert [id for id, _ in refused(desk.edit(copy, lambda cells: cells.cell(2, 2, 4), sheet))] == ["T1"]


def test_an_automated_row_that_never_ran_is_refused(desk):
    never = [("T1", "xltest never ran this automated row. Run it.")]
    workbook = desk.cases((*PASSING, "", "", "Pass"), (*BY_HAND, "", "", "Pass"))
    assert refused(workbook) == refused(desk.run(only="T2").copy) == never


@pytest.mark.parametrize("row", [PASSING, BY_HAND])
def test_a_skipped_row_that_is_switched_on_no_longer_counts_as_skipped(desk, row):
    on = desk.type(desk.copy((*row, "No"), PASSING), 1, Run="Yes")
    assert [id for id, _ in refused(on)] == ["T1"]
    assert xltest.status(desk.run(on).copy).passed is (row is PASSING)


@pytest.mark.parametrize("ids", [True, False])
def test_it_survives_a_sort_and_being_read_far_from_its_settings(desk, tmp_path_factory, ids):
    copy = desk.type(desk.copy(PASSING, PROSE, ("select 1", "1"), ids=ids), 2, Status="Pass")
    far = shutil.copy(desk.edit(copy, turn_over), tmp_path_factory.mktemp("mail"))
    assert refused(far) == []


def test_a_deleted_failure_is_refused_until_everything_runs_again(desk):
    deleted = desk.edit(desk.copy(PASSING, PASSING, FAILING), lambda sheet: sheet.delete_rows(3, 2))
    assert [id for id, _ in refused(deleted)] == ["T3"]
    assert xltest.status(desk.run(deleted).copy).passed
    deleted = desk.edit(desk.copy(PASSING, PASSING, FAILING), lambda sheet: sheet.delete_rows(4))
    assert [id for id, _ in refused(desk.run(deleted, only="T1").copy, since=TODAY)] == ["T3"]


@pytest.mark.parametrize(
    ("options", "mixed"),
    [
        ({}, False),
        ({"env": "uat"}, True),
        ({"db": "target=sqlite:///{}/other.db"}, True),
        ({"db": "sqlite:///{}/other.db"}, True),
        ({"db": "crm=sqlite:///{}/other.db"}, False),
    ],
)
def test_mixed_environments(desk, options, mixed):
    desk.sql(SHOP, "other.db")
    desk.settings(after='[environments.uat.variables]\nday = "1"')
    options = {flag: value.format(desk.folder) for flag, value in options.items()}
    partly = desk.run(desk.copy(PASSING, PASSING), only="T2", **options).copy
    assert ["mixed environments" in reason for _, reason in refused(partly, since=TODAY)][-1:] == [True] * mixed
    assert xltest.status(desk.run(partly, **options).copy).passed


@pytest.mark.parametrize(
    ("row", "defect", "accept", "passes"),
    [
        (FAILING, "DW-412", "dw-412", True),
        (FAILING, "DW-412", "DW-41", False),
        (FAILING, "", "DW-412", False),
        (FAILING, "DW-1, DW-2", "DW-1", False),
        (FAILING, "DW-1 DW-2", "DW-1,DW-2", True),
        (FAILING, "Bug 12", "Bug 12", True),
        (FAILING, "not DW-1", "DW-1", False),
        (FAILING, 412, "412", True),
        (BROKEN, "DW-412", "DW-412", False),
    ],
)
def test_accept_waives_only_the_fails_with_that_defect(desk, row, defect, accept, passes):
    status = xltest.status(desk.copy((*row, "", defect), PASSING), accept=accept)
    assert (status.passed, len(status.waived)) == (passes, passes)


def test_accept_does_not_waive_an_edited_row(desk):
    edited = desk.type(desk.copy(FAILING, PASSING), 1, Defect="DW-1", Expected="2 rows")
    assert not xltest.status(edited, accept="DW-1").passed


@pytest.mark.parametrize(
    ("dated", "passes"),
    [
        (datetime.now(), True),
        (TODAY.isoformat(), True),
        (datetime.now() - timedelta(days=9), False),
        ("last week", False),
        (None, True),
    ],
)
def test_since_refuses_older_manual_verdicts(desk, dated, passes):
    copy = desk.type(desk.copy(BY_HAND, PASSING, SKIPPED), 1, Status="Pass", Executed_At=dated)
    assert xltest.status(copy, since=TODAY - timedelta(days=1)).passed is passes


def test_a_later_date_typed_on_an_automated_row_does_not_make_it_fresh(desk):
    copy = desk.type(desk.copy(PASSING), 1, Executed_At=datetime.now() + timedelta(days=5))
    assert not xltest.status(copy, since=TODAY + timedelta(days=2)).passed


def test_a_row_can_be_handed_over_to_a_person(desk):
    manual = desk.run(desk.type(desk.copy(FAILING, PASSING), 1, Run="Manual", Status="Pass")).copy
    assert not xltest.status(manual).passed
    cleared = desk.run(desk.type(manual, 1, Status=None, Actual_Results=None)).copy
    assert xltest.status(desk.type(cleared, 1, Status="Pass")).passed


def test_an_edit_to_a_sql_file_is_refused_where_the_file_can_be_seen(desk, tmp_path_factory):
    query = desk.folder / "count.sql"
    query.write_text(PASSING[0])
    copy = desk.copy(("SQL: count.sql", "3"))
    assert refused(copy) == []
    query.write_text("select count(*) from items where price > 0")
    assert refused(copy) == [("T1", "Its .sql file was edited after it ran. Run it again.")]
    query.unlink()
    assert "no longer there" in refused(copy)[0][1]
    status = xltest.status(desk.folder.rename(tmp_path_factory.mktemp("mailed") / "qa") / copy.name)
    assert status.passed
    assert "would not be noticed" in status.notices[0]


def test_a_copy_without_its_record_is_refused_even_if_nothing_is_left_to_run(desk):
    by_hand = desk.type(desk.copy(FAILING), 1, Input="Look at it", Status="Pass")
    bare = desk.edit(by_hand, lambda sheet: sheet.parent.remove(sheet), "xltest")
    assert ["was deleted" in reason for _, reason in refused(bare)] == [True]
