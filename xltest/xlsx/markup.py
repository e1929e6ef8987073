"""Parse and edit the XML of a workbook's parts."""

import re
from collections.abc import Iterator, Sequence
from typing import IO, TypeAlias

from lxml import etree

from xltest.model import limits

Element: TypeAlias = etree._Element

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
ROW, VALUE, FORMULA = (MAIN + name for name in ("row", "v", "f"))
_TEXT = MAIN + "t"

_LINES = 254  # The most in one cell.
_CUT = "… [cut: too long for a cell]"
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_BLOCK = 1 << 17
_SHEET_DATA = re.compile(rb"<(\w+:|)sheetData>")


def parse(data: bytes) -> Element:
    return _without_entities(etree.fromstring(data, etree.XMLParser(resolve_entities=False)))


def stream(xml: IO[bytes], *tags: str) -> Iterator[Element]:
    """The elements with these tags, each forgotten once it has been seen."""
    first = True
    for _, element in etree.iterparse(xml, tag=tags, resolve_entities=False, remove_comments=True):
        yield _without_entities(element) if first else element
        first = False
        element.clear()
        if (before := element.getprevious()) is not None:
            element.getparent().remove(before)


def _without_entities(element: Element) -> Element:
    if element.getroottree().docinfo.internalDTD is not None:
        raise ValueError("it declares XML entities, which no spreadsheet program does")
    return element


def child(parent: Element, name: str, before: Sequence[str]) -> Element:
    """The child of this name. A missing one is added ahead of `before`, since Excel insists on the schema's order."""
    if (found := parent.find(MAIN + name)) is None:
        later = {MAIN + each for each in before}
        found = etree.SubElement(parent, MAIN + name)
        parent.insert(next((index for index, each in enumerate(parent) if each.tag in later), len(parent)), found)
    return found


def remove(element: Element) -> None:
    """Remove an element, and its list too if that is left empty, which the schema forbids."""
    parent = element.getparent()
    assert parent is not None
    parent.remove(element)
    if (holder := parent.getparent()) is not None and next(iter(parent), None) is None:
        holder.remove(parent)


def is_on(element: Element | None, attribute: str) -> bool:
    return element is not None and element.get(attribute) in ("1", "true")


def read_string(item: Element) -> str:
    """The text of a shared or inline string, without its formatting or phonetic guides."""
    text = ""
    for part in item:
        if part.tag == _TEXT:
            text += decode(part.text or "")
        elif part.tag == MAIN + "r":
            text += decode(part.findtext(_TEXT) or "")
    return text


def decode(text: str) -> str:
    if "_x" in text:
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return text


def encode(text: str) -> str:
    """Any text as the XML content of a cell."""
    if not text.isprintable() or "_x" in text:
        lines = text.replace("\r\n", "\n").encode(errors="replace").decode().split("\n", _LINES)
        text = cut_to_cell("\n".join(lines[:_LINES]) + _CUT * (len(lines) > _LINES))
        text = _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    else:
        text = cut_to_cell(text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def cut_to_cell(text: str) -> str:
    """What a cell cannot hold is cut, and says so. Excel counts a cell's length in UTF-16 units."""
    most = limits.CELL_CHARACTERS
    if len(text) * 2 > most and len(units := text.encode("utf-16-le")) > 2 * most:
        return units[: 2 * (most - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
    return text


def fold_blank_rows(xml: bytes) -> tuple[bytes, list[bytes | memoryview]]:
    """The sheet's XML with a marker in place of each long run of blank rows, and the runs, which are never parsed."""
    if len(xml) < 2 * _BLOCK or not (opening := _SHEET_DATA.search(xml)):
        return xml, []
    prefix = opening[1]
    row = b"<%srow r=" % prefix
    # Whatever a cell holds is in a child element, and the cell then has a closing tag.
    filled = b"</%sc>" % prefix
    end = xml.rfind(b"</%ssheetData>" % prefix)
    kept: list[bytes] = []
    folds: list[bytes | memoryview] = []
    done, at = 0, opening.end()
    while at < end:
        stop = xml.find(filled, at, end)
        stop = end if stop < 0 else stop
        if stop - at > _BLOCK:
            # The first few stay in the tree, where a form may add rows of its own.
            first, last = xml.find(row, at + _BLOCK // 2, stop), xml.rfind(row, at, stop)
            if 0 < first < last:
                kept += [xml[done:first], b"<?xltest-fold %d?>" % len(folds)]
                folds.append(memoryview(xml)[first:last])
                done = last
        at = stop + _BLOCK
    return b"".join([*kept, xml[done:]]), folds
