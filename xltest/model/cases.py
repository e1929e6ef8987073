"""A row of the case table, understood."""

from __future__ import annotations

from decimal import Decimal
from enum import Enum, auto
from typing import TYPE_CHECKING

from msgspec import Struct

from xltest.model.options import Options
from xltest.model.problems import Problem
from xltest.model.sheets import CaseRow

if TYPE_CHECKING:
    from xltest.checks.check import Check
    from xltest.sources.db_table import TableName
    from xltest.sources.query import Query
    from xltest.sources.source import Source


class Statements(Struct, frozen=True):
    """The SQL in a cell. Each query must meet Expected."""

    queries: tuple[Query, ...]
    unjudged: frozenset[int] = frozenset()  # Positions of those that only have to run, as an INSERT before a SELECT.


class Data(Struct, frozen=True):
    side: Source


class Comparison(Struct, frozen=True):
    source: Source
    target: Source


class JobAlone(Struct, frozen=True):
    """Expected is about the case's job itself."""


class RuntimeOf(Struct, frozen=True):
    case_id: str


class Trace(Struct, frozen=True):
    condition: str


Subject = Statements | Data | Comparison | JobAlone | RuntimeOf | Trace


class JobCall(Struct, frozen=True):
    name: str
    parameters: tuple[tuple[str, str], ...] = ()


class Load(Struct, frozen=True):
    data: Source
    into: TableName


class Unit(Enum):
    AMOUNT = auto()
    PERCENT = auto()  # 10% has the amount 10.
    SECONDS = auto()


class Allowance(Struct, frozen=True):
    text: str
    amount: Decimal
    unit: Unit = Unit.AMOUNT
    above: bool = True
    below: bool = True


class Tolerance(Struct, frozen=True):
    plain: tuple[Allowance, ...] = ()  # At most one time, and one amount or percentage.
    columns: tuple[tuple[str, Allowance], ...] = ()
    rows: Allowance | None = None  # How many rows may offend.


class Pairing(Struct, frozen=True):
    """The `Key:`, `Ignore:` and `Map:` lines."""

    key: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    map: tuple[tuple[str, str], ...] = ()  # Source column, target column.


class Case(Struct, frozen=True):
    row: CaseRow
    subject: Subject | None = None  # None on a manual row.
    expected: tuple[Check, ...] = ()
    may_be_empty: bool = False
    tolerance: Tolerance = Tolerance()
    options: Options = Options()
    pairing: Pairing = Pairing()
    job: JobCall | None = None
    setup: tuple[Query, ...] = ()
    loads: tuple[Load, ...] = ()
    teardown: tuple[Query, ...] = ()
    for_each: str = ""
    save_as: str = ""
    depends_on: tuple[str, ...] = ()  # Full IDs of earlier rows, with those that `subject` and variables need.
    reads_results: tuple[tuple[str, str], ...] = ()  # Name in its `local` SQL, and full ID, of earlier rows.
    variables: tuple[str, ...] = ()  # The keys of those that must be filled in before it runs.
    mentions: tuple[str, ...] = ()  # The key of every `${name}` in its cells and SQL, on a manual row too.
    sql_files: tuple[str, ...] = ()  # Those that its queries came from.
    writes: bool = False  # It has a fixture, or a statement that writes.
    timeout: float | None = None
    tags: tuple[str, ...] = ()
    skipped: bool = False
    problems: tuple[Problem, ...] = ()  # With any, the verdict is Error and nothing runs.
    unused: tuple[Problem, ...] = ()  # What the tester wrote, could matter and was not used. With any, it cannot pass.

    @property
    def id(self) -> str:
        return self.row.id

    @property
    def sides(self) -> tuple[Source, ...]:
        """Whatever its subject reads or runs."""
        subject = self.subject
        if isinstance(subject, Statements):
            return subject.queries
        if isinstance(subject, Comparison):
            return (subject.source, subject.target)
        return (subject.side,) if isinstance(subject, Data) else ()

    @property
    def every_side(self) -> list[Source]:
        """With its fixtures, and what Expected compares with."""
        loads = [side for load in self.loads for side in (load.data, load.into)]
        others = [check.other_source for check in self.expected if check.other_source]
        return [*self.setup, *loads, *self.sides, *others, *self.teardown]

    @property
    def queries(self) -> list[Source]:
        """Its subject's, and then its fixtures'."""
        return [side for side in (*self.sides, *self.setup, *self.teardown) if side.sql]

    @property
    def sheets(self) -> list[str]:
        """Those that it reads whole. Here and in `files`, a name may hold variables."""
        own = [self.for_each, "Stages" if isinstance(self.subject, Trace) else ""]
        return [*filter(None, own), *(name for side in self.every_side for name in side.sheets())]

    @property
    def files(self) -> list[str]:
        """Those that it may read. Any parameter of its job may name one."""
        parameters = [value for _, value in self.job.parameters] if self.job else []
        return [*self.sql_files, *parameters, *(name for side in self.every_side for name in side.files())]

    @property
    def judged(self) -> list[Source]:
        """The sides that must meet Expected."""
        unjudged = self.subject.unjudged if isinstance(self.subject, Statements) else ()
        return [side for position, side in enumerate(self.sides) if position not in unjudged]

    @property
    def has_one_result(self) -> bool:
        """Whether a later row could read it, or a value be saved from it."""
        return len(self.judged) == 1 and not self.for_each

    @property
    def automated(self) -> bool:
        return self.subject is not None or bool(self.problems)


class Stage(Struct, frozen=True):
    """A row of the Stages sheet."""

    name: str
    side: Source
    map: tuple[tuple[str, str], ...] = ()  # A column's name in the stage before, and its name here.
    options: Options = Options()
