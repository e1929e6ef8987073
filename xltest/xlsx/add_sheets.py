"""Swap a workbook's xltest sheets for the sheets of a donor that XlsxWriter made."""

import re
from copy import deepcopy

from lxml import etree

from xltest.model.sheets import OUR_SHEETS, Stored
from xltest.xlsx.markup import MAIN, RELATION_ID, Element, child, remove
from xltest.xlsx.number_formats import DAYS_TO_1904, meanings
from xltest.xlsx.package import Package, relations_part, relative, workbook_part
from xltest.xlsx.styles import Styles

AFTER_CALCULATION = """oleSize customWorkbookViews pivotCaches smartTagPr smartTagTypes webPublishing fileRecoveryPr
    webPublishObjects extLst""".split()  # noqa: SIM905

# The donor's XML is XlsxWriter's, whose form is fixed, and a `<` in its text is always escaped.
_STYLE = re.compile(rb'(<(?:c r="\w+" s|row [^>]*? s|col [^>]*? style)=")(\d+)')
_CONDITIONAL_STYLE = re.compile(rb'(<cfRule [^>]*?dxfId=")(\d+)')
_SHARED_STRING = re.compile(rb' t="s"><v>(\d+)</v>')
_STYLED_NUMBER = re.compile(rb'(<c r="\w+" s="(\d+)"><v>)([\d.]+)(?=</v>)')


def graft(package: Package, donor: Package, styles: Styles, from_1904: bool) -> None:
    main, donor_main = workbook_part(package), workbook_part(donor)
    book, donor_book = package.edit(main), donor.xml(donor_main)
    sheets = child(book, "sheets", ())
    before = _names(book)
    incoming = _names(donor_book)
    old = [each for each in sheets if each.get("name", "").casefold() in OUR_SHEETS]
    package.drop(main, {each.get(RELATION_ID, "") for each in old})
    for each in old:
        sheets.remove(each)

    parts = {relation.id: relation.part for relation in donor.relations(donor_main)}
    converter = _Converter(donor, styles, from_1904)
    for each in donor_book.iter(MAIN + "sheet"):
        part = parts[each.get(RELATION_ID, "")]
        copied = _copy(package, donor, part, converter.convert(donor.read(part)))
        sheet = etree.SubElement(sheets, MAIN + "sheet", name=each.get("name", ""))
        sheet.set("sheetId", str(max(int(other.get("sheetId", 0)) for other in sheets) + 1))
        if state := each.get("state"):
            sheet.set("state", state)
        sheet.set(RELATION_ID, package.relate(main, "worksheet", copied))

    after = _names(book)
    for name in list(book.iter(MAIN + "definedName")):
        if (owner := _at(before, name.get("localSheetId"))) in OUR_SHEETS:
            remove(name)
        elif owner:
            name.set("localSheetId", str(after.index(owner)))
    for name in map(deepcopy, donor_book.iter(MAIN + "definedName")):
        if owner := _at(incoming, name.get("localSheetId")):
            name.set("localSheetId", str(after.index(owner)))
            child(book, "definedNames", ["calcPr", *AFTER_CALCULATION]).append(name)
    for view in book.iter(MAIN + "workbookView"):
        if (shown := _at(before, view.get("activeTab"))) and old:
            view.set("activeTab", str(after.index(shown) if shown in after else 0))
            view.attrib.pop("firstSheet", "")


def _names(book: Element) -> list[str]:
    return [each.get("name", "").casefold() for each in book.iterfind(f"{MAIN}sheets/{MAIN}sheet")]


def _at(names: list[str], index: str | None) -> str:
    return names[int(index)] if index and int(index) < len(names) else ""


def _copy(package: Package, donor: Package, part: str, content: bytes) -> str:
    """Copy a part, and the drawings and charts that it leads to, under free names."""
    copied = package.add(part, content, donor.content_type(part))
    if relations_part(part) in donor:
        package.write(relations_part(copied), donor.edit(relations_part(part)))
        for relation in donor.relations(part):
            target = _copy(package, donor, relation.part, donor.read(relation.part))
            relation.element.set("Target", relative(copied, target))
    return copied


class _Converter:
    """Rewrites a donor's sheet for the styles and the calendar of the workbook that takes it."""

    def __init__(self, donor: Package, styles: Styles, from_1904: bool) -> None:
        main = workbook_part(donor)
        its_styles = donor.xml(donor.related(main, "styles") or "")
        self._styles, self._conditional = ([index.encode() for index in each] for each in styles.adopt(its_styles))
        dates = (index.encode() for index, meaning in meanings(its_styles).items() if meaning is Stored.DATE)
        self._shifted = set(dates) if from_1904 else set()
        strings = donor.related(main, "sharedStrings")
        self._strings = re.findall(rb"<si>(.*?)</si>", donor.read(strings), re.DOTALL) if strings else []

    def convert(self, xml: bytes) -> bytes:
        if self._shifted:
            xml = _STYLED_NUMBER.sub(self._shift, xml)
        xml = _STYLE.sub(lambda match: match[1] + self._styles[int(match[2])], xml)
        xml = _CONDITIONAL_STYLE.sub(lambda match: match[1] + self._conditional[int(match[2])], xml)
        xml = _SHARED_STRING.sub(lambda match: b' t="inlineStr"><is>%s</is>' % self._strings[int(match[1])], xml)
        # Two selected sheets are a group, and what is typed on one goes into both.
        return re.sub(rb'(<sheetView [^>]*?)tabSelected="1" ', rb"\1", xml, count=1)

    def _shift(self, match: re.Match[bytes]) -> bytes:
        return match[1] + b"%r" % (float(match[3]) - DAYS_TO_1904) if match[2] in self._shifted else match[0]
