"""Gather the case tables of a workbook, and say what was passed over."""

import re
from collections.abc import Iterator, Sequence

from xltest.model import limits
from xltest.model.problems import CannotRun, Cell, Problem, did_you_mean
from xltest.model.sheets import OUR_SHEETS, RECORD_SHEET, SUMMARY_SHEET, CaseTable, Field
from xltest.workbook.case_rows import has_work, name_rows
from xltest.workbook.find_tables import find_headers
from xltest.workbook.headers import HEADER_RULE, RUNS, Vocabulary, plain
from xltest.workbook.layout import Layout, lay_out_form, lay_out_table
from xltest.workbook.unread_cells import NOT_CASES, note_unread_cells, unused_cases
from xltest.xlsx.areas import letters, reference
from xltest.xlsx.cells import Grid, Reader

_NO_CASES = OUR_SHEETS | {"variables", "queries", "stages"}
_DESCRIBES = RUNS | {Field.PURPOSE}
_SHEET_NAMED = re.compile(r"\b(?:sheet|for each)\s*:\s*(.+?)(?: into .*)?$", re.IGNORECASE | re.MULTILINE)


def find_layouts(reader: Reader, sheets: Sequence[str], vocabulary: Vocabulary) -> tuple[list[Layout], list[Problem]]:
    """The case tables, and the checks and verdicts that are in none of them."""
    if (name := reader.find(RECORD_SHEET)) and name not in reader.hidden and not reader.find(SUMMARY_SHEET):
        raise CannotRun(f"The sheet name '{name}' is kept for xltest's own records. Rename that sheet.")
    for name in sheets:
        if not reader.find(name):
            raise CannotRun(f"`sheets` names '{name}', but there is no such sheet. {did_you_mean(name, reader.parts)}")
    wanted = set(map(reader.find, sheets)) or {
        name for name in reader.parts if name.strip().casefold() not in _NO_CASES
    }
    grids = [reader.grid(name) for name in reader.parts if name in wanted and name.casefold() not in OUR_SHEETS]
    layouts = []
    for grid in grids:
        tables = [lay_out_table(reader, grid, header, vocabulary) for header in find_headers(grid, vocabulary)]
        if filled := [table for table in tables if table.lines]:
            layouts += filled
        else:
            layouts += [form] if (form := lay_out_form(reader, grid, vocabulary)) else tables
    named = _named_sheets(reader, layouts) if len(grids) > 1 and not sheets else set()
    layouts, bare = (layouts, []) if sheets or len(layouts) < 2 else _without_data(layouts, named)
    for layout in layouts:
        note_unread_cells(layout)
    unused = []
    for grid in grids:
        tables = [layout for layout in layouts if layout.grid is grid]
        if sheets and not tables:
            raise CannotRun(f"`sheets` names '{grid.name}', but it has no case table. {HEADER_RULE}")
        if table := next((each for each in bare if each.grid is grid and each.lines), None):
            message = "This table has Expected, but no Purpose, Procedure, Input or Query, so it was not read."
            hint = f"If it holds cases, name its headers under [columns]. {NOT_CASES}"
            unused.append(Problem(next(iter(grid.rows[table.header_row].values())).at, message, hint))
        elif tables or grid.name not in named:
            unused += unused_cases(grid, tables, layouts, vocabulary)
    if not sheets and (queries := reader.find("Queries")):
        unused += _cases_among_queries(reader.grid(queries), vocabulary)
    return layouts, unused


def _named_sheets(reader: Reader, layouts: list[Layout]) -> set[str]:
    """The sheets that a case or a stage takes data from."""
    texts = [entry.text for layout in layouts for line in layout.lines for entry in line.entries.values()]
    if stages := reader.find("Stages"):
        texts += [entry.text for cells in reader.grid(stages).rows.values() for entry in cells.values()]
    typed = {plain(name) for text in texts if ":" in text for name in _SHEET_NAMED.findall(text)}
    # More words may follow the name.
    possible = ([name for name in reader.parts if each.startswith(plain(name))] for each in typed)
    return {max(names, key=len) for names in possible if names}


def _without_data(layouts: list[Layout], named: set[str]) -> tuple[list[Layout], list[Layout]]:
    """Data can have columns called `id` and `expected`, but has nothing to run. Also gives what no case names."""
    idle = [layout for layout in layouts if not any(has_work(line.entries) for line in layout.lines)]
    data = [each for each in idle if each.grid.name in named]
    bare = [each for each in idle if each.grid.name not in named and _DESCRIBES.isdisjoint(each.columns)]
    dropped = set(map(id, data + bare))
    if len(dropped) == len(layouts):
        return layouts, []
    return [layout for layout in layouts if id(layout) not in dropped], bare


def _cases_among_queries(grid: Grid, vocabulary: Vocabulary) -> Iterator[Problem]:
    for header in find_headers(grid, vocabulary)[:1]:
        for column in header.columns if header.rows else ():
            if column.kind is Field.EXPECTED:
                at = Cell(grid.name, reference((header.row, column.number)))
                message = "This sheet only names queries, so Expected is not checked."
                yield Problem(at, message, "If they are cases, rename it.")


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
