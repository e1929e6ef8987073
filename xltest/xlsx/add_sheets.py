"""Swap a workbook's xltest sheets for those of a new workbook that XlsxWriter made."""

import re
from io import BytesIO

from lxml import etree

from xltest.model.sheets import OUR_SHEETS
from xltest.xlsx.markup import MAIN, ROW, VALUE, Element, child, fold_blank_rows, remove, stream
from xltest.xlsx.package import RELATION_ID, Package, relations_part, relative
from xltest.xlsx.styles import Styles

AFTER_CALCULATION = """oleSize customWorkbookViews pivotCaches smartTagPr smartTagTypes webPublishing fileRecoveryPr
    webPublishObjects extLst""".split()  # noqa: SIM905

# The form of XlsxWriter's XML is fixed, and a `<` in its text is always escaped.
_STYLE = re.compile(rb'(<(?:c r="\w+" s|row [^>]*? s|col [^>]*? style)=")(\d+)')
_CONDITIONAL_STYLE = re.compile(rb'(<cfRule [^>]*?dxfId=")(\d+)')
_SHARED_STRING = re.compile(rb' t="s"><v>(\d+)</v>')
_STYLES_PART = "xl/styles.xml"


def swap_sheets(package: Package, new: Package, styles: Styles) -> None:
    """Dates and defined names are not carried over, and the new sheets have none."""
    book = package.edit(package.main)
    sheets = child(book, "sheets", ())
    before = _names(book)
    old = [each for each in sheets if each.get("name", "").casefold() in OUR_SHEETS]
    package.drop(package.main, {each.get(RELATION_ID, "") for each in old})
    for each in old:
        sheets.remove(each)

    parts = {relation.id: relation.part for relation in new.relations(new.main)}
    indexes = styles.adopt(new.xml(_STYLES_PART))
    strings = re.findall(rb"<si>(.*?)</si>", new.read("xl/sharedStrings.xml"), re.DOTALL)
    for each in new.xml(new.main).iter(MAIN + "sheet"):
        part = parts[each.get(RELATION_ID, "")]
        copied = _copy(package, new, part, _converted(new.read(part), *indexes, strings))
        sheet = etree.SubElement(sheets, MAIN + "sheet", name=each.get("name", ""))
        sheet.set("sheetId", str(max(int(other.get("sheetId", 0)) for other in sheets) + 1))
        if state := each.get("state"):
            sheet.set("state", state)
        sheet.set(RELATION_ID, package.relate(package.main, "worksheet", copied))

    after = _names(book)
    for name in list(book.iter(MAIN + "definedName")):
        if (owner := _at(before, name.get("localSheetId"))) in OUR_SHEETS:
            remove(name)
        elif owner:
            name.set("localSheetId", str(after.index(owner)))
    for view in book.iter(MAIN + "workbookView"):
        if (shown := _at(before, view.get("activeTab"))) and old:
            view.set("activeTab", str(after.index(shown) if shown in after else 0))
            view.attrib.pop("firstSheet", "")


def _names(book: Element) -> list[str]:
    return [each.get("name", "").casefold() for each in book.iterfind(f"{MAIN}sheets/{MAIN}sheet")]


def _at(names: list[str], index: str | None) -> str:
    return names[int(index)] if index and int(index) < len(names) else ""


def _copy(package: Package, new: Package, part: str, content: bytes) -> str:
    """Copy a part, and the drawings and charts that it leads to, under free names."""
    copied = package.add(new, part, content)
    if relations_part(part) in new:
        package.write(relations_part(copied), new.edit(relations_part(part)))
        for relation in new.relations(part):
            target = _copy(package, new, relation.part, new.read(relation.part))
            relation.element.set("Target", relative(copied, target))
    return copied


def _converted(xml: bytes, styles: list[str], conditional: list[str], strings: list[bytes]) -> bytes:
    """A new sheet, with the indexes that its styles have in the workbook that takes it, and its text inline."""
    xml = _STYLE.sub(lambda match: match[1] + styles[int(match[2])].encode(), xml)
    xml = _CONDITIONAL_STYLE.sub(lambda match: match[1] + conditional[int(match[2])].encode(), xml)
    xml = _SHARED_STRING.sub(lambda match: b' t="inlineStr"><is>%s</is>' % strings[int(match[1])], xml)
    # Two selected sheets are a group, and what is typed on one goes into both.
    return re.sub(rb'(<sheetView [^>]*?)tabSelected="1" ', rb"\1", xml, count=1)


def styles_of(package: Package, new: Package) -> Styles:
    """Some programs write a workbook with no styles at all, which then takes those of the new sheets."""
    if not (part := package.related(package.main, "styles")):
        part = package.add(new, _STYLES_PART, new.read(_STYLES_PART))
        package.relate(package.main, "styles", part)
    return Styles(package.edit(part))


def prune_strings(package: Package) -> None:
    """Rid a copy of the text of its old results, which another program's save moved into the shared strings.

    Each string that no cell uses is emptied. The others keep their numbers, so no sheet has to change.
    """
    if not (part := package.related(package.main, "sharedStrings")):
        return
    used: set[int] = set()
    for sheet in package.relations(package.main):
        if sheet.kind.endswith("sheet") and sheet.part in package:  # Old macro sheets have cells too.
            for row in stream(BytesIO(fold_blank_rows(package.read(sheet.part))[0]), ROW):
                used.update(int(value) for cell in row if cell.get("t") == "s" and (value := cell.findtext(VALUE)))
    strings = package.xml(part)
    if unused := [item for index, item in enumerate(strings.iterfind(MAIN + "si")) if index not in used]:
        for item in unused:
            item[:] = [item.makeelement(MAIN + "t")]
        package.write(part, strings)
