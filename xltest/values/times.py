"""Read and show times of day and durations."""

from datetime import time, timedelta
from decimal import Decimal

from xltest.values.column_format import ColumnFormat
from xltest.values.literals import with_groups
from xltest.values.numbers import show_count, show_number
from xltest.values.text import compiled

NANOS = 10**9
# What follows the hour. These two are matched against lower case.
AFTER_THE_HOUR = r":([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9})0*)?)? ?([ap]m)?"
_TIME = rf"(?:(\d{{1,4}}) days?,? )?(-?)(\d{{1,6}}){AFTER_THE_HOUR}"
_TYPED_CLOCK = r"(\d{1,4}):([0-5]\d)(?::([0-5]\d))?"
_DURATION_PART = r"(\d{1,8}(?:\.\d{1,9})?) ?([a-z]+)(?:,? (?:and )?)?"
_SECONDS_IN = {
    **dict.fromkeys(["ms", "msec", "millisecond", "milliseconds"], Decimal("0.001")),
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], Decimal(1)),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], Decimal(60)),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], Decimal(3600)),
    **dict.fromkeys(["d", "day", "days"], Decimal(86400)),
    **dict.fromkeys(["week", "weeks"], Decimal(604800)),
}
_LARGE_UNITS = ((86400, "day"), (3600, "hour"), (60, "minute"))


def read_duration(text: str) -> timedelta | None:
    """500 ms, 5 min or 2 minutes 30 seconds."""
    text = " ".join(text.lower().split())
    parts = compiled(_DURATION_PART).findall(text)
    if not parts or compiled(_DURATION_PART).sub("", text) or any(unit not in _SECONDS_IN for _, unit in parts):
        return None
    if len({_SECONDS_IN[unit] for _, unit in parts}) < len(parts):
        return None
    return timedelta(microseconds=int(sum(Decimal(amount) * _SECONDS_IN[unit] for amount, unit in parts) * 10**6))


def read_clock(text: str) -> timedelta | None:
    """0:02:30 as a length of time. 2:30 could be hours or minutes, so it is not one."""
    clock = compiled(_TYPED_CLOCK).fullmatch(text)
    return timedelta(hours=int(clock[1]), minutes=int(clock[2]), seconds=int(clock[3])) if clock and clock[3] else None


def read_time(text: str) -> time | None:
    clock = compiled(_TYPED_CLOCK).fullmatch(text)
    return time(int(clock[1]), int(clock[2]), int(clock[3] or 0)) if clock and int(clock[1]) < 24 else None


def show_clock(length: timedelta, hour_digits: int = 2) -> str:
    """26:00:00, or -00:00:01.500000."""
    seconds, micros = divmod(abs(length) // timedelta(microseconds=1), 10**6)
    sign, fraction = "-" if length < timedelta() else "", f".{micros:06}" if micros else ""
    return f"{sign}{seconds // 3600:0{hour_digits}}:{seconds // 60 % 60:02}:{seconds % 60:02}{fraction}"


def show_duration(seconds: Decimal, *, roughly: bool = False) -> str:
    """2 hours, or 90 s. `roughly` drops what is left over from a unit that it has two of."""
    for size, unit in _LARGE_UNITS:
        if roughly and seconds >= 2 * size:
            return show_duration(seconds // size * size)
        if not roughly and seconds and seconds % size == 0:
            return show_count(int(seconds // size), unit)
    return show_duration(seconds // 1) if roughly else f"{show_number(seconds)} s"


def show_seconds(seconds: float) -> str:
    """A time that was measured, to the digits that matter."""
    return f"{round(seconds, 3 if seconds < 1 else 2 if seconds < 100 else 1):.10g} s"


def clock_nanos(hour: str, minute: str, second: str, fraction: str, half: str) -> int | None:
    hours = int(hour or 0)
    if half:
        if not 1 <= hours <= 12:
            return None
        hours = hours % 12 + 12 * (half == "pm")
    return (hours * 3600 + int(minute or 0) * 60 + int(second or 0)) * NANOS + int(fraction.ljust(9, "0"))


def canonical_time(text: str, _: ColumnFormat) -> str | None:
    if not (match := compiled(_TIME).fullmatch(text.lower())):
        return None
    days, minus, *clock = match.groups("")
    nanos = clock_nanos(*clock)
    return None if nanos is None else f"c{int(days or 0) * 86400 * NANOS + (-nanos if minus else nanos)}"


def field_sql(field: str) -> str:
    """One of the groups of `with_groups`, as a number."""
    return f"coalesce(try_cast(m.{field} as bigint), 0)"


CLOCK_FIELDS = ("h", "mi", "s", "f", "half")
_HOURS = f"""case when m.half = '' then {field_sql("h")}
    when {field_sql("h")} between 1 and 12 then {field_sql("h")} % 12 + if(m.half = 'pm', 12, 0) end"""
SECONDS_SQL = f"({_HOURS} * 3600 + {field_sql('mi')} * 60 + {field_sql('s')})"
FRACTION_SQL = "rpad(m.f, 9, '0')"


def canonical_time_sql(text: str, _: ColumnFormat) -> str:
    nanos = f"({SECONDS_SQL}::hugeint * {NANOS} + {FRACTION_SQL}::bigint) * if(m.minus = '', 1, -1)"
    body = f"case when m.h <> '' then 'c' || ({field_sql('days')}::hugeint * {86400 * NANOS} + {nanos}) end"
    return with_groups(f"lower({text})", _TIME, ("days", "minus", *CLOCK_FIELDS), body)
