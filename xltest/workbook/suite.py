"""Gather the case tables of a workbook, and say what was passed over."""

import re
from collections.abc import Mapping, Sequence

from xltest.model import limits
from xltest.model.problems import CannotRun, did_you_mean
from xltest.model.sheets import OUR_SHEETS, RECORD_SHEET, CaseTable, Field
from xltest.workbook.areas import letters, reference
from xltest.workbook.finding import find_blocks
from xltest.workbook.grid import Grid, Reader
from xltest.workbook.headers import QUERIES, Vocabulary, plain
from xltest.workbook.layout import Layout, Surroundings, lay_out_form, lay_out_table
from xltest.workbook.rows import has_work, name_rows
from xltest.workbook.runnable import holds_sql

HEADER_RULE = (
    "A header row needs Expected or Query, and one more column such as ID or Input. "
    "Name a team's own headers under [columns] in xltest.toml."
)

_NO_CASES = OUR_SHEETS | {"variables", "queries", "stages"}
_RUNS = (Field.INPUT, Field.PROCEDURE)
_DESCRIBES = QUERIES | {Field.PURPOSE, *_RUNS}
_SHEET_NAMED = re.compile(r"\b(?:sheet|for each)\s*:\s*(.+?)(?: into .*)?$", re.IGNORECASE | re.MULTILINE)


def find_layouts(reader: Reader, sheets: Sequence[str], columns: Mapping[Field, str]) -> tuple[list[Layout], list[str]]:
    """The case tables, and notices of SQL that is in none of them."""
    for name in sheets:
        if not reader.find(name):
            raise CannotRun(f"`sheets` names '{name}', but there is no such sheet. {did_you_mean(name, reader.parts)}")
    wanted = {reader.find(name) for name in sheets} or {
        n for n in reader.parts if n.strip().casefold() not in _NO_CASES
    }
    grids = [reader.grid(name) for name in reader.parts if name in wanted and name.casefold() not in OUR_SHEETS]
    around = Surroundings(Vocabulary(columns), reader.choices, reader.drawn_over, bool(reader.find(RECORD_SHEET)))
    layouts = []
    for grid in grids:
        tables = [lay_out_table(grid, block, around) for block in find_blocks(grid, around.vocabulary)]
        if filled := [table for table in tables if table.lines]:
            layouts += filled
        else:
            layouts += [form] if (form := lay_out_form(grid, around)) else tables
    layouts, notices = (layouts, []) if sheets or len(layouts) < 2 else _without_data(layouts)
    for grid in grids:
        tables = [layout for layout in layouts if layout.grid is grid]
        if sheets and not tables:
            raise CannotRun(f"`sheets` names '{grid.name}', but it has no case table. {HEADER_RULE}")
        notices += [
            f"The cases from {grid.name}!{reference(table.rival)} on were not read. A table beside another, or a form "
            "below another, needs a sheet of its own."
            for table in tables
            if table.rival
        ]
        notices += _unread_sql(grid, tables)
    return layouts, notices


def _has_work(layout: Layout) -> bool:
    return any(has_work(line.entries) for line in layout.lines)


def _without_data(layouts: list[Layout]) -> tuple[list[Layout], list[str]]:
    """Data can have columns called `id` and `expected`, but has nothing to run. Usually a case names its sheet."""
    idle = [layout for layout in layouts if not _has_work(layout)]
    texts = (entry.text for layout in layouts for line in layout.lines for entry in line.entries.values())
    named = {plain(name) for text in texts if ":" in text for name in _SHEET_NAMED.findall(text)} if idle else set()
    data = [each for each in idle if plain(each.grid.name) in named]
    bare = [each for each in idle if plain(each.grid.name) not in named and _DESCRIBES.isdisjoint(each.columns)]
    dropped = set(map(id, data + bare))
    if len(dropped) == len(layouts):
        return layouts, []
    notices = [
        f"The table at row {each.header_row} of sheet '{each.grid.name}' was taken for data: it has Expected, but no "
        "Purpose, Procedure, Input or Query. If it holds cases, name its headers under [columns] in xltest.toml."
        for each in bare
        if each.lines
    ]
    return [layout for layout in layouts if id(layout) not in dropped], notices


def _unread_sql(grid: Grid, tables: list[Layout]) -> list[str]:
    read = {entry.at.ref for table in tables for line in table.lines for entry in line.entries.values()}
    headers = {table.header_row for table in tables if not table.form_rows}
    for number, cells in grid.rows.items():
        for entry in cells.values() if number not in headers else ():
            if len(entry.text) > 7 and entry.at.ref not in read and holds_sql(entry.text):
                if tables:
                    hint = "If it should run, move it to the Input column or name its column under [columns]."
                    return [f"{entry.at} holds SQL that is not part of a case. {hint}"]
                return [f"Sheet '{grid.name}' holds SQL ({entry.at.ref}) but was not recognised. {HEADER_RULE}"]
    return []


def case_tables(layouts: Sequence[Layout]) -> tuple[tuple[CaseTable, ...], list[str]]:
    if (total := sum(len(layout.lines) for layout in layouts)) > limits.CASES:
        raise CannotRun(f"There are {total:,} cases, and the limit is {limits.CASES:,}. Split them up.")
    named, notices = name_rows([(layout.grid.name, layout.lines) for layout in layouts])
    tables = tuple(
        CaseTable(
            sheet=layout.grid.name,
            header_row=layout.header_row,
            columns={field: letters(column.number) for field, column in layout.columns.items()},
            headers={field: column.text for field, column in layout.columns.items()},
            rows=rows,
            result_columns={field: letters(column) for field, column in layout.results.items()},
            words=layout.words,
        )
        for layout, rows in zip(layouts, named, strict=True)
    )
    return tables, notices
