"""Work out a case table's columns, its rows, and where its results will go."""

from collections import Counter
from collections.abc import Collection, Sequence

from msgspec import Struct

from xltest.model.problems import CannotRun
from xltest.model.sheets import RECORD_SHEET, Entry, Field
from xltest.model.verdicts import Verdict
from xltest.workbook.case_rows import FoundRow, read_lines
from xltest.workbook.column_roles import Candidates, result_columns, typed_texts
from xltest.workbook.find_tables import Column, Header, labels
from xltest.workbook.header_names import Unsure
from xltest.workbook.headers import RESULTS, Vocabulary, make_a_header, plain
from xltest.workbook.verdict_words import is_status, read_verdict, team_words
from xltest.xlsx.areas import LAST_COLUMN, Area, Place
from xltest.xlsx.cells import Grid, Reader

_TITLES = {Field.ACTUAL: "Actual Results", Field.EXECUTED_AT: "Executed At", Field.DURATION: "Duration"}
_VERDICT_TITLES = ("Remarks", "Status", "Verdict", "Pass/Fail", "Execution Status")
_FORM_ROWS = 60
_ON_A_FORM: dict[object, Field] = {
    Unsure.RESULT: Field.VERDICT,
    Unsure.REMARKS: Field.VERDICT,
    Unsure.STEP: Field.PROCEDURE,
}


class Title(Struct, frozen=True):
    """A header that the copy adds, styled like another."""

    at: Place
    text: str
    like: Place


class Layout(Struct, frozen=True):
    grid: Grid
    header_row: int
    columns: dict[Field, Column]
    lines: list[FoundRow]
    results: dict[Field, int]  # The column of each result in the copy.
    titles: list[Title]
    words: dict[Verdict, str]
    right: int  # The table's last column in the input.
    form_rows: dict[Field, int] = {}  # On a form, the row of each result.
    next_table: Place | None = None  # Where a table beside this one starts, or a form below this one. It is not read.
    unread: tuple[Column, ...] = ()  # The columns, or a form's labels, that were taken for no field.
    headers: Sequence[Header] = ()  # With each repeat. A form has none.

    @property
    def added(self) -> dict[Field, int]:
        return {field: column for field, column in self.results.items() if field not in self.columns}

    def place(self, row: int, field: Field) -> Place:
        """The cell that shows this result of this row. Steps can share one that is merged."""
        row, column = self.form_rows.get(field, row), self.results[field]
        area = self.grid.merged(column).get(row)
        return (area.top if area and self.can_share(area, column) else row), column

    def can_share(self, area: Area, column: int) -> bool:
        """Whether a merge is one result's cell, and not the end of the tester's text or of another result."""
        others = any(area.left < other <= area.right for other in self.results.values())
        return area.left == column and not others and (bool(self.form_rows) or area.top > self.header_row)


def lay_out_table(reader: Reader, grid: Grid, header: Header, vocabulary: Vocabulary) -> Layout:
    headers = [header, *header.repeats]
    candidates = Candidates(grid, header)
    columns = candidates.inputs()
    step_column = candidates.step_column()
    written = candidates.of(*RESULTS, Unsure.REMARKS)
    headed = [each.number for each in header.columns if each not in written]
    lines = read_lines(grid, header.rows, {field: each.number for field, each in columns.items()}, step_column, headed)
    rows = [line.row for line in lines]
    bottom = rows[-1] if rows else header.row + 1

    def choices(column: int) -> list[str]:
        return reader.choices(grid, Area(rows[0] if rows else bottom, column, bottom, column))

    columns |= result_columns(candidates, rows, choices, is_copy=bool(reader.find(RECORD_SHEET)))
    results = {field: columns[field].number for field in RESULTS if field in columns}
    words = team_words(choices(at), typed_texts(grid, rows, at)) if (at := results.get(Field.VERDICT)) else {}
    right = header.columns[-1].last
    titles = []
    if missing := [field for field in RESULTS if field not in columns]:
        first = _room(grid, Area(header.top, right + 1, bottom, LAST_COLUMN), len(missing), reader.drawn_over(grid))
        for column, field in enumerate(missing, first):
            results[field] = column
            text = _title(field, header.columns)
            for each in headers:
                like = each.columns[-1].number
                titles += [Title((row, column), text * (row == each.row), (row, like)) for row in {each.top, each.row}]
    next_table = (header.row, header.second_table.number) if header.second_table else None
    read = {each.number for each in columns.values()}
    unread = tuple(each for each in (*header.columns, *header.beside) if each.number not in read)
    layout = Layout(grid, header.row, columns, lines, results, titles, words, right, {}, next_table, unread, headers)
    for field in RESULTS:
        for line in lines if field in columns else ():
            if entry := grid.entry(*layout.place(line.row, field)):
                line.entries[field] = entry
    if Field.ID not in columns and step_column is not None:
        _name_from_labels(grid, [each.top for each in headers], lines, vocabulary)
    return layout


def _title(field: Field, taken: Collection[Column]) -> str:
    used = {plain(each.text).removesuffix("s") for each in taken}
    free = (title for title in _VERDICT_TITLES if plain(title).removesuffix("s") not in used)
    return _TITLES.get(field) or next(free, "Run Status")


def _room(grid: Grid, beside: Area, needed: int, drawings: list[Area]) -> int:
    """The first of enough empty columns right of the table, with one to spare before anything else that is there."""
    used = {at for row in grid.between(beside.top, beside.bottom) for at in grid.rows[row] if at >= beside.left}
    for area in (*grid.merges, *drawings):
        if area.meets(beside) and area.right < LAST_COLUMN:
            used.update(range(max(area.left, beside.left), area.right + 1))
    first = beside.left
    for column in sorted(used):
        if column > first + needed:
            break
        first = column + 2
    if first + needed - 1 > LAST_COLUMN:
        raise CannotRun(f"Sheet '{grid.name}' has no room for result columns. Add them to its table.")
    return first


def _name_from_labels(grid: Grid, starts: list[int], lines: list[FoundRow], vocabulary: Vocabulary) -> None:
    """Numbered steps under a `Test Case ID` label are the steps of that case. `starts` are the headers' rows."""
    for previous, start, end in zip([0, *starts], starts, [*starts[1:], None], strict=False):
        steps = [line for line in lines if line.row > start and (end is None or line.row < end)]
        found: dict[Field, Entry] = {}
        for label in labels(grid, grid.between(max(previous + 1, start - _FORM_ROWS), start - 1), vocabulary):
            value = grid.entry(label.row, label.last + 1)
            if value and label.kind in (Field.ID, Field.PURPOSE) and not vocabulary.heading(value.text):
                found.setdefault(Field(label.kind), value)
        if Field.ID in found:
            for line in steps:
                line.is_step = line is not steps[0]
                line.name = "" if line.is_step else " ".join(found[Field.ID].text.split())
                line.entries = found | line.entries


def lay_out_form(reader: Reader, grid: Grid, vocabulary: Vocabulary) -> Layout | None:
    """One case on a sheet of its own, with its labels down a column and each value to the right."""
    if len(grid.rows) > _FORM_ROWS:
        return None
    found = sorted(labels(grid, grid.numbers, vocabulary), key=lambda each: each.heading.rank if each.heading else 0)
    if not found:
        return None
    left, last = Counter((label.number, label.last) for label in found).most_common(1)[0][0]
    found = [each for each in found if (each.number, each.last) == (left, last)]
    at = last + 1
    rows: dict[Field, int] = {}
    for label in sorted(found, key=lambda each: isinstance(each.kind, Unsure)):
        field, value = _ON_A_FORM.get(label.kind, label.kind), grid.entry(label.row, at)
        if isinstance(field, Field) and (field is not Field.VERDICT or not value or is_status(value.text)):
            rows.setdefault(field, label.row)
    entries = {field: entry for field, row in rows.items() if (entry := grid.entry(row, at))}
    # A guide to the columns has the same labels, but no ID such as TC01 beside the first of them.
    name = " ".join(entries[Field.ID].text.split()) if Field.ID in entries else ""
    numbered = len(name.split()) < 3 and any(map(str.isdigit, name))
    tested = Field.VERDICT in entries and read_verdict(entries[Field.VERDICT].text)
    if not make_a_header(each.kind for each in found) or len(rows) < 3 or not (numbered or (tested and not name)):
        return None
    columns = {field: Column(at, at, grid.rows[row][left].text, None) for field, row in rows.items()}
    bottom = max(grid.numbers[-1], *(area.bottom for area in grid.merges), 0)
    titles = []
    for row, field in enumerate((field for field in RESULTS if field not in rows), bottom + 1):
        titles.append(Title((row, left), _title(field, found), (min(rows.values()), left)))
        rows[field] = row
    verdict = rows[Field.VERDICT]
    words = team_words(reader.choices(grid, Area(verdict, at, verdict, at)), typed_texts(grid, [verdict], at))
    lines = [FoundRow(verdict, name, False, entries)]
    ids = [(each.row, left) for each in found if Field.ID in columns and each.text == columns[Field.ID].text]
    results = dict.fromkeys(RESULTS, at)
    unread = tuple(
        Column(at, at, cell.text, vocabulary.heading(cell.text, loosely=True), row)
        for row in grid.numbers
        if row not in rows.values() and (cell := grid.entry(row, left))
    )
    next_table = ids[1] if ids[1:] else None
    return Layout(grid, min(rows.values()), columns, lines, results, titles, words, at, rows, next_table, unread)
