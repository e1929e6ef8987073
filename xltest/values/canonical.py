"""A value's form: one text for all the ways of writing it, so that two values are equal when their forms are.

A number or a boolean is its plain digits. Any other form starts with its family's letter.
`forms_sql` gives the same forms in DuckDB.
"""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import MAX_PREC, Context, Decimal
from enum import StrEnum

from msgspec import Struct

from xltest.model.table import MOMENTS, NUMBERS, Kind
from xltest.values import patterns
from xltest.values.numbers import lowered
from xltest.values.patterns import compiled

UNROUNDED = Context(prec=MAX_PREC)  # For adding and multiplying only.
NANOS = 10**9
BITS = "0*[01]{1,120}"  # As many as DuckDB's widest integer holds.
# Added to a moment's microseconds since 1970, so that every form has the same width and sorts as text.
EPOCH_SHIFT = 2 * 10**17
# From the first size, 15 digits stop short of the cents. From the second, a float itself does.
CENTS_PAST_15_DIGITS, CENTS_PAST_A_FLOAT = 10**13, 2**46
_EPOCH = datetime(1970, 1, 1)
_SECOND = timedelta(seconds=1)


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
    clock: str = "UTC"  # The zone in which forms tell the time.
    has_floats: bool = False  # A binary float takes part, so fractions count to 15 digits, or to the cent.
    bits: bool = False  # Its text is a bit string, so as a number it is binary.
    ignore_case: bool = False
    trim: bool = False
    empty_is_null: bool = False


def canonical(kind: Kind, text: str | None, fmt: ColumnFormat) -> str | None:
    if text is None:
        return None
    if kind is not Kind.TEXT:
        return _READERS[FAMILY[kind]](text, typed(fmt)) or "t" + text
    for family in fmt.reads:
        if read := _READERS[family](text if family is Family.BINARY else text.strip(patterns.PADDING), fmt):
            return read
    loose = normalized(text, fmt)
    return None if fmt.empty_is_null and not loose else "t" + loose


def normalized(text: str, fmt: ColumnFormat) -> str:
    text = text.strip(patterns.PADDING) if fmt.trim else text
    return lowered(text) if fmt.ignore_case else text


def family_of(value: str) -> Family:
    return Family(value[0]) if value[0].islower() else Family.NUMBER


def amount(value: str) -> Decimal:
    """A number itself, or a moment or a time in seconds."""
    return Decimal(value) if family_of(value) is Family.NUMBER else Decimal(value[1:]).scaleb(-9, UNROUNDED)


def plain(number: Decimal) -> str:
    return format(number.normalize(UNROUNDED), "f") if number else "0"


def typed(fmt: ColumnFormat) -> ColumnFormat:
    """For values that are not text, which have one notation whatever the options say."""
    return ColumnFormat(zone=fmt.zone, clock=fmt.clock, has_floats=fmt.has_floats)


def _number(text: str, fmt: ColumnFormat) -> str | None:
    if fmt.bits:
        return str(int(text, 2)) if compiled(BITS).fullmatch(text) else None
    if fmt.doubtful and compiled(fmt.doubtful).search(text) and compiled(patterns.NUMBER[","]).fullmatch(text):
        raise Unsettled
    if not (text.isascii() and text.isdigit()):
        if not compiled(patterns.NUMBER[fmt.decimal]).fullmatch(text):
            return patterns.NOT_FINITE.get(text.lower())
        thousands = "," if fmt.decimal == "." else "."
        text = compiled(f"[{thousands}{patterns.GROUPING}]").sub("", text).replace(",", ".")
        if fmt.has_floats and (size := abs(float(text))) < CENTS_PAST_A_FLOAT and size % 1:
            text = format(float(text), ".14e" if size < CENTS_PAST_15_DIGITS else ".2f")
    return plain(Decimal(text))


def _nanos(hour: str, minute: str, second: str, fraction: str, half: str) -> int | None:
    hours = int(hour or 0)
    if half:
        if not 1 <= hours <= 12:
            return None
        hours = hours % 12 + 12 * (half == "pm")
    return (hours * 3600 + int(minute or 0) * 60 + int(second or 0)) * NANOS + int(fraction.ljust(9, "0"))


def _time(text: str, _: ColumnFormat) -> str | None:
    if not (match := compiled(patterns.TIME).fullmatch(text.lower())):
        return None
    days, minus, *clock = match.groups("")
    nanos = _nanos(*clock)
    return None if nanos is None else f"c{int(days or 0) * 86400 * NANOS + (-nanos if minus else nanos)}"


def _moment(text: str, fmt: ColumnFormat) -> str | None:
    text = text.lower()
    if fmt.order is None and compiled(patterns.YEAR_LAST).fullmatch(text):
        raise Unsettled
    if fmt.order or not compiled(patterns.MOMENT).fullmatch(text):
        for pattern, replacement in patterns.date_rewrites(fmt.order or ""):
            text = compiled(pattern).sub(replacement, text, count=1)
    if not (match := compiled(patterns.MOMENT).fullmatch(text.rstrip(" "))):
        return None
    year, month, day, *clock, sign, hours, minutes, seconds = match.groups("")
    nanos = _nanos(*clock)
    if nanos is None or (sign in ("+", "-")) != bool(hours):
        return None
    try:
        date = datetime(int(year), patterns.MONTHS.get(month) or int(month), int(day))
    except ValueError:
        return None
    local = (date - _EPOCH) // _SECOND + nanos // NANOS
    if sign:
        offset = int(hours or 0) * 3600 + int(minutes or 0) * 60 + int(seconds or 0)
        local -= -offset if sign == "-" else offset
        local += _offset(local, fmt.clock, from_utc=True)
    elif fmt.zone != fmt.clock:
        local -= _offset(local, fmt.zone, from_utc=False)
    return f"d{local * NANOS + nanos % NANOS + EPOCH_SHIFT * 1000}"


def _offset(seconds: int, zone: str, *, from_utc: bool) -> int:
    if zone == "UTC":
        return 0
    from zoneinfo import ZoneInfo

    # Python cannot step past the years 1 and 9999, and no zone changes its offset within days of either end.
    moment = _EPOCH + min(max(seconds, -62_135_000_000), 253_402_000_000) * _SECOND
    moment = moment.replace(tzinfo=(rules := ZoneInfo(zone)))
    # As in DuckDB, a time that the clocks repeat or skip is the later of its two instants.
    moments = [rules.fromutc(moment)] if from_utc else [moment, moment.replace(fold=1)]
    return min((each.utcoffset() or timedelta()) // _SECOND for each in moments)


def _uuid(text: str, _: ColumnFormat) -> str | None:
    text = text.lower()
    return "u" + text.strip("{}").replace("-", "") if compiled(patterns.UUID).fullmatch(text) else None


def _binary(text: str, _: ColumnFormat) -> str | None:
    return "x" + (text[2:].lower() if compiled(patterns.HEX).fullmatch(text.lower()) else text.encode().hex())


def _json(text: str, _: ColumnFormat) -> str | None:
    import json

    def tagged(match: re.Match[str]) -> str:
        token = match[0]
        return '"s' + token[1:] if token[0] == '"' else f'"n{plain(Decimal(token))}"'

    if number := compiled(JSON_NUMBER_ALONE).fullmatch(text):
        return plain(Decimal(number[1]))
    try:
        json.loads(text, parse_int=str)
        value = json.loads(compiled(JSON_TOKEN).sub(tagged, text))
    except (ValueError, RecursionError):
        return None
    return "j" + json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


# A string or a number. Both become marked strings before the JSON is parsed, as parsers round numbers.
JSON_TOKEN = r'"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d{1,3})?'
JSON_NUMBER_ALONE = r"[ \t\r\n]*(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d{1,3})?)[ \t\r\n]*"

_READERS: dict[Family, Callable[[str, ColumnFormat], str | None]] = {
    Family.NUMBER: _number,
    Family.BOOLEAN: lambda text, _: patterns.TRUTH.get(text.lower()),
    Family.MOMENT: _moment,
    Family.TIME: _time,
    Family.UUID: _uuid,
    Family.JSON: _json,
    Family.BINARY: _binary,
}
