"""What a row runs, as a check sees it when it settles what a line means."""

from collections.abc import Callable
from typing import Protocol

from msgspec import Struct

from xltest import sql
from xltest.model.cases import Case, Data, Subject
from xltest.model.sheets import Suite
from xltest.settings.jobs import Job
from xltest.settings.settings import Settings
from xltest.sql.dialects import PLAIN, Dialect


class Surroundings(Protocol):
    """What a line can name outside its row."""

    suite: Suite
    settings: Settings

    @property
    def stage_names(self) -> list[str]: ...


class RowInput(Struct, frozen=True):
    """A cell with several statements has one for each."""

    case: Case
    around: Surroundings
    table_connection: Callable[[str], str]  # Where a table is looked for, given the connection that is preferred.
    query: str = ""
    dialect: Dialect = PLAIN
    writes: bool = False

    @property
    def subject(self) -> Subject:
        assert self.case.subject is not None
        return self.case.subject

    @property
    def job(self) -> Job | None:
        return self.around.settings.jobs[self.case.job.name] if self.case.job else None

    @property
    def has_rows(self) -> bool:
        return bool(self.query) or isinstance(self.subject, Data)

    @property
    def reads(self) -> bool:
        return self.has_rows and not self.writes

    @property
    def shape(self) -> sql.Shape | None:
        return sql.shape(self.query, self.dialect)

    @property
    def only_counts(self) -> bool:
        return "count" in self.query.lower() and (shape := self.shape) is not None and shape.count_only

    def is_table(self, name: str) -> bool:
        return isinstance(self.subject, Data) and self.subject.side.table.casefold() == name.casefold()

    def unqualified(self, column: str) -> str:
        """The id of `orders.id`, on the table orders."""
        table, _, name = column.rpartition(".")
        return name if table and self.is_table(table) else column
