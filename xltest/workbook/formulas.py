"""Follow formulas to the cells that they read, to tell which saved values no longer hold."""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cached_property

from xltest.model.clock_formulas import is_stale, reads_clock
from xltest.xlsx.areas import LAST_COLUMN, LAST_ROW, Area, Place, column_number, read_area
from xltest.xlsx.cells import Reader
from xltest.xlsx.markup import MAIN, decode
from xltest.xlsx.package import Package

Spot = tuple[str, Place]  # With its sheet's name.

_TOKEN = (
    r'"[^"]*"|(?:(?P<sheet>\'(?:[^\']|\'\')+\'|[\w.]+(?::[\w.]+)?)!)?'
    r"(?:(?P<cells>\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}|\$?\d+:\$?\d+)(?![\w.(\[])"
    r"|(?P<name>[\w.\\]+)(?P<call>\()?(?P<columns>\[(?:[^\[\]]|\[[^\]]*\])*\])?)"
)
_WHOLE = Area(1, 1, LAST_ROW, LAST_COLUMN)
_ROUNDS = 30


class Formulas:
    def __init__(self, package: Package, reader: Reader) -> None:
        self._package, self._reader = package, reader

    def stale(self, saved: date | None) -> set[Spot]:
        """The cells whose saved value rests on another day's TODAY() or NOW()."""
        named = any(map(reads_clock, self._reader.names.values()))
        found = []
        for (sheet, place), (formula, _) in self._formulas.items():
            clock = reads_clock(formula) or (named and any(map(reads_clock, self._with_names(formula))))
            entry = clock and self._reader.grid(sheet).entry(*place)
            if clock and is_stale(formula, entry.text if entry else "", saved):
                found.append((sheet, place))
        return {*found, *self.reading(found)} if found else set()

    def reading(self, cells: Iterable[Spot], sheets: Iterable[str] = ()) -> set[Spot]:
        """The formulas that read any of these cells or whole sheets, directly or through other formulas."""
        changed: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for sheet, (row, column) in cells if self._formulas else ():
            insort(changed[sheet][column], row)
        whole = set(sheets)

        def is_changed(sheet: str, area: Area) -> bool:
            return sheet in whole or any(
                bisect_left(rows, area.top) < bisect_left(rows, area.bottom + 1)
                for column, rows in changed[sheet].items()
                if area.left <= column <= area.right
            )

        waiting = {spot: list(self._reads(spot, *formula)) for spot, formula in self._formulas.items()}
        for _ in range(_ROUNDS):
            before = len(waiting)
            for spot, reads in list(waiting.items()):
                if any(is_changed(*each) for each in reads):
                    del waiting[spot]
                    insort(changed[spot[0]][spot[1][1]], spot[1][0])
            if len(waiting) == before:
                return self._formulas.keys() - waiting.keys()
        return set(self._formulas)

    @cached_property
    def _formulas(self) -> dict[Spot, tuple[str, Place]]:
        """Each calculated cell, its formula, and how far it is from the cell that this was written for."""
        found = {}
        for grid in map(self._reader.grid, self._reader.with_formulas()):
            for place, formula in grid.formulas.items():
                first = grid.shared.get(place, place)
                found[grid.name, place] = grid.formulas.get(first, formula), (place[0] - first[0], place[1] - first[1])
            for area in grid.arrays:
                formula = grid.formulas.get((area.top, area.left), "")
                for row in grid.between(area.top, area.bottom):
                    found |= {(grid.name, (row, at)): (formula, (0, 0)) for at in grid.rows[row] if area.holds(row, at)}
        return found

    @cached_property
    def _tables(self) -> dict[str, tuple[str, Area, list[str]]]:
        found = {}
        for sheet, part in self._reader.parts.items():
            for table in (self._package.xml(each.part) for each in self._package.relations(part, "table")):
                names = [decode(each.get("name", "")).casefold() for each in table.iter(MAIN + "tableColumn")]
                found[table.get("displayName", "").casefold()] = sheet, read_area(table.get("ref", "")) or _WHOLE, names
        return found

    def _with_names(self, formula: str) -> list[str]:
        """The formula, and what each defined name in it stands for."""
        texts = [formula]
        for text in texts if self._reader.names else ():
            named = (self._reader.names.get((each["name"] or "").casefold()) for each in re.finditer(_TOKEN, text))
            texts += [each for each in named if each and each not in texts]
        return texts

    def _reads(self, spot: Spot, formula: str, shift: Place) -> Iterator[tuple[str, Area]]:
        """Errs towards more cells."""
        text = " ".join(self._with_names(formula))
        for token in re.finditer(_TOKEN, text):
            name = (token["name"] or "").casefold()
            if token["cells"]:
                typed = (token["sheet"] or "").strip("'").replace("''", "'")
                sheets = self._reader.parts if ":" in typed else [self._reader.find(typed) or typed or spot[0]]
                # OFFSET, and a colon before a function or a name, lead to cells that the formula does not spell out.
                loose = "OFFSET(" in text or ":" in (text[token.start() - 1], text[token.end() : token.end() + 1])
                yield from ((sheet, _WHOLE if loose else _moved(token["cells"], shift)) for sheet in sheets)
            elif token["call"]:
                yield from ((sheet, _WHOLE) for sheet in self._reader.parts if name == "indirect")
            elif name in self._tables:
                sheet, area, names = self._tables[name]
                picked = (token["columns"] or "").casefold()
                columns = [at for at, column in enumerate(names, area.left) if f"[{column}]" in picked]
                yield sheet, Area(area.top, min(columns), area.bottom, max(columns)) if columns else area


def _moved(cells: str, shift: Place) -> Area:
    """Where a reference points when its formula is filled so far down and to the right."""
    rows, columns = (
        [number(text) + (0 if fixed else by) for fixed, text in re.findall(pattern, cells)] or [1, last]
        for pattern, number, by, last in (
            (r"(\$?)(\d+)", int, shift[0], LAST_ROW),
            (r"(\$?)([A-Z]+)", column_number, shift[1], LAST_COLUMN),
        )
    )
    return Area(min(rows), min(columns), max(rows), max(columns))
