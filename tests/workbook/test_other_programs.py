"""Packages written out in the manner of Google Sheets and WPS. Neither program made them."""

import zipfile

import openpyxl
import pytest
from lxml import etree

from tests.workbook.making import fill, make, parts, rows_of

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
NAMES = f'xmlns="{MAIN}" xmlns:r="{OFFICE}"'
WORDS = ["No", "SQL", "Expected", "Status", "select 1"]
ROWS = (
    '<row r="1">' + "".join(f'<c r="{at}1" t="s"><v>{n}</v></c>' for n, at in enumerate("ABCD")) + "</row>"
    '<row r="2"><c r="A2"><v>1.0</v></c><c r="B2" t="s"><v>4</v></c><c r="C2"><v>1.0</v></c><c r="D2" s="0"/></row>'
    + "".join(f'<row r="{row}" ht="15.75" customHeight="1"/>' for row in range(3, 1001))
)
DROPDOWN = (
    '<dataValidations><dataValidation type="list" allowBlank="1" sqref="D2:D9">'
    "<formula1>&quot;Passed,Failed&quot;</formula1></dataValidation></dataValidations>"
)
PROGRAMS = {
    "Google Sheets": {
        "before": "<workbookPr/>",
        "after": '<definedNames/><calcPr/><extLst><ext uri="GoogleSheetsCustomDataVersion2">'
        '<go:sheetsCustomData xmlns:go="http://customooxmlschemas.google.com/" r:id="rId9"/></ext></extLst>',
        "own": ("metadata", "http://customschemas.google.com/relationships/workbookmetadata", "application/binary"),
        "slash": "/",
    },
    "WPS": {
        "before": "<bookViews><workbookView/></bookViews>",
        "after": '<calcPr calcId="144525"/>',
        "own": (
            "cellimages.xml",
            "http://www.wps.cn/officeDocument/2020/cellImage",
            "application/vnd.wps-officedocument.cellimage+xml",
        ),
        "slash": "\\",
    },
}


def relations(*targets):
    items = "".join(f'<Relationship Id="{id}" Type="{kind}" Target="{target}"/>' for id, kind, target in targets)
    return f'<Relationships xmlns="{PACKAGE}/relationships">{items}</Relationships>'


def saved_by(path, before, after, own, slash):
    kinds = {"workbook": "sheet.main", "worksheets/sheet1": "worksheet", "sharedStrings": "sharedStrings"}
    types = {
        f"{n}.xml": f"application/vnd.openxmlformats-officedocument.spreadsheetml.{k}+xml" for n, k in kinds.items()
    }
    types["theme/theme1.xml"] = "application/vnd.openxmlformats-officedocument.theme+xml"
    overrides = (f'<Override ContentType="{kind}" PartName="/xl/{n}"/>' for n, kind in [*types.items(), own[::2]])
    content = {
        "xl/worksheets/sheet1.xml": f'<worksheet {NAMES}><cols><col min="1" max="26" width="12.63" customWidth="1"/>'
        f"</cols><sheetData>{ROWS}</sheetData>{DROPDOWN}</worksheet>",
        "xl/sharedStrings.xml": f"<sst {NAMES}>{''.join(f'<si><t>{word}</t></si>' for word in WORDS)}</sst>",
        "xl/workbook.xml": f'<workbook {NAMES}>{before}<sheets><sheet state="visible" name="Cases" sheetId="1" '
        f'r:id="rId4"/></sheets>{after}</workbook>',
        "xl/_rels/workbook.xml.rels": relations(
            ("rId1", f"{OFFICE}/theme", "theme/theme1.xml"),
            ("rId3", f"{OFFICE}/sharedStrings", "sharedStrings.xml"),
            ("rId4", f"{OFFICE}/worksheet", "worksheets/sheet1.xml"),
            ("rId9", own[1], own[0]),
        ),
        f"xl/{own[0]}": "<own/>",
        "xl/theme/theme1.xml": parts(make(path))["xl/theme/theme1.xml"],
        "_rels/.rels": relations(("rId1", f"{OFFICE}/officeDocument", "xl/workbook.xml")),
        "[Content_Types].xml": f'<Types xmlns="{PACKAGE}/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{"".join(overrides)}</Types>',
    }
    with zipfile.ZipFile(path, "w") as package:
        for name, xml in content.items():
            package.writestr(name.replace("/", slash), xml)
    return path


@pytest.mark.parametrize("program", PROGRAMS)
def test_it_is_filled_twice_and_keeps_the_programs_own_part(tmp_path, program):
    path = saved_by(tmp_path / "a.xlsx", **PROGRAMS[program])
    assert [row.id for row in rows_of(path)] == ["1"]
    copy = fill(fill(path))
    row = openpyxl.load_workbook(copy)["Cases"][2]
    assert [cell.value for cell in row[:5]] == [1, "select 1", 1, "Passed", "1"]
    assert parts(copy)["xl/" + PROGRAMS[program]["own"][0]] == b"<own/>"
    order = [etree.QName(each).localname for each in etree.fromstring(parts(copy)["xl/workbook.xml"])]
    assert [name for name in order if name != "definedNames"][1:3] == ["sheets", "calcPr"]
