"""Find the header rows of a sheet, wherever they are and whatever stands around them."""

import re
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from xltest.model.sheets import Field, Stored
from xltest.sql import holds_sql
from xltest.workbook.case_rows import may_run
from xltest.workbook.header_names import Kind, Unsure
from xltest.workbook.headers import LONGEST_HEADER, QUERIES, Heading, Vocabulary, make_a_header
from xltest.workbook.verdict_words import is_status, read_verdict
from xltest.xlsx.areas import LAST_ROW, Area, read_area
from xltest.xlsx.cells import Cells, Grid

_TOP_ROWS = 40  # How far down a row is tried for typos even though none of its cells is spelt right.
_DATA = re.compile(r"\d\W*\d|^\W*\d\W*$|[=;]")
_ESSENTIAL = QUERIES | {Field.ID, Field.PROCEDURE, Field.INPUT, Field.EXPECTED, Field.TOLERANCE, Field.ACTUAL}


class Column(Struct, frozen=True):
    number: int
    last: int  # Further right if its header is merged.
    text: str
    heading: Heading | None
    row: int = 0  # On a form, where a label has one cell and no column.

    @property
    def kind(self) -> Kind | None:
        return self.heading.kind if self.heading else None

    @property
    def is_exact(self) -> bool:
        return self.heading is not None and self.heading.is_exact

    @property
    def is_own(self) -> bool:
        """Named in `[columns]`, which leaves no doubt."""
        return self.heading is not None and self.heading.rank < 0


class Header(Struct):
    """With the rows under it. Where the same header is repeated, they go on."""

    top: int  # Above `row` if the header takes two rows.
    row: int
    columns: tuple[Column, ...]
    second_table: Column | None  # Where another case table starts, on the same rows.
    beside: tuple[Column, ...]  # Those past an empty column that were left out of the table.
    repeats: list["Header"] = []
    rows: list[int] = []


def find_headers(grid: Grid, vocabulary: Vocabulary) -> list[Header]:
    headers: list[Header] = []
    taken = aside = 0  # The last rows of a header, and of a table that holds no cases.
    for index, (number, cells) in enumerate(grid.rows.items()):
        if number <= taken:
            continue
        near_top = index < _TOP_ROWS and not headers
        likely = len(cells) > 1 and (near_top or _is_mostly_words(cells))
        header = _header_at(grid, number, vocabulary, near_top) if likely else None
        if header and headers and not _replaces(header, headers[-1]):
            header = None
        if not header:
            if not headers:
                continue
            set_off = likely and number - 1 not in grid.rows and bool(headers[-1].rows)
            if number == aside + 1 or (set_off and _heads_other_table(cells, vocabulary)):
                aside = 0 if any(may_run(entry.text) for entry in cells.values()) else number
            if aside != number:
                headers[-1].rows.append(number)
            continue
        taken = header.row
        if headers and _shape(header) == _shape(headers[-1]):
            headers[-1].repeats.append(header)
            continue
        if headers and not headers[-1].rows:
            headers.pop()  # A line of labels above the real header.
        headers.append(header)
    return headers


def _is_mostly_words(cells: Cells) -> bool:
    """A quick test that most rows of cases and of data fail."""
    words = 0
    for entry in cells.values():
        words += len(entry.text) <= LONGEST_HEADER and not _DATA.search(entry.text)
    return words > 1 and words * 2 >= len(cells)


def _heads_other_table(cells: Cells, vocabulary: Vocabulary) -> bool:
    """Such as a list of defects, or totals by module, below the cases."""
    texts = {entry.text for entry in cells.values()}
    kinds = {text: heading.kind for text in texts if (heading := vocabulary.heading(text)) and heading.is_exact}
    if any(map(str.isdigit, "".join(texts))) or {*kinds.values()} & (_ESSENTIAL - {Field.ID} | {Unsure.STEP}):
        return False
    known = sum(text in kinds or read_verdict(text) is not None for text in texts)
    return known > 2 and known * 2 > len(texts)


def _shape(header: Header) -> list[tuple[int, Kind]]:
    return [(each.number, each.kind) for each in header.columns if each.kind]


def _kinds(columns: Iterable[Column]) -> set[Kind]:
    return {each.kind for each in columns if each.kind} - {Unsure.OTHER}


def _replaces(header: Header, above: Header) -> bool:
    """Inside a table, a case or a side table can happen to hold two of our words. A header is mostly made of them."""
    old, new = above.columns, header.columns
    others = [each.text for each in new if not each.is_exact]
    if any(map(may_run, others)):
        return False
    headings = [each.heading for each in new if each.heading]
    if sum(not each.is_loose for each in headings) < 3:
        mostly = len(new) - len(others) > 1 and len(headings) * 2 > len(new)
        return mostly and new[0].number <= old[-1].last and new[-1].last >= old[0].number
    return len(others) * 2 < len(new) or not any(map(str.isdigit, "".join(others)))


def _header_at(grid: Grid, number: int, vocabulary: Vocabulary, near_top: bool) -> Header | None:
    cells = grid.rows[number].values()
    may_be_misspelt = near_top and all(entry.stored is Stored.TEXT for entry in cells)
    if not may_be_misspelt and not any(vocabulary.heading(entry.text) for entry in cells):
        return None
    columns = _columns(grid, number, vocabulary)
    for row, found in ((number + 1, _with_row_below(grid, number, columns, vocabulary)), (number, columns)):
        if make_a_header(_kinds(found)):
            header = _without_side_tables(grid, number, row, found)
            doubtful = (each.text for each in header.columns if not each.is_exact)
            if make_a_header(_kinds(header.columns)) and not any(map(holds_sql, doubtful)):
                return header
    return None


def _columns(grid: Grid, number: int, vocabulary: Vocabulary, loosely: bool = True) -> list[Column]:
    columns = []
    for column, entry in sorted(grid.rows[number].items()):
        merge = grid.merged(column).get(number)
        if not entry.text.isspace() and (not merge or merge.left == column):
            heading = vocabulary.heading(entry.text, loosely=loosely) if entry.stored is Stored.TEXT else None
            columns.append(Column(column, merge.right if merge else column, entry.text, heading))
    return columns


def _with_row_below(grid: Grid, number: int, upper: list[Column], vocabulary: Vocabulary) -> list[Column]:
    """The columns of a two-row header, such as Result over Expected and Actual, or none if this is not one."""
    below = grid.rows.get(number + 1, {})
    known = sum(vocabulary.heading(entry.text) is not None for entry in below.values())
    tall = any((merge := grid.merged(each.number).get(number)) and merge.bottom > number for each in upper)
    mostly_known = sum(each.heading is not None for each in upper) * 2 > len(upper) and known * 2 > len(below)
    if not known or not (tall or mostly_known) or any(_DATA.search(entry.text) for entry in below.values()):
        return []
    columns = {each.number: each for each in upper}
    for lower in _columns(grid, number + 1, vocabulary):
        over = next((each for each in upper if each.number <= lower.number <= each.last), None)
        heading = lower.heading
        if over:
            joined = vocabulary.heading(f"{lower.text} {over.text}") or vocabulary.heading(f"{over.text} {lower.text}")
            if joined and joined.is_exact:
                heading = joined
            elif not heading and over.number == lower.number:
                heading = over.heading
        columns[lower.number] = Column(lower.number, lower.last, lower.text, heading)
    return [columns[each] for each in sorted(columns)]


def _without_side_tables(grid: Grid, top: int, row: int, columns: list[Column]) -> Header:
    """Past an empty column, keep only what reads as more of the same table."""
    groups = [[columns[0]]]
    for column in columns[1:]:
        gap = Area(row, groups[-1][-1].last + 1, row + _TOP_ROWS, column.number - 1)
        if gap.left <= gap.right and not any(grid.within(gap)):
            groups.append([])
        groups[-1].append(column)

    main = max(groups, key=lambda group: (len(_kinds(group) & _ESSENTIAL), len(_kinds(group))))
    alike = (group for group in groups if group is not main and len(_kinds(group) & _kinds(main)) > 1)
    other_tables = [group for group in alike if make_a_header(_kinds(group))]

    def belongs(group: list[Column]) -> bool:
        if group in other_tables:
            return False
        if group is main or (_kinds(group) - _kinds(main)) & _ESSENTIAL:
            return True
        if _kinds(group) & _ESSENTIAL or any(_is_legend(grid, row, each.number) for each in group):
            return False
        return bool(_kinds(group)) and sum(each.heading is not None for each in group) * 2 > len(group)

    kept = tuple(column for group in groups if belongs(group) for column in group)
    beside = tuple(column for group in groups if group not in other_tables for column in group if column not in kept)
    return Header(top, row, kept, other_tables[0][0] if other_tables else _second_table(kept), beside)


def _second_table(columns: tuple[Column, ...]) -> Column | None:
    """Where ID and Expected both come again, with no empty column to set them off."""
    for at, column in enumerate(columns):
        if column.kind is Field.ID and {Field.ID, Field.EXPECTED} <= _kinds(columns[:at]) & _kinds(columns[at:]):
            return column
    return None


def _is_legend(grid: Grid, row: int, column: int) -> bool:
    """A list of the verdicts that there are, and not of those that cases earned."""
    sources = (read_area(source) for _, source in grid.dropdowns)
    if any(area and area.holds(row + 1, column) for area in sources):
        return True
    texts = [entry.text for entry in grid.within(Area(row + 1, column, LAST_ROW, column))]
    return len(set(texts)) == len(texts) > 2 and all(map(is_status, texts))


def labels(grid: Grid, rows: list[int], vocabulary: Vocabulary) -> list[Column]:
    """Cells that name a field, as on a form where each value stands right of its label."""
    return [replace(each, row=row) for row in rows for each in _columns(grid, row, vocabulary, False) if each.heading]
