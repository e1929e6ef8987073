"""Whether one value meets a predicate, in Python. `evaluate_sql` says the same of a column, in DuckDB."""

import operator
from collections.abc import Callable
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Any, assert_never

from xltest.model.predicates import (
    Between,
    Compare,
    Contains,
    IsNull,
    Literal,
    Matches,
    OneOf,
    Operand,
    Predicate,
    Sign,
)
from xltest.model.problems import CannotCheck
from xltest.model.table import MOMENTS, Kind
from xltest.model.tolerance import Allowance, Unit
from xltest.table.column import Values
from xltest.table.column_format import Formats
from xltest.values import numbers as text_values
from xltest.values import patterns
from xltest.values.canonical import UNROUNDED, ColumnFormat, Family, amount, canonical, family_of, normalized, plain

MEASURED = frozenset({Family.NUMBER, Family.MOMENT, Family.TIME})
_WRITTEN_DATE = r"(?i)(?:\d{1,4}[-/. ]\w{1,9}[-/. ]|[a-z]{3,9} \d\d?,? )\d{1,4}(?: \d\d?:.*)?"
_ORDER: dict[Sign, Callable[[Any, Any], bool]] = {
    Sign.LESS: operator.lt,
    Sign.AT_MOST: operator.le,
    Sign.MORE: operator.gt,
    Sign.AT_LEAST: operator.ge,
}


def literal(operand: Operand) -> Literal:
    if not isinstance(operand, Literal):
        raise CannotCheck(f"'{operand.text}' has a variable that was not filled in.")
    return operand


def operands(predicate: Predicate) -> list[Literal]:
    match predicate:
        case Compare(operand=operand) | Contains(operand=operand):
            return [literal(operand)]
        case Between(low, high):
            return [literal(low), literal(high)]
        case OneOf(many):
            return [literal(each) for each in many]
        case _:
            return []


def clock_text(length: timedelta) -> str:
    seconds, micros = divmod(abs(length) // timedelta(microseconds=1), 10**6)
    return f"{'-' * (length < timedelta())}{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}.{micros:06}"


def _cell(operand: Literal, against: Kind) -> tuple[Kind, str]:
    # Nobody types the zeros of 007 unless they matter, so against text it is a code.
    coded = operand.text[:1] == "0" and operand.text[1:2].isdigit() and against is Kind.TEXT
    if against in MOMENTS and patterns.compiled(patterns.PACKED_MOMENT).fullmatch(operand.text):
        return Kind.TEXT, operand.text
    match None if operand.quoted else operand.value:
        case bool(truth):
            return Kind.BOOLEAN, "t" if truth else "f"
        case Decimal() as number if not coded:
            return Kind.DECIMAL, plain(number)
        case datetime() as moment:
            return Kind.INSTANT if moment.tzinfo else Kind.TIMESTAMP, moment.isoformat(" ")
        case time() as clock:
            return Kind.TIME, clock.isoformat()
        case timedelta() as length:
            return Kind.TIME, clock_text(length)
        case _:
            return Kind.TEXT, operand.text


def read_operand(operand: Operand, values: Values, kind: Kind, formats: Formats) -> tuple[ColumnFormat, str]:
    """The lens for a column's values of one kind against an operand, and the operand's form."""
    dated = kind is Kind.TEXT and _both_dates(literal(operand), values, formats)
    own_kind, text = _cell(literal(operand), Kind.DATE if dated else kind)
    own = Values.single(own_kind, text, values.space, values.rows.timezone)
    also = {Family.MOMENT} if dated and own_kind is Kind.TEXT else ()
    own_value = canonical(own_kind, text, formats.of(own, values, other_kind=kind, also=also))
    return formats.of(values, own, kind=kind, also=also), own_value or "t"


def _both_dates(operand: Literal, values: Values, formats: Formats) -> bool:
    """Whether 4 March 2026 meets one of SQLite's dates, which are text. Text that is declared to be text is exact."""
    if operand.quoted or not patterns.compiled(f"{_WRITTEN_DATE}|{patterns.PACKED_MOMENT}").fullmatch(operand.text):
        return False
    texts = values.first_texts
    stored = bool(texts) and all(map(patterns.compiled(patterns.ISO_MOMENT).fullmatch, texts))
    return stored and bool(formats.options.date_format or not values.column.declared)


def allowance_for(allowances: tuple[Allowance, ...], family: Family) -> Allowance | None:
    """A time is for moments and times, an amount for numbers, and a percentage for numbers and times."""
    fits = {
        Family.NUMBER: (Unit.AMOUNT, Unit.PERCENT),
        Family.MOMENT: (Unit.SECONDS,),
        Family.TIME: (Unit.SECONDS, Unit.PERCENT),
    }
    return next((each for unit in fits.get(family, ()) for each in allowances if each.unit is unit), None)


def equal(expected: str, actual: str, allowances: tuple[Allowance, ...]) -> bool:
    """Of two forms."""
    if expected == actual:
        return True
    allowance = allowance_for(allowances, family_of(expected))
    if not allowance or family_of(actual) is not family_of(expected):
        return False
    base, found = amount(expected), amount(actual)
    if not (base.is_finite() and found.is_finite()):
        return False
    gap, room = UNROUNDED.subtract(found, base), allowance.amount
    if allowance.unit is Unit.PERCENT:
        gap, room = UNROUNDED.multiply(gap, 100), UNROUNDED.multiply(room, base.copy_abs())
    return gap.copy_abs() <= room and (allowance.above if gap > 0 else allowance.below)


def _ordered(actual: str, sign: Sign, bound: str) -> bool:
    family = family_of(bound)
    if family is not family_of(actual) or "NaN" in (actual, bound):
        return False
    return _ORDER[sign](amount(actual), amount(bound)) if family in MEASURED else _ORDER[sign](actual, bound)


def search_pattern(matches: Matches, ignore_case: bool) -> str:
    """Without an anchor of its own, a pattern must fit the whole value."""
    pattern = matches.pattern
    patterns.tester_pattern(pattern)
    anchored = pattern.startswith("^") or (pattern.endswith("$") and not pattern.endswith(r"\$"))
    return "(?i)" * ignore_case + (pattern if anchored else f"^(?:{pattern})$")


def expects_empty(predicate: Predicate, values: Values, formats: Formats) -> bool:
    """Whether a NULL will do, because `""` is expected where an empty value and NULL are one."""
    match predicate:
        case Compare(sign=Sign.EQUAL) | OneOf(negated=False):
            return formats.as_text(values).empty_is_null and any(not each.text for each in operands(predicate))
        case _:
            return False


def holds(
    predicate: Predicate, values: Values, row: int, formats: Formats, allowances: tuple[Allowance, ...] = ()
) -> bool:
    """Of one of a column's first values."""
    kind, text = values.head[row]
    own = formats.as_text(values)
    if text is None or (kind is Kind.TEXT and canonical(kind, text, own) is None):
        return not predicate.negated if isinstance(predicate, IsNull) else expects_empty(predicate, values, formats)

    def meets(sign: Sign, operand: Operand, room: tuple[Allowance, ...] = ()) -> bool:
        # Text that is just what was typed needs no reading, be it `1,500` or `30 days`.
        if sign is Sign.EQUAL and kind is Kind.TEXT and normalized(text, own) == normalized(literal(operand).text, own):
            return True
        if sign is Sign.EQUAL and kind is Kind.INTEGER and text == literal(operand).text:
            return True  # Nor does the commonest of all, a count that is right.
        fmt, expected = read_operand(operand, values, kind, formats)
        actual = canonical(kind, text, fmt) or "t"
        return equal(expected, actual, room) if sign is Sign.EQUAL else _ordered(actual, sign, expected)

    match predicate:
        case IsNull(negated):
            return negated
        case Compare(Sign.UNEQUAL, operand):
            return not meets(Sign.EQUAL, operand)
        case Compare(sign, operand):
            return meets(sign, operand, allowances)
        case Between(low, high):
            return meets(Sign.AT_LEAST, low) and meets(Sign.AT_MOST, high)
        case OneOf(many, negated):
            return any(meets(Sign.EQUAL, each) for each in many) != negated
        case Contains(operand, negated):
            part = normalized(literal(operand).text, ColumnFormat(ignore_case=own.ignore_case))
            whole = normalized(text, own)
            return not text_values.may_contain(whole, part) if negated else text_values.contains(whole, part)
        case Matches():
            pattern = search_pattern(predicate, own.ignore_case)
            return patterns.tester_pattern(pattern).search(normalized(text, ColumnFormat(trim=own.trim))) is not None
        case _:
            assert_never(predicate)
