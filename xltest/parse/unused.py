"""Account for every line of a row: it was used, it is certainly harmless, or it stops the Pass and is named."""

import re
from collections.abc import Iterator, Sequence, Set

from msgspec.structs import replace

from xltest import sql
from xltest.checks.check import Check, Need
from xltest.checks.every_value import EveryValue
from xltest.checks.match import ExactRows, SidesMatch
from xltest.checks.row_count import RowCount
from xltest.checks.unique import Unique
from xltest.checks.value import Value
from xltest.grammar.names import column_names, table_name
from xltest.model import LOCAL
from xltest.model.cases import Case, Comparison, Data, Statements, Trace
from xltest.model.faults import Fault, problem
from xltest.model.sheets import Field
from xltest.parse import prose
from xltest.parse.cell_lines import Line, Prose
from xltest.parse.input_lines import OWN_CONNECTION, Instructions
from xltest.parse.labels import SIDES, SUBJECTS, Label
from xltest.sources.db_table import TableName
from xltest.sources.query import Query

# What to do about a line.
_ELSEWHERE = "To say where the row runs, write Connection: NAME. If it is a remark, put Note: before it."
_OTHER_PLACE = "To say where rows run, head the column Connection and name one in it. Otherwise head it Notes."
_STATEMENT = "If it is SQL, put it with the rest, after SQL: or Setup:. If it is a remark, put Note: before it."
_NARROWS = "Say it in the query, or in the job's parameters. If it is a remark, put Note: before it."
_UNKNOWN = "Say it in a query or with a label such as Key:. If it is a remark, put Note: before it."
_NO_TRANSACTION = "SET LOCAL does nothing outside a transaction. Write SET, or put BEGIN; above it."
_MISTYPED = "Put SQL: before it, or Manual in a Run column if it is a step for a person."
_SECOND_SUBJECT = "A row checks one thing. Give this a step of its own, or put Note: before it."
_COMPARES_TEXT = "Options do not change how the database compares text. Say it in the SQL, as with lower() or trim()."
# A row that writes or starts a job does not run at all over these.
_FORBIDDING = (_ELSEWHERE, _OTHER_PLACE, _STATEMENT, _NARROWS, _NO_TRANSACTION)

Unused = tuple[Prose, str]  # A line, and what to do about it.

_ONCE = (Label.KEY, Label.RUN, Label.FOR_EACH, Label.SAVE_AS)
_DESCRIBING = r"the|in|on|of|opened|open|stored|database|db|table|view|target|data|warehouse|tables"
_THEN = r"(?i)^(?:first|then|next|now|finally),? (?=use|set|begin|call|exec |commit|rollback)"
_SOME_ROWS = r"(?i)\b(?:whose|where)\b|^(?:[a-z]+ ){0,3}(?:rows|records) (?:with|having|that|which|for|dated)\b"
_BEGINS = r"\b(?:begin|start transaction)\b"
_OF_A_SIDE = ("source", "src", "target", "tgt")
_USUAL_SCHEMAS = ("public", "main", "dbo")


def with_unused(case: Case, given: Instructions) -> Case:
    refused = False
    if case.subject is None:
        found: list[Unused] = [(each, _MISTYPED) for each in given.prose if prose.is_mistyped_sql(each.text)]
        ending = "looks like SQL, and was not run"
    else:
        found = [] if _is_one_query(case, given) else list(_Row(case, given).unused())
        acts = case.writes or case.job is not None
        refused = acts and (bool(case.row.unused) or any(hint in _FORBIDDING for _, hint in found))
        ending = "was not used, so nothing was run" if refused else "was not used"
    if not found and not case.row.unused:
        return case
    problems = (problem(each.at, each.text, Fault(f"'{each.text[:80]}' {ending}.", hint)) for each, hint in found[:20])
    unused = tuple(dict.fromkeys((*case.row.unused, *problems)))
    return replace(case, problems=unused) if refused else replace(case, unused=unused)


def _is_one_query(case: Case, given: Instructions) -> bool:
    """The commonest row, which has nothing else to account for."""
    alone = not (given.prose or given.first or case.row.places or case.writes) and len(case.sides) == 1
    return alone and list(given.lines.values()) == [given.used] and len(given.used) == 1 and given.used[0].is_sql


class _Row:
    """Each `_hint_for…` says what to do about a line, or nothing if the line is harmless."""

    def __init__(self, case: Case, given: Instructions) -> None:
        self._case, self._given, self._used = case, given, given.used
        sides = (*case.sides, *case.setup, *case.teardown, *[load.into for load in case.loads])
        self._connections = {side.connection for side in sides if side.connection}
        self._sql = " ".join([side.sql for side in sides if side.sql]).lower()
        self._known = frozenset(map(str.lower, given.places.settings.connections))

    def unused(self) -> Iterator[Unused]:
        given, first = self._given, self._given.first
        for each in given.prose:
            if not prose.has_no_value(each.text) and (hint := self._hint_for_prose(each)):
                yield each, hint
        if first and Label.CONNECTION not in given.lines and not any(line.connection for line in self._used):
            # The Input of a case's first step may say where all of its steps are to run.
            above = [each for each in first.prose if not first.in_procedure(each)]
            yield from ((each, _ELSEWHERE) for each in above if self._is_elsewhere(each, above))
        for header, entry in given.row.places:
            if self._column_is_elsewhere(header.lower(), entry.text.strip().lower()):
                yield Prose(f"{header}: {entry.text.strip()}", entry.at), _OTHER_PLACE
        for line in given.all(Label.SQL):
            if self._comes_too_late(line) if line in self._used else self._is_lost_statement(line.text):
                yield Prose(line.text.partition("\n")[0], line.at), _STATEMENT
        if "local" in self._sql and not self._case.options.rollback and not re.search(_BEGINS, self._sql):
            # PostgreSQL only warns of these, and runs the next statement without them.
            for side in self._case.sides:
                if re.match(r"(?i)set\s+local\s", side.sql) and given.places.dialect(side.connection).idle_set_local:
                    yield Prose(side.sql, self._used[0].at), _NO_TRANSACTION
        for lines in given.lines.values():
            for line in lines:
                if hint := self._hint_for_label(line):
                    yield Prose(line.typed.strip().partition("\n")[0], line.at), hint

    def _hint_for_label(self, line: Line) -> str:
        if line in self._used:
            return _hint_for_words_around_a_name(line)
        # In Procedure only a certain query counts: "Select Name from Country" may be a step for a person.
        is_query = line.is_sql and not sql.reads_both_ways(line.text)
        if self._given.in_procedure(line) and line.label is not Label.RUN and not is_query:
            return ""
        if line.label in SUBJECTS:
            return _SECOND_SUBJECT if self._is_second_subject(line) else ""
        first = self._given.all(line.label)[0]
        if line.label in _ONCE and _without_spaces(line) != _without_spaces(first):
            return f"{first.at} says '{first.text[:60]}'. Keep one of them."
        return self._hint_for_modifier(line)

    def _is_second_subject(self, line: Line) -> bool:
        used = self._used
        if any(_without_spaces(line) == _without_spaces(each) for each in used):
            return False
        kind = Query if line.label is Label.SQL else self._given.places.kind_of_side(line.text, line.is_sql)
        table = table_name(line.text)
        if line.label in SIDES and kind is not Query:
            # Beside SQL these say what it is about, and a Source says where a table's rows came from.
            rival = line.label is Label.TARGET and isinstance(self._case.subject, Data)
            rival = rival or any(each.label is line.label for each in used)
            return bool(kind and rival) and not (table and any(table == table_name(each.text) for each in used))
        if line.label in (Label.TABLE, Label.FILE):
            name = (table or "").rpartition(".")[2].strip('[]"`') if kind is TableName else line.text
            return bool(kind) and not any(name.lower() in each.text.lower() for each in used)
        return True

    def _hint_for_modifier(self, line: Line) -> str:
        expected = self._case.expected
        compares = any(map(_pairs_rows, expected))
        match line.label:
            case Label.KEY | Label.IGNORE if not compares and any(map(prose.is_about_rows, column_names(line.text))):
                return _NARROWS
            case Label.IGNORE if any(isinstance(each, Unique | EveryValue) and not each.columns for each in expected):
                return "Ignore: is for comparisons. Name the columns in Expected, or select them in a query."
            case Label.OPTIONS if re.search("(?i)skip", line.text) and not _reads_files(self._case):
                return "Lines are skipped only in a file. To leave out rows, write a query."
            case Label.OPTIONS if re.search("(?i)case|trim|null", line.text) and self._only_counts():
                return _COMPARES_TEXT
            case Label.SOURCE_CONNECTION | Label.TARGET_CONNECTION if self._runs_on_another_connection():
                return _ELSEWHERE
        return ""

    def _only_counts(self) -> bool:
        """Whether the database picks or groups rows by their text, and xltest sees only how many there are."""
        case, given = self._case, self._given
        if not isinstance(case.subject, Statements) or case.loads or not case.expected:
            return False
        for query in case.subject.queries:
            shape = query.connection != LOCAL and sql.shape(query.sql, given.places.dialect(query.connection))
            kinds = (RowCount, Value) if shape and shape.count_only else (RowCount,)
            by_text = re.search(
                r"(?is)\b(?:where\b.*(?:'|null)|join|group by|distinct|except|minus|intersect)", query.sql
            )
            if shape and by_text and all(isinstance(each, kinds) for each in case.expected):
                return True
        return False

    def _runs_on_another_connection(self) -> bool:
        given = self._given
        if Label.CONNECTION in given.lines or any(line.label in SIDES or line.connection for line in self._used):
            return False
        named = {given.connection(side) for side, label in OWN_CONNECTION.items() if label in given.lines}
        return not self._connections <= named

    def _hint_for_prose(self, line: Prose) -> str:
        case, given, text = self._case, self._given, line.text
        aside = given.in_procedure(line) and not any(each.at == line.at for each in self._used)
        of_the_feed = {each.label for each in self._used} == {Label.TARGET} and re.match(r"(?i)source \w+", text)
        if not of_the_feed and self._is_elsewhere(line, given.prose, aside):
            return _ELSEWHERE
        if aside:  # Procedure tells a person how the check in another cell is done.
            return _STATEMENT if self._is_lost_statement(text) else ""
        if prose.is_mistyped_sql(text) or sql.is_statement(re.sub(_THEN, "", text), line.leads_in):
            return _STATEMENT
        if re.search(r"(?i)\b(?:not|never|don.t) (?:run|execute)\b.*:$", text):
            return _STATEMENT
        condition = prose.narrowing(text)
        if self._is_strict(line):
            return _NARROWS if condition or prose.narrows_in_words(text) else _UNKNOWN
        label, value = prose.label_of(text)
        if label.endswith(("key", "keys")) and any(isinstance(each, Unique | SidesMatch) for each in case.expected):
            return _UNKNOWN
        if case.job and not given.in_procedure(line) and not self._sql:
            dated = value and re.search(r"\b(?:date|day|period|month|batch|mode)$", label)
            condition = condition or (text if dated or prose.narrows_in_words(text) else "")
        return _NARROWS if condition and not self._is_said(condition) else ""

    def _is_strict(self, line: Prose) -> bool:
        """Beside a table, a file or a comparison any line may be part of the check, as it cannot be beside SQL."""
        subject, text, labels = self._case.subject, line.text, {each.label for each in self._used}
        if not isinstance(subject, Data | Comparison | Trace) or Label.SQL in labels or self._given.in_procedure(line):
            return False
        if re.fullmatch(
            r"(?i)(?:\(?(?:opened |open |stored )?(?:in|on) )?(?:the )*the\W*", prose.without_products(text)
        ):
            return False
        if line.leads_in or text.endswith(":"):
            sides = self._case.sides
            if any(each.typed.split()[:1] == text.split()[:1] and each.is_sql for each in self._used) or (
                sides and all(side.sql for side in sides)
            ):
                return False
        return not (labels == {Label.TARGET} and self._describes_the_feed(line))

    def _describes_the_feed(self, line: Prose) -> bool:
        """The classic template has a few sentences about the feed above a lone `Target:`."""
        cell, text = " ".join(self._given.row.text(Field.INPUT).split()), line.text
        if line.at == self._used[0].at and cell.rfind(text) > cell.find(" ".join(self._used[0].typed.split())):
            return False
        if re.search(r"(?i)\b(?:feeds?|files?|source)\b", text):
            return not prose.narrowing(text)
        label, value = prose.label_of(text)
        is_label = bool(label and value) and label.count(" ") < 3
        unique = any(isinstance(each, Unique) for each in self._case.expected) and re.search(r"(?i)\bkeys?\b", text)
        narrows = prose.narrowing(text) or prose.narrows_in_words(text) or re.search(_SOME_ROWS, text) or unique
        return text.count(" ") > 1 and not is_label and not narrows

    def _is_said(self, condition: str) -> bool:
        """Whether it only repeats what the SQL, the job's parameters or Expected have."""
        row = self._given.row
        said = f"{self._sql} {self._case.job or ''} {row.text(Field.EXPECTED)} {row.text(Field.TOLERANCE)}"
        return set(re.findall(r"\w+", condition.lower())) <= set(re.findall(r"\w+", said.lower()))

    def _is_elsewhere(self, line: Prose, cell: Sequence[Prose], aside: bool = False) -> bool:
        if place := prose.labelled_place(line.text):
            return not self._is_here(place) and not prose.has_no_value(line.text)
        if aside and not any(name in line.text.lower() for name in self._known):
            return False
        if not (places := prose.places_in(line.text, self._known)):
            return False
        others = [each.text for each in cell if each.at == line.at]
        if aside:  # "Count on source, then run it on target" names the row's own connection too.
            words = set(re.findall(r"[\w-]+", " ".join(others).lower()))
            named_here = any(map(self._is_here, words & self._known))
            return bool(self._connections and self._known.intersection(places)) and not named_here
        if not all(map(self._is_here, places)):
            return True
        # A heading is read for the first query below it alone.
        named = {name for text in others for name in prose.places_in(text, self._known)}
        named |= {name for text in others for name in re.findall(r"\((\w+)\)", text.lower())}
        strays = {name.lower() for name in self._connections} - named
        return isinstance(self._case.subject, Statements) and len(self._connections) > 1 and bool(strays)

    def _column_is_elsewhere(self, header: str, place: str) -> bool:
        case, settings = self._case, self._given.places.settings
        if "env" in header and place not in self._known:
            # Such a column often only records where a person tested: "QA", "Chrome on Windows".
            named = place in map(str.lower, settings.environments) or (settings.environment and place.isalnum())
            return bool(named) and place != settings.environment.lower()
        sides = case.sides
        if header.startswith(_OF_A_SIDE):
            both = [each.text.strip().lower() for name, each in case.row.places if name.lower().startswith(_OF_A_SIDE)]
            if isinstance(case.subject, Comparison):
                sides = (case.subject.source if header[0] == "s" else case.subject.target,)
            elif any(map(self._is_here, both)):
                return False
        connections = {side.connection for side in sides if side.connection}
        schemas = [each for side in sides for each in re.findall(r"(\w+)\W?\.", side.table)]
        if place in map(str.lower, schemas) or ("schema" in header and place in _USUAL_SCHEMAS):
            return False
        return bool(connections or case.writes or case.job) and not self._is_here(place, connections)

    def _is_here(self, place: str, only: Set[str] = frozenset()) -> bool:
        """Whether it names a connection that the row uses, or that one's database, host or product."""
        settings = self._given.places.settings
        place = re.sub(r" (?:database|db|server)$", "", place)
        connections = (only or self._connections) & settings.connections.keys()
        if place in self._known:
            return place in map(str.lower, connections)
        names = {settings.environment.lower(), *(["target"] if len(self._known) == 1 else [])}
        for name in connections:
            parts = re.split("[/:]", settings.address(name).lower().rpartition("@")[2].rpartition("://")[2])
            database = settings.database(name)
            names |= {parts[0], parts[-1], parts[-1].partition(".")[0], database.dialect.name, *database.other_names}
        return place in names or bool(re.search(rf"(?<!\w){re.escape(place)}\W?\.", self._sql))

    def _is_lost_statement(self, text: str) -> bool:
        first = text.partition("\n")[0].strip()
        as_code = not first[:3].istitle() or first.endswith(";")
        return (
            bool(self._sql)
            and as_code
            and sql.affects_what_follows(first)
            and first.lower().strip(";") not in self._sql
        )

    def _comes_too_late(self, line: Line) -> bool:
        """USE, SET and the like that would not run before the statements below them, or not on their connection."""
        given = self._given
        elsewhere = not line.connection and len({side.connection for side in self._case.sides if side.sql}) > 1
        fixtures = [each for each in (*given.all(Label.SETUP), *given.all(Label.LOAD)) if each.at == line.at]
        if not (elsewhere or fixtures) or not sql.affects_what_follows(line.text.partition("\n")[0]):
            return False
        cell = next(entry.text for entry in given.row.entries.values() if entry.at == line.at)
        return elsewhere or any(cell.find(each.typed) > cell.find(line.typed) for each in fixtures)


def _hint_for_words_around_a_name(line: Line) -> str:
    """`Database table – [item] in SQL Server` is all of that table. `[item] as of March` may not be."""
    is_named = line.label in (Label.TABLE, *SIDES) and not line.is_sql and "[" in line.text
    if not is_named or not (name := table_name(line.text)):
        return ""
    before, _, after = line.text.partition(name)
    words = prose.without_products(re.sub(r"(?i)^.*(?:table|view|[:–—-])", "", before) + " " + after).lower()
    if name not in line.text or all(re.fullmatch(_DESCRIBING, word) for word in re.findall(r"\w+", words)):
        return ""
    return _ELSEWHERE if prose.places_in(after) else _NARROWS


def _without_spaces(line: Line) -> str:
    return "".join(line.text.split()).strip(";.").lower()


def _pairs_rows(check: Check) -> bool:
    return Need.KEY in check.needs or (isinstance(check, SidesMatch) and check.needs != Need.COUNTS)


def _reads_files(case: Case) -> bool:
    golden = [each.other_source for each in case.expected if isinstance(each, ExactRows)]
    sides = [*case.sides, *golden, *(load.data for load in case.loads)]
    return not sides or any(side.connection == LOCAL or side.files() for side in sides)
