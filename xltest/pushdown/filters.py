"""Which rows a server may discard because the judge would certainly find nothing wrong with them.

Columns are given by position. A sieve may let any number of good rows through, and never holds back a bad one.
"""

from datetime import datetime
from decimal import Decimal

from msgspec import Struct

from xltest.model.predicates import Sign
from xltest.sources.source import Source

Bound = Decimal | datetime | bool | str  # A datetime is in UTC against a zoned column, and else on its clock.


class Identical(Struct, frozen=True):
    """A source row and a target row with the same values. With a key, no other row may have theirs."""

    pairs: tuple[tuple[int, int], ...]
    key: tuple[int, ...]  # Positions in `pairs`.


class Test(Struct, frozen=True):
    """Of one value. NULL passes none but `null`."""

    column: int
    null: bool = False
    limits: tuple[tuple[Sign, Bound], ...] = ()  # It meets each of them, as a number or as a real date.
    among: tuple[Bound, ...] = ()  # If there are any, it is exactly one of them.


class Passing(Struct, frozen=True):
    tests: tuple[Test, ...]


class Unrepeated(Struct, frozen=True):
    columns: tuple[int, ...]


class Referring(Struct, frozen=True):
    """A row whose value is NULL or is in the other table."""

    column: int
    table: Source
    other: str


class Older(Struct, frozen=True):
    """Any row with a real date, but for one with the latest."""

    column: int


class Numbered(Struct, frozen=True):
    """All the rows, if they have each whole number from `low` to `high` once and nothing else."""

    column: int
    low: int
    high: int


RuleSieve = Passing | Unrepeated | Referring | Older | Numbered
