"""`run --table`: cases that are kept in a database table, laid out as a workbook so that they run like any other."""

from collections.abc import Mapping, Sequence
from contextlib import closing

from xltest.databases.session import Session
from xltest.model import limits
from xltest.model.options import Options
from xltest.model.problems import CannotCheck, CannotRun, NotFound
from xltest.model.sheets import Field
from xltest.model.table import Column, Kind, Table, plain_name
from xltest.settings import Settings
from xltest.table.collect import every_row
from xltest.values.numbers import read_number, show_number
from xltest.values.text import natural_order
from xltest.workbook import Book
from xltest.workbook.headers import Vocabulary
from xltest.workspace import Scratch, Workspace
from xltest.xlsx.writer import NewSheet, NewWorkbook, Style

_STYLES: Mapping[str, Style] = {
    "": {},
    "text": {"num_format": "@", "text_wrap": True, "valign": "top"},
    "header": {"bold": True, "bg_color": "#DDEBF7", "bottom": 1},
}
_COLUMNS = (
    Column("test_id", length=100),
    Column("purpose"),
    Column("test_data"),
    Column("expected"),
    Column("tolerance", length=255),
    Column("tags", length=255),
    Column("enabled", length=10),
)


def open_table(name: str, settings: Settings) -> tuple[Book, tuple[str, ...]]:
    """The table as a workbook, and a notice if it had to be created."""
    with Scratch() as scratch, Workspace(scratch) as space, closing(settings.new_pool()) as databases:
        content, notices = _as_xlsx(databases.borrow(settings.connection_name()), name, space, settings.columns)
        path = space.new_file(".xlsx")
        path.write_bytes(content)
        try:
            return Book(path, (), settings.columns, to_run=True), notices
        except CannotRun as error:
            raise CannotRun(str(error).replace(str(path), name).replace(path.name, name)) from error


def _as_xlsx(
    session: Session, name: str, space: Workspace, columns: Mapping[Field, str]
) -> tuple[bytes, tuple[str, ...]]:
    notices: tuple[str, ...] = ()
    try:
        try:
            count = session.table(name, space, whole=False).count
        except NotFound as missing:
            if not session.writable:
                raise CannotRun(
                    f"{missing} To have it created with an example, set writable = true for '{session.name}'."
                ) from None
            count = _create(session, name, space)
            notices = (f"There was no table {name}, so it was created with one example case.",)
        if count > limits.CASES:
            raise CannotRun(f"The table {name} has {count:,} rows, and at most {limits.CASES:,} cases can be run.")
        rows = session.table(name, space, whole=True)
        key = session.schema(name, space).primary_key
        cells = [list(map(_typed, rows.columns, row)) for row in every_row(rows, space)]
    except CannotCheck as error:
        raise CannotRun(f"The cases in {name} on '{session.name}' cannot be read: {error}") from None
    if any(len(text) > limits.CELL_CHARACTERS for row in cells for text in row):
        raise CannotRun(
            f"{name} has a value of over {limits.CELL_CHARACTERS:,} characters. Put long SQL in a .sql file."
        )
    header = [column.name for column in rows.columns]
    order = _order(header, key, Vocabulary(columns))
    cells.sort(key=lambda row: [natural_order(row[at]) for at in order])
    return _workbook(header, cells), notices


def _create(session: Session, name: str, space: Workspace) -> int:
    session.create_table(name, _COLUMNS, space)
    example = ("T001", "An example: this table holds cases", f"Table: {name}", "at least 1 row", None, None, "Y")
    return session.insert(name, Table(_COLUMNS, 1, (example,)), Options(), space)


def _typed(column: Column, value: str | None) -> str:
    """A value as a tester would have typed it into the cell."""
    if not value:
        return ""
    kind, text = column.untag(value)
    if kind is Kind.BOOLEAN:
        return "TRUE" if text.startswith("t") else "FALSE"
    if kind is Kind.FLOAT and (number := read_number(text)) is not None:
        return show_number(number)
    return text


def _order(header: Sequence[str], key: Sequence[str], vocabulary: Vocabulary) -> list[int]:
    """A table has no order, but cases take effect in theirs: by primary key, then by ID, then by all the rest."""
    names = [plain_name(name) for name in header]
    headings = {at: vocabulary.heading(name, loosely=True) for at, name in enumerate(header)}
    ids = sorted((each.rank, at) for at, each in headings.items() if each and each.kind is Field.ID)
    return [*(names.index(plain_name(name)) for name in key), *(at for _, at in ids), *range(len(header))]


def _workbook(header: Sequence[str], rows: Sequence[Sequence[str]]) -> bytes:
    book = NewWorkbook(_STYLES)
    page = NewSheet(book, "Cases")
    for at, texts in enumerate(zip(header, *rows[:200], strict=True)):
        longest = max(len(line) for text in texts for line in text.split("\n"))
        page.sheet.set_column(at, at, min(max(longest + 2, 10), 60))
    page.sheet.freeze_panes(1, 0)
    for row in (header, *rows):
        for at, text in enumerate(row):
            page.text(at, text, "text" if page.row else "header")
        page.down()
    return book.content()
