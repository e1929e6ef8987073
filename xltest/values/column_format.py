"""How a column's values are to be read."""

from enum import StrEnum

from msgspec import Struct

from xltest.model.table import MOMENTS, NUMBERS, Kind

# No value is read by a guess. The query fails instead, and can be run again once the whole column has been looked at.
UNSETTLED_SQL = "error('a decimal mark or date order is not known')"


class Family(StrEnum):
    """The kinds whose values can equal each other, in the order in which text is tried as them."""

    NUMBER = "n"
    BOOLEAN = "b"
    MOMENT = "d"
    TIME = "c"
    UUID = "u"
    JSON = "j"
    BINARY = "x"
    TEXT = "t"


FAMILY: dict[Kind, Family] = {
    kind: Family.NUMBER if kind in NUMBERS else Family.MOMENT if kind in MOMENTS else Family(kind.value)
    for kind in Kind
    if kind is not Kind.MIXED
}


class Unsettled(Exception):
    """A value's reading depends on a decimal mark or a date order that the column's first rows did not show."""


class ColumnFormat(Struct, frozen=True):
    """How one column's values are read, given what they are held against."""

    reads: tuple[Family, ...] = ()  # What its text is tried as.
    decimal: str = "."
    doubtful: str = ""  # While the decimal mark is only assumed, a pattern for the numbers that would need it.
    order: str | None = ""  # Of day, month and year. None while it is unsettled.
    zone: str = "UTC"  # Of its unzoned times.
    clock: str = "UTC"  # The zone in which canonical values tell the time.
    has_floats: bool = False  # A binary float takes part, so fractions count to 15 digits, or to the cent.
    bits: bool = False  # Its text is a bit string, so as a number it is binary.
    packed: bool = False  # Its whole numbers meet dates, so 20260324 is one.
    ignore_case: bool = False
    trim: bool = False
    empty_is_null: bool = False


def typed(fmt: ColumnFormat) -> ColumnFormat:
    """For values that are not text, which have one format whatever the options say."""
    return ColumnFormat(zone=fmt.zone, clock=fmt.clock, has_floats=fmt.has_floats)
