"""Gather a row's labelled lines from its cells, and work out which connection each one uses."""

import re
from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import TypeVar

from xltest import sql
from xltest.grammar.names import bare_name, table_name
from xltest.grammar.operands import without_quotes
from xltest.model.faults import Fault, Placed, Reading, is_blank, problem, require_value
from xltest.model.problems import CannotCheck, Problem
from xltest.model.sheets import CaseRow, Entry, Field
from xltest.parse.cell_lines import Line, Prose, Scanner, unwrapped
from xltest.parse.labels import FIXTURES, SUBJECTS, Label, starts_with_label
from xltest.parse.places import Places
from xltest.sources.files import is_file_name
from xltest.sql.dialects import PLAIN, Dialect

T = TypeVar("T")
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
_MAY_HOLD_SQL = (*_TEXTS, Field.SOURCE_QUERY, Field.TARGET_QUERY)
_CONNECTIONS = frozenset({Label.CONNECTION, Label.SOURCE_CONNECTION, Label.TARGET_CONNECTION})
OWN_CONNECTION = {Label.SOURCE: Label.SOURCE_CONNECTION, Label.TARGET: Label.TARGET_CONNECTION}


class Run(Enum):
    """What the Run column can say, each with the words for it."""

    YES = "y yes true 1 on run enabled active auto automated ✓ ✔ ja j si sí sim oui да 是 はい"
    NO = "n no false 0 off skip skipped disabled inactive nein non não нет 否 いいえ"
    MANUAL = "manual"


def _read_run_cell(text: str) -> Run:
    for run in Run:
        if text.strip().casefold() in run.value.split():
            return run
    raise Fault(f"'{text[:40]}' is neither yes nor no.", "Write Y, N or Manual.")


class Instructions:
    """A row's lines, by label. Those of a query column come first, then Input's, then Procedure's."""

    def __init__(self, row: CaseRow, places: Places, first: "Instructions | None" = None) -> None:
        """`first` is the case's first step, which settles the connections and the Run cell of the later ones."""
        self.row, self.places, self.first = row, places, first
        self.connections: dict[Label, Line] = dict(first.connections) if first else {}
        self.run: Run = first.run if first else Run.YES
        self.problems: list[Problem] = list(first.run_problems) if first else []
        if Field.RUN in row.entries and self.run is not Run.NO and not self.problems:
            self.run = self.read_cell(Field.RUN, lambda entry: _read_run_cell(entry.text)) or Run.YES
        self.run_problems: tuple[Problem, ...] = tuple(self.problems)  # That cell may have meant no.
        self.broken = False  # A cell could not be read, so the row is an Error even if nothing was found to run.
        self.used: list[Line] = []  # Those that gave the subject, even one that has a problem.
        self.lines: dict[Label, list[Line]] = {}
        self.prose: list[Prose] = []
        self._gather()
        if not _CONNECTIONS.isdisjoint(self.lines):
            dialects = self._dialects()
            self.connections |= {label: self.lines[label][0] for label in _CONNECTIONS if label in self.lines}
            # Where SQL ends depends on its dialect, and the line that settles that may come after it.
            if self._dialects() != dialects:
                self.lines, self.prose = {}, []
                self._gather()

    def follow_subject(self) -> None:
        """From here on, fixtures and later steps go where `SQL (crm):` went, unless a Connection says otherwise."""
        for line in self.all(Label.SQL)[:1] or self.all(Label.TABLE)[:1]:
            if line.connection:
                self.connections[Label.SQL] = Line(Label.CONNECTION, line.connection, line.at, line.typed)

    @property
    def may_have_variables(self) -> bool:
        text = "".join([entry.text for entry in self.row.entries.values()])
        return "$" in text or "{" in text or bool(self.places.sql_files)

    def has_fixtures(self) -> bool:
        return any(self._is_instruction(line) for label in (*FIXTURES, Label.LOAD) for line in self.all(label))

    def in_procedure(self, line: Line | Prose) -> bool:
        entry = self.row.entries.get(Field.PROCEDURE)
        return entry is not None and entry.at == line.at

    def read_cell(self, field: Field, read: Callable[[Entry], T]) -> T | None:
        """None if the cell is blank or has a problem."""
        if entry := self.row.entries.get(field):
            with Reading(self.problems, entry.at, entry.text):
                require_value(entry)
                return read(entry)
        return None

    def reading(self, line: Line) -> Reading:
        return Reading(self.problems, line.at, line.typed, line.text)

    def report(self, line: Line, message: str, hint: str, part: str = "") -> None:
        with self.reading(line):
            raise Fault(message, hint, part)

    def all(self, label: Label) -> list[Line]:
        return self.lines.get(label, [])

    def counted(self) -> list[Line]:
        """The subject's lines, and then those that modify it."""
        return self.used + [line for label, lines in self.lines.items() if label not in SUBJECTS for line in lines]

    def one(self, label: Label) -> Line | None:
        """The line, from the first cell that has one. A cell may not have two that differ."""
        lines = self.all(label)
        for other in lines[1:]:
            if (other.at == lines[0].at or label in _CONNECTIONS) and other.text.casefold() != lines[0].text.casefold():
                self.report(other, f"The row has a second {label}: line.", "Keep one, or give each a step of its own.")
        return lines[0] if lines else None

    def connection(self, label: Label, named: str = "") -> str:
        """The connection of a line with this label: its own, else its side's, else the row's, else the usual one."""
        source = label is Label.SOURCE
        if named or not self.connections:
            return self.places.connection(named, source)
        order = [OWN_CONNECTION.get(label, Label.CONNECTION), Label.CONNECTION, *([] if source else [Label.SQL])]
        if not (line := next(filter(None, map(self.connections.get, order)), None)):
            return self.places.connection("", source)
        try:
            return self.places.connection(bare_name(line.text.removesuffix(".")))
        except CannotCheck as error:
            raise Placed(problem(line.at, line.typed, Fault(str(error)), line.text)) from None

    def connection_of(self, line: Line) -> str:
        return self.connection(line.label, line.connection)

    def _dialect(self, label: Label, named: str) -> Dialect:
        try:
            return self.places.dialect(self.connection(label, named))
        except CannotCheck:
            return PLAIN

    def _dialects(self) -> list[Dialect]:
        return [self._dialect(label, "") for label in (Label.SQL, Label.SOURCE, Label.TARGET)]

    def _gather(self) -> None:
        entries = self.row.entries
        for field in (*filter(_COLUMNS.__contains__, entries), *filter(entries.__contains__, _TEXTS)):
            lines = self.read_cell(field, partial(self._lines_in, field))
            self.broken |= lines is None and field in _MAY_HOLD_SQL
            for line in lines or ():
                if line.label is Label.NOTE or (field is Field.PROCEDURE and not self._is_instruction(line)):
                    continue
                if typo := line.misspelt:
                    self.broken |= field is not Field.PROCEDURE
                    self.report(line, f"There is no label '{typo}:'.", f"Did you mean '{line.label}:'?", typo)
                elif not is_blank(line.text) and (line.text.lower() != "none" or line.label in _CONNECTIONS):
                    self.lines.setdefault(line.label, []).append(line)

    def _lines_in(self, field: Field, entry: Entry) -> list[Line]:
        if is_blank(text := entry.text.strip()):
            return []
        text = unwrapped(text) if field in _MAY_HOLD_SQL else text
        if label := _COLUMNS.get(field):
            is_sql = label in OWN_CONNECTION and not (is_file_name(text) or (" " not in text and table_name(text)))
            return [Line(label, text, entry.at, text, is_sql=is_sql)]
        if field is Field.QUERY and not starts_with_label(text):
            return [Line(Label.SQL, text, entry.at, text, is_sql=True)]
        scanner = Scanner(text, entry.at, self._dialect, field is not Field.PROCEDURE, self.row.text(Field.EXPECTED))
        lines = scanner.lines()
        self.prose += scanner.prose
        return lines

    def _is_instruction(self, line: Line) -> bool:
        """Procedure is written for people, so `Run: the workflow` or `Setup: log in` is prose there."""
        text = line.text
        match line.label:
            case Label.RUN:
                return bool(text.strip()) and text.split()[0].casefold() in map(str.casefold, self.places.settings.jobs)
            case Label.SETUP | Label.TEARDOWN:
                return text.lower().endswith(".sql") or sql.is_sql(text) or sql.is_sql(text.partition("\n")[0])
            case Label.LOAD:
                return bool((parts := split_load(text)) and (parts[0] or is_file_name(without_quotes(parts[1]))))
            case Label.SOURCE | Label.TARGET:
                return line.is_sql or not text.isalpha()
            case Label.TABLE:
                return bool(table_name(text))
            case Label.FILE:
                return is_file_name(text)
            case Label.TRACE:
                return "=" in text and self.places.suite.sheet("Stages") is not None
            case Label.KEY | Label.IGNORE | Label.FOR_EACH | Label.SAVE_AS | Label.RUNTIME_OF | Label.DEPENDS_ON:
                return " " not in text.replace(", ", ",")
        return True


def split_load(text: str) -> tuple[str, str, str] | None:
    """`Sheet: Mock into stg` is ("sheet", "Mock", "stg")."""
    found = re.fullmatch(r"(?i)(?:(sheet|file) *: *)?(.*\S)\s+into\s+(?:table )?(\S.*)", text[:500])
    return ((found[1] or "").lower(), found[2], found[3]) if found and len(text) <= 500 else None
