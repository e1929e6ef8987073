"""Account for every line of a row: it was used, it is certainly harmless, or it stops the Pass and is named."""

import re
from collections.abc import Iterator, Sequence, Set

from msgspec.structs import replace

from xltest import sql
from xltest.checks.match import SidesMatch
from xltest.checks.unique import Unique
from xltest.model.cases import Case, Comparison, Data, Statements, Trace
from xltest.model.faults import Fault, problem
from xltest.model.sheets import Field
from xltest.parse import spare_lines as spare
from xltest.parse.input_lines import Instructions
from xltest.parse.label_names import Label
from xltest.parse.labels import Line, Prose
from xltest.parse.unused_labels import idle_labels
from xltest.sources.source import Source

_THEN = r"(?i)^(?:first|then|next|now|finally),? (?=use|set|begin|call|exec |commit|rollback)"
_SOME_ROWS = r"(?i)\b(?:whose|where)\b|^(?:[a-z]+ ){0,3}(?:rows|records) (?:with|having|that|which|for|dated)\b"
_BEGINS = r"\b(?:begin|start transaction)\b"
_OF_A_SIDE = ("source", "src", "target", "tgt")
_USUAL_SCHEMAS = ("public", "main", "dbo")
_PRODUCTS = {"mssql": ("sql", "ms sql"), "postgresql": ("postgres",), "mysql": ("mariadb",)}


def with_unused(case: Case, given: Instructions, used: Sequence[Line], above: Sequence[Prose]) -> Case:
    """`used` gave the subject. `above` is the prose of the case's first step, if this is a later one."""
    if case.subject is None:
        hint = "Put SQL: before it, or Manual in a Run column if it is a step for a person."
        found = [(each, hint) for each in given.prose if spare.is_mistyped_sql(each.text)]
        faults = [(each, Fault(f"'{each.text[:80]}' looks like SQL, and was not run.", hint)) for each, hint in found]
        unused = (*case.row.unused, *(problem(each.at, each.text, fault) for each, fault in faults[:20]))
        return replace(case, unused=unused) if unused else case
    found = [*_Row(case, given, used).spare_lines(above), *idle_labels(case, given, used)]
    if not found and not case.row.unused:
        return case
    acts = case.writes or case.job is not None
    refused = acts and (bool(case.row.unused) or any(hint in spare.FORBIDDING for _, hint in found))
    ending = "was not used, so nothing was run" if refused else "was not used"
    problems = (problem(each.at, each.text, Fault(f"'{each.text[:80]}' {ending}.", hint)) for each, hint in found[:20])
    unused = tuple(dict.fromkeys((*case.row.unused, *problems)))
    return replace(case, problems=unused) if refused else replace(case, unused=unused)


class _Row:
    def __init__(self, case: Case, given: Instructions, used: Sequence[Line]) -> None:
        self._case, self._given, self._used = case, given, used
        sides = (*case.sides, *case.setup, *case.teardown, *(load.into for load in case.loads))
        self._connections = {side.connection for side in sides if side.connection}
        self._sql = " ".join(side.sql for side in sides if side.sql).lower()
        self._known = {name.lower() for name in given.places.settings.connections}

    def spare_lines(self, above: Sequence[Prose]) -> Iterator[tuple[Prose, str]]:
        given = self._given
        for each in given.prose:
            if not spare.has_no_value(each.text) and (hint := self._objection(each)):
                yield each, hint
        for each in above if Label.CONNECTION not in given.lines else ():
            if not any(line.connection for line in self._used) and self._is_elsewhere(each, above):
                yield each, spare.ELSEWHERE
        for header, entry in given.row.places:
            if self._column_is_elsewhere(header.lower(), entry.text.strip().lower()):
                yield Prose(f"{header}: {entry.text.strip()}", entry.at), spare.OTHER_PLACE
        yield from ((Prose(line.text.partition("\n")[0], line.at), spare.STATEMENT) for line in self._stranded())
        yield from ((Prose(query.sql, self._used[0].at), spare.NO_TRANSACTION) for query in self._idle_settings())

    def _idle_settings(self) -> Iterator[Source]:
        """PostgreSQL only warns of these, and runs the next statement without them."""
        if "local" in self._sql and not self._case.options.rollback and not re.search(_BEGINS, self._sql):
            for query in self._queries():
                on_postgres = self._given.places.dialect(query.connection) == "postgresql"
                if on_postgres and re.match(r"(?i)set\s+local\s", query.sql):
                    yield query

    def _objection(self, line: Prose) -> str:
        case, given, text = self._case, self._given, line.text
        aside = given.in_procedure(line) and not any(each.at == line.at for each in self._used)
        of_the_feed = {each.label for each in self._used} == {Label.TARGET} and re.match(r"(?i)source \w+", text)
        if not of_the_feed and self._is_elsewhere(line, given.prose, aside):
            return spare.ELSEWHERE
        if aside:  # Procedure tells a person how the check in another cell is done.
            return spare.STATEMENT if self._is_lost_statement(text) else ""
        if spare.is_mistyped_sql(text) or sql.is_statement(re.sub(_THEN, "", text), line.leads_in):
            return spare.STATEMENT
        if re.search(r"(?i)\b(?:not|never|don.t) (?:run|execute)\b.*:$", text):
            return spare.STATEMENT
        condition = spare.narrowing(text)
        if self._is_strict(line):
            return spare.NARROWS if condition or spare.narrows_in_words(text) else spare.UNKNOWN
        label, value = spare.label_of(text)
        if label.endswith(("key", "keys")) and any(isinstance(each, Unique | SidesMatch) for each in case.expected):
            return spare.UNKNOWN
        if case.job and not given.in_procedure(line) and not self._sql:
            dated = value and re.search(r"\b(?:date|day|period|month|batch|mode)$", label)
            condition = condition or (text if dated or spare.narrows_in_words(text) else "")
        return spare.NARROWS if condition and not self._is_said(condition) else ""

    def _is_strict(self, line: Prose) -> bool:
        """Beside a table, a file or a comparison any line may be part of the check, as it cannot be beside SQL."""
        subject, text, labels = self._case.subject, line.text, {each.label for each in self._used}
        if not isinstance(subject, Data | Comparison | Trace) or Label.SQL in labels or self._given.in_procedure(line):
            return False
        if re.fullmatch(
            r"(?i)(?:\(?(?:opened |open |stored )?(?:in|on) )?(?:the )*the\W*", spare.without_products(text)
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
            return not spare.narrowing(text)
        label, value = spare.label_of(text)
        is_label = bool(label and value) and label.count(" ") < 3
        unique = any(isinstance(each, Unique) for each in self._case.expected) and re.search(r"(?i)\bkeys?\b", text)
        narrows = spare.narrowing(text) or spare.narrows_in_words(text) or re.search(_SOME_ROWS, text) or unique
        return text.count(" ") > 1 and not is_label and not narrows

    def _is_said(self, condition: str) -> bool:
        """Whether it only repeats what the SQL, the job's parameters or Expected have."""
        row = self._given.row
        said = f"{self._sql} {self._case.job or ''} {row.text(Field.EXPECTED)} {row.text(Field.TOLERANCE)}"
        return set(re.findall(r"\w+", condition.lower())) <= set(re.findall(r"\w+", said.lower()))

    def _is_elsewhere(self, line: Prose, cell: Sequence[Prose], aside: bool = False) -> bool:
        if place := spare.labelled_place(line.text):
            return not self._is_here(place) and not spare.has_no_value(line.text)
        places = spare.places_in(line.text, self._known)
        if not places:
            return False
        others = [each.text for each in cell if each.at == line.at]
        if aside:  # "Count on source, then run it on target" names the row's own connection too.
            words = set(re.findall(r"[\w-]+", " ".join(others).lower()))
            named_here = any(map(self._is_here, words & self._known))
            return bool(self._connections and self._known.intersection(places)) and not named_here
        if not all(map(self._is_here, places)):
            return True
        # A heading is read for the first query below it alone.
        named = {name for text in others for name in spare.places_in(text, self._known)}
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
            dialect = settings.dialect(name)
            names |= {parts[0], parts[-1], parts[-1].partition(".")[0], dialect, *_PRODUCTS.get(dialect, ())}
        return place in names or bool(re.search(rf"(?<!\w){re.escape(place)}\W?\.", self._sql))

    def _is_lost_statement(self, text: str) -> bool:
        first = text.partition("\n")[0].strip()
        as_code = not first[:3].istitle() or first.endswith(";")
        return bool(self._sql) and as_code and sql.sets_the_scene(first) and first.lower().strip(";") not in self._sql

    def _stranded(self) -> Iterator[Line]:
        """USE, SET and the like that would not run before the statements below them, or not on their connection."""
        given = self._given
        fixtures = [*given.all(Label.SETUP), *given.all(Label.LOAD)]
        for line in given.all(Label.SQL):
            if line not in self._used:
                if self._is_lost_statement(line.text):
                    yield line
            elif sql.sets_the_scene(line.text.partition("\n")[0]):
                cell = next(entry.text for entry in given.row.entries.values() if entry.at == line.at)
                late = any(each.at == line.at and cell.find(each.typed) > cell.find(line.typed) for each in fixtures)
                if late or (not line.connection and len({side.connection for side in self._queries()}) > 1):
                    yield line

    def _queries(self) -> list[Source]:
        return [side for side in self._case.sides if side.sql]
