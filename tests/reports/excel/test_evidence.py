import openpyxl
import pytest

from tests.history.desk import BROKEN, BY_HAND, FAILING, PASSING, PROSE, lines_of
from tests.support import through_libreoffice
from tests.workbook.making import faults
from xltest.reports.excel import evidence
from xltest.xlsx.markup import cut_to_cell

# SQL for a value, and what its cell shows.
TEXTS = [
    ("null", "NULL"),
    ("'NULL'", '"NULL"'),
    ("''", '""'),
    ("'Desk  '", '"Desk  "'),
    ("'\"Desk\"'", r'"\"Desk\""'),
    ("'a' || char(10) || 'b' || char(13)", r'"a\nb\r"'),
    ("'a\\nb'", r"a\nb"),
    ("char(1, 160, 8203, 65535)", r'"\x01\xa0\u200b\uffff"'),
    ("'=1+1'", "=1+1"),
    ("'{=A1}'", "{=A1}"),
    ("'#N/A'", "#N/A"),
    ("'https://example.com'", "https://example.com"),
    ("'<r><t>x</t></r>'", "<r><t>x</t></r>"),
    ("'_x0041_'", "_x0041_"),
    ("'_x0041_x0042_'", "_x0041_x0042_"),
    ("'007'", "007"),
    ("'1899-12-31'", "1899-12-31"),
    ("'Peña 通过 😀'", "Peña 通过 😀"),
]


def table_cells(path):
    rows = openpyxl.load_workbook(path)["xltest Evidence"].iter_rows(min_col=2)
    return next(row for row in reversed(list(rows)) if row[0].value is not None)


def test_no_value_can_be_taken_for_another(desk):
    columns = ", ".join(f"{sql} c{number}" for number, (sql, _) in enumerate(TEXTS))
    desk.sql(f"create table odd as select {columns}")
    copy = desk.copy(("select * from odd", "No rows"))
    assert {(cell.data_type, cell.hyperlink) for cell in table_cells(copy)} == {("s", None)}
    cells = table_cells(through_libreoffice(copy, desk.folder / "saved"))
    assert [cell.value for cell in cells] == [shown for _, shown in TEXTS]
    assert [cell.font.i for cell in cells[:2]] == [True, False]


def test_numbers_are_numbers_only_if_excel_holds_every_digit(desk):
    copy = desk.copy(("select 123456789012345 a, 9007199254740993 b, -0.25 c", "No rows"))
    assert [cell.value for cell in table_cells(copy)[:3]] == [123456789012345, "9007199254740993", -0.25]


def test_a_number_is_shown_as_it_was_written(project):
    shown = {"12.50": "0.00_N", "-3": "0_N", "0.123456789012345": "0.000000000000000_N"}
    shown["1.123456789012345"] = "General"
    columns = ", ".join(f"{value} c{number}" for number, value in enumerate(shown))
    project.run((f"SQL (local): select {columns}, 'NaN'::double n, 1e300 e", "No rows"))
    (copy,) = project.folder.glob("*.results-*")
    assert [cell.number_format for cell in table_cells(copy)[:6]] == [*shown.values(), "General", "General"]


@pytest.mark.parametrize("character", ["x", "😀"])
def test_text_too_long_for_a_cell_is_cut_and_says_so(character):
    text = cut_to_cell(character * 40_000)
    assert text.endswith(f"{character}… [cut: too long for a cell]")
    assert 32_765 < len(text.encode("utf-16-le")) / 2 <= 32_767


def test_a_comparison_marks_the_cells_that_differ_and_links_both_ways(desk):
    desk.sql("create table loaded as select * from items where id < 3; update loaded set price = 46 where id = 2")
    book = openpyxl.load_workbook(desk.copy(PASSING, ("Source: items\nTarget: loaded\nKey: id", "Match")))
    sheet = book["xltest Evidence"]
    cells = [cell for row in sheet.iter_rows(min_row=4) for cell in row]
    assert {45, 46} <= {cell.value for cell in cells if cell.fill.fgColor.rgb == "FFFFC7CE"} <= {45, 46, 3}
    assert '""' not in [cell.value for cell in cells]
    assert (sheet["A3"].hyperlink.location, book["Cases"]["G3"].hyperlink.location) == (
        "'Cases'!G3",
        "'xltest Evidence'!A3",
    )


def test_long_sql_is_all_there_in_rows_that_excel_can_show(desk):
    sql = "select 1\n" + "\n".join(f"union all select {number}" for number in range(300))
    copy = desk.copy((sql, "No rows"))
    sheet = openpyxl.load_workbook(copy)["xltest Evidence"]
    assert "\n".join(cell.value for cell in sheet["B"] if "select" in str(cell.value)) == sql
    assert max(row.height or 0 for row in sheet.row_dimensions.values()) <= 409
    assert ["Rows returned (first 100 of 301 rows)"] in lines_of(copy, "xltest Evidence")


def test_a_run_that_all_passed_has_no_evidence_sheet(desk):
    book = openpyxl.load_workbook(desk.copy(PASSING, BY_HAND))
    assert {sheet.title: sheet.sheet_state for sheet in book} == {
        "Cases": "visible",
        "xltest Summary": "visible",
        "xltest": "hidden",
    }


def test_near_excels_limits_every_case_gets_fewer_rows(desk, monkeypatch):
    monkeypatch.setattr(evidence, "ROWS", 1000)
    monkeypatch.setattr(evidence, "LINKS", 5)
    many = "with recursive n(i) as (select 1 union all select i + 1 from n where i < 150) select * from n"
    book = openpyxl.load_workbook(desk.copy(*[(many, "No rows")] * 20))
    sheet = book["xltest Evidence"]
    assert sheet.max_row <= 1000
    assert sum(cell.value == "Fail" for cell in sheet["B"]) == 20
    assert sum(cell.hyperlink is not None for cell in book["Cases"]["G"]) == 5


def test_the_copy_is_valid_open_xml(desk):
    first = desk.copy((*FAILING, "", "", "", "Old\ntext"), PASSING, BROKEN, PROSE, BY_HAND)
    desk.sql("delete from items where id = 1")
    for copy in (first, desk.run(first, baseline=first, only="T1,T2").copy):
        assert faults(copy) <= faults(desk.workbook)
