"""Change cells, widths, heights and links in one sheet's XML."""

import re
from collections import defaultdict
from collections.abc import Collection
from copy import deepcopy
from itertools import groupby

from lxml import etree

from xltest.model.problems import Cell
from xltest.model.sheets import EVIDENCE_SHEET
from xltest.xlsx.areas import DIGITS, Area, column_number, letters, read_area
from xltest.xlsx.cells import row_number
from xltest.xlsx.markup import FORMULA, MAIN, ROW, Element, child, encode, fold_blank_rows, is_on, parse, remove
from xltest.xlsx.package import serialise

_AFTER_LINKS = """printOptions pageMargins pageSetup headerFooter rowBreaks colBreaks customProperties cellWatches
    ignoredErrors smartTags drawing legacyDrawing legacyDrawingHF drawingHF picture oleObjects controls
    webPublishItems tableParts extLst""".split()  # noqa: SIM905
_AFTER_DATA = """sheetCalcPr sheetProtection protectedRanges scenarios autoFilter sortState dataConsolidate
    customSheetViews mergeCells phoneticPr conditionalFormatting dataValidations hyperlinks""".split()  # noqa: SIM905
_MOST_LINKS = 65_530
# A tilde stands for the prefix that some programs give every element.
_CELL_XML = (
    '<~c r="{}{}" s="{}"/>',
    '<~c r="{}{}" s="{}"><~v>{}</~v></~c>',
    '<~c r="{}{}" s="{}" t="inlineStr"><~is><~t xml:space="preserve">{}</~t></~is></~c>',
)


class SheetXml:
    def __init__(self, xml: bytes) -> None:
        folded, self._folds = fold_blank_rows(xml)
        self.root = parse(folded)
        self._data = child(self.root, "sheetData", _AFTER_DATA + _AFTER_LINKS)
        self._rows: dict[int, Element] = {}
        number = 0
        for row in self._data.iterchildren(ROW):
            number = row_number(row, number)
            self._rows[number] = row
        self._defaults = self.root.find(MAIN + "sheetFormatPr")
        self._columns: dict[int, Element | None] = {}
        self._old: dict[int, dict[int, Element]] = {}
        self._new: dict[int, dict[int, str]] = defaultdict(dict)
        prefix = f"{self._data.prefix}:" if self._data.prefix else ""
        self._blank_cell, self._number_cell, self._text_cell = (each.replace("~", prefix) for each in _CELL_XML)
        self._shared = [each for each in self._data.iter(FORMULA) if each.get("t") == "shared"]
        arrays = (each for each in self._data.iter(FORMULA) if each.get("t") == "array")
        self._arrays = [(each, area) for each in arrays if (area := read_area(each.get("ref", "")))]
        self.lost_formulas = False

    def save(self) -> bytes:
        for number, cells in self._new.items():
            self._insert(number, cells)
        dimension = self.root.find(MAIN + "dimension")
        if self._new and dimension is not None and (area := read_area(dimension.get("ref", ""))):
            bottom, right = max(area.bottom, *self._new), max(area.right, *map(max, self._new.values()))
            dimension.set("ref", str(Area(area.top, area.left, bottom, right)))
        pieces = re.split(rb"<\?xltest-fold (\d+)\?>", serialise(self.root))
        pieces[1::2] = [self._folds[int(index)] for index in pieces[1::2]]
        return b"".join(pieces)

    def _insert(self, number: int, new: dict[int, str]) -> None:
        """Put a row's new cells in their places. A run of neighbours is one marker, and never becomes elements."""
        row, old = self._row(number), self._cells(number)
        row.attrib.pop("spans", "")
        for column in new.keys() & old:
            row.remove(old[column])
        index = 0
        for is_new, run in groupby(sorted(old | new), new.__contains__):
            if is_new:
                row.insert(index, etree.ProcessingInstruction("xltest-fold", str(len(self._folds))))
                self._folds.append("".join([new[column] for column in run]).encode())
            else:
                index = row.index(old[max(run)]) + 1

    def _row(self, number: int) -> Element:
        if (row := self._rows.get(number)) is None:
            row = etree.SubElement(self._data, ROW, r=str(number))
            if later := [each for each in self._rows if each > number]:
                self._rows[min(later)].addprevious(row)
            self._rows[number] = row
        return row

    def _cells(self, number: int) -> dict[int, Element]:
        """The cells that a row came with, by column."""
        if (cells := self._old.get(number)) is None:
            cells = self._old[number] = {}
            column = 0
            for cell in self._rows[number].iterchildren(MAIN + "c") if number in self._rows else ():
                if ref := cell.get("r"):
                    column = column_number(ref.rstrip(DIGITS))
                else:
                    column += 1
                    cell.set("r", f"{letters(column)}{number}")
                cells[column] = cell
        return cells

    def has(self, row: int, column: int) -> bool:
        return column in self._cells(row) or column in self._new.get(row, ())

    def style(self, row: int, column: int) -> str:
        """The cell's style, or the one that typing into it would give."""
        if (cell := self._cells(row).get(column)) is not None:
            return cell.get("s") or "0"
        if is_on(self._rows.get(row), "customFormat"):
            return self._rows[row].get("s") or "0"
        described = self._column(column)
        return "0" if described is None else described.get("style") or "0"

    def put(self, row: int, column: int, style: str, text: str = "", number: str = "") -> None:
        """Replace a cell. Text is written as an inline string, which is never taken for a formula."""
        for formula, area in self._arrays:
            if area.holds(row, column) and (anchor := formula.getparent()) is not None:
                anchor.remove(formula)  # Or it would spill over the result when the sheet recalculates.
                anchor.attrib.pop("cm", "")
                self.lost_formulas = True
        if (cell := self._cells(row).get(column)) is not None:
            for formula in cell.iterchildren(FORMULA):
                self._release(formula, cell.get("r", ""))
        xml = self._text_cell if text else self._number_cell if number else self._blank_cell
        self._new[row][column] = xml.format(letters(column), row, style, encode(text) if text else number)

    def forget_value(self, row: int, column: int) -> None:
        """Leave a formula with no saved value, so that whatever opens the file calculates it."""
        if (cell := self._cells(row).get(column)) is not None:
            cell[:] = cell.findall(FORMULA)
            for name in ("t", "vm"):
                cell.attrib.pop(name, "")

    def _release(self, formula: Element, origin: str) -> None:
        """Before a formula is overwritten, give the cells that share it formulas of their own."""
        self.lost_formulas = True
        if formula.get("t") != "shared" or not formula.text:
            return
        from openpyxl.formula.translate import Translator

        translator = Translator("=" + formula.text, origin)
        for other in self._shared:
            cell = other.getparent()
            if cell is not None and other is not formula and other.get("si") == formula.get("si"):
                other.text = translator.translate_formula(cell.get("r"))[1:]
                other.attrib.clear()

    def _column(self, column: int) -> Element | None:
        if column not in self._columns:
            described = self.root.iterfind(f"{MAIN}cols/{MAIN}col")
            covering = (each for each in described if int(each.get("min", 0)) <= column <= int(each.get("max", 0)))
            self._columns[column] = next(covering, None)
        return self._columns[column]

    def width(self, column: int) -> float:
        described = self._column(column)
        usual = 9.0 if self._defaults is None else self._defaults.get("defaultColWidth", 9.0)
        return float(usual if described is None else described.get("width", usual))

    def has_own_width(self, column: int) -> bool:
        described = self._column(column)
        return is_on(described, "customWidth") or is_on(described, "hidden")

    def set_width(self, column: int, width: float) -> None:
        holder = child(self.root, "cols", ["sheetData"])
        if (own := self._column(column)) is None:
            own = etree.SubElement(holder, MAIN + "col")
        else:
            for low, high in ((int(own.get("min", 0)), column - 1), (column + 1, int(own.get("max", 0)))):
                if low <= high:
                    holder.append(rest := deepcopy(own))
                    rest.attrib.update({"min": str(low), "max": str(high)})
        own.attrib.update({"min": str(column), "max": str(column), "width": f"{width:g}", "customWidth": "1"})
        own.attrib.pop("hidden", "")
        holder[:] = sorted(holder, key=lambda each: int(each.get("min", 0)))
        self._columns.clear()

    def height(self, row: int) -> float | None:
        """None if neither the row nor its sheet sets one."""
        height = self._row(row).get("ht")
        if not height and self._defaults is not None and is_on(self._defaults, "customHeight"):
            height = self._defaults.get("defaultRowHeight")
        return float(height) if height else None

    def set_height(self, row: int, points: float) -> None:
        if not self._rows[row].get("ht") and self.height(row):
            self._rows[row].set("customHeight", "1")
        self._rows[row].set("ht", f"{points:g}")

    def unmerge(self, areas: set[Area]) -> None:
        for holder in self.root.findall(MAIN + "mergeCells") if areas else ():
            holder.attrib.pop("count", "")
            for merge in [each for each in holder if read_area(each.get("ref", "")) in areas]:
                remove(merge)

    def relink(self, links: dict[str, Cell], ours: Collection[str]) -> None:
        """Drop the links from our cells into the old Evidence sheet, and add these to cells that have none."""
        linked = set()
        for link in self.root.findall(f"{MAIN}hyperlinks/{MAIN}hyperlink"):
            if link.get("ref") in ours and EVIDENCE_SHEET in link.get("location", ""):
                remove(link)
            else:
                linked.add(link.get("ref"))
        if fresh := [ref for ref in links if ref not in linked][: max(_MOST_LINKS - len(linked), 0)]:
            holder = child(self.root, "hyperlinks", _AFTER_LINKS)
            for ref in fresh:
                location = f"'{links[ref].sheet}'!{links[ref].ref}"
                etree.SubElement(holder, MAIN + "hyperlink", ref=ref, location=location, tooltip="Show the evidence")
