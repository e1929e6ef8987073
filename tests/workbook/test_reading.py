import re
import struct
import zipfile
from datetime import datetime

import pytest

import xltest
from tests.support import through_libreoffice, write_workbook
from tests.workbook.making import CASES, HEADER, ONE_FAILS, fill, make, parts, rewrite, rows_of
from xltest.model import limits
from xltest.table.find_header import named_columns
from xltest.workbook import Book

SHEET = "xl/worksheets/sheet1.xml"
VALUES = [
    (3, "General", "3", "NUMBER"),
    (0, "General", "0", "NUMBER"),
    (-12.5, "#,##0.00;[Red]-#,##0.00", "-12.5", "NUMBER"),
    (1.1 * 3, "General", "3.3", "NUMBER"),
    (1e-7, "0.00E+00", "0.0000001", "NUMBER"),
    (1e21, "General", "1000000000000000000000", "NUMBER"),
    (5, '0" days %"', "5", "NUMBER"),
    (0.1, "0%", "10%", "PERCENT"),
    (0.07, "0.000%", "7%", "PERCENT"),
    (True, "General", "TRUE", "BOOLEAN"),
    (datetime(2026, 3, 1), 14, "2026-03-01", "DATE"),
    (datetime(2026, 3, 1), "d-mmm", "2026-03-01", "DATE"),
    (datetime(2026, 3, 1, 10, 30), "dd/mm/yyyy hh:mm", "2026-03-01 10:30:00", "DATE"),
    (2.5 / 24, "h:mm", "2:30:00", "TIME"),
    (1.5, "[h]:mm:ss", "36:00:00", "TIME"),
    (1.5 / 86400, "mm:ss.0", "0:00:01.5", "TIME"),
    ("a\r\nb", "General", "a\nb", "TEXT"),
    ("_x000D_", "@", "_x000D_", "TEXT"),
]


def with_values(path, **options):
    def write(book, sheet):
        for row, (value, number_format, _, _) in enumerate(VALUES, 1):
            sheet.write_row(row, 0, [f"T{row}", "select 1"])
            sheet.write(row, 2, value, book.add_format({"num_format": number_format}))

    return make(path, [HEADER], write, **options)


def expected_cells(path):
    entries = [row.entries.get("expected") for row in rows_of(path)]
    return [entry and (entry.text, entry.stored.name) for entry in entries]


@pytest.mark.parametrize("options", [{}, {"date_1904": True}, {"constant_memory": True}])
def test_cells_are_read_as_they_were_typed(tmp_path, options):
    assert expected_cells(with_values(tmp_path / "a.xlsx", **options)) == [value[2:] for value in VALUES]


def test_fingerprints_survive_libreoffice(tmp_path):
    path = with_values(tmp_path / "a.xlsx")
    saved = through_libreoffice(path, tmp_path / "saved")
    assert expected_cells(saved) == expected_cells(path)
    before, after = ([row.fingerprint() for row in rows_of(each)] for each in (path, saved))
    assert before == after


def test_a_fingerprint_follows_the_check_and_nothing_else(tmp_path):
    header = ["Purpose", "Expected", "ID", "Input", "Status", "Tolerance"]
    rows = [["New words", "1", "X9", "select 1 ", "Fail"], ["", 1, "T2", "select 1", "", 1], ["", 2, "T3", "select 1"]]
    moved, loosened, changed = rows_of(make(tmp_path / "a.xlsx", [[], header, *rows]))
    original = rows_of(make(tmp_path / "b.xlsx"))[0]
    assert original.fingerprint() == moved.fingerprint() == "76860ed1d5217e5c7587"
    assert len({row.fingerprint() for row in (moved, loosened, changed)}) == 3


@pytest.mark.parametrize(
    ("cell", "entry"),
    [
        ("><f>1+1</f><v>2</v>", ("2", "NUMBER")),
        ("><f>1+1</f><v/>", ("=1+1", "UNSAVED")),
        (' t="str"><f>A1</f>', ("=A1", "UNSAVED")),
        (' t="str"><f>""</f><v></v>', None),
        (' t="e"><f>1/0</f><v>#DIV/0!</v>', ("#DIV/0!", "ERROR")),
        (' t="d"><v>2026-03-01T00:00:00Z</v>', ("2026-03-01", "DATE")),
        (' s=""><v>0.30000000000000004</v>', ("0.3", "NUMBER")),
        ("><v>9007199254740993</v>", ("9007199254740993", "NUMBER")),
        (' t="inlineStr"><is><r><t>No </t></r><r><t>rows</t></r><rPh><t>ノー</t></rPh></is>', ("No rows", "TEXT")),
    ],
)
def test_cells_as_other_programs_store_them(tmp_path, cell, entry):
    path = make(tmp_path / "a.xlsx", CASES[:2])
    rewrite(path, {SHEET: lambda xml: xml.replace(b'"C2"><v>1</v>', b'"C2"' + cell.encode())})
    assert expected_cells(path) == [entry]


def prefixed(xml):
    return re.sub(rb"<(/?)(?=\w+[ />])", rb"<\1x:", xml).replace(b'xmlns="', b'xmlns:x="')


ODDITIES = {
    "prefixes": dict.fromkeys([SHEET, "xl/workbook.xml", "xl/styles.xml", "xl/sharedStrings.xml"], prefixed),
    "no references": {SHEET: lambda xml: re.sub(rb' r="\w+"', b"", xml)},
    "a wrong dimension": {SHEET: lambda xml: xml.replace(b"A1:C3", b"A1")},
    "indented": {SHEET: lambda xml: xml.replace(b"><", b">\n  <")},
    "an odd style": {"xl/styles.xml": lambda xml: xml.replace(b'<family val="2"/>', b'<family val="34"/>')},
    "an empty fill": {"xl/styles.xml": lambda xml: xml.replace(b'<patternFill patternType="none"/>', b"")},
    "no styles": {
        "xl/styles.xml": None,
        "xl/_rels/workbook.xml.rels": lambda xml: re.sub(rb"<[^<]*styles.xml[^>]*>", b"", xml),
    },
    "absolute targets": {"xl/_rels/workbook.xml.rels": lambda xml: xml.replace(b'Target="', b'Target="/xl/')},
    "broken properties": {"docProps/core.xml": b"<broken"},
}


@pytest.mark.parametrize("oddity", ODDITIES)
def test_odd_packages_are_read_and_filled(tmp_path, oddity):
    copy = fill(rewrite(make(tmp_path / "a.xlsx", ONE_FAILS), ODDITIES[oddity]))
    rows = [(row.id, row.text("input"), row.text("verdict")) for row in rows_of(copy)]
    assert rows == [("T1", "select 1", "Pass"), ("T2", "select 2", "Fail")]


def test_a_case_far_below_formatted_blank_rows_is_found_and_they_survive(tmp_path):
    def blank(numbers):
        return b"".join(b'<row r="%d" ht="20" customHeight="1"><c r="A%d" s="0"/></row>' % (n, n) for n in numbers)

    above, below = blank(range(4, 6000)), blank(range(6001, 12000))
    far = b'<row r="6000"><c r="B6000" t="inlineStr"><is><t>select 3</t></is></c>'
    far += b'<c r="C6000"><v>3</v></c></row>'
    path = make(tmp_path / "a.xlsx")
    rewrite(path, {SHEET: lambda xml: xml.replace(b"</sheetData>", above + far + below + b"</sheetData>")})
    copy = fill(path)
    assert [(row.row, row.text("verdict")) for row in rows_of(copy)][2:] == [(6000, "Pass")]
    assert above in parts(copy)[SHEET]
    assert below in parts(copy)[SHEET]


def zipped(path, **content):
    with zipfile.ZipFile(path, "w") as package:
        for name, text in content.items():
            package.writestr(name, text)


def declaring(path, size):
    """Make the sheet claim this unpacked size."""
    data = bytearray(make(path).read_bytes())
    struct.pack_into("<I", data, data.rindex(SHEET.encode()) - 22, size)
    path.write_bytes(data)


def with_entities(part, root):
    entities = b'<!DOCTYPE x [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><' + root
    return lambda path: rewrite(make(path), {part: lambda xml: xml.replace(b"<" + root, entities, 1)})


OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)
STRICT = b"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main"


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.mkdir(), "is not a file"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.write_text("ID,Expected\n"), "not an Excel workbook.*save it as"),
        (lambda path: zipped(path, readme="x"), "not an Excel workbook"),
        (lambda path: path.write_bytes(OLE), r"old \.xls.*save it as"),
        (lambda path: path.write_bytes(OLE + "EncryptedPackage".encode("utf-16-le")), "encrypted.*no password"),
        (lambda path: zipped(path, mimetype="x", **{"content.xml": "<a/>"}), r"\.ods.*save it as"),
        (lambda path: rewrite(make(path), {"xl/workbook.xml": lambda xml: xml.replace(*STRICT)}), "Strict.*save it as"),
        (lambda path: path.write_bytes(make(path).read_bytes()[:900]), "damaged"),
        (lambda path: rewrite(make(path), {SHEET: lambda xml: xml[:-40]}), "damaged"),
        (lambda path: rewrite(make(path), {SHEET: None}), "damaged.*missing"),
        (lambda path: rewrite(make(path), {"xl/sharedStrings.xml": None}), "damaged.*missing"),
        (lambda path: make(path, [["Name", "Age"], ["Kim", 3]]), r"no case table.*\[columns\]"),
        (lambda path: write_workbook(path, {"XLTest": CASES}), "Rename that sheet"),
    ],
)
def test_what_cannot_be_read_is_refused_with_a_remedy(tmp_path, write, message):
    write(tmp_path / "a.xlsx")
    with pytest.raises(xltest.CannotRun, match=r"a\.xlsx.*" + message):
        xltest.check(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: declaring(path, 2**31), "the limit is 1,024 MB"),
        (lambda path: declaring(path, 100), "damaged"),
        (with_entities("xl/sharedStrings.xml", b"sst"), "XML entities"),
        (with_entities(SHEET, b"worksheet"), "XML entities"),
        (with_entities("xl/workbook.xml", b"workbook"), "XML entities"),
        (lambda path: make(path, [*CASES, ["T3", "select 3", 3]]), "3 cases, and the limit is 2"),
        (
            lambda path: rewrite(make(path), {"xl/sharedStrings.xml": lambda xml: xml.replace(b"t 2", b"x" * 40_000)}),
            "Cases!B3 holds 40,005 characters",
        ),
    ],
)
def test_what_is_past_a_limit_is_refused(tmp_path, monkeypatch, write, message):
    monkeypatch.setattr(limits, "CASES", 2)
    write(tmp_path / "a.xlsx")
    with pytest.raises(xltest.CannotRun, match=message):
        xltest.check(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("rows", "header", "data"),
    [
        ([], (), []),
        ([["a", "b"]], ("a", "b"), []),
        ([["Golden rows"], ["a", " b "], [1], [], [None, 2]], ("a", "b"), [["1", None], [None, "2"]]),
        ([["Title"], ["By", "Kim"], [], ["a", "b", "c"], [1, 2, 3]], ("a", "b", "c"), [["1", "2", "3"]]),
        ([["a", "b"], [1, 2], [], [3, 4, "note"], [5, 6]], ("a", "b"), [["1", "2"], ["3", "4"], ["5", "6"]]),
        ([["a", "b"], [1, 2], [], [3, 4, "note"]], ("a", "b"), [["1", "2"], ["3", "4"]]),
        ([["code"], ["DE", "note"], ["FR"]], ("code",), [["DE"], ["FR"]]),
        ([["code"], ["DE"], ["FR", "note"]], ("code",), [["DE"], ["FR"]]),
        ([["code"], [], ["DE"], ["FR"]], ("code",), [["DE"], ["FR"]]),
        ([["Our markets"], [], ["code"], ["DE"]], ("code",), [["DE"]]),
        ([["Data"], ["Name", "Value"], ["day"]], ("Name", "Value"), [["day", None]]),
    ],
)
def test_a_plain_sheet_as_a_table(tmp_path, rows, header, data):
    path = write_workbook(tmp_path / "a.xlsx", {"Data": rows})
    names, entries = named_columns(Book(path, (), {}, cases=False).suite.sheet("DATA"))
    assert (names, [[entry and entry.text for entry in row] for row in entries]) == (header, data)


@pytest.mark.parametrize(
    ("texts", "verdict"),
    [
        (["Pass", " PASSED ", "ok", "Bestanden", "✅ Pass", "✔️", "通过", "Пройден"], "Pass"),
        (["Failed", "Not OK", "NG", "nicht bestanden", "不通过", "❌"], "Fail"),
        (["", "Not run", "N/A", "Approved", "Pass?", "Pass with issues", "not passed", "❌ Pass", "Pass/Fail"], None),
    ],
)
def test_verdict_words(tmp_path, texts, verdict):
    rows = [
        ["ID", "Steps", "Expected", "Pass/Fail"],
        *([f"T{n}", "Look", "Fine", text] for n, text in enumerate(texts)),
    ]
    totals = xltest.status(fill(make(tmp_path / "a.xlsx", rows))).totals
    assert [totals.get(each, 0) for each in ("Pass", "Fail")] == [
        len(texts) * (verdict == each) for each in ("Pass", "Fail")
    ]
