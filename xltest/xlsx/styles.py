"""Add styles to a workbook, never the same one twice, and leave those that it has alone."""

from collections.abc import Hashable
from copy import deepcopy

from lxml import etree
from msgspec import Struct

from xltest.xlsx.markup import MAIN, Element, child, is_on
from xltest.xlsx.number_formats import format_codes

_ORDER = ["numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs", "cellStyles", "dxfs", "tableStyles"]
_ORDER += ["colors", "extLst"]
_MOST_STYLES = 65_490
_FIRST_CUSTOM_FORMAT = 164


class StyleChange(Struct, frozen=True):
    """What a result changes in its cell's style."""

    number_format: str = ""
    colours: tuple[str, str] | None = None  # Of the fill, and of text that could not be read on it.
    fit: str = ""  # wrapText or shrinkToFit.


class Styles:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._lists: dict[str, tuple[list[Element], dict[Hashable, int]]] = {}
        self._changed: dict[tuple[str, StyleChange], str] = {}
        self._sizes: dict[str, float] = {}
        # Excel takes the first two fills to be "none" and "gray125", whatever they say.
        for pattern in ("none", "gray125")[len(self._list("fills")[0]) :]:
            self._append("fills", _fill(pattern))
        for name, item in (("fonts", "font"), ("borders", "border"), ("cellXfs", "xf")):
            if not self._list(name)[0]:
                self._append(name, etree.Element(MAIN + item))

    def changed(self, index: str, change: StyleChange) -> str:
        """The index of a style like this one, but for the change."""
        if (known := self._changed.get((index, change))) is not None:
            return known
        style = deepcopy(self._item("cellXfs", index))
        style.attrib.pop("quotePrefix", "")
        style.set("numFmtId", self._number_format(change.number_format) if change.number_format else "0")
        style.set("applyNumberFormat", "1")
        if change.colours:
            style.set("fillId", self._add("fills", _fill("solid", change.colours[0])))
            style.set("applyFill", "1")
            font = deepcopy(self._item("fonts", style.get("fontId")))
            if (colour := font.find(MAIN + "color")) is not None and _is_white(colour):
                colour.attrib.clear()
                colour.set("rgb", "FF" + change.colours[1])
                style.set("fontId", self._add("fonts", font))
        if change.fit:
            child(style, "alignment", ("protection", "extLst")).set(change.fit, "1")
            style.set("applyAlignment", "1")
        self._changed[index, change] = self._add("cellXfs", style)
        return self._changed[index, change]

    def font_size(self, index: str) -> float:
        if index not in self._sizes:
            size = self._item("fonts", self._item("cellXfs", index).get("fontId")).find(MAIN + "sz")
            self._sizes[index] = (size is not None and float(size.get("val", 0))) or 11
        return self._sizes[index]

    def wraps(self, index: str) -> bool:
        return is_on(next(self._item("cellXfs", index).iterchildren(MAIN + "alignment"), None), "wrapText")

    def adopt(self, other: Element) -> tuple[list[str], list[str]]:
        """Take in another workbook's cell styles and conditional colours. Gives the new index of each."""
        codes = format_codes(other)
        styles = []
        for original in other.iterfind(f"{MAIN}cellXfs/*"):
            style = deepcopy(original)
            for name, key in (("fonts", "fontId"), ("fills", "fillId"), ("borders", "borderId")):
                part = deepcopy(other.findall(f"{MAIN}{name}/*")[int(style.get(key, 0))])
                etree.strip_elements(part, MAIN + "scheme")  # Or the font would be that of this workbook's theme.
                style.set(key, self._add(name, part))
            if code := codes.get(int(style.get("numFmtId", 0))):
                style.set("numFmtId", self._number_format(code))
            style.set("xfId", "0")
            style.set("applyFont", "1")
            styles.append(self._add("cellXfs", style))
        return styles, [self._add("dxfs", deepcopy(each)) for each in other.iterfind(f"{MAIN}dxfs/*")]

    def _number_format(self, code: str) -> str:
        codes = format_codes(self._root)
        number = next((number for number, known in codes.items() if known == code), None)
        if number is None:
            in_use = (int(each.get("numFmtId", 0)) for each in self._root.iter(MAIN + "numFmt"))
            number = max([_FIRST_CUSTOM_FORMAT - 1, *in_use]) + 1
            self._append("numFmts", etree.Element(MAIN + "numFmt", numFmtId=str(number), formatCode=code))
        return str(number)

    def _list(self, name: str) -> tuple[list[Element], dict[Hashable, int]]:
        if name not in self._lists:
            items = child(self._root, name, _ORDER[_ORDER.index(name) + 1 :]).findall("*")
            self._lists[name] = items, {_key(item): index for index, item in reversed(list(enumerate(items)))}
        return self._lists[name]

    def _item(self, name: str, index: str | None) -> Element:
        items = self._list(name)[0]
        return items[int(index)] if index and index.isdecimal() and int(index) < len(items) else items[0]

    def _add(self, name: str, item: Element) -> str:
        """The index of an item like this one, which is added to its list if there is none."""
        items, known = self._list(name)
        if (index := known.get(_key(item))) is not None:
            return str(index)
        # A plain cell is better than a workbook that Excel refuses.
        return "0" if name == "cellXfs" and len(items) >= _MOST_STYLES else self._append(name, item)

    def _append(self, name: str, item: Element) -> str:
        items, known = self._list(name)
        items.append(item)
        holder = child(self._root, name, ())
        holder.append(item)
        holder.set("count", str(len(items)))
        return str(known.setdefault(_key(item), len(items) - 1))


def _key(element: Element) -> Hashable:
    return element.tag, frozenset(element.items()), tuple(map(_key, element))


def _fill(pattern: str, colour: str = "") -> Element:
    fill = etree.Element(MAIN + "fill")
    inner = etree.SubElement(fill, MAIN + "patternFill", patternType=pattern)
    if colour:
        etree.SubElement(inner, MAIN + "fgColor", rgb="FF" + colour)
        etree.SubElement(inner, MAIN + "bgColor", indexed="64")
    return fill


def _is_white(colour: Element) -> bool:
    return colour.get("theme") == "0" or colour.get("indexed") in ("1", "9") or colour.get("rgb", "")[-6:] == "FFFFFF"
