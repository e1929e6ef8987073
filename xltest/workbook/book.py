"""A tester's workbook: its cases, and the copy of it that holds their results."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from hashlib import sha256
from io import BytesIO
from pathlib import Path

from msgspec.structs import replace

from xltest.model.problems import CannotRun, Cell
from xltest.model.sheets import OUR_SHEETS, SUMMARY_SHEET, Entry, Field, ResultCells, Sheet, Stored, Suite
from xltest.model.verdicts import Verdict
from xltest.workbook.case_rows import has_work
from xltest.workbook.headers import HEADER_RULE, RESULTS, Vocabulary
from xltest.workbook.own_sheets import notes
from xltest.workbook.suite import case_tables, find_layouts
from xltest.workbook.write_results import fill_table, writes
from xltest.xlsx.add_sheets import AFTER_CALCULATION, prune_strings, styles_of, swap_sheets
from xltest.xlsx.areas import Place, reference
from xltest.xlsx.cells import Grid, Reader
from xltest.xlsx.formulas import Formulas
from xltest.xlsx.markup import child
from xltest.xlsx.package import Package, damage_reported, is_sealed, open_package
from xltest.xlsx.patch import SheetXml

_FOR_PEOPLE = {Field.ID, Field.PURPOSE, Field.TAGS, Field.PRIORITY, Field.REQUIREMENT, Field.DEFECT, *RESULTS}


class Book:
    """The file is read once, whole, so that it is never held open and the copy is of what was run."""

    def __init__(
        self, path: Path, sheets: Sequence[str], columns: Mapping[Field, str], cases: bool = True, to_run: bool = False
    ) -> None:
        """With `cases`, a workbook that has no case table is refused.

        With `to_run`, an earlier day's TODAY() is marked as stale. Without, a copy reads as it did on the day it ran.
        """
        self.path = path
        self._data = _read(path)
        self.sha256 = sha256(self._data).hexdigest()
        self._changed_at = path.stat().st_mtime
        self._to_run = to_run
        with damage_reported(path):
            self._reader = Reader(open_package(path, BytesIO(self._data)))
            try:
                self._layouts, unused = find_layouts(self._reader, sheets, Vocabulary(columns))
                for line in (line for layout in self._layouts if layout.grid.formulas for line in layout.lines):
                    # On a manual row, a date is for the tester, who sees it recalculated.
                    for field in line.entries.keys() - _FOR_PEOPLE if self._stale and has_work(line.entries) else ():
                        line.entries[field] = self._dated(line.entries[field])
                tables, repeated = case_tables(self._layouts)
            except CannotRun as error:
                raise CannotRun(f"{path}: {error}") from None
        self.suite = Suite(tables, tuple(self._reader.parts), self._sheet, tuple(repeated), tuple(unused))
        if cases and not tables:
            raise CannotRun(f"{path} has no case table on any sheet ({', '.join(self._reader.parts)}). {HEADER_RULE}")

    def _sheet(self, name: str) -> Sheet | None:
        with damage_reported(self.path):
            if not (found := self._reader.find(name)):
                return None
            grid = self._reader.grid(found)
            if not grid.formulas or not self._stale:
                return Sheet(found, grid.rows)
            rows = grid.rows.items()
            return Sheet(found, {row: {at: self._dated(each) for at, each in cells.items()} for row, cells in rows})

    @cached_property
    def _is_unedited(self) -> bool:
        """Whether it has none of xltest's sheets, or has them just as xltest wrote them."""
        return not any(map(self._reader.find, OUR_SHEETS)) or is_sealed(self._data)

    @cached_property
    def _stale(self) -> set[Cell]:
        stale = Formulas(self._reader).stale(self._changed_at).cells() if self._to_run else ()
        return {Cell(sheet, reference(place)) for sheet, place in stale}

    def _dated(self, entry: Entry) -> Entry:
        stale = entry.at in self._stale and entry.stored not in (Stored.UNSAVED, Stored.ERROR)
        return replace(entry, stored=Stored.STALE) if stale else entry

    def replaced(self, results: Sequence[ResultCells]) -> list[Entry]:
        """What stands in the result cells that these results would overwrite. Of a formula, that is its text.

        With it comes whatever was typed on xltest's own sheets.
        """
        with damage_reported(self.path):
            found = [] if self._is_unedited else list(notes(self._reader))
        for grid, place, _ in self._writes(results):
            if len(formula := grid.formulas.get(place, "")) > 1:
                found.append(Entry(Cell(grid.name, reference(place)), formula, Stored.UNSAVED))
            elif entry := grid.entry(*place):
                found.append(entry)
        return found

    def verdict_cells(self, results: Sequence[ResultCells]) -> dict[tuple[str, int], tuple[int, Verdict | None]]:
        """For the rows of forms and of merged verdicts: the verdict's row, and what these results write there."""
        shared = {
            (layout.grid.name, line.row): layout.place(line.row, Field.VERDICT)
            for layout in self._layouts
            for line in layout.lines
            if layout.form_rows or line.row in layout.grid.merged(layout.results[Field.VERDICT])
        }
        written = {(grid.name, place): each.verdict for grid, place, each in self._writes(results)} if shared else {}
        return {(sheet, row): (place[0], written.get((sheet, place))) for (sheet, row), place in shared.items()}

    def _writes(self, results: Sequence[ResultCells]) -> Iterator[tuple[Grid, Place, ResultCells]]:
        by_row = {(each.sheet, each.row): each for each in results}
        return ((layout.grid, place, each) for layout in self._layouts for _, place, each in writes(layout, by_row))

    def fill(self, results: Sequence[ResultCells], new_sheets: bytes) -> bytes:
        """The copy: these results in their cells, and a new workbook's sheets in place of any earlier xltest sheets."""
        with damage_reported(self.path):
            package, new = Package(BytesIO(self._data)), Package(BytesIO(new_sheets))
            styles = styles_of(package, new)
            by_row = {(each.sheet, each.row): each for each in results}
            outdated = self._outdated(results)
            tables = [layout for layout in self._layouts if layout.lines]  # An empty template is left as it is.
            lost_formulas = False
            for name in dict.fromkeys([*(layout.grid.name for layout in tables), *outdated]):
                sheet = SheetXml(package.read(self._reader.parts[name]))
                for place in outdated[name]:
                    sheet.forget_value(*place)
                for layout in tables:
                    if layout.grid.name == name:
                        fill_table(package, sheet, styles, layout, by_row, self._reader.from_1904)
                package.write(self._reader.parts[name], sheet.save())
                lost_formulas |= sheet.lost_formulas
            if lost_formulas or self._reader.find(SUMMARY_SHEET):
                # Excel rebuilds its list of formulas, but asks for a repair if the list names one that is gone.
                package.drop(package.main, {relation.id for relation in package.relations(package.main, "calcChain")})
            swap_sheets(package, new, styles)
            if not self._is_unedited:
                prune_strings(package)
            child(package.edit(package.main), "calcPr", AFTER_CALCULATION).set("fullCalcOnLoad", "1")
            return package.save()

    def _outdated(self, results: Sequence[ResultCells]) -> dict[str, list[Place]]:
        """By sheet, the team's formulas over what this copy changes. Previews and LibreOffice would show old totals."""
        written = ((grid.name, place) for grid, place, _ in self._writes(results))
        ours = {name for name in self._reader.parts if name.casefold() in OUR_SHEETS}
        found = defaultdict(list)
        if outdated := Formulas(self._reader).reading(written, ours):
            # A case's own cells keep the values that it ran with.
            kept = {each.at for row in self.suite.rows for field, each in row.entries.items() if field not in RESULTS}
            for sheet, place in outdated.cells():
                if Cell(sheet, reference(place)) not in kept:
                    found[sheet].append(place)
        return found


def _read(path: Path) -> bytes:
    if path.name.startswith("~$"):
        raise CannotRun(f"{path} is the lock file that Excel keeps beside an open workbook. Name the workbook itself.")
    if not path.is_file():
        raise CannotRun(f"{path} {'is not a file' if path.exists() else 'does not exist'}. Name an .xlsx workbook.")
    try:
        return path.read_bytes()
    except OSError as error:
        raise CannotRun(f"{path} cannot be read ({error.strerror}). Close it in other programs, or copy it.") from error
