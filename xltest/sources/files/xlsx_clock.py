"""Find the cells of an xlsx file that rest on a TODAY() or NOW() of an earlier day, without holding its sheets."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from xltest.model.clock_formulas import day_saved, is_stale, reads_clock
from xltest.workspace import Workspace

Stale = dict[tuple[str, int], tuple[int, int]]  # By sheet and column, the first and last such row.
_MOST_STEPS = 6


def stale_cells(path: Path, package: ZipFile, book: Any, space: Workspace) -> Stale:
    parts = [name for name in package.namelist() if re.search(r"(?:worksheets/[^/]+|workbook)\.xml$", name)]
    if not any(_mentions_clock(package, name) for name in parts):
        return {}
    modified = book.properties.modified if "docProps/core.xml" in package.namelist() else None
    saved = day_saved(f"{modified}Z", path.stat().st_mtime)
    stale: Stale = {}
    for step in range(_MOST_STEPS + 1):
        before = dict(stale)
        for sheet in book.worksheets:
            names = {name.upper(): each.attr_text for name, each in (book.defined_names | sheet.defined_names).items()}
            for row, column, formula, value in _formulas(sheet):
                space.check()
                # At the end of a long chain of references, any formula may be its next link.
                if step == _MOST_STEPS or _rests_on_clock(formula, value, sheet.title, names, stale, saved):
                    first, last = stale.get((sheet.title.upper(), column), (row, row))
                    stale[sheet.title.upper(), column] = min(first, row), max(last, row)
        if stale == before:
            break
    return stale


def _mentions_clock(package: ZipFile, name: str) -> bool:
    with package.open(name) as part:
        text = b""
        while piece := part.read(2**20):
            text = text[-8:] + piece.upper()
            if b"TODAY(" in text or b"NOW(" in text:
                return True
    return False


def _formulas(sheet: Any) -> Iterator[tuple[int, int, str, str]]:
    from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

    class Parser(WorkSheetParser):
        def parse_cell(self, element: Any) -> Any:
            cell = super().parse_cell(element)
            return element.find(FORMULA_TAG) is not None and cell | {"saved": element.findtext(VALUE_TAG) or ""}

    with sheet._get_source() as source:
        parser = Parser(source, sheet._shared_strings)
        for row, cells in parser.parse():
            parser.row_dimensions.clear()
            for cell in filter(None, cells):
                yield row, cell["column"], str(getattr(cell["value"], "text", cell["value"])), cell["saved"]


def _rests_on_clock(
    formula: str, value: str, sheet: str, names: dict[str, str], stale: Stale, saved: date | None
) -> bool:
    from openpyxl.formula import Tokenizer
    from openpyxl.utils import range_boundaries

    if reads_clock(formula) and is_stale(formula, value, saved):
        return True
    if stale and re.search(r"(?i)\b(?:indirect|offset)\(", formula):
        return True
    for token in Tokenizer(formula).items:
        if token.subtype != token.RANGE:
            continue
        title, _, area = token.value.upper().rpartition("!")
        if area in names:
            others = {name: text for name, text in names.items() if name != area}
            if _rests_on_clock(f"=({names[area]})", "", sheet, others, stale, saved):
                return True
            continue
        try:
            left, top, right, bottom = range_boundaries(area)
        except ValueError:  # A table's column, which could be anywhere.
            left = top = right = bottom = None
        title = title.strip("'").replace("''", "'") or sheet.upper()
        for (own, column), (first, last) in stale.items():
            inside = (left or 1) <= column <= (right or column) and (top or 1) <= last and first <= (bottom or first)
            if inside and (own == title or not (left or top)):
                return True
    return False
