"""One sheet of another workbook, read a row at a time."""

import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from xltest.model import limits
from xltest.model.clock_formulas import STALE
from xltest.model.options import Options
from xltest.model.problems import CannotCheck, did_you_mean
from xltest.model.table import Table
from xltest.sources.files.columns import NO_ROWS, named
from xltest.sources.files.fields import BATCH
from xltest.sources.files.header_and_trailer import note_trailer, vetted, watched
from xltest.sources.files.xlsx_clock import stale_cells
from xltest.sources.sheet import unusable
from xltest.table.collect import collect
from xltest.table.find_header import SAMPLE_LINES, header_index, names_in
from xltest.workspace import Workspace

Line = tuple[int, list[object]]  # A row's number, and its values up to the last that is not blank.


def read(path: Path, options: Options, space: Workspace) -> Table:
    from zipfile import ZipFile

    from openpyxl import load_workbook

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            if sum(part.file_size for part in ZipFile(file).infolist()) > limits.UNPACKED_BYTES:
                raise CannotCheck(f"{path.name} unpacks to over {limits.UNPACKED_BYTES:,} bytes. Save it as .csv.")
            with closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book:
                sheet = _sheet(book, path.name, options.record)
                cells = stale_cells(path, ZipFile(file), book, space).items()
                stale = {column: rows for (title, column), rows in cells if title == sheet.title.upper()}
                return _table(_lines(sheet, path.name), path.name, stale, options, space)
    except (CannotCheck, PermissionError):
        raise
    except Exception:  # openpyxl has no error of its own for a damaged file.
        space.check()
        raise CannotCheck(f"{path.name} cannot be read as a workbook. Save it as .xlsx, with no password.") from None


def _sheet(book: Any, file: str, name: str) -> Any:
    if name:
        for sheet in book.worksheets:
            if sheet.title.strip().casefold() == name.casefold():
                return sheet
        raise CannotCheck(f"{file} has no sheet '{name}'. {did_you_mean(name, book.sheetnames)}")
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if len(sheets) == 1:
        return sheets[0]
    widths = [_width(sheet, file) for sheet in sheets]
    # A cover or a page of notes has one column, and an unused sheet none.
    tables = [sheet for sheet, width in zip(sheets, widths, strict=True) if width >= min(max(widths), 2)]
    if len(tables) > 1 and any(widths):
        titles = ", ".join(sheet.title for sheet in tables[:8])
        raise CannotCheck(f"{file} has several sheets: {titles}. Name one, as in 'Options: record={tables[0].title}'.")
    return tables[0]


def _width(sheet: Any, file: str) -> int:
    lines = islice(_lines(sheet, file), SAMPLE_LINES)
    return max((len(values) - values.count(None) for _, values in lines), default=0)


def _lines(sheet: Any, file: str) -> Iterator[Line]:
    """The rows that are not blank. openpyxl's own iterator trusts a stated size, and hides a formula with no value."""
    from openpyxl.utils.escape import unescape
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    class Parser(WorkSheetParser):
        def parse_cell(self, element: Any) -> Any:
            cell = super().parse_cell(element)
            unsaved = cell["value"] is None and element.get("t") != "str" and element.find(FORMULA_TAG) is not None
            if unsaved or (cell["data_type"] == "e" and cell["value"]):
                raise unusable(f"{file}, cell {element.get('r', '')}", cell["value"])
            return cell

    book = sheet.parent
    with sheet._get_source() as source:
        parser = Parser(source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats)
        for number, cells in parser.parse():
            values: list[object] = []
            for cell in cells:
                value = cell["value"]
                if isinstance(value, str) and "_x" in value:
                    value = unescape(value)
                elif isinstance(value, datetime) and value.time() == time.min:
                    value = value.date()
                if value is not None and value != "":
                    values += [None] * (cell["column"] - len(values))
                    values[cell["column"] - 1] = value
            parser.row_dimensions.clear()
            if values:
                yield number, values


def _table(
    lines: Iterator[Line], file: str, stale: dict[int, tuple[int, int]], options: Options, space: Workspace
) -> Table:
    top = list(islice(lines, options.skip_header or 0))
    above = [_texts(values) for number, values in top if number <= (options.skip_header or 0)]
    trailer: deque[Line] = deque()
    lines = _without_trailer(chain(top[len(above) :], lines), options.skip_trailer, trailer)
    first = list(islice(lines, SAMPLE_LINES))
    names = list(options.columns)
    if first and not names:
        sample: list[list[str]] = []
        places = {}
        for at, (number, values) in enumerate(first):
            sample += [[""]] if at and number > first[at - 1][0] + 1 else []
            places[len(sample)] = at
            sample.append(_texts(values))
        index = header_index(sample) if options.skip_header is None else 0
        names = names_in(sample[index], f"{file}, row {first[places[index]][0]}", guessed=options.skip_header is None)
        first = first[places[index] + 1 :]
    if not names:
        return NO_ROWS
    rows = watched((_fitted(line, len(names), file) for line in chain(first, lines)), [names, *above[-1:]], file, space)
    for column, (start, end) in stale.items():
        if first and end >= first[0][0]:
            space.stop_pass(
                f"{file}, row {max(start, first[0][0])}: column {column} {STALE} Open the file in Excel and save it."
            )
    last: list[object] = []

    def batches() -> Iterator[list[list[object]]]:
        while batch := list(islice(rows, BATCH)):
            last[:] = batch[-1]
            yield batch

    table = replace(collect(names, batches(), space, whole=True), from_file=True)
    below = [
        _texts(values + [None] * (len(names) - len(values)))
        for _, values in trailer
        if len(values) > 1 or len(names) == 1
    ]
    note_trailer(table, file, _texts(last), space)
    return named(vetted(table, file, above, below, options, space), file, space)


def _texts(values: list[object]) -> list[str]:
    return ["" if value is None else str(value) for value in values]


def _without_trailer(lines: Iterator[Line], trailer: int, held: deque[Line]) -> Iterator[Line]:
    held.extend(islice(lines, trailer))
    for line in lines:
        held.append(line)
        yield held.popleft()


def _fitted(line: Line, width: int, file: str) -> list[object]:
    number, values = line
    if len(values) > width:
        raise CannotCheck(
            f"{file}, row {number:,}: column {len(values)} has a value but no name. "
            "Name it, or set 'skip header=' in Options to the rows above the names."
        )
    return values + [None] * (width - len(values))
