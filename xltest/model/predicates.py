"""What can be asked of one value, such as `> 0` or `in (A, B)`."""

from datetime import datetime, time, timedelta
from decimal import Decimal
from enum import StrEnum

from msgspec import Struct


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


def operands_of(predicate: Predicate) -> tuple[Operand, ...]:
    match predicate:
        case Compare() | Contains():
            return (predicate.operand,)
        case Between():
            return (predicate.low, predicate.high)
        case OneOf():
            return predicate.operands
    return ()
