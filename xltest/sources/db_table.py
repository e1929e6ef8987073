"""A table or view in a database."""

from collections.abc import Callable

from xltest.grammar.names import table_name
from xltest.model.faults import Fault
from xltest.model.problems import CannotCheck
from xltest.model.table import Table
from xltest.settings import Settings
from xltest.sources.query import Query
from xltest.sources.source import Names, Request, Source, Variables


class TableName(Source, frozen=True):
    labels = ("table",)

    table: str  # As typed: orders, dbo.orders, [Order Lines].
    connection: str

    @classmethod
    def recognises(cls, text: str, names: Names) -> bool:
        return bool(table_name(text))

    @classmethod
    def parse(cls, text: str, names: Names, connection: Callable[[], str]) -> "TableName":
        return cls.named(text, connection())

    @classmethod
    def named(cls, text: str, connection: str) -> "TableName":
        if name := table_name(text):
            return cls(name, connection)
        raise Fault(f"'{text[:60]}' is not the name of one table.", "Put a name with spaces in [brackets].")

    def fill(self, variables: Variables) -> "TableName":
        name = variables.fill(self.table)
        if name != self.table and table_name(name) != name:
            hint = "Put a name with spaces in [brackets]."
            raise CannotCheck(f"{self.table} does not give the name of one table. {hint}")
        return TableName(name, self.connection)

    def describe(self) -> str:
        return f"the table {self.table} on {self.connection}"

    def read(self, request: Request) -> Table:
        return request.reader.session(self.connection).table(self.table, request.space, whole=request.whole)

    def verify(self, request: Request) -> None:
        session = request.reader.session(self.connection)
        session.verify(session.table_sql(self.table, request.space), request.space)

    def same_as(self, other: Source, settings: Settings) -> bool:
        return Query(f"select * from {self.table}", self.connection).same_as(other, settings)
