"""What a line of Expected can mean."""

from __future__ import annotations

from datetime import timedelta
from enum import Enum, auto
from typing import TYPE_CHECKING

from msgspec import Struct

from xltest.model.predicates import Contains, Operand, Predicate
from xltest.model.problems import Constraint

if TYPE_CHECKING:
    from xltest.sources.db_table import TableName
    from xltest.sources.source import Source


class Condition(Struct, frozen=True, kw_only=True):
    """One line of Expected. What it means for the row's subject is already settled."""

    line: str = ""


class Value(Condition, frozen=True):
    """About a result's single value."""

    predicate: Predicate
    suggestion: str = ""  # For unquoted text that turns out to be prose: a phrase that would automate it.


class RowCount(Condition, frozen=True):
    predicate: Predicate
    counted: bool = False  # The query's only output is a COUNT, and the line speaks of that.


class EveryValue(Condition, frozen=True):
    column: str | None  # None is every column, as in `No nulls`.
    predicate: Predicate


class Unique(Condition, frozen=True):
    columns: tuple[str, ...]  # None at all is the whole row, as in `No duplicates`.


class ExistsIn(Condition, frozen=True):
    column: str
    table: TableName
    other: str


class Latest(Condition, frozen=True):
    column: str
    within: timedelta


class ValuesFrom(Condition, frozen=True):
    """Each whole number from `low` to `high` once, and nothing else."""

    column: str  # Empty for the result's only column.
    low: Operand
    high: Operand


class HasColumns(Condition, frozen=True):
    names: tuple[str, ...]


class ExactRows(Condition, frozen=True):
    golden: Source


class Agreement(Enum):
    ROWS = auto()
    COUNTS = auto()
    SOURCE_IN_TARGET = auto()
    COLUMNS = auto()


class SidesMatch(Condition, frozen=True):
    agreement: Agreement


class Changes(Condition, frozen=True):
    """Before and after a job. `difference` is about after minus before, and None is `Unchanged`."""

    difference: Predicate | None
    decrease: bool = False  # About before minus after instead.


class Succeeds(Condition, frozen=True):
    pass


class Fails(Condition, frozen=True):
    cause: Constraint | None = None


class ExitsWith(Condition, frozen=True):
    predicate: Predicate


class Says(Condition, frozen=True):
    """About a job's output, or the error that a statement met."""

    predicate: Contains
    error: bool = False  # The tester wrote `Error contains`, so expects a failure.


class Figure(Condition, frozen=True):
    name: str
    predicate: Predicate


class Exists(Condition, frozen=True):
    negated: bool = False


class Takes(Condition, frozen=True):
    """About how long the row's job or query took. The operands are durations."""

    predicate: Predicate


class Reaches(Condition, frozen=True):
    stage: str


class DroppedAt(Condition, frozen=True):
    stage: str


class ForReview(Condition, frozen=True):
    """A line that a person must judge: blank, prose, ambiguous, or one that would prove nothing here."""

    why: str = ""
    suggestion: str = ""  # A phrase that would automate it.
    unless_value: str = ""  # It holds after all if the result's single value is exactly this text.


ColumnRule = EveryValue | Unique | ExistsIn | Latest | ValuesFrom
Expectation = (
    Value
    | RowCount
    | ColumnRule
    | HasColumns
    | ExactRows
    | SidesMatch
    | Changes
    | Succeeds
    | Fails
    | ExitsWith
    | Says
    | Figure
    | Exists
    | Takes
    | Reaches
    | DroppedAt
    | ForReview
)
