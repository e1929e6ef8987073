import shutil
import time
import zipfile
from itertools import count

import openpyxl
import pytest

import xltest
from tests.history.desk import BROKEN, BY_HAND, FAILING, PASSING, PROSE, lines_of, record_of, turn_over, verdicts
from tests.support import through_libreoffice
from tests.workbook.making import parts


def replaced(copy):
    if "xltest Evidence" not in openpyxl.load_workbook(copy).sheetnames:
        return []
    lines = [*lines_of(copy, "xltest Evidence"), ["Text that results replaced"]]
    return [(line[0], line[1], line[3]) for line in lines[lines.index(["Text that results replaced"]) + 2 : -1]]


def unpacked_size(path):
    with zipfile.ZipFile(path) as package:
        return len(package.infolist()), sum(part.file_size for part in package.infolist())


def test_the_testers_text_is_kept_through_later_runs_and_xltests_own_is_not(desk):
    first = desk.copy(
        (*FAILING, "", "", "Not run", "=Seen in March", "soon"), PASSING, (*BY_HAND, "", "", "Pass", "Fine")
    )
    kept = [("T1", "Cases!G2", "Not run"), ("T1", "Cases!H2", "=Seen in March"), ("T1", "Cases!I2", "soon")]
    assert replaced(first) == kept
    desk.sql("update items set price = 1")
    second = desk.run(desk.type(first, 2, Actual_Results="3, ask Finance", Status="Fail")).copy
    third = desk.run(desk.run(second, only="T1").copy).copy
    assert replaced(third) == [*kept, ("T2", "Cases!G3", "Fail"), ("T2", "Cases!H3", "3, ask Finance")]
    assert lines_of(third, "Cases")[3][-2:] == ["Pass", "Fine"]


def test_a_formula_in_a_result_cell_is_kept_as_text(desk):
    workbook = desk.type(desk.cases(PASSING), 1, Status='=IF(H2=D2,"Pass","Fail")')
    assert replaced(desk.run(workbook).copy) == [("T1", "Cases!G2", '=IF(H2=D2,"Pass","Fail")')]


def test_the_file_does_not_grow(desk, monkeypatch):
    # The Summary lists as slowest only the cases that took a millisecond, so with a real clock its size varies.
    monkeypatch.setattr(time, "perf_counter", count(step=0.002).__next__)
    copy = desk.run(desk.type(desk.copy((*FAILING, "", "", "", "Old"), PROSE, BROKEN, PASSING), 2, Status="Pass")).copy
    parts, size = unpacked_size(copy)
    for _ in range(3):
        copy = desk.run(desk.run(copy, failed=True).copy).copy
    assert unpacked_size(copy) == (parts, pytest.approx(size, rel=0.03))


def test_failed_runs_what_did_not_pass_and_the_rest_keep_their_evidence(desk):
    copy = desk.copy(FAILING, PASSING, BROKEN, PROSE, BY_HAND)
    desk.sql("update items set price = 1; create table nowhere (id)")
    report = desk.run(copy, failed=True)
    assert [(result.id, result.verdict) for result in report.results] == [("T1", "Pass"), ("T3", "Pass")]
    assert ["Desk", 120] in lines_of(report.copy, "xltest Evidence")
    book = openpyxl.load_workbook(report.copy)
    links = {cell.coordinate: cell.hyperlink.location for cell in book["Cases"]["G"] if cell.hyperlink}
    assert links == {"G5": "'xltest Evidence'!A3"}
    assert book["xltest Evidence"]["A3"].value == "T4"


def test_a_row_with_no_id_that_ran_and_now_cannot_is_an_error_wherever_it_moved(desk):
    copy = desk.type(desk.copy(PASSING, BY_HAND, BY_HAND, ids=False), 1, Input="Count them")
    assert verdicts(desk.run(desk.edit(copy, turn_over))) == ["Manual", "Manual", "Error"]


def test_steps_under_merged_result_cells(desk):
    def merge(sheet):
        for column in "AGHIJ":
            sheet.merge_cells(f"{column}2:{column}4")
        sheet["J1"] = "Duration"

    copy = desk.run(desk.edit(desk.cases(PASSING, PROSE, PASSING, PASSING), merge)).copy
    assert xltest.status(copy).typed_over == ()
    desk.sql("insert into items values (4, 'Rug', 7)")
    failed = desk.run(desk.type(copy, 1, Status="Pass")).copy
    desk.sql("delete from items where id = 4")
    report = desk.run(failed)
    assert verdicts(report) == ["Pass"] * 4
    assert [text for _, _, text in replaced(report.copy)] == ["Pass"]


@pytest.mark.parametrize(
    ("cell", "text", "message"),
    [
        ("A1", "xltest record, format 3", "filled by a newer xltest.*Upgrade"),
        ("A1", "My notes", "does not hold a record"),
        ("A3", "eJzLSM3JyQcABiwCFQ==", "does not hold a record"),
        ("A3", "eJyLjgUAARUAuQ==", "does not hold a record"),
        ("A3", None, "does not hold a record"),
    ],
)
def test_a_record_that_cannot_be_read_is_named(desk, cell, text, message):
    damaged = desk.edit(desk.copy(PASSING), lambda sheet: sheet.__setitem__(cell, text), "xltest")
    for command in (desk.run, xltest.status):
        with pytest.raises(xltest.CannotRun, match=message):
            command(damaged)


def test_only_an_untouched_copy_counts_as_unedited(desk):
    copy = desk.copy(PASSING)
    assert xltest.run(desk.workbook, output=copy).copy == copy
    saved_again = desk.edit(copy, lambda sheet: None)
    with zipfile.ZipFile(copy, "a") as package:  # This keeps the comment.
        package.writestr("note.txt", "mine")
    for other in (copy, saved_again, shutil.copy(desk.workbook, desk.new_path())):
        before = other.read_bytes()
        with pytest.raises(xltest.CannotRun, match="not an unedited copy"):
            xltest.run(desk.workbook, output=other)
        assert other.read_bytes() == before


def shows(path, word):
    """In any part of the file, seen or not."""
    return word in record_of(path) or any(word.encode() in part for part in parts(path).values())


def test_old_results_do_not_linger_after_another_programs_save(desk):
    saved = through_libreoffice(desk.copy(FAILING, BY_HAND), desk.folder / "saved")
    desk.settings('mask = ["name"]')
    assert shows(saved, "Desk")
    again = desk.run(saved, config=desk.folder / "xltest.toml").copy
    assert not shows(again, "Desk")
    assert lines_of(again, "Cases")[2][:4] == ["T2", "Case 2", *BY_HAND]


@pytest.mark.parametrize(("mask", "kept"), [("name", False), ("ssn", True)])
def test_a_mask_added_later_takes_away_a_left_out_rows_evidence(desk, mask, kept):
    first = desk.copy(("select * from items", "No rows"), PASSING)
    desk.settings(f'mask = ["{mask}"]')
    assert shows(desk.run(first, only="T2").copy, "Lamp") is kept


def test_evidence_that_was_masked_is_carried(desk):
    desk.settings('mask = ["name"]')
    copy = desk.run(desk.copy(FAILING, PASSING), only="T2").copy
    assert [1, "***", 120] in lines_of(copy, "xltest Evidence")
