"""What a row can name outside itself: connections, queries, sources, stages and earlier rows."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import cache, cached_property

from xltest import sql
from xltest.grammar.operands import without_quotes
from xltest.model import LOCAL
from xltest.model.cases import Case
from xltest.model.faults import Fault, is_blank
from xltest.model.problems import CannotCheck, did_you_mean
from xltest.model.sheets import CaseRow, Entry, Field, Suite
from xltest.model.variables import only_variable, variable_key
from xltest.parse.labels import is_typo
from xltest.parse.variable_values import NamedCells, Variables, find_column
from xltest.settings import Settings
from xltest.sources import KINDS
from xltest.sources.db_table import TableName
from xltest.sources.query import Query
from xltest.sources.source import Source
from xltest.table.find_header import named_columns

_HEADERS = {
    "stage": ("stage", "stage_name", "name", "step"),
    "input": ("input", "query", "sql", "table"),
    "connection": ("connection",),
    "map": ("map",),
    "options": ("options",),
}


class Places:
    """Everything outside a row that its lines can name."""

    def __init__(self, suite: Suite, settings: Settings, read_sql: Callable[[str], str]) -> None:
        self.suite, self.settings, self._read_sql = suite, settings, read_sql
        self.variables = Variables(suite, settings, date.today())
        self.earlier = EarlierRows(suite.rows)
        self._queries = NamedCells(suite, "Queries")
        self.sql_files: list[str] = []  # Each that was read, in order.
        # Each row asks for these several times.
        self.connection, self.dialect = cache(self._connection), cache(settings.dialect)
        self.columns_of = cache(self._columns_of)

    def _connection(self, named: str, source: bool = False) -> str:
        return self.settings.connection_name(self.variables.fill(named), source=source)

    @cached_property
    def stage_names(self) -> list[str]:
        return [row["stage"].text.strip() for row in stage_rows(self.suite) if "stage" in row]

    def is_query(self, key: str) -> bool:
        return key in self._queries.cells

    def _columns_of(self, name: str) -> list[str]:
        sheet = self.suite.sheet(name)
        return [variable_key(column) for column in named_columns(sheet)[0]] if sheet else []

    def queries(self, text: str, connection: str) -> tuple[Query, ...]:
        dialect = self.dialect(connection)
        statements = sql.split(sql.clean_up(self._sql_text(text), dialect), dialect)
        if not statements:
            raise Fault("There is no SQL statement here.", "Is it all a comment?")
        return tuple(Query(sql.splice(each, self._kept_query, dialect), connection) for each in statements)

    def _sql_text(self, text: str) -> str:
        if name := only_variable(text.removesuffix(";")):
            text = self._queries.text(variable_key(name)) or text
        path = without_quotes(text.strip())
        if path[-4:].lower() != ".sql" or "\n" in path or re.match(r"(?i)select\s.*\sfrom\s", path[:300]):
            return text
        if (path := self.variables.fill(path)) not in self.sql_files:
            self.sql_files.append(path)
        return self._read_sql(path)

    def _kept_query(self, key: str) -> str | None:
        text = self._queries.text(key)
        return self._sql_text(text) if text and not text.startswith("${") else text

    def names_a_query(self, text: str) -> bool:
        return bool((name := only_variable(text)) and self.is_query(variable_key(name)))

    def kind_of_side(self, text: str, is_sql: bool = False) -> type[Source] | None:
        """None for prose."""
        if kind := _labelled(text)[0]:
            return kind
        return Query if is_sql else next((kind for kind in KINDS if kind.recognises(text, self)), None)

    def side(self, text: str, connection: Callable[[], str], is_sql: bool = False) -> Source:
        return (self.kind_of_side(text, is_sql) or TableName).parse(_labelled(text)[1], self, connection)

    def one_query(self, text: str, connection: str) -> Query:
        query, *others = self.queries(text, connection)
        if others:
            raise Fault("A side is one query, and this is several.", "Move the others to Setup: or to another row.")
        if self.require_allowed(query) and not re.match(r"(?i)call|exec", query.sql):
            raise Fault("A side is a query that only reads.", "Check its spelling, or move it to Setup:.")
        return query

    def require_allowed(self, query: Query) -> bool:
        """Whether it writes, which its connection must then allow."""
        if not sql.writes(query.sql, self.dialect(query.connection)):
            return False
        start = "".join(query.sql.split(maxsplit=1)[:1])[:40]
        if start.lower() != "select" and is_typo(start.lower(), "select"):
            raise Fault(f"'{start}' does not start an SQL statement.", "Did you mean SELECT?", start)
        doing = "This is more than a query" if sql.starts_like_sql(query.sql) else f"'{start}' starts no query"
        if start.lower() in ("use", "set"):
            doing = f"{start.upper()} is more than a query (it can go in the connection's init_sql instead)"
        self.require_writable(query.connection, doing)
        return True

    def filled_if_known(self, text: str) -> str:
        try:
            return self.variables.fill(text)
        except CannotCheck:
            return text

    def require_writable(self, connection: str, doing: str) -> None:
        if connection == LOCAL:
            hint = "To read a file, name it in quotes, as in from 'in/orders.csv'. To write, name another connection."
            raise Fault(f"'{LOCAL}' runs queries that only read, with no function that opens files.", hint)
        if not self.settings.connections[connection].writable:
            hint = self.settings.leave_to_write(connection)
            raise Fault(f"{doing}, and the connection '{connection}' is read-only.", hint)


def _labelled(text: str) -> tuple[type[Source] | None, str]:
    """The kind that a label such as `Sheet:` names, and the text after the label."""
    if label := re.match(r"(\w+) *:(?!:)\s*(?=\S)", text):
        for kind in KINDS:
            if label[1].lower() in kind.labels:
                return kind, text[label.end() :]
    return None, text


class EarlierRows:
    """The rows of a suite, and the cases read from them so far."""

    def __init__(self, rows: Sequence[CaseRow]) -> None:
        self._rows = rows
        self.cases: dict[str, Case] = {}
        self.savers: dict[str, str] = {}  # The latest row to save each variable.

    def add(self, case: Case) -> None:
        self.cases[case.row.id] = case
        if case.save_as:
            self.savers[case.save_as] = case.row.id

    @cached_property
    def _named(self) -> dict[str, list[CaseRow]]:
        named: dict[str, list[CaseRow]] = {}
        for row in self._rows:
            step = f"{row.id}.1" if row.id == row.case else row.id
            for name in (row.case, step):
                named.setdefault(name.casefold(), []).append(row)
        return named

    def _find(self, name: str, row: CaseRow) -> list[str]:
        sheet, _, plain = name.casefold().rpartition("!")
        found = self._named.get(f"{row.sheet}!{name}".casefold()) or self._named.get(name.casefold())
        if not found and sheet:
            found = [each for each in self._named.get(plain, []) if each.sheet.casefold() == sheet.strip("'")]
        return [each.id for each in found or ()]

    def steps(self, name: str, row: CaseRow) -> list[str]:
        """The rows that an ID stands for. A step that names its own case means the steps before it."""
        if not (found := self._find(name, row)):
            near = [each.id for each in self._rows[max(len(self.cases) - 200, 0) : len(self.cases)]]
            raise Fault(f"There is no case '{name[:60]}'.", did_you_mean(name[:60], near), name)
        if earlier := [each for each in found if each in self.cases]:
            return earlier
        if row.id in found:
            raise Fault("A case cannot need itself.", "Name an earlier case.", name)
        raise Fault(f"{name} comes later, and a case can only need an earlier one.", "Move it above this row.", name)

    def listed(self, text: str, row: CaseRow) -> list[str]:
        found = []
        for part in map(str.strip, re.split(r"[,;&\n]|\band\b", text.removesuffix("."))):
            if not is_blank(part) and part.lower() not in ("none", "nil"):
                names = part.split() if not self._find(part, row) and self._find(part.split()[0], row) else [part]
                found += [step for name in names for step in self.steps(name, row)]
        return found

    def timed(self, name: str, row: CaseRow) -> str:
        """Of a case with steps, the one that runs its job."""
        steps = self.steps(name, row)
        for chosen in (
            [each for each in steps if self.cases[each].job],
            [each for each in steps if self.cases[each].automated],
            steps,
        ):
            if len(chosen) == 1:
                return chosen[0]
        raise Fault(f"{name} has several steps.", f"Name the one to time, such as {steps[0]}.1 or {steps[1]}.", name)

    def case_of(self, step: str) -> list[str]:
        """A step, and the automated steps of its case that have been read so far."""
        steps = [row.id for row in self._named[self.cases[step].row.case.casefold()]]
        return [each for each in steps if each == step or (each in self.cases and self.cases[each].automated)]

    def result(self, name: str, row: CaseRow) -> str | None:
        """The row whose result `local` SQL reads under this name, or None if it is no case's ID."""
        if not self._find(name, row):
            return None
        case = self.cases[self.steps(name, row)[0]]
        if case.subject and not case.has_one_result:
            hint = "It must run one query, or name a table or a file."
            raise Fault(f"{name} has no single result to read.", hint, name)
        return case.id

    @cached_property
    def all_savers(self) -> dict[str, str]:
        return {
            variable_key(name): row.id
            for row in self._rows
            for name in re.findall(r"(?i)save ?as *: *(?:\$\{)?(\w+)", row.text(Field.INPUT))
        }


def stage_rows(suite: Suite) -> list[dict[str, Entry]]:
    if (sheet := suite.sheet("Stages")) is None:
        raise CannotCheck("The workbook has no Stages sheet. Add one, with the columns Stage and Input.")
    header, rows = named_columns(sheet)
    columns = {name: at for name, spellings in _HEADERS.items() if (at := find_column(header, spellings)) is not None}
    if not rows or "stage" not in columns or "input" not in columns:
        raise CannotCheck("The Stages sheet needs the columns Stage and Input, and a row for each stage.")
    found = [
        {name: entry for name, at in columns.items() if (entry := row[at]) and not is_blank(entry.text)} for row in rows
    ]
    return [row for row in found if row]
