"""The gate and the banner never say Ready over a verdict that no longer holds, and do over one that does."""

import shutil
import sys
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest

import xltest
from tests.history.desk import BY_HAND, FAILING, PASSING, PROSE, SHOP, lines_of, verdicts
from tests.support import write_workbook

TODAY = date.today()
UAT = '[environments.uat.variables]\nunused = "1"'
JOB = f"[jobs.load]\ncommand = ['{sys.executable}', '-c', 'pass']"
DEARER = ("select count(*) from items where price > ${min_price}", "> 0")


def reasons(copy, **options):
    return " ".join(f"{each.id} {each.reason}" for each in xltest.status(copy, **options).refusals)


def ready(report, **options):
    """What the gate says of a copy as it was written, which its banner must say too."""
    passed = xltest.status(report.copy, **options).passed
    assert lines_of(report.copy, "xltest Summary")[2][0].startswith("Ready") is passed
    return passed


@pytest.mark.parametrize(
    ("row", "sheet", "rows"),
    [
        (DEARER, "Variables", [["Name", "Value"], ["Min Price", 3]]),
        (
            ("select * from ${all_items} q", "3 rows"),
            "Queries",
            [["Name", "SQL"], ["All Items", "select * from items"]],
        ),
        (("select 1 id, 120 price", "Sheet: ${gold}"), "Gold", [["id", "price"], [1, 120]]),
    ],
)
def test_an_edit_is_noticed_however_its_name_is_spelt(desk, row, sheet, rows):
    desk.settings(after='[variables]\ngold = "Gold"')
    copy = desk.copy(row, PASSING, **{sheet: rows})
    assert reasons(copy) == ""
    edited = desk.edit(copy, lambda cells: cells.cell(2, 2, 4), sheet)
    assert reasons(edited).startswith("T1 The ")
    assert not ready(desk.run(edited, only="T2", since=TODAY), since=TODAY)


@pytest.mark.parametrize(
    "row",
    [
        ("select 1 as id", "File: gold.csv"),
        ("File: gold.csv", "1 row"),
        ("File: go*.csv", "1 row"),
        ("File: ${stem}.csv", "1 row"),
        ("SQL (local): select count(*) from 'gold.csv'", "1"),
    ],
)
def test_a_changed_file_is_refused_also_from_another_folder(desk, row):
    desk.settings(after='[variables]\nstem = "gold"')
    (desk.folder / "gold.csv").write_text("id\n1\n")
    copy = xltest.run(desk.cases(row, PASSING), output=desk.folder / "out" / "copy.xlsx").copy
    (desk.folder / "gold.csv").touch()
    assert reasons(copy) == ""
    (desk.folder / "gold.csv").write_text("id\n2\n")
    assert [each.id for each in xltest.status(copy).refusals] == ["T1"]


@pytest.mark.parametrize(
    ("old", "new", "holds"),
    [
        ('min_price = "3"', 'min_price = "4"', False),
        ('min_price = "3"', "", False),
        ("shop.db", "other.db", False),
        ('shop.db"', 'shop.db"\ntimezone = "Asia/Tokyo"', False),
        ("[variables]", '[connections.default]\nurl = "sqlite:///other.db"\n[variables]', False),
        ("[variables]", '[connections.crm]\nurl = "sqlite:///other.db"\n[variables]', True),
        ("shop.db", "./shop.db", True),
        ('spare = "1"', 'spare = "2"', True),
    ],
)
def test_a_change_to_the_settings_after_the_run(desk, old, new, holds):
    desk.settings(after='[variables]\nmin_price = "3"\nspare = "1"')
    copy, settings = desk.copy(DEARER), desk.folder / "xltest.toml"
    settings.write_text(settings.read_text().replace(old, new))
    assert xltest.status(copy).passed is holds


def test_flags_and_a_moved_folder_are_no_change(desk, tmp_path_factory):
    desk.settings(after=f'[variables]\nmin_price = "3"\n{UAT}')
    assert ready(desk.run(desk.cases(DEARER), db=f"sqlite:///{desk.folder}/shop.db"))
    copy = desk.run(variables={"min_price": 5}, env="uat").copy
    assert reasons(shutil.copytree(desk.folder, tmp_path_factory.mktemp("moved") / "qa") / copy.name) == ""


def test_an_address_from_an_environment_variable(desk, monkeypatch):
    desk.sql(SHOP, "other.db")
    (desk.folder / "xltest.toml").write_text('[connections.target]\nurl = "sqlite:///${env:SHOP}"')
    monkeypatch.setenv("SHOP", "shop.db")
    copy = desk.copy(PASSING, PASSING)
    monkeypatch.setenv("SHOP", "other.db")
    assert "connection 'target'" in reasons(copy)
    assert not ready(desk.run(copy, only="T2", since=TODAY), since=TODAY)
    monkeypatch.delenv("SHOP")
    assert reasons(copy) == ""


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ({"variables": {"min_price": 3}}, {"variables": {"Min Price": 3}}, True),
        ({"variables": {"min_price": 3}}, {"variables": {"min_price": 4}}, False),
        ({"variables": {"min_price": 3}}, {}, False),
        ({"as_of": date(2026, 3, 1)}, {"as_of": date(2026, 3, 1)}, True),
        ({"as_of": date(2026, 3, 1)}, {"as_of": date(2026, 3, 2)}, False),
        ({"as_of": date(2026, 3, 1)}, {}, False),
    ],
)
def test_verdicts_under_different_settings(desk, first, second, same):
    copy = desk.run(desk.cases(DEARER, PASSING, Variables=[["Name", "Value"], ["min_price", 1]]), **first).copy
    assert ready(desk.run(copy, only="T2", since=TODAY, **second), since=TODAY) is same


@pytest.mark.parametrize("same", [True, False])
def test_a_value_that_was_saved_again(desk, same):
    copy = desk.copy(("SQL: select max(price) from items\nSave as: top", ""), ("select 120", "${top}"))
    desk.sql(f"update items set price = price + {int(not same)}")
    assert ready(desk.run(copy, only="T1", since=TODAY), since=TODAY) is same


def test_two_runs_need_a_since_that_is_before_both(desk):
    before = datetime.now()
    copy = desk.copy(PASSING, PASSING)
    between = datetime.now().replace(microsecond=0) + timedelta(seconds=1)
    assert "2 runs" in reasons(desk.run(copy, only="T2").copy)
    for since, passes in ((None, False), (before, True), (before.astimezone(), True), (between, False)):
        assert ready(desk.run(copy, only="T2", since=since), since=since) is passes


def test_since_on_the_command_line(project):
    project.cases(("SQL (local): select 1", "1"), ("SQL (local): select 2", "2"))
    project.command("run", "cases.xlsx", "-o", "one.xlsx")
    project.command("run", "one.xlsx", "--only", "T2", "-o", "two.xlsx", "--since", f"{TODAY} 0:00")
    assert lines_of(project.folder / "two.xlsx", "xltest Summary")[2][0].startswith("Ready")
    codes = {f"{TODAY}T00:00": 0, f"{TODAY} 23:59:59": 3, f"{TODAY} noon": 2}
    assert {since: project.command("status", "two.xlsx", "--since", since).returncode for since in codes} == codes


def test_since_never_excuses_a_check_from_before_a_load(desk):
    desk.settings(after=JOB)
    copy = desk.copy(("Run: load", "Succeeds"), PASSING, PASSING)
    assert ready(desk.run(copy, only="T2", since=TODAY), since=TODAY)
    reloaded = desk.run(copy, only="T1,T2", since=TODAY)
    assert not ready(reloaded, since=TODAY)
    assert reasons(desk.edit(reloaded.copy, lambda sheet: sheet.delete_rows(2)), since=TODAY).startswith("T3 It ran")
    assert ready(desk.run(reloaded.copy, only="T3", since=TODAY), since=TODAY)


@pytest.fixture
def signed(desk):
    desk.settings(after=UAT)
    return desk.type(desk.copy(BY_HAND, PASSING), 1, Status="Pass")


def test_a_manual_verdict_lasts_through_runs_and_notes(desk, signed):
    again = desk.run(desk.type(signed, 1, Actual_Results="Seen", Purpose="Reworded"))
    assert ready(again) and ready(desk.run(again.copy, since=TODAY), since=TODAY)


@pytest.mark.parametrize(("cells", "options"), [({"Expected": "It shows four"}, {}), ({}, {"env": "uat"})])
def test_a_manual_verdict_from_before_an_edit_or_from_elsewhere_must_be_given_again(desk, signed, cells, options):
    edited = desk.type(signed, 1, **cells)
    assert xltest.status(edited).passed is not bool(cells)
    stale = desk.run(desk.run(edited, **options).copy, **options)
    assert not ready(stale)
    assert xltest.status(desk.type(stale.copy, 1, Executed_At=datetime.now())).passed
    cleared = desk.run(desk.type(stale.copy, 1, Status=None), **options).copy
    assert ready(desk.run(desk.type(cleared, 1, Status="Pass"), **options))


def test_a_baseline_dates_a_verdict_that_is_kept_in_the_workbook(desk):
    copy = desk.copy((*BY_HAND, "", "", "Pass"), PASSING)
    assert ready(desk.run(baseline=copy))
    assert not ready(desk.run(desk.type(desk.workbook, 1, Expected="It shows four"), baseline=copy))


def test_a_manual_step_under_merged_result_cells_is_not_renewed_by_a_run(desk):
    def merge(sheet):
        for column in "AGI":
            sheet.merge_cells(f"{column}2:{column}3")

    signed = desk.type(desk.run(desk.edit(desk.cases(PASSING, BY_HAND), merge)).copy, 1, Status="Pass")
    assert reasons(signed) == ""
    assert not ready(desk.run(desk.type(signed, 2, Expected="It shows four")))


@pytest.mark.parametrize(("text", "passes"), [(FAILING[0], False), ("Ask Finance about the prices", True)])
def test_sql_that_was_not_run_holds_the_release_and_a_note_does_not(desk, text, passes):
    assert ready(desk.run(desk.cases(PASSING, More=[["Check", "Statement"], ["a", text]]))) is passes
    for row in (PASSING, BY_HAND):
        workbook = desk.edit(
            desk.cases(row, PASSING), lambda sheet: [sheet.cell(1, 10, "More"), sheet.cell(2, 10, text)]
        )
        assert xltest.status(desk.type(desk.run(workbook).copy, 1, Status="Pass")).passed is passes


def test_an_undated_manual_verdict_dates_from_the_copy_that_it_was_typed_in(desk, signed):
    between = datetime.now()
    assert reasons(desk.run(signed).copy, since=between).startswith("T1 Its verdict is from")
    later = desk.run().copy
    for dated in (None, TODAY):
        assert reasons(desk.type(later, 1, Status="Pass", Executed_At=dated), since=between) == ""
    assert "no date" in reasons(desk.copy((*BY_HAND, "", "", "Pass"), PASSING), since=TODAY)


@pytest.mark.parametrize(("word", "code"), [(None, 3), ("Fail", 1), ("Pass", 0)])
def test_a_deleted_manual_row(desk, word, code):
    copy = desk.run(desk.type(desk.copy(BY_HAND, PASSING), 1, Status=word)).copy
    deleted = desk.edit(copy, lambda sheet: sheet.delete_rows(2))
    assert xltest.status(deleted).exit_code == code
    assert ready(desk.run(desk.run(deleted).copy)) is (word == "Pass")


def test_a_manual_row_that_is_put_back_or_renumbered_is_not_deleted(desk):
    copy = desk.copy(PASSING, BY_HAND)
    assert ready(desk.run(desk.type(copy, 2, ID="M1", Status="Pass")))
    without = desk.run(desk.edit(copy, lambda sheet: sheet.delete_rows(3))).copy
    row = lines_of(desk.workbook, "Cases")[2]
    back = desk.edit(without, lambda sheet: [sheet.cell(3, at, value) for at, value in enumerate(row, 1)])
    assert ready(desk.run(desk.type(back, 2, Status="Skipped")))


@pytest.mark.parametrize(("name", "passes"), [("gold.csv", False), ("../landing/feed.csv", True)])
def test_a_file_that_is_gone_from_the_workbooks_folder(project, name, passes):
    home = project.folder / "qa"
    for folder in (home, project.folder / "landing"):
        folder.mkdir()
    (home / "xltest.toml").write_text('folders = ["../landing"]')
    (home / name).write_text("id\n1\n")
    copy = xltest.run(project.cases((f"File: {name}", "1 row")).rename(home / "cases.xlsx")).copy
    assert reasons(copy) == ""
    (home / name).unlink()
    assert xltest.status(copy).passed is passes


@pytest.mark.parametrize(("carry", "same"), [(shutil.move, True), (shutil.copytree, False)])
def test_a_moved_database_file_is_the_same_environment_and_a_copied_one_is_not(desk, tmp_path_factory, carry, same):
    copy = desk.type(desk.type(desk.copy(BY_HAND, PROSE), 1, Status="Pass"), 2, Status="Pass")
    copy = Path(carry(desk.folder, tmp_path_factory.mktemp("moved") / "qa")) / copy.name
    for name in ("one.xlsx", "two.xlsx"):
        report = xltest.run(copy, output=copy.with_name(name))
        copy = report.copy
        assert (ready(report), report.results[1].approved) == (same, same)


@pytest.mark.parametrize(("options", "kept"), [({}, True), ({"env": "uat"}, False), ({"db": "target={}"}, False)])
def test_an_approval_covers_one_environment(desk, options, kept):
    desk.sql(SHOP, "other.db")
    desk.settings(after=UAT)
    options = {flag: value.format(f"sqlite:///{desk.folder}/other.db") for flag, value in options.items()}
    report = desk.run(baseline=desk.type(desk.copy(PROSE), 1, Status="Pass"), **options)
    assert (report.results[0].approved, "another environment" in report.results[0].actual) == (kept, not kept)
    assert verdicts(desk.run(baseline=report.copy)) == ["Pass"]


@pytest.mark.parametrize(
    ("row", "lasts"),
    [
        ((PROSE[0], "These are the prices as of yesterday"), False),
        ((PROSE[0], "They show last month's increases"), False),
        ((PROSE[0], "Priced on the previous business day"), False),
        ((PROSE[0], "Prices agree with the list of ${today-1}"), False),
        ((PROSE[0] + " where current_date is not null", PROSE[1]), False),
        ((PROSE[0], "Prices agree with the current catalogue of 1 March, last name first"), True),
        ((PROSE[0], "Each is now the most recent price, set within 2 days of its last update date"), True),
    ],
)
def test_an_approval_does_not_carry_a_relative_day(desk, row, lasts):
    approved = desk.type(desk.run(desk.cases(row), as_of=TODAY).copy, 1, Status="Pass")
    carried = desk.run(approved)
    assert verdicts(carried) == ["Pass"]
    assert desk.run(carried.copy, as_of=TODAY + timedelta(1)).results[0].approved is lasts


def test_an_approval_ends_with_the_value_of_its_variable(desk):
    workbook = desk.cases((PROSE[0], "Prices agree with the list for ${area}"))
    approved = desk.type(desk.run(workbook, variables={"area": "North"}).copy, 1, Status="Pass")
    found = [verdicts(desk.run(approved, variables={"area": area})) for area in ("North", "South")]
    assert found == [["Pass"], ["Review"]]


def test_a_copy_of_format_1_with_two_runs_in_an_environment(desk):
    """The first release wrote it. Never make it again: it stands for the copies that teams have kept."""
    desk.settings(after=UAT)
    kept = shutil.copy(Path(__file__).with_name("two-runs-format-1.xlsx"), desk.folder)
    assert "2 runs" in reasons(kept, accept="DW-7")
    assert reasons(desk.type(kept, 4, Executed_At=TODAY), accept="DW-7", since=date(2020, 1, 1)) == ""
    assert verdicts(desk.run(kept)) == ["Review", "Review", "Fail", "Manual", "Pass", "Review"]
    report = desk.run(kept, env="uat", as_of=date(2020, 1, 1))
    assert verdicts(report) == ["Pass", "Review", "Fail", "Manual", "Pass", "Pass"]
    assert [each.id for each in xltest.status(report.copy, accept="DW-7").refusals] == ["T2"]
    desk.sql("update items set price = 101 where id = 2")
    assert "T3 It has grown" in reasons(desk.run(report.copy, env="uat").copy, accept="DW-7")


def test_a_copy_of_format_2_keeps_its_verdicts_and_what_they_rest_on(project, desk):
    """Never make it again: it stands for the copies that teams have kept."""
    project.settings('[variables]\narea = "North"', target="sqlite:///:memory:")
    project.file("gold.csv", "id\n1\n")
    project.file("count.sql", "select 3")
    kept = shutil.copy(Path(__file__).with_name("approved-format-2.xlsx"), desk.folder)
    assert reasons(kept, accept="DW-7") == ""
    assert verdicts(desk.run(kept)) == ["Pass", "Pass", "Fail", "Manual", "Pass", "Pass", "Pass"]
    edited = desk.edit(kept, lambda cells: cells.cell(2, 2, 4), "Variables")
    assert reasons(edited, accept="DW-7").startswith("T2 The variable 'min_amount' has changed")
    project.file("gold.csv", "id\n2\n")
    project.file("count.sql", "select 4")
    assert [each.id for each in xltest.status(kept, accept="DW-7").refusals] == ["T5", "T6"]


@pytest.mark.parametrize("typed", ["${Min Amount}", "${min_amount}", "${ MIN  AMOUNT }"])
def test_an_edit_to_a_variable_with_a_space_in_its_name_is_noticed(desk, typed):
    rows = [(f"select count(*) from items where price > {typed}", "> 0"), (f"Look for prices over {typed}", "Some")]
    copy = desk.type(desk.copy(*rows, Variables=[["Name", "Value"], ["Min Amount", 3]]), 2, Status="Pass")
    assert reasons(copy) == ""
    edited = desk.edit(copy, lambda cells: cells.cell(2, 2, 4), "Variables")
    assert [each.id for each in xltest.status(edited).refusals] == ["T1", "T2"]


def test_an_edit_to_a_variable_that_only_the_key_column_names_is_noticed(desk):
    cases = [
        ["ID", "Source query", "Target query", "Key", "Expected"],
        ["T1", "select id, price from items", "select id, price from items where id > 0", "${key}", "Match"],
    ]
    copy = desk.run(
        write_workbook(desk.workbook, {"Cases": cases, "Variables": [["Name", "Value"], ["key", "id"]]})
    ).copy
    assert reasons(copy) == ""
    assert "variable 'key'" in reasons(desk.edit(copy, lambda cells: cells.cell(2, 2, "price"), "Variables"))
