"""Whether two canonical values are in order, or within a tolerance of each other, exactly and at any size.

In DuckDB, doubles decide where they leave no doubt. The rest is done in BIGNUM, which can only add and subtract.
"""

import operator
from collections.abc import Callable
from decimal import Context, Decimal
from typing import Any

from xltest.model.cases import Allowance, Unit
from xltest.model.predicates import Sign
from xltest.values.canonical import amount, family_of
from xltest.values.column_format import Family
from xltest.values.literals import fits, let
from xltest.values.numbers import UNROUNDED, show_number

MEASURED = frozenset({Family.NUMBER, Family.MOMENT, Family.TIME})
_ORDER: dict[Sign, Callable[[Any, Any], bool]] = {
    Sign.LESS: operator.lt,
    Sign.AT_MOST: operator.le,
    Sign.MORE: operator.gt,
    Sign.AT_LEAST: operator.ge,
}
_FINITE = r"-?\d.*"


def allowance_for(allowances: tuple[Allowance, ...], family: Family) -> Allowance | None:
    """A time is for moments and times, an amount for numbers, and a percentage for numbers and times."""
    units = {
        Family.NUMBER: (Unit.AMOUNT, Unit.PERCENT),
        Family.MOMENT: (Unit.SECONDS,),
        Family.TIME: (Unit.SECONDS, Unit.PERCENT),
    }
    return next((each for unit in units.get(family, ()) for each in allowances if each.unit is unit), None)


def equal(expected: str, actual: str, allowances: tuple[Allowance, ...]) -> bool:
    if expected == actual:
        return True
    allowance = allowance_for(allowances, family_of(expected))
    if not allowance or (gap := _gap(expected, actual)) is None:
        return False
    room = allowance.amount
    if allowance.unit is Unit.PERCENT:
        gap, room = UNROUNDED.multiply(gap, 100), UNROUNDED.multiply(room, amount(expected).copy_abs())
    return gap.copy_abs() <= room and (allowance.above if gap > 0 else allowance.below)


def gap_between(expected: str | None, actual: str | None) -> tuple[Decimal, str] | None:
    """How far one is above the other, and for numbers and times that as a percentage."""
    if not expected or not actual or (gap := _gap(expected, actual)) is None:
        return None
    if family_of(expected) is Family.MOMENT or not (base := amount(expected)):
        return gap, ""
    share = Context(prec=20).divide(gap * 100, base).copy_abs()
    if 0 < share < Decimal("0.1"):
        return gap, f"{show_number(Context(prec=2).plus(share))}%"
    return gap, f"{share:.1f}%"


def _gap(expected: str, actual: str) -> Decimal | None:
    if family_of(expected) is not family_of(actual) or family_of(actual) not in MEASURED:
        return None
    base, found = amount(expected), amount(actual)
    return UNROUNDED.subtract(found, base) if base.is_finite() and found.is_finite() else None


def ordered(actual: str, sign: Sign, bound: str) -> bool:
    family = family_of(bound)
    if family is not family_of(actual) or "NaN" in (actual, bound):
        return False
    return _ORDER[sign](amount(actual), amount(bound)) if family in MEASURED else _ORDER[sign](actual, bound)


def _of_family(value: str, family: Family) -> str:
    if family is Family.NUMBER:
        return f"({value} < 'a' and {value} <> 'NaN')"
    return f"starts_with({value}, '{family}')"


def digits_of(value: str, family: Family) -> str:
    """A number itself, or a moment or a time in nanoseconds. NULL for a value of another family."""
    return f"if({_of_family(value, family)}, {value if family is Family.NUMBER else f'substr({value}, 2)'}, null)"


def places(number: str) -> str:
    return f"strlen(split_part({number}, '.', 2))"


def _scaled(number: str, to_places: str) -> str:
    return f"(replace({number}, '.', '') || repeat('0', {to_places} - {places(number)}))::bignum"


def ordered_sql(actual: str, sign: Sign, bound: str, family: Family) -> str:
    """`actual` is a name, as it is used many times."""
    if family not in (Family.NUMBER, Family.TIME):
        return f"({_of_family(actual, family)} and {actual} {sign} {bound})"
    most = f"greatest({places('a')}, {places('b')})"
    compared = f"""case when a is null or b is null then false when a = b then {"=" in sign}
        when a::double <> b::double then a::double {sign} b::double
        when 'Infinity' in (ltrim(a, '-'), ltrim(b, '-')) then {_beyond("a")} {sign} {_beyond("b")}
        else {_scaled("a", most)} {sign} {_scaled("b", most)} end"""
    return let("a", digits_of(actual, family), let("b", digits_of(bound, family), compared))


def _beyond(number: str) -> str:
    return f"(({number} = 'Infinity')::int - ({number} = '-Infinity')::int)"


def _room_of(allowance: Allowance) -> Decimal:
    """In the unit of `digits_of`, or in percent."""
    return allowance.amount.scaleb(9, UNROUNDED) if allowance.unit is Unit.SECONDS else allowance.amount


def rough_room_sql(base: str, allowance: Allowance) -> str:
    room = f"'{_room_of(allowance)}'::double"
    return f"{room} * 0.01::double * abs({base})" if allowance.unit is Unit.PERCENT else room


def within_sql(expected: str, actual: str, allowance: Allowance, family: Family) -> str:
    """Whether two values are within the allowance of each other. Never NULL."""
    gap, room = "(a::double - e::double)", rough_room_sql("e::double", allowance)
    slack = f"(abs(e::double) + abs(a::double) + {room}) * 1e-14::double + 1e-300::double"
    rough = f"""case when abs({gap}) > {room} + slack then false
        when abs({gap}) between slack and {room} - slack then if({gap} > 0, {allowance.above}, {allowance.below}) end"""
    decided = f"coalesce({let('slack', slack, f'if(isfinite(slack), {rough}, null)')}, {_exactly_within(allowance)})"
    finite = f"case when {fits('e', _FINITE)} and {fits('a', _FINITE)} then {decided} else false end"
    return let("e", digits_of(expected, family), let("a", digits_of(actual, family), finite))


def _exactly_within(allowance: Allowance) -> str:
    whole, _, fraction = show_number(_room_of(allowance)).partition(".")
    factor, zeros = whole + fraction, "0" * len(fraction)
    if allowance.unit is Unit.PERCENT:
        # Long multiplication: for each digit of the percentage, that many copies of the base, shifted.
        shifts = [shift for shift, digit in enumerate(reversed(factor)) for _ in range(int(digit))]
        base = _scaled("ltrim(e, '-')", "k")
        room = f"list_sum(list_transform({shifts}, lambda z: ({base}::varchar || repeat('0', z))::bignum))"
        room, zeros = room if shifts else "'0'::bignum", zeros + "00"
    else:
        room = f"('{factor}' || repeat('0', k))::bignum"
    held = f"""ltrim(g, '-') = '0'
        or if(g[1] = '-', {allowance.below}, {allowance.above}) and (ltrim(g, '-') || '{zeros}')::bignum <= {room}"""
    gap = f"({_scaled('a', 'k')} - {_scaled('e', 'k')})::varchar"
    return let("k", f"greatest({places('e')}, {places('a')})", let("g", gap, held))
