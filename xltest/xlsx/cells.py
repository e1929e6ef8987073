"""Read a workbook's sheets into cells.

The cells are walked here, and not by openpyxl's worksheet parser, because that gives a formula or its saved
value but not both, garbles `_x005F_`, and takes longer to import than a thousand cases take to read.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from io import BytesIO
from threading import Lock
from typing import IO

from msgspec import Struct
from msgspec.structs import replace

from xltest.model.problems import Cell
from xltest.model.sheets import OUR_SHEETS, Entry, Stored
from xltest.xlsx.areas import DIGITS, Area, Place, column_number, letters, read_area, split_sheet
from xltest.xlsx.markup import FORMULA, MAIN, ROW, VALUE, Element, decode, fold_blank_rows, is_on, read_string, stream
from xltest.xlsx.number_formats import meanings, read_stored_date, read_stored_number
from xltest.xlsx.package import RELATION_ID, Package

Cells = dict[int, Entry]

_INLINE, _MERGE = MAIN + "is", MAIN + "mergeCell"
_VALIDATION = "{*}dataValidation"  # One that lists cells of another sheet has a namespace of its own.


class Formula(Struct, frozen=True):
    """A calculated cell."""

    sheet: str
    row: int
    column: int
    text: str
    value: str
    shift: Place = (0, 0)  # How far it is from the cell that the text was written for.


class Grid:
    """One sheet's cells that are not blank, and what else shapes its tables."""

    def __init__(self, name: str, part: str) -> None:
        self.name = name
        self.part = part
        self.rows: dict[int, Cells] = {}
        self.merges: list[Area] = []
        self.dropdowns: list[tuple[list[Area], str]] = []  # With "Pass,Fail" in quotes, a range or a name.
        self.formulas: dict[Place, str] = {}  # As each cell spells it: only "=" where it was filled down.
        self.calculated: list[Formula] = []
        self._merged: dict[int, dict[int, Area]] = {}

    @cached_property
    def numbers(self) -> list[int]:
        return list(self.rows)

    def between(self, top: int, bottom: int) -> list[int]:
        """The numbers of the rows that are not blank."""
        return self.numbers[bisect_left(self.numbers, top) : bisect_right(self.numbers, bottom)]

    def entry(self, row: int, column: int) -> Entry | None:
        entry = self.rows[row].get(column) if row in self.rows else None
        return entry if entry and not entry.text.isspace() else None

    def within(self, area: Area) -> Iterator[Entry]:
        for number in self.between(area.top, area.bottom):
            yield from (entry for column, entry in self.rows[number].items() if area.left <= column <= area.right)

    def merged(self, column: int) -> dict[int, Area]:
        """By row, the merges that cover this column."""
        if column not in self._merged:
            crossing = (area for area in self.merges if area.left <= column <= area.right)
            self._merged[column] = {row: area for area in crossing for row in self.between(area.top, area.bottom)}
        return self._merged[column]


class Reader:
    """The sheets of a workbook of cases or of a data file. None is read until it is asked for."""

    def __init__(self, package: Package) -> None:
        self.package = package
        book = package.xml(package.main)
        parts = {each.id: each.part for each in package.relations(package.main, "worksheet")}
        sheets = {decode(each.get("name", "")): each for each in book.iterfind(f"{MAIN}sheets/{MAIN}sheet")}
        self.parts = {name: parts[key] for name, each in sheets.items() if (key := each.get(RELATION_ID)) in parts}
        self.hidden = {name for name, each in sheets.items() if each.get("state", "visible") != "visible"}
        self.from_1904 = is_on(book.find(MAIN + "workbookPr"), "date1904")
        self.names: dict[str, str] = {}  # Sheets can each give one name a meaning of their own.
        for each in book.iter(MAIN + "definedName"):
            name = each.get("name", "").casefold()
            self.names[name] = f"{self.names.get(name, '')}\n{each.text or ''}".strip()
        styles, strings = (package.related(package.main, kind) for kind in ("styles", "sharedStrings"))
        self._meanings = meanings(package.xml(styles)) if styles else {}
        self._strings = [read_string(item) for item in stream(package.open(strings), MAIN + "si")] if strings else []
        self._grids: dict[str, Grid] = {}
        self._lock = Lock()

    def find(self, name: str) -> str | None:
        """A sheet's own name, from any spelling of it that differs only in case or outer spaces."""
        if name in self.parts:
            return name
        return next((each for each in self.parts if each.strip().casefold() == name.strip().casefold()), None)

    def grid(self, name: str) -> Grid:
        """The whole sheet, which is read once and kept."""
        with self._lock:
            if name not in self._grids:
                grid = Grid(name, self.parts[name])
                for number, cells in self._walk(grid, BytesIO(fold_blank_rows(self.package.read(grid.part))[0])):
                    if cells:
                        grid.rows[number] = grid.rows[number] | cells if number in grid.rows else cells
                grid.rows = dict(sorted(grid.rows.items()))
                self._grids[name] = grid
            return self._grids[name]

    def rows(self, name: str) -> Iterator[tuple[int, Cells]]:
        """The rows that are not blank, with their numbers. None is kept, so the sheet may be of any size."""
        return ((number, cells) for number, cells, _ in self._stream(name) if cells)

    def formulas(self) -> Iterator[Formula]:
        """Every calculated cell of the tester's sheets."""
        for name in self.with_formulas:
            if name in self._grids:
                yield from self._grids[name].calculated
            else:
                yield from (formula for _, _, formulas in self._stream(name) for formula in formulas)

    def _stream(self, name: str) -> Iterator[tuple[int, Cells, list[Formula]]]:
        grid = Grid(name, self.parts[name])
        with self.package.open(grid.part) as xml:
            for number, cells in self._walk(grid, xml):
                yield number, cells, grid.calculated
                grid.formulas, grid.calculated = {}, []

    @cached_property
    def with_formulas(self) -> list[str]:
        """The tester's sheets that have any, found without reading the cells of a sheet that is not needed."""
        return [
            name
            for name, part in self.parts.items()
            if name.casefold() not in OUR_SHEETS
            and (self._grids[name].formulas if name in self._grids else self.package.mentions(part, b"/F>", b":F>"))
        ]

    def choices(self, grid: Grid, cells: Area) -> list[str]:
        """What the dropdowns on these cells offer."""
        offered = []
        for areas, typed in grid.dropdowns:
            if not any(area.meets(cells) for area in areas):
                continue
            source = self.names.get(typed.casefold(), typed).rpartition("\n")[2]
            sheet, ref = split_sheet(source)
            name = self.find(sheet or grid.name)
            if source.startswith('"'):
                offered += source.strip('"').replace(";", ",").split(",")
            elif name and (area := read_area(ref)):
                offered += [entry.text for entry in self.grid(name).within(area)]
        return [choice.strip() for choice in offered if choice.strip()]

    def drawn_over(self, grid: Grid) -> list[Area]:
        """The cells that charts, pictures and shapes cover."""
        covered = []
        drawing = self.package.related(grid.part, "drawing")
        for start in self.package.xml(drawing).iter("{*}from") if drawing else ():
            if (end := start.getnext()) is None:
                continue
            top, left = (int(start.findtext("{*}" + side) or 0) + 1 for side in ("row", "col"))
            if end.find("{*}row") is not None:
                bottom, right = (int(end.findtext("{*}" + side) or 0) + 1 for side in ("row", "col"))
            else:  # A size in EMUs, over cells that are taken to be of the usual size.
                bottom, right = top + int(end.get("cy", 0)) // 190_500, left + int(end.get("cx", 0)) // 609_600
            covered.append(Area(top, left, bottom, right))
        return covered

    def _walk(self, grid: Grid, xml: IO[bytes]) -> Iterator[tuple[int, Cells]]:
        """Each row and its cells. What else the sheet has is noted in the grid."""
        number = 0
        shared: dict[str, Formula] = {}  # A formula that was filled down is spelt out only in its first cell.
        arrays: list[tuple[Area, str]] = []  # Cells that one formula fills together.
        for element in stream(xml, ROW, _MERGE, _VALIDATION):
            if element.tag == ROW:
                number = row_number(element, number)
                cells, formulas = self._cells(grid.name, number, element)
                for column, part in formulas:
                    text = grid.formulas[number, column] = "=" + (part.text or "")
                    own = Formula(grid.name, number, column, text, cells[column].text if column in cells else "")
                    if index := part.get("si"):
                        first = shared.setdefault(index, own)
                        own = replace(own, text=first.text, shift=(number - first.row, column - first.column))
                    elif area := read_area(part.get("ref", "")):
                        arrays.append((area, text))
                    grid.calculated.append(own)
                if arrays := arrays and [each for each in arrays if each[0].bottom >= number]:
                    for area, text in arrays:
                        filled = (at for at in cells if area.holds(number, at))
                        grid.calculated += (Formula(grid.name, number, at, text, cells[at].text) for at in filled)
                yield number, cells
            elif element.tag == _MERGE:
                grid.merges += filter(None, [read_area(element.get("ref", ""))])
            elif element.get("type") == "list" and (source := element.find("{*}formula1")) is not None:
                refs = element.get("sqref") or element.findtext("{*}sqref") or ""
                text = source.findtext("{*}f") or source.text or ""
                grid.dropdowns.append((list(filter(None, map(read_area, refs.split()))), text.lstrip("=")))

    def _cells(self, sheet: str, number: int, row: Element) -> tuple[Cells, list[tuple[int, Element]]]:
        """A row's cells, of which it has none if all are blank, and its formulas by column."""
        cells: Cells = {}
        formulas = []
        column = 0
        blank = True
        plain = Stored.TEXT
        for cell in row:
            ref = cell.get("r")
            column = column_number(ref.rstrip(DIGITS)) if ref else column + 1
            text, stored, kind = "", plain, cell.get("t")
            for part in cell:
                tag = part.tag
                if tag == VALUE:
                    if raw := part.text:
                        text, stored = self._value(raw, kind, cell)
                    elif kind == "str":
                        text, stored = "", plain
                elif tag == _INLINE:
                    text, stored = read_string(part), plain
                elif tag == FORMULA:
                    formulas.append((column, part))
                    if not text:
                        text, stored = "=" + (part.text or ""), Stored.UNSAVED
            if text:
                at = Cell(sheet, ref or f"{letters(column)}{number}")
                if "\r" in text:
                    cells[column] = Entry(at, text.replace("\r\n", "\n").replace("\r", "\n"), stored, text)
                else:
                    cells[column] = Entry(at, text, stored)
                blank = blank and text.isspace()
        return {} if blank else cells, formulas

    def _value(self, raw: str, kind: str | None, cell: Element) -> tuple[str, Stored]:
        if kind == "s":
            if not 0 <= (index := int(raw)) < len(self._strings):
                raise ValueError(f"the text of cell {cell.get('r')} is missing")
            return self._strings[index], Stored.TEXT
        if not kind or kind == "n":
            return read_stored_number(raw.strip() or "0", self._meanings.get(cell.get("s") or "0"), self.from_1904)
        if kind == "b":
            return "TRUE" if raw.strip().lower() in ("1", "true") else "FALSE", Stored.BOOLEAN
        if kind == "d":
            return read_stored_date(raw)
        return decode(raw), Stored.ERROR if kind == "e" else Stored.TEXT


def row_number(row: Element, previous: int) -> int:
    return int(number.partition(".")[0]) if (number := row.get("r")) else previous + 1
