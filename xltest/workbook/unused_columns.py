"""What stands on a case's row in the columns that were not read, and could change its verdict."""

import re
from collections.abc import Iterator

from xltest.model.problems import Problem
from xltest.model.sheets import Entry, Field
from xltest.model.verdicts import Verdict
from xltest.workbook.case_rows import FoundRow, has_work
from xltest.workbook.column_roles import OTHER_STATUS
from xltest.workbook.find_tables import Column
from xltest.workbook.header_names import Unsure
from xltest.workbook.headers import QUERIES, STATUSES, plain
from xltest.workbook.layout import Layout
from xltest.workbook.runnable import is_check
from xltest.workbook.verdict_words import is_status, leading_verdict, read_verdict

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
