"""Find the labelled lines that a row did not use, and that could have changed its verdict."""

import re
from collections.abc import Iterator, Sequence

from xltest import sql
from xltest.checks.check import Check, Need
from xltest.checks.every_value import EveryValue
from xltest.checks.exact_rows import ExactRows
from xltest.checks.row_count import RowCount
from xltest.checks.unique import Unique
from xltest.checks.value import Value
from xltest.grammar.names import column_names, table_name
from xltest.model import LOCAL
from xltest.model.cases import Case, Data, Statements
from xltest.parse import spare_lines as spare
from xltest.parse.input_lines import Instructions
from xltest.parse.label_names import SIDES, SUBJECTS, Label
from xltest.parse.labels import Line, Prose
from xltest.sources.db_table import TableName
from xltest.sources.query import Query

_ONCE = (Label.KEY, Label.RUN, Label.FOR_EACH, Label.SAVE_AS)
_ABOUT_ROWS = r"(?i)[=<>]|^(?:duplicates?|nulls?|blanks?|headers?|trailers?)$|\b(?:rows?|records?|where|is|are)\b"
_DESCRIBING = r"the|in|on|of|opened|open|stored|database|db|table|view|target|data|warehouse|tables"


def idle_labels(case: Case, given: Instructions, used: Sequence[Line]) -> Iterator[tuple[Prose, str]]:
    """Each line, and what to do about it."""
    for label, lines in given.lines.items():
        for line in lines:
            if label in SUBJECTS:
                hint = _described(line) if line in used else _second_subject(line, case, given, used)
            else:
                hint = _overruled(line, lines[0]) or _without_effect(line, case, given, used)
            if hint and (line in used or not given.in_procedure(line) or label is Label.RUN or _is_query(line)):
                yield Prose(line.typed.strip().partition("\n")[0], line.at), hint


def _is_query(line: Line) -> bool:
    """Certainly so, even in Procedure. "Select Name from Country" may be a step for a person."""
    return line.is_sql and not sql.reads_both_ways(line.text)


def _described(line: Line) -> str:
    """`Database table – [item] in SQL Server` is all of that table. `[item] as of March` may not be."""
    is_named = line.label in (Label.TABLE, *SIDES) and not line.is_sql and "[" in line.text
    if not is_named or not (name := table_name(line.text)):
        return ""
    before, _, after = line.text.partition(name)
    words = spare.without_products(re.sub(r"(?i)^.*(?:table|view|[:–—-])", "", before) + " " + after).lower()
    if name not in line.text or all(re.fullmatch(_DESCRIBING, word) for word in re.findall(r"\w+", words)):
        return ""
    return spare.ELSEWHERE if spare.places_in(after, set()) else spare.NARROWS


def _second_subject(line: Line, case: Case, given: Instructions, used: Sequence[Line]) -> str:
    if any(_squeezed(line) == _squeezed(each) for each in used):
        return ""
    kind = Query if line.label is Label.SQL else given.places.kind_of_side(line.text, line.is_sql)
    if line.label in SIDES and kind is not Query:
        # Beside SQL these say what it is about, and a Source says where a table's rows came from.
        rival = any(each.label is line.label for each in used) or (
            line.label is Label.TARGET and isinstance(case.subject, Data)
        )
        if not (kind and rival) or any(table_name(line.text) == table_name(each.text) is not None for each in used):
            return ""
    elif line.label in (Label.TABLE, Label.FILE):
        name = (table_name(line.text) or "").rpartition(".")[2].strip('[]"`') if kind is TableName else line.text
        if not kind or any(name.lower() in each.text.lower() for each in used):
            return ""
    return "A row checks one thing. Give this a step of its own, or put Note: before it."


def _squeezed(line: Line) -> str:
    return "".join(line.text.split()).strip(";.").lower()


def _overruled(line: Line, first: Line) -> str:
    differs = line.label in _ONCE and _squeezed(line) != _squeezed(first)
    return f"{first.at} says '{first.text[:60]}'. Keep one of them." if differs else ""


def _without_effect(line: Line, case: Case, given: Instructions, used: Sequence[Line]) -> str:
    expected = case.expected
    compares = any(Need.KEY in each.needs or (each.needs_two_sides and each.needs != Need.COUNTS) for each in expected)
    match line.label:
        case Label.KEY | Label.IGNORE if not compares and any(map(_is_about_rows, column_names(line.text))):
            return spare.NARROWS
        case Label.IGNORE if any(map(_is_about_every_column, expected)):
            return "Ignore: is for comparisons. Name the columns in Expected, or select them in a query."
        case Label.OPTIONS if re.search("(?i)skip", line.text) and not _reads_files(case):
            return "Lines are skipped only in a file. To leave out rows, write a query."
        case Label.OPTIONS if re.search("(?i)case|trim|null", line.text) and _only_counts(case, given):
            return "Options do not change how the database compares text. Say it in the SQL, as with lower() or trim()."
        case Label.SOURCE_CONNECTION | Label.TARGET_CONNECTION if _runs_elsewhere(case, given, used):
            return spare.ELSEWHERE
    return ""


def _is_about_rows(name: str) -> bool:
    return bool(re.search(_ABOUT_ROWS, name))


def _is_about_every_column(line: Check) -> bool:
    return isinstance(line, Unique | EveryValue) and not line.named_columns


def _reads_files(case: Case) -> bool:
    golden = [each.golden for each in case.expected if isinstance(each, ExactRows)]
    sides = [*case.sides, *golden, *(load.data for load in case.loads)]
    return not sides or any(side.connection == LOCAL or side.files() for side in sides)


def _only_counts(case: Case, given: Instructions) -> bool:
    """Whether the database picks or groups rows by their text, and xltest sees only how many there are."""
    if not isinstance(case.subject, Statements) or case.loads or not case.expected:
        return False
    for query in case.subject.queries:
        shape = query.connection != LOCAL and sql.shape(query.sql, given.places.dialect(query.connection))
        kinds = (RowCount, Value) if shape and shape.count_only else (RowCount,)
        by_text = re.search(r"(?is)\b(?:where\b.*(?:'|null)|join|group by|distinct|except|minus|intersect)", query.sql)
        if shape and by_text and all(isinstance(each, kinds) for each in case.expected):
            return True
    return False


def _runs_elsewhere(case: Case, given: Instructions, used: Sequence[Line]) -> bool:
    if Label.CONNECTION in given.lines or any(line.label in SIDES or line.connection for line in used):
        return False
    own = {Label.SOURCE: Label.SOURCE_CONNECTION, Label.TARGET: Label.TARGET_CONNECTION}
    named = {given.connection(side) for side, label in own.items() if label in given.lines}
    sides = (*case.sides, *case.setup, *case.teardown, *(load.into for load in case.loads))
    return any(side.connection not in named for side in sides if side.connection)
