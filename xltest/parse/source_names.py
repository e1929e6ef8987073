"""Read what a line names: queries, a table, a file, a sheet or a typed table."""

import re
from collections.abc import Callable
from datetime import date
from functools import cached_property
from posixpath import normpath

from xltest import sql
from xltest.grammar.names import is_file_name, table_name
from xltest.grammar.operands import without_quotes
from xltest.model.faults import Fault
from xltest.model.problems import CannotCheck, did_you_mean
from xltest.model.sheets import Suite
from xltest.model.sides import LOCAL, FileName, Query, SheetName, Source, TableName, TypedTable
from xltest.model.variables import VARIABLE, variable_key, variable_keys
from xltest.parse.label_names import is_slip
from xltest.parse.labels import starts_like_sql
from xltest.parse.stage_sheet import stage_rows
from xltest.parse.typed_tables import read_typed_table
from xltest.parse.variables import NamedCells, Variables
from xltest.settings import Settings

_LABELLED_SIDE = r"(?i)\A(sheet|file|table|sql|query) *:(?!:)\s*(?=\S)"
_KINDS = {"sheet": SheetName, "file": FileName, "table": TableName, "sql": Query, "query": Query}


class Places:
    """Everything outside a row that its lines can name."""

    def __init__(self, suite: Suite, settings: Settings, read_sql: Callable[[str], str]) -> None:
        self.suite, self.settings, self._read_sql = suite, settings, read_sql
        self.variables = Variables(suite, settings, date.today())
        self._queries = NamedCells(suite, "Queries", ("sql", "query"))
        self._connections: dict[tuple[str, bool], str] = {}
        self._columns: dict[str, list[str]] = {}
        self._dialects: dict[str, str] = {}

    def connection(self, named: str, source: bool = False) -> str:
        if (named, source) not in self._connections:
            self._connections[named, source] = self.settings.connection_name(self.variables.fill(named), source=source)
        return self._connections[named, source]

    def dialect(self, connection: str) -> str:
        if connection not in self._dialects:
            self._dialects[connection] = self.settings.dialect(connection)
        return self._dialects[connection]

    @cached_property
    def stage_names(self) -> list[str]:
        return [row["stage"].text.strip() for row in stage_rows(self.suite) if "stage" in row]

    def is_query(self, key: str) -> bool:
        return key in self._queries.names()

    def columns_of(self, name: str) -> list[str]:
        if name not in self._columns:
            sheet = self.suite.sheet(name)
            self._columns[name] = [variable_key(column) for column in sheet.table()[0]] if sheet else []
        return self._columns[name]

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
        return self._read_sql(self.variables.fill(path)) if is_file else text

    def _spliced(self, statement: str, dialect: str) -> str:
        if "${" not in statement or not self._queries.names():
            return statement
        queries: dict[str, str] = {}
        waiting = variable_keys(statement)
        while waiting:
            name = waiting.pop()
            if name not in queries and (text := self._queries.text(name)):
                queries[name] = sql.mend(text if text.startswith("${") else self._sql_text(text), dialect)
                waiting += variable_keys(queries[name])
        return sql.splice(statement, queries, dialect) if queries else statement

    def kind_of_side(self, text: str, is_sql: bool = False) -> type | None:
        """None for prose."""
        if labelled := re.match(_LABELLED_SIDE, text):
            return _KINDS[labelled[1].lower()]
        reusable = (name := VARIABLE.fullmatch(text)) and self.is_query(variable_key(name[1]))
        if is_sql or reusable or without_quotes(text).lower().endswith(".sql") or _is_query(text):
            return Query
        if "|" in text and "\n" in text:
            return TypedTable
        if is_file_name(without_quotes(self._filled_if_known(text))):
            return FileName
        return TableName if table_name(text) else None

    def side(self, text: str, connection: Callable[[], str], is_sql: bool = False) -> Source:
        """A file needs no connection, so it is asked for only when needed."""
        kind = self.kind_of_side(text, is_sql)
        text = re.sub(_LABELLED_SIDE, "", text)
        if kind is SheetName:
            return self.sheet(text)
        if kind is FileName:
            return FileName(without_quotes(text))
        if kind is TypedTable:
            return read_typed_table(text.split("\n"))
        if kind is not Query:
            return self.table(text, connection())
        query, *others = self.queries(text, connection())
        if others:
            raise Fault("A side is one query, and this is several.", "Move the others to Setup: or to another row.")
        if self.vet_statement(query) and not re.match(r"(?i)call|exec", query.sql):
            raise Fault("A side is a query that only reads.", "Check its spelling, or move it to Setup:.")
        return query

    def writes(self, query: Query) -> bool:
        return sql.writes(query.sql, self.dialect(query.connection))

    def vet_statement(self, query: Query) -> bool:
        """Whether it writes, which its connection must then allow."""
        if not self.writes(query):
            return False
        start = "".join(query.sql.split(maxsplit=1)[:1])[:40]
        if start.lower() != "select" and is_slip(start.lower(), "select"):
            raise Fault(f"'{start}' does not start an SQL statement.", "Did you mean SELECT?", start)
        doing = "This is more than a query" if starts_like_sql(query.sql) else f"'{start}' starts no query"
        if start.lower() in ("use", "set"):
            doing = f"{start.upper()} is more than a query (it can go in the connection's init_sql instead)"
        self.require_writable(query.connection, doing)
        return True

    def _filled_if_known(self, text: str) -> str:
        try:
            return self.variables.fill(text)
        except CannotCheck:
            return text

    def table(self, text: str, connection: str) -> TableName:
        if name := table_name(text):
            return TableName(name, connection)
        raise Fault(f"'{text[:60]}' is not the name of one table.", "Put a name with spaces in [brackets].")

    def sheet(self, text: str) -> SheetName:
        name = without_quotes(text)
        known = {each.strip().casefold(): each for each in self.suite.sheet_names}
        if found := known.get(name.casefold()) or ("${" in name and name):
            return SheetName(found)
        raise Fault(f"There is no sheet '{name[:60]}'.", did_you_mean(name[:60], self.suite.sheet_names), name)

    def require_writable(self, connection: str, doing: str) -> None:
        if connection == LOCAL:
            hint = "To read a file, name it in quotes, as in from 'in/orders.csv'. To write, name another connection."
            raise Fault(f"'{LOCAL}' runs queries that only read, with no function that opens files.", hint)
        if not self.settings.connections[connection].writable:
            hint = self.settings.leave_to_write(connection)
            raise Fault(f"{doing}, and the connection '{connection}' is read-only.", hint)


def _is_query(text: str) -> bool:
    """After Source: or Target:, less will do than for bare SQL."""
    return bool(re.match(r"(?:select|SELECT)\s", text)) or sql.is_sql(text)


def require_two_things(source: Source, target: Source, settings: Settings) -> None:
    """Anything matches itself, so that would prove nothing."""
    if isinstance(source, Query | TableName) and isinstance(target, Query | TableName):
        first, second = (settings.connections.get(side.connection) for side in (source, target))
        same = source.connection == target.connection or bool(
            first
            and second
            and (first.url, first.connect_args, first.init_sql) == (second.url, second.connect_args, second.init_sql)
        )
        texts = [side.sql if isinstance(side, Query) else f"select * from {side.name}" for side in (source, target)]
        same = same and sql.same_query(texts[0], texts[1], settings.dialect(source.connection))
    elif isinstance(source, FileName) and isinstance(target, FileName):
        same = len({normpath(side.pattern.replace("\\", "/")) for side in (source, target)}) == 1
    else:
        same = source == target
    if same:
        hint = "Name each side's connection, as in Source (crm): and Target (dwh):, or check the names."
        raise Fault("Both sides are the same thing, so they would always match.", hint)
