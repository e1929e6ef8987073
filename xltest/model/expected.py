"""What an Expected cell and a Tolerance cell can mean."""

from datetime import datetime, time, timedelta
from decimal import Decimal
from enum import Enum, StrEnum, auto

from msgspec import Struct

from xltest.model.problems import Constraint
from xltest.model.sides import Source, TableName


class Literal(Struct, frozen=True):
    """A value as the tester typed it. `value` is a string when it is nothing else, and a date is its midnight."""

    text: str  # Without its quotes.
    value: Decimal | datetime | time | timedelta | bool | str
    quoted: bool = False


class Pending(Struct, frozen=True):
    """A value or a sum with `${variables}` in it. It becomes a `Literal` just before its row is judged."""

    text: str
    quoted: bool = False


Operand = Literal | Pending


class Sign(StrEnum):
    EQUAL = "="
    UNEQUAL = "<>"
    LESS = "<"
    AT_MOST = "<="
    MORE = ">"
    AT_LEAST = ">="


class Compare(Struct, frozen=True):
    sign: Sign
    operand: Operand


class Between(Struct, frozen=True):
    low: Operand
    high: Operand


class IsNull(Struct, frozen=True):
    negated: bool = False


class OneOf(Struct, frozen=True):
    operands: tuple[Operand, ...]
    negated: bool = False


class Contains(Struct, frozen=True):
    operand: Operand
    negated: bool = False


class Matches(Struct, frozen=True):
    pattern: str


Predicate = Compare | Between | IsNull | OneOf | Contains | Matches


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
