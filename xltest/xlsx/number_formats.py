"""What a stored number means under its cell's format: itself, a percentage, a date or a time."""

import re
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import cache

from xltest.model.sheets import Stored
from xltest.values.numbers import show_number
from xltest.values.times import show_clock
from xltest.xlsx.markup import MAIN, Element

_DAYS_TO_1904 = 1462
DAY_ZERO = datetime(1899, 12, 30)
_LITERALS = re.compile(r'"[^"]*"|[\\_*].')
# Formats that a file names by number alone. Those from 27 to 36 and from 50 on are East Asian.
_BUILT_IN = {
    **dict.fromkeys([9, 10], Stored.PERCENT),
    **dict.fromkeys([*range(14, 18), 22, *range(27, 32), 36, *range(50, 59)], Stored.DATE),
    **dict.fromkeys([*range(18, 22), *range(32, 36), 45, 46, 47], Stored.TIME),
}


def format_codes(styles: Element) -> dict[int, str]:
    formats = styles.iterfind(f"{MAIN}numFmts/{MAIN}numFmt")
    return {int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in formats}


def meanings(styles: Element) -> dict[str, Stored]:
    """By style index, what a number in that style is, unless it is just a number."""
    codes = format_codes(styles)
    found = {}
    for index, style in enumerate(styles.iterfind(f"{MAIN}cellXfs/*")):
        number = int(style.get("numFmtId") or 0)
        if meaning := _meaning(codes[number]) if number in codes else _BUILT_IN.get(number):
            found[str(index)] = meaning
    return found


@cache
def _meaning(code: str) -> Stored | None:
    bare = _LITERALS.sub("", code).partition(";")[0].lower()
    if "%" in bare:
        return Stored.PERCENT
    if "yy" in bare:
        return Stored.DATE
    if not set(bare) & set("dmyhs"):
        return None
    from openpyxl.styles.numbers import is_date_format

    if not is_date_format(bare):
        return None
    return Stored.DATE if re.search(r"[dy]|mmm", re.sub(r"\[.*?\]", "", bare)) else Stored.TIME


def read_stored_number(raw: str, meaning: Stored | None, from_1904: bool) -> tuple[str, Stored]:
    if meaning is None and raw.isdigit() and raw[0] != "0":
        return raw, Stored.NUMBER
    try:
        # Excel saves 17 digits of a number that it holds, and shows, to 15. From 1e13 on, 15 would lose cents.
        digits = ".15g" if abs(float(raw)) < 1e13 else ""
        number = Decimal(raw if raw.lstrip("-").isdigit() else format(float(raw), digits))
    except (ValueError, ArithmeticError):
        return raw, Stored.TEXT
    if not number.is_finite():
        return "#NUM!", Stored.ERROR
    if meaning is Stored.PERCENT:
        return show_number(number * 100) + "%", Stored.PERCENT
    if meaning and 0 <= number < 2_957_000:
        if meaning is Stored.TIME and number < 10_000:
            return _show_time(timedelta(milliseconds=round(number * 86_400_000))), Stored.TIME
        from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, from_excel

        return _show_moment(from_excel(float(raw), CALENDAR_MAC_1904 if from_1904 else CALENDAR_WINDOWS_1900))
    return show_number(number), Stored.NUMBER


def read_stored_date(raw: str) -> tuple[str, Stored]:
    """A date that was saved as ISO text."""
    from openpyxl.utils.datetime import from_ISO8601

    return _show_moment(from_ISO8601(raw))


def _show_moment(moment: object) -> tuple[str, Stored]:
    if isinstance(moment, time):
        moment = datetime.combine(DAY_ZERO, moment) - DAY_ZERO
    if isinstance(moment, timedelta):
        return _show_time(moment), Stored.TIME
    return str(moment).removesuffix(" 00:00:00"), Stored.DATE


def _show_time(span: timedelta) -> str:
    clock = show_clock(span, hour_digits=1)
    return clock.rstrip("0") if span.microseconds else clock


def serial(moment: datetime, from_1904: bool) -> str:
    """The clock time, to the second, as a date cell stores it."""
    days = (moment.replace(tzinfo=None, microsecond=0) - DAY_ZERO) / timedelta(days=1)
    return repr(days - _DAYS_TO_1904 * from_1904)
