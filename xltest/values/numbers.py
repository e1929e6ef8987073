"""Read and show numbers, dates and durations."""

import re
from datetime import datetime, timedelta
from decimal import Context, Decimal

# Wide enough that adding or multiplying any two numbers from a database never rounds.
EXACT = Context(prec=5000)

_NUMBER = re.compile(r"[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,3})?", re.ASCII)
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6}0*)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?", re.ASCII)
_SECONDS_IN = {
    **dict.fromkeys(["ms", "msec", "millisecond", "milliseconds"], Decimal("0.001")),
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], Decimal(1)),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], Decimal(60)),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], Decimal(3600)),
    **dict.fromkeys(["d", "day", "days"], Decimal(86400)),
    **dict.fromkeys(["week", "weeks"], Decimal(604800)),
}
_DURATION_PART = re.compile(r"(\d{1,8}(?:\.\d{1,9})?) ?([a-z]+)(?:,? (?:and )?)?", re.ASCII)


def read_number(text: str) -> Decimal | None:
    """12.50, 1e3 or 1,414,777."""
    return Decimal(text.replace(",", "")) if _NUMBER.fullmatch(text) else None


def read_moment(text: str) -> datetime | None:
    """An ISO date, with or without a time and a zone."""
    try:
        return datetime.fromisoformat(text) if _MOMENT.fullmatch(text) else None
    except ValueError:
        return None


def read_duration(text: str) -> timedelta | None:
    """500 ms, 5 min or 2 minutes 30 seconds."""
    text = " ".join(text.lower().split())
    parts = _DURATION_PART.findall(text)
    if not parts or _DURATION_PART.sub("", text) or any(unit not in _SECONDS_IN for _, unit in parts):
        return None
    if len({_SECONDS_IN[unit] for _, unit in parts}) < len(parts):
        return None
    return timedelta(microseconds=int(sum(Decimal(amount) * _SECONDS_IN[unit] for amount, unit in parts) * 10**6))


def show_number(number: Decimal) -> str:
    """Plain digits, with no exponent and no trailing zeros."""
    return format(number.normalize(EXACT) if number else Decimal(0), "f")


def show_count(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def show_seconds(seconds: float) -> str:
    return f"{round(seconds, 3 if seconds < 1 else 2 if seconds < 100 else 1):.10g} s"


def contains(whole: str, part: str) -> bool:
    """Whether `part` is in `whole` without splitting a number: "0 errors" is not in "10 errors", nor "1" in "1.5"."""
    before = r"(?<![0-9])(?<![0-9][.,])(?<!(?<![0-9A-Za-z])[-.])" if re.match(r"[0-9]", part) else ""
    after = r"(?![0-9])(?![.,][0-9])" if re.search(r"[0-9]\Z", part) else ""
    return part in whole and re.search(before + re.escape(part) + after, whole) is not None


def says(whole: str, part: str) -> bool:
    """As `contains`, for a message: "successful" is not in "unsuccessful", though "Error" is in "ValueError"."""
    starts_a_word = re.match(r"[A-Z][a-z]|[^A-Za-z]", part)
    return contains(whole, part) and bool(starts_a_word or re.search(r"(?<![A-Za-z])" + re.escape(part), whole))


def may_contain(whole: str, part: str) -> bool:
    """What `does not contain` rules out: `part` anywhere, even inside a number, or as whole words in another case."""
    if part in whole:
        return True
    whole, part = lowered(whole), lowered(part)
    pattern = r"(?<!\w)" * part[0].isalpha() + re.escape(part) + r"(?!\w)" * part[-1].isalpha()
    return part in whole and re.search(pattern, whole) is not None


def lowered(text: str) -> str:
    """As DuckDB does it: each letter alone, into one letter."""
    return text.replace("İ", "i").lower().replace("ς", "σ")
