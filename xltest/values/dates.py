"""Read dates, with or without a time and a zone."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache

from xltest.model.problems import CannotCheck
from xltest.values.column_format import UNSETTLED_SQL, ColumnFormat, Unsettled
from xltest.values.literals import fits, let, look_up, text_sql, with_groups
from xltest.values.text import PADDING, compiled
from xltest.values.times import AFTER_THE_HOUR, CLOCK_FIELDS, FRACTION_SQL, NANOS, SECONDS_SQL, clock_nanos, field_sql

# Added to a moment's microseconds since 1970, so that every canonical value has the same width and sorts as text.
EPOCH_SHIFT = 2 * 10**17
_EPOCH = datetime(1970, 1, 1)
_SECOND = timedelta(seconds=1)

_MONTHS = "january february march april may june july august september october november december"
MONTHS = {name[:size]: number for number, name in enumerate(_MONTHS.split(), 1) for size in (3, 9)}

_OFFSET = r"(?:(z|utc|[+-])(?:(\d\d)(?::?(\d\d)(?::(\d\d))?)?)?)?"
# Matched against lower case.
_MOMENT = rf"(\d{{4}})-(\d\d?|[a-z]{{3,9}})-(\d\d?)(?:[ t]+([01]?\d|2[0-3]){AFTER_THE_HOUR} ?{_OFFSET})?"
PACKED_MOMENT = r"[12]\d{3}(?:0[1-9]|1[0-2])[0-3]\d(?:\d{6})?|99991231(?:\d{6})?"
ISO_MOMENT = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d.*)?"
_TYPED = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6}0*)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?"
_SLASHED = r"\d\d?[/.]\d\d?[/.][1-9]\d{3}"
_ISO = r"[1-9]\d{3}-\d\d-\d\d(?:[ T](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6}0*)?OFFSET)?"
_UNZONED = _ISO.replace("OFFSET", "")
_ZONED = _ISO.replace("OFFSET)?", r"[+-](?:0\d|1[0-4])(?::[0-5]\d)?)")

_UP_TO_12, _PAST_12, _YEAR = r"(?:0?[1-9]|1[0-2])", r"(?:1[3-9]|2\d|3[01])", r"[-/.]\d{4}(?:[ Tt].*)?"
YEAR_LAST = rf"\d\d?[-/.]\d\d?{_YEAR}"
_DAY_FIRST = rf"{_PAST_12}[-/.]{_UP_TO_12}{_YEAR}"
_MONTH_FIRST = rf"{_UP_TO_12}[-/.]{_PAST_12}{_YEAR}"
_EITHER_FIRST = rf"{_UP_TO_12}[-/.]{_UP_TO_12}{_YEAR}"
_DAY_IS_MONTH = "(?:" + "|".join(f"0?{n}[-/.]0?{n}" for n in range(1, 13)) + ")" + _YEAR
SHORT_YEAR_CLUE = (r"\d\d?[-/.]\d\d?[-/.]\d.*", YEAR_LAST)
ORDER_CLUES = ((_DAY_FIRST, ""), (_MONTH_FIRST, ""), (_EITHER_FIRST, _DAY_IS_MONTH), (YEAR_LAST, ""))

_DAY, _SHORT_OR_FULL_YEAR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:\d\d){1,2}"
# A month in any language stands between separators. Without them, 12ABC34 is more likely a code.
_MONTH_IN_WORDS = rf"\W[a-z]{{3,9}}\W|\W?(?:{'|'.join(MONTHS)})[a-z]*\W?"
# What is meant as a date, whether or not it can be read as one.
LOOKS_LIKE_A_DATE = (
    rf"(?i:{_SHORT_OR_FULL_YEAR}[-/.]{_DAY}[-/.]{_DAY}"
    rf"|(?:{_DAY}(?:[-/.]{_DAY}[-/.]|{_MONTH_IN_WORDS})|[a-z]{{3,9}} {_DAY},?[- ]){_SHORT_OR_FULL_YEAR})"
)


def read_moment(text: str) -> datetime | None:
    """An ISO date, with or without a time and a zone."""
    try:
        return datetime.fromisoformat(text) if compiled(_TYPED).fullmatch(text) else None
    except ValueError:
        return None


def read_written_date(text: str) -> datetime | None:
    """4 March 2026 or 25/03/2026, but not 04/03/2026, which is two dates."""
    if not compiled(r"\w{1,9}[-/. ]\w{1,9},?[-/. ]\d{4}|\d{4}[/.]\d+[/.]\d+").fullmatch(text):
        return None
    days = {read_moment(as_iso(re.sub(r",?[-/. ]", " ", text), order)) for order in ("dmY", "mdY", "Ymd")} - {None}
    return days.pop() if len(days) == 1 else None


def date_order(date_format: str) -> str:
    """`DD/MM/YYYY HH24:MI` is "dmY". A year of two digits is "y"."""
    date = re.sub(r"%?H+(?:12|24)?(?:\W?%?(?:MI|MM?|NN))?(?:\W?%?S+)?|\b[AP]M\b", "", date_format, flags=re.I)
    order = "".join(dict.fromkeys(re.findall("[dmy]", date.lower())))
    if len(order) != 3:
        raise CannotCheck(f"The date format '{date_format}' needs a day, a month and a year, as in DD/MM/YYYY.")
    return order.replace("y", "Y") if "yyyy" in date.lower() or "%Y" in date else order


def order_shown(counts: Sequence[int], column: str) -> str:
    """From the tally of a column's ORDER_CLUES."""
    day_first, month_first, either, year_last = counts
    if (day_first and month_first) or (either and not day_first and not month_first):
        raise no_order(column)
    return "mdY" if month_first else "dmY" if year_last else ""


def no_order(column: str) -> CannotCheck:
    return CannotCheck(
        f"The dates{column and f' in {column}'} do not show whether the day or the month comes first. "
        "Add `Options: date format=DD/MM/YYYY` or `Options: date format=MM/DD/YYYY`."
    )


@cache
def date_rewrites(order: str) -> tuple[tuple[str, str], ...]:
    """Replacements that, made in turn, bring a date to the year-month-day of `_MOMENT`."""
    end = r"([ t].*|)$"
    rewrites = []
    if order:
        iso = "-".join(rf"\{order.lower().index(part) + 1}" for part in "ymd")
        parted = {"d": r"(\d\d?)", "m": r"(\d\d?|[a-z]{3,9})", "y": r"(\d\d)", "Y": r"(\d{4})"}
        # No such year starts with a month's number, so 20120304 is never 20 December 0304.
        packed = parted | {"d": r"(\d\d)", "m": r"(\d\d|[a-z]{3})", "Y": r"((?:00|1[3-9]|[2-9]\d)\d\d)"}
        rewrites += [
            ("^" + "[-/. ]".join(parted[part] for part in order) + end, iso + r"\4"),
            ("^" + "".join(packed[part] for part in order) + r"(\d{6}|[ t].*|)$", iso + r" \4"),
        ]
    if "y" in order:
        rewrites += [
            (r"^([0-6]\d)-([^-]+-\d\d?)" + end, r"20\1-\2\3"),
            (r"^([7-9]\d)-([^-]+-\d\d?)" + end, r"19\1-\2\3"),
        ]
    return (
        *rewrites,
        (r"^(\d{4})[/.](\d\d?)[/.](\d\d?)" + end, r"\1-\2-\3\4"),
        (r"^(\d{4})(\d\d)(\d\d)(\d{6}|[ t].*|)$", r"\1-\2-\3 \4"),
        (r"^(\d\d?)[-/ ]([a-z]{3,9})[-/ ](\d{4})" + end, r"\3-\2-\1\4"),
        (r"^([a-z]{3,9}) (\d\d?),? (\d{4})" + end, r"\3-\1-\2\4"),
        (r"[ t]+(\d\d)(\d\d)(\d\d)(z?)$", r" \1:\2:\3\4"),
    )


def _fields(text: str, order: str) -> tuple[str, ...] | None:
    text = text.lower()
    if order or not compiled(_MOMENT).fullmatch(text):
        for pattern, replacement in date_rewrites(order):
            text = compiled(pattern).sub(replacement, text, count=1)
    match = compiled(_MOMENT).fullmatch(text.rstrip(" "))
    return match.groups("") if match else None


def as_iso(text: str, order: str) -> str:
    """Year first and on the 24-hour clock, even if no calendar has that day. What is no date stays as it is."""
    if not order and compiled(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?").fullmatch(text):
        return text
    if not (fields := _fields(text.strip(PADDING), order)):
        return text
    year, month, day, hour, minute, second, fraction, half, sign, zone_hours, zone_minutes, _ = fields
    day = f"{year}-{str(MONTHS.get(month, month)).zfill(2)}-{day.zfill(2)}"
    if not hour:
        return day
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    offset = sign and f"{'-' if sign == '-' else '+'}{zone_hours or '00'}:{zone_minutes or '00'}"
    return f"{day} {hours:02}:{minute}:{second or '00'}{fraction and '.'}{fraction}{offset}"


def canonical_moment(text: str, fmt: ColumnFormat) -> str | None:
    if fmt.order is None and compiled(YEAR_LAST).fullmatch(text):
        raise Unsettled
    if not (fields := _fields(text, fmt.order or "")):
        return None
    year, month, day, *clock, sign, hours, minutes, seconds = fields
    nanos = clock_nanos(*clock)
    if nanos is None or (sign in ("+", "-")) != bool(hours):
        return None
    try:
        date = datetime(int(year), MONTHS.get(month) or int(month), int(day))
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


def canonical_moment_sql(text: str, fmt: ColumnFormat) -> str:
    rewritten = f"lower({text})"
    for pattern, replacement in date_rewrites(fmt.order or ""):
        rewritten = f"regexp_replace({rewritten}, {text_sql(pattern)}, {text_sql(replacement)})"
    month = f"coalesce({look_up('m.mo', MONTHS)}, m.mo)"
    date = f"try_cast(m.y || '-' || try_cast({month} as int) || '-' || m.d as date)::timestamp"
    offset = f"({field_sql('oh')} * 3600 + {field_sql('om')} * 60 + {field_sql('os')}) * if(m.sign = '-', -1, 1)"
    micros = let(
        "wall",
        f"{date} + to_seconds({SECONDS_SQL} - {offset})",
        f"if(m.sign = '', {_in_zone_sql('wall', fmt.zone, fmt)}, {_in_zone_sql('wall', 'UTC', fmt)})",
    )
    body = f"""case when m.y > '0000' and (m.sign in ('+', '-')) = (m.oh <> '')
        then 'd' || ({micros} + {EPOCH_SHIFT}) // 1000000 || {FRACTION_SQL} end"""
    fields = ("y", "mo", "d", *CLOCK_FIELDS, "sign", "oh", "om", "os")
    general = with_groups(f"rtrim({rewritten}, ' ')", _MOMENT, fields, body)
    if fmt.order is None:
        general = f"if({fits(text, YEAR_LAST)}, {UNSETTLED_SQL}, {general})"
    return f"coalesce('d' || ({quick_moment_sql(text, fmt)} + {EPOCH_SHIFT}) || '000', {general})"


def quick_moment_sql(text: str, fmt: ColumnFormat) -> str:
    """Microseconds since 1970 for the commonest spellings, else NULL."""
    if fmt.order and fmt.order.startswith("Yd"):
        return "null::bigint"
    local = f"try_cast({text} as timestamp)"
    branches = f"when {fits(text, _UNZONED)} then {_in_zone_sql(local, fmt.zone, fmt)}"
    if fmt.order in ("dmY", "mdY"):
        layout = "/".join(f"%{part}" for part in fmt.order)
        local = f"try_strptime(replace({text}, '.', '/'), '{layout}')"
        branches += f" when {fits(text, _SLASHED)} then {_in_zone_sql(local, fmt.zone, fmt)}"
    if fmt.clock == "UTC":
        branches += f" when {fits(text, _ZONED)} then epoch_us(try_cast({text} as timestamptz))"
    return f"case {branches} end"


def parse_like_sql(text: str, sample: str, order: str) -> str | None:
    """A DATE or TIMESTAMP for text that is spelt as `sample` is. One spelling is several times quicker than all."""
    sample, text = sample.lower(), f"lower({text})"
    for pattern, replacement in date_rewrites(order):
        sample, changed = re.subn(pattern, replacement, sample)
        if changed:
            text = f"regexp_replace({text}, {text_sql(pattern)}, {text_sql(replacement)})"
    if not (found := re.fullmatch(r"\d{4}-\w+-\d\d?( +\d.*)? ?", sample)):
        return None
    clocks = [" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", ""] if found[1] else [""]
    formats = [f"%Y-{month}-%d{clock}" for month in ("%m", "%b", "%B") for clock in clocks]
    return f"try_strptime({text}, {formats})" + ("" if found[1] else "::date")


def _in_zone_sql(moment: str, zone: str, fmt: ColumnFormat) -> str:
    """A timestamp that is in `zone`, as microseconds on the format's clock."""
    if zone != fmt.clock:
        moment = f"timezone({text_sql(fmt.clock)}, timezone({text_sql(zone)}, {moment}))"
    return f"epoch_us({moment})"
