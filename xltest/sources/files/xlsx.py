"""One sheet of another workbook, read a row at a time, or of the tester's own."""

from collections import deque
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace

from xltest.model import limits
from xltest.model.options import Options
from xltest.model.problems import CannotCheck, CannotRun, did_you_mean
from xltest.model.sheets import STALE, Entry, Sheet, Stored
from xltest.model.table import Table, plain_name
from xltest.sources.files.columns import NO_ROWS, named
from xltest.sources.files.documents import BATCH
from xltest.sources.files.header_and_trailer import check_ends, repeats_header
from xltest.table.collect import collect
from xltest.table.find_header import SAMPLE_LINES, SheetRow, extent, header_row, names_in, texts_of
from xltest.workspace import Workspace
from xltest.xlsx.cells import Reader
from xltest.xlsx.formulas import Formulas
from xltest.xlsx.package import Package, damage_reported, open_package


def read(path: Path, options: Options, space: Workspace) -> Table:
    try:
        with path.open("rb") as file, damage_reported(path):
            if Package(file).unpacked_bytes > limits.UNPACKED_BYTES:
                raise CannotCheck(f"{path.name} unpacks to over {limits.UNPACKED_BYTES:,} bytes. Save it as .csv.")
            file.seek(0)
            book = Reader(open_package(path, file))
            return _read_file(book, _chosen_sheet(book, path.name, options.record), path, options, space)
    except CannotRun:
        raise CannotCheck(f"{path.name} cannot be read as a workbook. Save it as .xlsx, with no password.") from None


def read_sheet(sheet: Sheet, space: Workspace) -> Table:
    """Options are about the row's files. The tester's own sheet is taken as it stands, a last row of totals too."""
    what, rows = f"The sheet '{sheet.name}'", [*sheet.rows.items()]
    if not rows:
        raise CannotCheck(f"{what} is empty. It needs a row of column names.")
    start = header_row(rows[:SAMPLE_LINES], sheet.name)
    names = names_in(texts_of(rows[start][1]), what, guessed=False)
    return named(_table(iter(rows[start + 1 :]), [names], "", what, space)[0], what, space)


def _chosen_sheet(book: Reader, file: str, name: str) -> str:
    if name:
        if found := book.find(name):
            return found
        raise CannotCheck(f"{file} has no sheet '{name}'. {did_you_mean(name, book.parts)}")
    sheets = [sheet for sheet in book.parts if sheet not in book.hidden]
    if len(sheets) == 1:
        return sheets[0]
    widths = [max((len(cells) for _, cells in islice(book.rows(each), SAMPLE_LINES)), default=0) for each in sheets]
    # A cover or a page of notes has one column, and an unused sheet none.
    tables = [sheet for sheet, width in zip(sheets, widths, strict=True) if width >= min(max(widths), 2)]
    if not tables:
        raise CannotCheck(f"{file} has no visible sheet. Name one with 'Options: record='.")
    if len(tables) > 1 and any(widths):
        titles = ", ".join(tables[:8])
        raise CannotCheck(f"{file} has several sheets: {titles}. Name one, as in 'Options: record={tables[0]}'.")
    return tables[0]


def _read_file(book: Reader, sheet: str, path: Path, options: Options, space: Workspace) -> Table:
    file, guessed = path.name, options.skip_header is None
    rows: Iterator[SheetRow] = book.rows(sheet)
    top = list(islice(rows, options.skip_header or 0))
    above = [texts_of(cells) for number, cells in top if number <= (options.skip_header or 0)]
    trailer: deque[SheetRow] = deque()
    rows = _without_trailer(chain(top[len(above) :], rows), options.skip_trailer, trailer)
    first = list(islice(rows, SAMPLE_LINES))
    names = list(options.columns)
    if first and not names:
        (number, header), *first = first[header_row(first, sheet) if guessed else 0 :]
        for entry in header.values():
            _value(entry, file)  # An error is no name.
        names = names_in(texts_of(header), f"{file}, row {number}", guessed=guessed)
    if not names:
        return NO_ROWS
    for column, stale in Formulas(book, space.check).stale(path.stat().st_mtime)[sheet].items():
        if first and (row := next((row for row in stale if row >= first[0][0]), None)):
            space.stop_pass(f"{file}, row {row}: column {column} {STALE} Open the file in Excel and save it.")
    table, last = _table(chain(first, rows), [names, *above[-1:]], file, file, space)
    below = [texts_of(cells) + [""] * len(names) for _, cells in trailer if max(cells) > 1 or len(names) == 1]
    return check_ends(table, file, above, last, below, options, space)


def _without_trailer(rows: Iterator[SheetRow], trailer: int, held: deque[SheetRow]) -> Iterator[SheetRow]:
    held.extend(islice(rows, trailer))
    for row in rows:
        held.append(row)
        yield held.popleft()


def _table(
    rows: Iterator[SheetRow], headers: Sequence[Sequence[str]], file: str, what: str, space: Workspace
) -> tuple[Table, list[str]]:
    """The rows under the first of the headers, and the last row's texts. No row should be one of the headers again."""
    names, known = headers[0], [[*map(plain_name, header)] for header in headers]
    last: list[object] = []

    def values(row: SheetRow) -> list[object]:
        number, cells = row
        if max(cells) > len(names) and (column := extent(texts_of(cells))) > len(names):
            remedy = "set 'skip header=' in Options to the rows above the names" if file else "move it to another sheet"
            raise CannotCheck(f"{what}, row {number:,}: column {column} has a value but no name. Name it, or {remedy}.")
        last[:] = found = [_value(cells[at], file) if at in cells else None for at in range(1, len(names) + 1)]
        texts = all(value is None or isinstance(value, str) for value in found)
        if texts and [plain_name(str(value or "")) for value in found] in known:
            repeats_header(what, space)
        return found

    batches = iter(lambda: [*map(values, islice(rows, BATCH))], [])
    table = replace(collect(names, batches, space, whole=True), from_file=True)
    return table, ["" if value is None else str(value) for value in last]


def _value(entry: Entry, file: str) -> object:
    text = entry.exact or entry.text
    if entry.stored is Stored.TEXT:
        return text
    try:
        match entry.stored:
            case Stored.NUMBER:
                return float(text) if "." in text else int(text)
            case Stored.PERCENT:
                return float(Decimal(text.removesuffix("%")).scaleb(-2))
            case Stored.BOOLEAN:
                return text == "TRUE"
            case Stored.DATE:
                return datetime.fromisoformat(text) if ":" in text else date.fromisoformat(text)
            case Stored.TIME:
                hours, minutes, seconds = map(float, text.lstrip("-").split(":"))
                return timedelta(hours=hours, minutes=minutes, seconds=seconds) * (-1 if text[0] == "-" else 1)
    except (ValueError, ArithmeticError):
        return text  # Excel has dates that no calendar has, and those stay text.
    cell = f"{file}, cell {entry.at.ref}" if file else entry.at
    if entry.stored is Stored.ERROR:
        raise CannotCheck(f"{cell} holds the error {text}. Mend it, or empty the cell.")
    fault = STALE if entry.stored is Stored.STALE else "is a formula with no saved value."
    raise CannotCheck(f"{cell} {fault} Open the workbook in Excel and save it.")
