"""What a Tolerance cell can mean."""

from decimal import Decimal
from enum import Enum, auto

from msgspec import Struct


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
