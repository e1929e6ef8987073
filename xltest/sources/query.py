"""A SQL statement on a connection."""

import re
from collections.abc import Callable, Sequence

from xltest import sql
from xltest.databases.duckdb import DuckDB
from xltest.grammar.operands import without_quotes
from xltest.model import LOCAL
from xltest.model.observations import Executed
from xltest.model.problems import CannotCheck
from xltest.model.table import Table
from xltest.settings import Settings
from xltest.sources.source import Names, Request, Source, Variables


class Query(Source, frozen=True):
    """One statement, with reusable queries spliced in."""

    labels = ("sql", "query")

    sql: str
    connection: str

    @classmethod
    def recognises(cls, text: str, names: Names) -> bool:
        """After Source: or Target:, less will do than for bare SQL."""
        is_kept = names.names_a_query(text) or without_quotes(text).lower().endswith(".sql")
        return is_kept or bool(re.match(r"(?:select|SELECT)\s", text)) or sql.is_sql(text)

    @classmethod
    def parse(cls, text: str, names: Names, connection: Callable[[], str]) -> "Query":
        return names.one_query(text, connection())

    def fill(self, variables: Variables) -> "Query":
        return Query(sql.fill(self.sql, variables.value, variables.settings.dialect(self.connection)), self.connection)

    def describe(self) -> str:
        text = " ".join(self.sql.split())
        return f"`{text if len(text) <= 60 else f'{text[:59]}…'}` on {self.connection}"

    def run(self, request: Request) -> Table | Executed:
        if self.connection == LOCAL:
            return request.reader.sources.local.fetch(self.sql, request)
        return request.reader.session(self.connection).run(self.sql, request.space, whole=request.whole)

    def read(self, request: Request) -> Table:
        if isinstance(rows := self.run(request), Executed):
            raise CannotCheck("A query is needed here, but this statement returns no result.")
        return rows

    def verify(self, request: Request) -> None:
        request.reader.session(self.connection).verify(self.sql, request.space)

    def same_as(self, other: Source, settings: Settings) -> bool:
        if not other.connection:
            return False
        databases = [
            (known.url, known.connect_args, known.init_sql) if (known := settings.connections.get(name)) else name
            for name in (self.connection, other.connection)
        ]
        theirs = other.sql or f"select * from {other.table}"
        return databases[0] == databases[1] and sql.same_query(self.sql, theirs, settings.dialect(self.connection))

    def writes(self, settings: Settings) -> bool:
        return sql.writes(self.sql, settings.dialect(self.connection))

    def files(self) -> Sequence[str]:
        return [*sql.table_names(self.sql, DuckDB.dialect)] if self.connection == LOCAL else ()
