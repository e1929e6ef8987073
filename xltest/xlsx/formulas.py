"""Follow formulas to the cells that they read, to tell which saved values no longer hold. None is calculated."""

import re
from array import array
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import date, datetime, timedelta
from functools import cached_property

from xltest.xlsx.areas import LAST_COLUMN, LAST_ROW, Area, Place, column_number, read_area, split_sheet
from xltest.xlsx.cells import Formula, Reader
from xltest.xlsx.markup import MAIN, decode
from xltest.xlsx.number_formats import DAY_ZERO

_TOKEN = (
    r'"[^"]*"|(?:(?P<sheet>\'(?:[^\']|\'\')+\'|[\w.]+(?::[\w.]+)?)!)?'
    r"(?:(?P<cells>\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}|\$?\d+:\$?\d+)(?![\w.(\[])"
    r"|(?P<name>[\w.\\]+)(?P<call>\()?(?P<columns>\[(?:[^\[\]]|\[[^\]]*\])*\])?)"
)
_WHOLE = Area(1, 1, LAST_ROW, LAST_COLUMN)
_MOST_PASSES = 30
_DAY = r"(?:INT\()?(?:TODAY|NOW)\(\)\)?([+-]\d{1,5})?"
_DAY_AS_TEXT = rf'TEXT\({_DAY},"((?:YYYY|MM|DD)(?:[-/.]?(?:YYYY|MM|DD)){{2}})"\)'


class CellSet(defaultdict[str, dict[int, "array[int]"]]):
    """By sheet and column, row numbers in order. A million cells take 8 MB."""

    def __init__(self) -> None:
        super().__init__(lambda: defaultdict(lambda: array("q")))

    def add(self, sheet: str, row: int, column: int) -> None:
        insort(self[sheet][column], row)

    def meets(self, sheet: str, area: Area) -> bool:
        return sheet in self and any(
            bisect_left(rows, area.top) < bisect_left(rows, area.bottom + 1)
            for column, rows in self[sheet].items()
            if area.left <= column <= area.right
        )

    def cells(self) -> Iterator[tuple[str, Place]]:
        return ((sheet, (row, at)) for sheet, columns in self.items() for at, rows in columns.items() for row in rows)


class Formulas:
    """A data file's formulas are read again for each pass over them, and `check` may stop that."""

    def __init__(self, reader: Reader, check: Callable[[], None] = lambda: None) -> None:
        self._reader, self._check = reader, check

    def stale(self, changed_at: float) -> CellSet:
        """The cells whose saved value rests on another day's TODAY() or NOW(), in a file last changed at that time."""
        reader, found = self._reader, CellSet()
        named = any(map(_reads_clock, reader.names.values()))
        if named or any(reader.package.mentions(reader.parts[name], b"TODAY", b"NOW") for name in reader.with_formulas):
            saved = self._day_saved(changed_at)
            for each in reader.formulas():
                self._check()
                texts = self._with_names(each.text) if named else [each.text]
                if any(map(_reads_clock, texts)) and _is_stale(each, saved):
                    found.add(each.sheet, each.row, each.column)
        return self._spread(found, found.meets) if found else found

    def reading(self, cells: Iterable[tuple[str, Place]], sheets: Collection[str]) -> CellSet:
        """The formulas that read any of these cells or whole sheets, directly or through other formulas."""
        changed = CellSet()
        for sheet, place in cells if self._reader.with_formulas else ():
            changed.add(sheet, *place)
        return self._spread(CellSet(), lambda sheet, area: sheet in sheets or changed.meets(sheet, area))

    def _spread(self, found: CellSet, is_changed: Callable[[str, Area], bool]) -> CellSet:
        """Add the formulas that read what is changed or found, until there are no more."""
        for passes in range(_MOST_PASSES + 1):
            grew = False
            for each in self._reader.formulas():
                self._check()
                if found.meets(each.sheet, Area(each.row, each.column, each.row, each.column)):
                    continue
                # At the end of so long a chain of references, any formula may be the next.
                if passes == _MOST_PASSES or any(is_changed(*read) or found.meets(*read) for read in self._reads(each)):
                    found.add(each.sheet, each.row, each.column)
                    grew = True
            if not grew:
                break
        return found

    def _day_saved(self, changed_at: float) -> date | None:
        """From the file's properties. Its own time is not enough, since a download moves it."""
        part = self._reader.package.related("", "core-properties")
        stamp = self._reader.package.xml(part).findtext("{*}modified", "") if part else ""
        try:
            return min(datetime.fromisoformat(stamp.strip()).astimezone().date(), date.fromtimestamp(changed_at))
        except (ValueError, OverflowError, OSError):
            return None

    @cached_property
    def _tables(self) -> dict[str, tuple[str, Area, list[str]]]:
        package, found = self._reader.package, {}
        for sheet, part in self._reader.parts.items():
            for table in (package.xml(each.part) for each in package.relations(part, "table")):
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

    def _reads(self, formula: Formula) -> Iterator[tuple[str, Area]]:
        """Errs towards more cells."""
        text = " ".join(self._with_names(formula.text))
        for token in re.finditer(_TOKEN, text):
            name = (token["name"] or "").casefold()
            if token["cells"]:
                typed = split_sheet(token[0])[0]
                sheets = self._reader.parts if ":" in typed else [self._reader.find(typed) or typed or formula.sheet]
                # OFFSET, and a colon before a function or a name, lead to cells that the formula does not spell out.
                loose = "OFFSET(" in text or ":" in (text[token.start() - 1], text[token.end() : token.end() + 1])
                yield from ((sheet, _WHOLE if loose else _moved(token["cells"], formula.shift)) for sheet in sheets)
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


def _reads_clock(formula: str) -> bool:
    text = formula.upper()
    called = "TODAY" in text or "NOW" in text
    return called and bool(re.search(r"(?<![\w.])(?:TODAY|NOW)\s*\(", re.sub(r'"[^"]*"', "", text)))


def _is_stale(formula: Formula, saved: date | None) -> bool:
    """For a formula that reads the clock. A simple one's value shows its day, whatever the file says of its saving."""
    today, value = date.today(), formula.value
    text = formula.text.upper().replace(" ", "").lstrip("=+")
    if found := re.fullmatch(_DAY, text):
        day = today + timedelta(int(found[1] or 0))
        return re.split("[ .]", value)[0] not in (day.isoformat(), str((day - DAY_ZERO.date()).days))
    days = re.findall(_DAY_AS_TEXT, text)
    if not days or "(" in re.sub(rf'{_DAY_AS_TEXT}|"[^"]*"', "", text):
        return saved != today
    formats = ((shift, code.replace("YYYY", "%Y").replace("MM", "%m").replace("DD", "%d")) for shift, code in days)
    return any((today + timedelta(int(shift or 0))).strftime(code) not in value for shift, code in formats)
