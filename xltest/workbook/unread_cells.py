"""What a sheet holds outside its cases, or beside them in columns that were not read, that could change a verdict."""

import re
from collections.abc import Collection, Iterator

from xltest.model.problems import Cell, Problem
from xltest.model.sheets import Entry, Field, Stored
from xltest.model.verdicts import Verdict
from xltest.sql import holds_sql
from xltest.workbook.case_rows import FoundRow, has_work, is_check
from xltest.workbook.column_roles import OTHER_STATUS
from xltest.workbook.find_tables import Column
from xltest.workbook.header_names import Kind, Unsure
from xltest.workbook.headers import HEADER_RULE, QUERIES, STATUSES, Vocabulary, plain
from xltest.workbook.layout import Layout
from xltest.workbook.verdict_words import is_status, leading_verdict, read_verdict
from xltest.xlsx.areas import LAST_ROW, Area, reference
from xltest.xlsx.cells import Grid

# Patterns for the plain form of a header.
_NOTES = (
    r"\w{0,20}(notes?|comments?|remarks?|observations?|evidence|readme|help|transformations?(rules?|logic)?)"
    r"|actual\w*|notas?|comentarios?|observac\w+|commentaires?|remarques?|bemerkung\w*|kommentare?|notizen"
    r"|комментари\w+|примечани\w+|备注|備考"
)
_PLACE = (
    r"(test|sql|execution|source|src|target|tgt)?"
    r"(database|db|server|host|instance|schema|catalog|datasource|dsn|conn|environment|env)+(names?|used|touse|s)?"
    r"|(run|runs|execute)(on|in|against)|where(torun)?|connectto|(source|src|target|tgt)?connection(string|url|id|\d)"
    r"|basede(datos|dados|donnees)|bancodedados|servidor|serveur|esquema|datenbank|базаданных|бд|сервер|схема"
    r"|数据库|服务器"
)
_CYCLE = r"cycle|round|retest|rerun|iteration|regression|ciclo|ronda|zyklus|цикл|轮|(run|pass|build|sprint|test)\d"
# Beside Status, in a table of totals.
_COUNT = r"count|totals?|(noof|numberof)?(test|tests|testcases|cases)|percent\w*"
_LATER = r"retest|rerun|final|current|latest"
_EARLIER = r"prev|prior|old|last|first|initial|original|baseline|anterior"
_CONNECTIONS = {Field.CONNECTION, Field.SOURCE_CONNECTION, Field.TARGET_CONNECTION}
_DECISIVE = QUERIES | _CONNECTIONS | {Field.EXPECTED, Field.TOLERANCE, Field.KEY, Field.DEPENDS_ON, Field.RUN}
_NOTHING = ("", "na", "none")
NOT_CASES = "If the sheet holds no cases, list those that do in `sheets` in xltest.toml."

_ROWS_TRIED = 40
_OF_TESTS = r"test(?!data|plan|env|summ|scen)|case|^tc|check|manual|uat|smoke|prueba|caso|prufung|тест|用例|测试|テスト"
_OF_DEFECTS = r"bug|defe[cki]|issue|incident|risk|fehler|anomal|дефект|баг|缺陷|不具合"
_ONLY_NAMES = r"name|nombre|nome|actions?|instructions|method|script"


def is_note(header: str) -> bool:
    return re.fullmatch(_NOTES, plain(header)) is not None


def note_unread_cells(layout: Layout) -> None:
    """Give each line its unused cells, and those that say where to run it."""
    pair = [layout.columns[field] for field in (Field.INPUT, Field.PROCEDURE) if field in layout.columns]
    # A second Input column is read as Procedure, which gives way to the first.
    twice = [each for each in pair if each.kind is Field.INPUT][1:]
    for column in (*layout.unread, *twice):
        if is_note(column.text):
            continue
        is_place = re.fullmatch(_PLACE, plain(column.text))
        field = Field(column.kind) if column.kind in _DECISIVE else None
        title = _title(column)
        for line, entry in _cells(layout, column):
            if plain(entry.text) in _NOTHING or (column in twice and Field.INPUT not in line.entries):
                continue
            if is_place:
                line.places.append((title, entry))
            elif any(entry.text == line.entries[each].text for each in line.entries.keys() & {field, *QUERIES}):
                continue
            elif field and field in layout.columns and has_work(line.entries):
                first = _title(layout.columns[field])
                hint = f"Move it into '{first}' or to a row of its own. If it is a note, head its column Notes."
                line.unused.append(Problem(entry.at, f"'{title}' was not used: only '{first}' is read.", hint))
            elif is_check(entry.text) and (column not in twice or is_check(line.entries[Field.INPUT].text)):
                hint = "Move it to Input, or name its column under [columns]. If it is a note, start it with 'Note:'."
                line.unused.append(Problem(entry.at, f"The check under '{title}' was not run.", hint))


def later_failures(layout: Layout) -> Iterator[Problem]:
    """Where a sheet has a status column for each cycle, one is the verdict. The latest must not say Fail."""
    at = layout.results[Field.VERDICT]
    verdict = layout.columns.get(Field.VERDICT) or Column(at, at, "", None)
    cycles = [each for each in layout.unread if _is_later(each, verdict) and _holds_statuses(layout, each)]
    latest: dict[int, tuple[Column, Entry]] = {}
    for column in cycles:
        for line, entry in _cells(layout, column):
            if (own := line.entries.get(Field.VERDICT)) and read_verdict(own.text) is Verdict.FAIL:
                continue
            if leading_verdict(entry.text) and (line.row not in latest or _is_later(column, latest[line.row][0])):
                latest[line.row] = column, entry
    for column, entry in latest.values():
        if (said := leading_verdict(entry.text)) in (Verdict.FAIL, Verdict.BLOCKED):
            title = _title(column)
            hint = f'Test it again and correct that cell, or set verdict = "{title}" under [columns].'
            yield Problem(entry.at, f"'{title}' says {said}, but the verdict is taken from another column.", hint)


def _holds_statuses(layout: Layout, column: Column) -> bool:
    kind, name = column.kind, plain(column.text)
    if re.search(_CYCLE, name):
        return not is_note(name)
    counted = any(each.number == column.last + 1 and re.fullmatch(_COUNT, plain(each.text)) for each in layout.unread)
    if counted or column.number > layout.right or re.search(OTHER_STATUS, name):
        return False
    # Under a date or a tester's name, only the cells can tell. An F alone may be anything.
    texts = [entry.text.strip() for _, entry in _cells(layout, column)] if kind in (None, Unsure.REMARKS) else []
    return kind in STATUSES or (any(map(read_verdict, texts)) and "F" not in texts and all(map(is_status, texts)))


def _is_later(column: Column, other: Column) -> bool:
    """By what the headers say, or else from left to right."""
    names = [plain(each.text) for each in (column, other)]
    stages = [bool(re.search(_LATER, name)) - bool(re.match(_EARLIER, name)) for name in names]
    numbers = [[int(each) for each in re.findall(r"[0-9]{1,9}", each.text)] or [1] for each in (column, other)]
    if stages[0] != stages[1]:
        return stages[0] > stages[1]
    if all(len(each) == 1 for each in numbers) and numbers[0] != numbers[1]:
        return numbers[0] > numbers[1]
    return (column.row, column.number) > (other.row, other.number)


def _title(column: Column) -> str:
    return " ".join(column.text.split())[:60]


def _cells(layout: Layout, column: Column) -> Iterator[tuple[FoundRow, Entry]]:
    grid, merged = layout.grid, layout.grid.merged(column.number)
    for line in layout.lines:
        row = column.row or line.row
        area = merged.get(row)
        if entry := grid.entry(area.top if area and area.top > layout.header_row else row, column.number):
            yield line, entry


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
            if any(number in (each.top, each.row) for each in table.headers):
                headed = {each.number for each in table.headers[0].columns}
                cells = {at: entry for at, entry in cells.items() if at not in headed}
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
