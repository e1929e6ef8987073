"""How numbers, dates and the rest may be written. Each pattern means the same to Python's re and to DuckDB's RE2."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from xltest.model.problems import CannotCheck

PADDING = " \t\r\n\u00a0"
GROUPING = " '\u00a0\u202f"


def _number(point: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}{GROUPING}]\d{{3}})+|[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    return rf"[+-]?(?:(?:\d+|{grouped})(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][+-]?\d{{1,3}})?"


NUMBER = {".": _number(".", ","), ",": _number(",", ".")}  # By decimal mark.
ANY_MARK = "[.,]"
NOT_FINITE = {
    "nan": "NaN",
    **dict.fromkeys(["inf", "+inf", "infinity", "+infinity"], "Infinity"),
    **dict.fromkeys(["-inf", "-infinity"], "-Infinity"),
}
TRUTH = dict.fromkeys(["t", "true", "y", "yes", "1"], "1") | dict.fromkeys(["f", "false", "n", "no", "0"], "0")
UUID = r"\{?[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\}?"
HEX = r"[\\0]x(?:[0-9a-f]{2})*"

_MONTHS = "january february march april may june july august september october november december"
MONTHS = {name[:size]: number for number, name in enumerate(_MONTHS.split(), 1) for size in (3, 9)}

# These two are matched against lower case.
_CLOCK = r":([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9})0*)?)? ?([ap]m)?"
_OFFSET = r"(?:(z|utc|[+-])(?:(\d\d)(?::?(\d\d)(?::(\d\d))?)?)?)?"
TIME = rf"(?:(\d{{1,4}}) days?,? )?(-?)(\d{{1,6}}){_CLOCK}"
MOMENT = rf"(\d{{4}})-(\d\d?|[a-z]{{3,9}})-(\d\d?)(?:[ t]+([01]?\d|2[0-3]){_CLOCK} ?{_OFFSET})?"
PACKED_MOMENT = r"[12]\d{3}(?:0[1-9]|1[0-2])[0-3]\d(?:\d{6})?|99991231(?:\d{6})?"
ISO_MOMENT = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d.*)?"

_UP_TO_12, _PAST_12, _YEAR = r"(?:0?[1-9]|1[0-2])", r"(?:1[3-9]|2\d|3[01])", r"[-/.]\d{4}(?:[ Tt].*)?"
YEAR_LAST = rf"\d\d?[-/.]\d\d?{_YEAR}"
DAY_FIRST = rf"{_PAST_12}[-/.]{_UP_TO_12}{_YEAR}"
MONTH_FIRST = rf"{_UP_TO_12}[-/.]{_PAST_12}{_YEAR}"
EITHER_FIRST = rf"{_UP_TO_12}[-/.]{_UP_TO_12}{_YEAR}"
DAY_IS_MONTH = "(?:" + "|".join(f"0?{n}[-/.]0?{n}" for n in range(1, 13)) + ")" + _YEAR


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


@cache
def tester_pattern(pattern: str) -> Any:
    """The pattern of a `matches` line, by the engine that DuckDB uses too. It never backtracks."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode() if isinstance(error.args[0], bytes) else error.args[0]
        raise CannotCheck(f"The pattern {pattern} cannot be used: {cause}.") from None


def date_order(date_format: str) -> str:
    """`DD/MM/YYYY HH24:MI` is "dmY". A year of two digits is "y"."""
    date = re.sub(r"%?H+(?:12|24)?(?:\W?%?(?:MI|MM?|NN))?(?:\W?%?S+)?|\b[AP]M\b", "", date_format, flags=re.I)
    order = "".join(dict.fromkeys(re.findall("[dmy]", date.lower())))
    if len(order) != 3:
        raise CannotCheck(f"The date format '{date_format}' needs a day, a month and a year, as in DD/MM/YYYY.")
    return order.replace("y", "Y") if "yyyy" in date.lower() or "%Y" in date else order


@cache
def date_rewrites(order: str) -> tuple[tuple[str, str], ...]:
    """Replacements that, made in turn, bring a date to the year-month-day of `MOMENT`."""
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


# What settles how a whole column is read. A sign is text that matches the first pattern and not the second.
Sign = tuple[str, str]
DECIMAL_SIGNS = (
    (NUMBER["."], NUMBER[","]),
    (NUMBER[","], NUMBER["."]),
    (NUMBER["."], "[^,]*"),
    (NUMBER["."], "[^.,]*"),
)
ORDER_SIGNS = ((DAY_FIRST, ""), (MONTH_FIRST, ""), (EITHER_FIRST, DAY_IS_MONTH), (YEAR_LAST, ""))


def tally(texts: Collection[str], signs: Sequence[Sign]) -> list[int]:
    matches = {pattern: compiled(pattern).fullmatch for sign in signs for pattern in sign}
    having = {has: list(filter(matches[has], texts)) for has in dict(signs)}
    return [len(having[has]) - len(list(filter(matches[lacks], having[has]))) for has, lacks in signs]


def decimal_mark(counts: Sequence[int], delimiter: str, column: str) -> str:
    """From the tally of a column's DECIMAL_SIGNS."""
    points, commas, like_1_500, marked = counts
    if points or commas:
        return "," if commas > points else "."  # The fewer cannot be read.
    if delimiter == ";" and marked == like_1_500:
        return ","
    if delimiter == "," or not (marked if delimiter == ";" else like_1_500):
        return "."
    raise CannotCheck(
        f"The numbers{column and f' in {column}'} could have a decimal mark or a thousands separator. "
        "Add `Options: decimal=comma` or `Options: decimal=point`."
    )


def order_shown(counts: Sequence[int], column: str) -> str:
    """From the tally of a column's ORDER_SIGNS."""
    day_first, month_first, either, year_last = counts
    if (day_first and month_first) or (either and not day_first and not month_first):
        raise no_order(column)
    return "mdY" if month_first else "dmY" if year_last else ""


def no_order(column: str) -> CannotCheck:
    return CannotCheck(
        f"The dates{column and f' in {column}'} do not show whether the day or the month comes first. "
        "Add `Options: date format=DD/MM/YYYY` or `Options: date format=MM/DD/YYYY`."
    )
