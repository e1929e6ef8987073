"""Checks and manual cases on a sheet that belong to none of its case tables. Notes are neither."""

import re
from collections.abc import Collection, Iterator

from xltest.model.problems import Cell, Problem
from xltest.model.sheets import Entry, Field, Stored
from xltest.workbook.header_names import Kind, Unsure
from xltest.workbook.headers import HEADER_RULE, STATUSES, Vocabulary, plain
from xltest.workbook.layout import Layout
from xltest.workbook.runnable import holds_sql, is_check
from xltest.workbook.unused_columns import is_note, later_failures
from xltest.workbook.verdict_words import is_status, leading_verdict
from xltest.xlsx.areas import LAST_ROW, Area, reference
from xltest.xlsx.cells import Grid

NOT_CASES = "If the sheet holds no cases, list those that do in `sheets` in xltest.toml."

_ROWS_TRIED = 40
_OF_TESTS = r"test(?!data|plan|env|summ|scen)|case|^tc|check|manual|uat|smoke|prueba|caso|prufung|тест|用例|测试|テスト"
_OF_DEFECTS = r"bug|defe[cki]|issue|incident|risk|fehler|anomal|дефект|баг|缺陷|不具合"
_ONLY_NAMES = r"name|nombre|nome|actions?|instructions|method|script"


def unused_cases(grid: Grid, tables: list[Layout], cases: list[Layout], vocabulary: Vocabulary) -> Iterator[Problem]:
    """Of a sheet with these tables, in a workbook that has those `cases`."""
    for table in tables:
        yield from later_failures(table)
    if start := next((table.next_table for table in tables if table.next_table), None):
        hint = "A table beside another, or a form below another, needs a sheet of its own."
        yield Problem(Cell(grid.name, reference(start)), "The cases from here on were not read.", hint)
    elif entry := next(_checks(grid, tables, cases), None):
        if tables:
            hint = "Move it to the Input column of a case. If it is a note, start it with 'Note:'."
            yield Problem(entry.at, "This check is not part of a case, and was not run.", hint)
        else:
            message = "This check was not run, because its sheet was not recognised."
            yield Problem(entry.at, message, f"{HEADER_RULE} {NOT_CASES}")
    elif entry := next(_manual_tables(grid, tables, cases, vocabulary), None):
        message = "This table looks like test cases, but has no Expected column, so it was not read."
        yield Problem(entry.at, message, f"Add one, or name it under [columns]. {NOT_CASES}")


def _checks(grid: Grid, tables: list[Layout], cases: list[Layout]) -> Iterator[Entry]:
    lines = [line for table in tables for line in table.lines]
    read = {each.at.ref for line in lines for each in line.entries.values()}
    read.update(each.at.ref for line in lines for each in line.unused)
    headers = {table.header_row for table in tables if not table.form_rows}
    is_notes = not tables and is_note(grid.name)
    noted: set[int] = set()  # The columns that a header or a label gives to notes.
    # A case may take its text from here, through a formula.
    linked = (line for table in cases if table.grid.formulas for line in table.lines)
    texts = {entry.text for line in linked for entry in line.entries.values()}
    for number, cells in grid.rows.items():
        labelled = 0
        for column, entry in cells.items():
            if entry.at.ref in read or entry.stored is not Stored.TEXT:
                continue
            if len(entry.text) < 30 and is_note(entry.text):
                noted.update([column] * (len(cells) > 1 or bool(tables)))
                labelled = column + 1
            elif number in headers or column == labelled:
                continue
            elif column not in noted and entry.text not in texts and is_check(entry.text, alone=is_notes):
                # Alone in its row, `File: orders.csv` is a line of a cover.
                yield from [entry] * (len(cells) > 1 or holds_sql(entry.text))


def _manual_tables(grid: Grid, tables: list[Layout], cases: list[Layout], vocabulary: Vocabulary) -> Iterator[Entry]:
    """The first header of each table that describes tests. Lists of defects and of requirements do not."""
    sheet = "" if tables else plain(grid.name)
    if any(table.form_rows for table in tables) or (re.search(_OF_DEFECTS, sheet) and not re.search(_OF_TESTS, sheet)):
        return
    taken = {line.row for table in tables for line in table.lines}
    top = min((table.header_row for table in tables), default=0)
    for number in [number for number in grid.between(top, LAST_ROW) if number not in taken][:_ROWS_TRIED]:
        cells = grid.rows[number]
        for table in tables:
            if number in table.header_rows:
                cells = {at: entry for at, entry in cells.items() if at not in table.headed}
        kinds: dict[Kind, tuple[str, list[str]]] = {}
        words = [(at, each) for at, each in cells.items() if each.stored is Stored.TEXT and len(each.text) < 60]
        for at, entry in words if len(words) > 1 else ():
            if heading := vocabulary.heading(entry.text, loosely=any(vocabulary.heading(e.text) for _, e in words)):
                below = grid.within(Area(number + 1, at, number + _ROWS_TRIED, at))
                kinds.setdefault(heading.kind, (plain(entry.text), [each.text for each in below]))
        if len(kinds.keys() - {Unsure.OTHER}) > 1 and not re.search(_OF_DEFECTS, plain(words[0][1].text)):
            ids = {line.name for table in cases for line in table.lines}
            if _describes_tests(kinds, sheet, ids):
                yield words[0][1]


def _describes_tests(columns: dict[Kind, tuple[str, list[str]]], sheet: str, ids: Collection[str]) -> bool:
    """Each column is its plain header and its first cells."""

    def worded(*kinds: Kind) -> list[str]:
        found = (columns[kind] for kind in kinds if kind in columns)
        return [name for name, texts in found if sum(not text[-1].isdigit() or " " in text for text in texts)]

    def telling(*kinds: Kind) -> bool:
        return any(not re.fullmatch(_ONLY_NAMES, name) for name in worded(*kinds))

    id_header, listed = columns.get(Field.ID, ("", []))
    if telling(Field.PROCEDURE) or any(name.endswith("steps") for name in worded(Unsure.STEP)):
        return True
    described = worded(Field.PURPOSE, Field.PROCEDURE, Field.INPUT, Unsure.STEP)
    if not described or (listed and all(re.split(r"[,;\n]", each)[0].strip() in ids for each in listed)):
        return False  # With the IDs of real cases, it is their index.
    # A legend starts with its statuses, and a table of totals has numbers under them.
    beside = [texts for kind, (_, texts) in list(columns.items())[1:] if kind in (*STATUSES, Field.ACTUAL)]
    statuses = [texts for texts in beside if not (texts and all(map(str.isdigit, texts)))]
    if listed and re.search(_OF_TESTS, f"{id_header}\n{sheet}", re.MULTILINE):
        return True
    if statuses and any(re.search(_OF_TESTS, name) or name == "purpose" for name in (sheet, *described)):
        return True
    said = [text for texts in statuses for text in texts]
    judged = any(map(leading_verdict, said)) and all(map(is_status, said))
    return judged and telling(Field.PURPOSE, Field.INPUT, Unsure.STEP)
