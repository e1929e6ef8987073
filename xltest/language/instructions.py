"""Gather a row's labelled lines from its cells, and work out which connection each one uses."""

import re
from collections.abc import Mapping

from xltest import sql
from xltest.language.faults import Fault, Placed, Reading, is_blank, problem, require_value
from xltest.language.labels import Label, Line, labelled_lines, starts_with_label
from xltest.language.names import bare_name, is_file_name, table_name
from xltest.language.sides import Places
from xltest.model.problems import CannotCheck, Problem
from xltest.model.sheets import CaseRow, Entry, Field, Stored

_COLUMNS = {
    Field.CONNECTION: Label.CONNECTION,
    Field.SOURCE_CONNECTION: Label.SOURCE_CONNECTION,
    Field.TARGET_CONNECTION: Label.TARGET_CONNECTION,
    Field.SOURCE_QUERY: Label.SOURCE,
    Field.TARGET_QUERY: Label.TARGET,
    Field.KEY: Label.KEY,
    Field.DEPENDS_ON: Label.DEPENDS_ON,
}
_TEXTS = (Field.QUERY, Field.INPUT, Field.PROCEDURE)
_CONNECTIONS = frozenset({Label.CONNECTION, Label.SOURCE_CONNECTION, Label.TARGET_CONNECTION})
_OWN_CONNECTION = {Label.SOURCE: Label.SOURCE_CONNECTION, Label.TARGET: Label.TARGET_CONNECTION}
LOAD = r"(?i)(.*\S)\s+into\s+(?:table )?(\S.*)"


class Instructions:
    """A row's lines, by label. Those of a query column come first, then Input's, then Procedure's."""

    def __init__(self, row: CaseRow, places: Places, inherited: Mapping[Label, Line], problems: list[Problem]) -> None:
        self.row, self.places, self.problems = row, places, problems
        self.connections = dict(inherited)
        self.implied: dict[Label, Line] = {}
        self.broken = False  # A cell could not be read, so the row is an Error even if nothing was found to run.
        self.lines: dict[Label, list[Line]] = {}
        self._gather()
        if not _CONNECTIONS.isdisjoint(self.lines):
            dialects = self._dialects()
            self.connections |= {label: self.lines[label][0] for label in _CONNECTIONS if label in self.lines}
            # Where SQL ends depends on its dialect, and the line that settles that may come after it.
            if self._dialects() != dialects:
                self.lines = {}
                self._gather()
        # Fixtures and later steps go where `SQL (crm):` went, unless a Connection says otherwise.
        if (first := next(iter(self.all(Label.SQL) or self.all(Label.TABLE)), None)) and first.connection:
            self.implied = {Label.SQL: Line(Label.CONNECTION, first.connection, first.at, first.typed)}

    def reading(self, line: Line) -> Reading:
        return Reading(self.problems, line.at, line.typed, line.text)

    def all(self, label: Label) -> list[Line]:
        return self.lines.get(label, [])

    def one(self, label: Label) -> Line | None:
        """The line, from the first cell that has one. A cell may not have two that differ."""
        first, *others = self.all(label) or [None]
        for other in others:
            assert first
            if (other.at == first.at or label in _CONNECTIONS) and other.text.casefold() != first.text.casefold():
                with self.reading(other):
                    raise Fault(f"The row has a second {label}: line.", "Keep one, or give each a step of its own.")
        return first

    def connection(self, label: Label, named: str = "") -> str:
        """The connection of a line with this label: its own, else its side's, else the row's, else the usual one."""
        source = label is Label.SOURCE
        if named or not self.connections:
            return self.places.connection(named, source)
        order = (
            _OWN_CONNECTION.get(label, Label.CONNECTION),
            Label.CONNECTION,
            Label.CONNECTION if source else Label.SQL,
        )
        line = next(filter(None, map(self.connections.get, order)), None)
        if line is None:
            return self.places.connection("", source)
        try:
            return self.places.connection(bare_name(line.text.removesuffix(".")))
        except CannotCheck as error:
            raise Placed(problem(line.at, line.typed, Fault(str(error)), line.text)) from None

    def _dialect(self, label: Label, named: str) -> str:
        try:
            return self.places.dialect(self.connection(label, named))
        except CannotCheck:
            return ""

    def _dialects(self) -> list[str]:
        return [self._dialect(label, "") for label in (Label.SQL, Label.SOURCE, Label.TARGET)]

    def _gather(self) -> None:
        entries = self.row.entries
        for field in (*filter(_COLUMNS.__contains__, entries), *filter(entries.__contains__, _TEXTS)):
            entry = entries[field]
            with Reading(self.problems, entry.at, entry.text):
                if entry.stored is not Stored.TEXT:
                    require_value(entry)
                if not is_blank(entry.text):
                    self._add(field, entry)
                continue
            self.broken = self.broken or field in _TEXTS or field in (Field.SOURCE_QUERY, Field.TARGET_QUERY)

    def _add(self, field: Field, entry: Entry) -> None:
        text = entry.text.strip()
        if label := _COLUMNS.get(field):
            is_sql = label in _OWN_CONNECTION and not (is_file_name(text) or (" " not in text and table_name(text)))
            lines = [Line(label, text, entry.at, text, is_sql=is_sql)]
        elif field is Field.QUERY and not starts_with_label(text):
            lines = [Line(Label.SQL, text, entry.at, text, is_sql=True)]
        else:
            lines = list(labelled_lines(text, entry.at, self._dialect, trusted=field is not Field.PROCEDURE))
        for line in lines:
            if field is Field.PROCEDURE and not self._is_instruction(line):
                continue
            if line.misspelt:
                self.broken = self.broken or field is not Field.PROCEDURE
                with self.reading(line):
                    raise Fault(
                        f"There is no label '{line.misspelt}:'.", f"Did you mean '{line.label}:'?", line.misspelt
                    )
            elif not is_blank(line.text) and (line.text.lower() != "none" or line.label in _CONNECTIONS):
                self.lines.setdefault(line.label, []).append(line)

    def _is_instruction(self, line: Line) -> bool:
        """Procedure is written for people, so `Run: the workflow` or `Setup: log in` is prose there."""
        text = line.text
        match line.label:
            case Label.RUN:
                return bool(text) and text.split()[0].casefold() in map(str.casefold, self.places.settings.jobs)
            case Label.SETUP | Label.TEARDOWN:
                return is_statement(text)
            case Label.LOAD:
                return is_load(text)
            case Label.TABLE:
                return bool(table_name(text))
            case Label.FILE:
                return is_file_name(text)
            case Label.TRACE:
                return "=" in text and self.places.suite.sheet("Stages") is not None
            case Label.KEY | Label.IGNORE | Label.FOR_EACH | Label.SAVE_AS | Label.RUNTIME_OF | Label.DEPENDS_ON:
                return " " not in text.replace(", ", ",")
        return True


def is_statement(text: str) -> bool:
    return text.lower().endswith(".sql") or sql.is_sql(text)


def is_load(text: str) -> bool:
    found = re.fullmatch(LOAD, text[:1000])
    return bool(found and (is_file_name(found[1]) or re.match(r"(?i)(?:sheet|file) *:", found[1])))
