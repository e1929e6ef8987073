"""Read what a line names: queries, a table, a file, a sheet or a typed table."""

import re
from collections.abc import Callable
from datetime import date
from functools import cache, cached_property

from xltest import sql
from xltest.grammar.operands import without_quotes
from xltest.model import LOCAL
from xltest.model.faults import Fault
from xltest.model.problems import CannotCheck
from xltest.model.sheets import Suite
from xltest.model.variables import VARIABLE, variable_key, variable_keys
from xltest.parse.cell_lines import starts_like_sql
from xltest.parse.earlier_rows import EarlierRows
from xltest.parse.labels import is_typo
from xltest.parse.stage_sheet import stage_rows
from xltest.parse.variables import NamedCells, Variables
from xltest.settings import Settings
from xltest.sources import KINDS
from xltest.sources.db_table import TableName
from xltest.sources.query import Query
from xltest.sources.source import Source
from xltest.sql.dialects import Dialect
from xltest.table.find_header import named_columns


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
        statements = sql.split(sql.mend(self._sql_text(text), dialect), dialect)
        if not statements:
            raise Fault("There is no SQL statement here.", "Is it all a comment?")
        return tuple(Query(self._spliced(statement, dialect), connection) for statement in statements)

    def _sql_text(self, text: str) -> str:
        if "${" in text and (name := VARIABLE.fullmatch(text.removesuffix(";"))):
            text = self._queries.text(variable_key(name[1])) or text
        path = without_quotes(text.strip())
        is_file = (
            path[-4:].lower() == ".sql" and "\n" not in path and not re.match(r"(?i)select\s.*\sfrom\s", path[:300])
        )
        if not is_file:
            return text
        self.sql_files.append(self.variables.fill(path))
        return self._read_sql(self.sql_files[-1])

    def _spliced(self, statement: str, dialect: Dialect) -> str:
        if "${" not in statement or not self._queries.cells:
            return statement
        queries: dict[str, str] = {}
        waiting = variable_keys(statement)
        while waiting:
            name = waiting.pop()
            if name not in queries and (text := self._queries.text(name)):
                queries[name] = sql.mend(text if text.startswith("${") else self._sql_text(text), dialect)
                waiting += variable_keys(queries[name])
        return sql.splice(statement, queries, dialect) if queries else statement

    def names_a_query(self, text: str) -> bool:
        return bool((name := VARIABLE.fullmatch(text)) and self.is_query(variable_key(name[1])))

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

    def writes(self, query: Query) -> bool:
        return sql.writes(query.sql, self.dialect(query.connection))

    def require_allowed(self, query: Query) -> bool:
        """Whether it writes, which its connection must then allow."""
        if not self.writes(query):
            return False
        start = "".join(query.sql.split(maxsplit=1)[:1])[:40]
        if start.lower() != "select" and is_typo(start.lower(), "select"):
            raise Fault(f"'{start}' does not start an SQL statement.", "Did you mean SELECT?", start)
        doing = "This is more than a query" if starts_like_sql(query.sql) else f"'{start}' starts no query"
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
