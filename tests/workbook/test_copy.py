import base64
import re
from io import BytesIO

import openpyxl
import pytest
from lxml import etree

from tests import servers
from tests.support import through_libreoffice
from tests.workbook.making import CASES, HEADER, ONE_FAILS, faults, fill, make, merging, parts, rewrite, rows_of, run
from xltest.xlsx.markup import decode, encode

SHEET = "xl/worksheets/sheet1.xml"
RESULTS = ["Actual Results", "Remarks", "Executed At", "Duration"]
WITH_RESULTS = [[*HEADER, *RESULTS], *ONE_FAILS[1:]]
DOT = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)


def cases_of(path):
    return openpyxl.load_workbook(path)["Cases"]


def values(sheet, ref):
    return [cell.value for row in sheet[ref] for cell in row]


def replaced(copy):
    """The tester's text that the Evidence sheet says results replaced."""
    rows = list(openpyxl.load_workbook(copy)["xltest Evidence"].values)
    start = [row[0] for row in rows].index("Text that results replaced")
    return [row[3] for row in rows[start + 2 :]]


def everything(book, sheet):
    sheet.set_column("A:G", 25)
    sheet.write_rich_string("I1", "plain ", book.add_format({"bold": True}), "bold")
    sheet.write_formula("I2", "=COUNTA(A:A)", None, 3)
    sheet.write_comment("B2", "Ask first")
    sheet.write_url("I3", "https://example.com/plan")
    sheet.insert_image("K1", "dot.png", {"image_data": BytesIO(DOT)})
    sheet.insert_textbox("K5", "A shape")
    sheet.insert_button("K15", {"macro": "go"})
    sheet.data_validation("E2:E3", {"validate": "list", "source": ["Pass", "Fail"]})
    sheet.conditional_format("C2:C3", {"type": "data_bar", "data_bar_2010": True})
    sheet.add_table("A1:G3", {"columns": [{"header": name} for name in WITH_RESULTS[0]]})
    sheet.protect("secret")
    chart = book.add_chart({"type": "line"})
    chart.add_series({"values": "=Cases!$C$2:$C$3"})
    sheet.insert_chart("K20", chart)
    book.add_worksheet("Notes").write("A1", "mine")
    book.define_name("Notes!Mine", "=Notes!$A$1")
    book.add_vba_project(BytesIO(b"stands for a macro"), is_stream=True)


def test_only_the_results_change(tmp_path):
    path = make(tmp_path / "a.xlsm", WITH_RESULTS, everything)
    original = path.read_bytes()
    before, after = parts(path), parts(fill(path))
    assert path.read_bytes() == original
    lists = {"[Content_Types].xml", "xl/_rels/workbook.xml.rels", "xl/workbook.xml", "xl/styles.xml"}
    assert {name for name in before if before[name] != after[name]} == {SHEET, *lists}

    def is_leaf(element):
        return len(element) == 0 and element.get("count") != "0"

    def leaves(xml):
        return [(each.tag, dict(each.attrib), each.text) for each in etree.fromstring(xml).iter() if is_leaf(each)]

    for name in lists:
        remaining = iter(leaves(after[name]))
        assert all(leaf in remaining for leaf in leaves(before[name])), name

    def without_results(xml):
        xml = re.sub(rb'<c r="[D-G][23]".*?</c>|<hyperlink ref="E[23]".*?>| spans="[\d:]+"', b"", xml)
        return etree.tostring(etree.fromstring(xml), method="c14n")

    assert without_results(after[SHEET]) == without_results(before[SHEET])


@pytest.mark.parametrize("date_1904", [False, True])
def test_results_and_added_sheets(tmp_path, date_1904):
    def style(book, sheet):
        look = book.add_format({"font_name": "Arial", "border": 2, "num_format": "@", "font_color": "#0000AA"})
        sheet.write_row("D2", [None] * 4, look)
        sheet.write_blank("E3", None, book.add_format({"font_color": "white", "bg_color": "green"}))
        sheet.conditional_format("C2", {"type": "no_blanks", "format": book.add_format({"bold": True})})

    path = make(tmp_path / "a.xlsx", WITH_RESULTS, style, date_1904=date_1904)
    report = run(path)
    copy, first = report.copy, report.results[0]
    assert faults(copy) == set()
    book = openpyxl.load_workbook(copy)
    sheet, summary = book["Cases"], book["xltest Summary"]
    assert values(sheet, "D2:G2") == [
        "1",
        "Pass",
        first.executed_at.replace(tzinfo=None, microsecond=0),
        round(first.seconds, 3),
    ]
    looks = {(cell.font.name, cell.font.color.rgb, cell.border.left.style) for cell in sheet["D2:G2"][0]}
    assert looks == {("Arial", "FF0000AA", "medium")}
    assert [sheet["E2"].fill.fgColor.rgb, sheet["E3"].fill.fgColor.rgb] == ["FFC6EFCE", "FFFFC7CE"]
    assert sheet["E3"].font.color.rgb == "FF9C0006"
    assert sheet["D2"].alignment.wrap_text
    assert sheet["E3"].hyperlink.location == "'xltest Evidence'!A3"
    assert book.calculation.fullCalcOnLoad

    assert [each.sheet_state for each in book] == ["visible", "visible", "visible", "hidden"]
    assert [bool(each.sheet_view.tabSelected) for each in book] == [True, False, False, False]
    assert (summary["B1"].value, summary["B1"].font.b, summary["B7"].fill.fgColor.rgb) == (
        "Test results",
        True,
        "FFC6EFCE",
    )
    assert summary.conditional_formatting["B3:K3"][0].dxf.font.color.rgb == "FF9C0006"
    assert len(summary._charts) == 1


def test_any_text_stays_text(tmp_path):
    texts = ["=1+1", "#N/A", "007", "<b>&amp; {0}", "_x0041_", "<?xltest-fold 0?>", '<c r="A1" s="1">']
    report = run(
        make(tmp_path / "a.xlsx", [HEADER, *([f"T{n}", f"select '{text}'", "x"] for n, text in enumerate(texts))])
    )
    entries = [row.entries["actual"] for row in rows_of(report.copy)]
    assert [(each.text, each.stored.name) for each in entries] == [(each.actual, "TEXT") for each in report.results]
    assert all(text in entry.text for text, entry in zip(texts, entries, strict=True))


@pytest.mark.parametrize(
    ("text", "read_back"),
    [
        *((text, text) for text in [" a\nb", "a\x00\x1b\uffff"]),
        ("\ud800", "?"),
        ("😀" * 20_000, "😀" * 16_369 + "… [cut: too long for a cell]"),
        ("x\n" * 300, "x\n" * 253 + "x… [cut: too long for a cell]"),
    ],
    ids=range(5),
)
def test_text_that_no_result_should_have_is_still_written(text, read_back):
    assert decode(etree.fromstring(f"<t>{encode(text)}</t>").text) == read_back


def test_added_columns_extend_the_table(tmp_path):
    def table(book, sheet):
        bold = book.add_format({"bold": True})
        sheet.add_table("A1:C3", {"columns": [{"header": name, "header_format": bold} for name in HEADER]})
        sheet.write("C3", 2, book.add_format({"border": 1}))
        sheet.set_column("D:XFD", None, None, {"hidden": True})
        sheet.print_area("A1:C3")

    sheet = cases_of(fill(make(tmp_path / "a.xlsx", [*CASES[:2], ["T2", "Look", 2]], table)))
    (table,) = sheet.tables.values()
    assert (table.ref, table.autoFilter.ref, sheet.print_area) == ("A1:G3", "A1:G3", "'Cases'!$A$1:$G$3")
    assert table.column_names == values(sheet, "A1:G1") == [*HEADER, *RESULTS]
    assert (sheet["G1"].font.b, sheet["G3"].border.left.style) == (True, "thin")
    assert [sheet.column_dimensions[name].hidden for name in "DGH"] == [False, False, True]


def test_added_columns_extend_the_filter_and_repeated_headers(tmp_path):
    copy = fill(make(tmp_path / "a.xlsx", [*CASES, HEADER, CASES[1]], lambda book, sheet: sheet.autofilter("A1:C5")))
    assert cases_of(copy).auto_filter.ref == "A1:G5"
    assert b"Cases!$A$1:$G$5" in parts(copy)["xl/workbook.xml"]
    assert values(cases_of(copy), "D4:G4") == RESULTS


@pytest.mark.parametrize(
    ("beside", "first"),
    [
        (lambda book, sheet: sheet.write("D3", "a note"), "F"),
        (lambda book, sheet: sheet.write_column("E1", ["Status", "Pass", "Fail", "Blocked"]), "G"),
        (lambda book, sheet: sheet.write("I2", "far enough"), "D"),
        (lambda book, sheet: sheet.merge_range("E2:F3", ""), "H"),
        (lambda book, sheet: sheet.insert_textbox("E1", "A shape", {"width": 100}), "H"),
    ],
)
def test_added_columns_go_round_what_is_beside_the_table(tmp_path, beside, first):
    path = make(tmp_path / "a.xlsx", CASES, beside)
    before, after = cases_of(path), cases_of(fill(fill(path)))
    assert after[f"{first}1"].value == "Actual Results"
    assert [cell.value for cell in after[1]].count("Remarks") == 1
    assert all(after[cell.coordinate].value == cell.value for row in before for cell in row if cell.value)


def test_remarks_that_hold_notes_stay_and_status_is_added(tmp_path):
    path = make(tmp_path / "a.xlsx", [[*HEADER, "Remarks"], [*CASES[1], "Ask the DBA"], CASES[2]])
    sheet = cases_of(fill(fill(path)))
    assert values(sheet, "D1:F2") == ["Remarks", "Actual Results", "Status", "Ask the DBA", "1", "Pass"]


def test_manual_and_left_out_rows_keep_what_they_have(tmp_path):
    cells = [("Look", "Fail"), ("Look", ""), ("select 1", "OK"), ("select * from lost", "OK")]
    rows = [WITH_RESULTS[0], *([f"T{n}", input, 1, f"saw {n}", word] for n, (input, word) in enumerate(cells))]
    report = run(make(tmp_path / "a.xlsx", rows), only="T0,T1,T3")
    assert replaced(report.copy) == ["saw 3", "OK"]
    written = values(cases_of(report.copy), "D2:E5")
    assert written == ["saw 0", "Fail", "saw 1", "Manual", "saw 2", "OK", report.results[-1].actual, "Error"]


def test_a_left_out_row_has_only_its_link_moved(tmp_path):
    first = fill(make(tmp_path / "a.xlsx", [HEADER, ["T1", "select count(*) from t", 2], ONE_FAILS[2]]))
    servers.execute(f"sqlite:///{tmp_path / 'data.db'}", "insert into t values (2)")
    before, after = cases_of(first), cases_of(fill(first, only="T1"))
    assert values(after, "D3:G3") == values(before, "D3:G3")
    assert after["E2"].hyperlink is None
    assert before["E3"].hyperlink.location != after["E3"].hyperlink.location == "'xltest Evidence'!A3"


STEPS = {
    "Pass": ["select 1", 1],
    "Fail": ["select 1", 2],
    "Error": ["select * from lost", 1],
    "Manual": ["Look", "Fine"],
    "Skipped": ["select 1", 1, "", "", "N"],
}


@pytest.mark.parametrize(
    ("steps", "only", "shown"),
    [
        (["Pass", "Pass"], (), "Pass"),
        (["Pass", "Fail"], (), "Fail"),
        (["Pass", "Skipped"], (), "Pass"),
        (["Manual", "Error"], (), "Error"),
        (["Pass", "Manual"], (), "Manual"),
        (["Pass", "Pass"], "T2", "Manual"),
    ],
)
def test_a_verdict_merged_over_rows_is_their_worst(tmp_path, steps, only, shown):
    rows = [[*HEADER, *RESULTS[:2], "Run"], ["T1", *STEPS[steps[0]]], ["T2", *STEPS[steps[1]]]]
    copy = fill(make(tmp_path / "a.xlsx", rows, merging("D2:D3", "E2:E3")), only=only)
    assert values(cases_of(copy), "E2:E3") == [shown, None]
    assert [row.text("verdict") for row in rows_of(copy)] == [shown, shown]
    summary = openpyxl.load_workbook(copy, data_only=True)["xltest Summary"]
    assert [shown, 2] in [values(summary, f"B{row}:C{row}") for row in range(7, 14)]


def test_a_result_merged_into_the_testers_cell_gets_its_own(tmp_path):
    sheet = cases_of(fill(make(tmp_path / "a.xlsx", [WITH_RESULTS[0], *CASES[1:]], merging("C2:D2", "D3:E3"))))
    assert values(sheet, "C2:E3") == [1, "1", "Pass", 2, "2", "Pass"]


def test_overwritten_formulas_leave_the_others_working(tmp_path):
    def formulas(book, sheet):
        sheet.write_array_formula("F2:F3", "{=C2:C3}")
        sheet.write_formula("D2", "=C2*2", None, 2)
        sheet.write_formula("D3", "=C3*2", None, 4)

    kind = b"http://schemas.openxmlformats.org/officeDocument/2006/relationships/calcChain"
    chain = b'<Relationship Id="rId99" Type="%s" Target="calcChain.xml"/></Relationships>' % kind
    shared = b'<f t="shared" ref="D2:D3" si="0">C2*2'
    changes = {
        SHEET: lambda xml: xml.replace(b"<f>C2*2", shared).replace(b"<f>C3*2</f>", b'<f t="shared" si="0"/>'),
        "xl/calcChain.xml": b'<calcChain xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"/>',
        "xl/_rels/workbook.xml.rels": lambda xml: xml.replace(b"</Relationships>", chain),
    }
    path = rewrite(make(tmp_path / "a.xlsx", WITH_RESULTS, formulas), changes)
    copy = fill(path, only="T1")
    assert replaced(copy) == ["=C2*2", "=C2:C3"]
    assert values(cases_of(copy), "D2:D3") == ["1", "=C3*2"]
    assert not any(b"calcChain" in name.encode() + xml for name, xml in parts(copy).items())
    assert b't="array"' not in parts(fill(path, only="T2"))[SHEET]


def test_rows_grow_to_show_the_result(tmp_path):
    def heights(book, sheet):
        sheet.set_row(1, 20)
        sheet.set_row(2, 210)
        sheet.write("B5", "select 1" + "\n" * 9, book.add_format({"text_wrap": True}))

    rows = [HEADER, *([f"T{n}", "select 1", "2\n> 3\n> 4\n> 5"] for n in range(4))]
    sheet = cases_of(fill(make(tmp_path / "a.xlsx", rows, heights)))
    assert sheet["D2"].value.count("\n") == 3
    assert [sheet.row_dimensions[row].height for row in (2, 3, 4, 5)] == [60, 210, 60, 164]


def test_a_rerun_adds_nothing_to_the_package(tmp_path):
    first = fill(fill(make(tmp_path / "a.xlsm", WITH_RESULTS, everything)))
    before, after = parts(first), parts(fill(first))
    # Only times differ: in the results, on the Summary and in the record.
    assert before.keys() == after.keys()
    assert all(name.startswith("xl/worksheets/sheet") for name in before if before[name] != after[name])
    assert before[SHEET].count(b"<") == after[SHEET].count(b"<")


def test_a_copy_that_libreoffice_saved_is_run_again(tmp_path):
    def total(book, sheet):
        sheet.write_formula("J9", '=COUNTIF(E:E,"Pass")', None, "")

    saved = through_libreoffice(fill(make(tmp_path / "a.xlsx", ONE_FAILS, total)), tmp_path / "saved")
    assert openpyxl.load_workbook(saved, data_only=True)["Cases"]["J9"].value == 1
    again = fill(saved)
    book = openpyxl.load_workbook(again)
    assert book.sheetnames == ["Cases", "xltest Summary", "xltest Evidence", "xltest"]
    assert values(book["Cases"], "D1:H2")[:7] == [*RESULTS, None, "1", "Pass"]
    assert len([name for name in parts(again) if re.match(r"xl/charts/chart", name)]) == 1


def test_sheets_added_after_ours_keep_their_names_and_focus(tmp_path):
    copy = fill(make(tmp_path / "a.xlsx"))
    book = openpyxl.load_workbook(copy)
    book.active = book.create_sheet("Later")
    book["Later"].print_area = "A1:B2"
    book.save(copy)
    book = openpyxl.load_workbook(fill(copy))
    assert (book.active.title, book["Later"].print_area) == ("Later", "'Later'!$A$1:$B$2")


def test_a_table_is_not_stretched_over_a_merge(tmp_path):
    def table(book, sheet):
        sheet.add_table("A1:C9", {"columns": [{"header": name} for name in HEADER]})
        sheet.merge_range("E8:F8", "Signed")

    sheet = cases_of(fill(make(tmp_path / "a.xlsx", extra=table)))
    assert ([each.ref for each in sheet.tables.values()], sheet["E2"].value) == (["A1:C9"], "Pass")
