"""Order and tolerance between two forms, in DuckDB and exact at any size.

Doubles decide where they leave no doubt. The rest is done in BIGNUM, which can only add and subtract.
"""

from decimal import Decimal

from xltest.model.predicates import Sign
from xltest.model.tolerance import Allowance, Unit
from xltest.values.canonical import UNROUNDED, Family, plain
from xltest.values.canonical_sql import fits, let

_FINITE = r"-?\d.*"


def of_family(value: str, family: Family) -> str:
    if family is Family.NUMBER:
        return f"({value} < 'a' and {value} <> 'NaN')"
    return f"starts_with({value}, '{family}')"


def digits_of(value: str, family: Family) -> str:
    """A number itself, or a moment or a time in nanoseconds. NULL for a value of another family."""
    return f"if({of_family(value, family)}, {value if family is Family.NUMBER else f'substr({value}, 2)'}, null)"


def places(number: str) -> str:
    return f"strlen(split_part({number}, '.', 2))"


def _scaled(number: str, to_places: str) -> str:
    return f"(replace({number}, '.', '') || repeat('0', {to_places} - {places(number)}))::bignum"


def ordered_sql(actual: str, sign: Sign, bound: str, family: Family) -> str:
    """`actual` is a name, as it is used many times."""
    if family not in (Family.NUMBER, Family.TIME):
        return f"({of_family(actual, family)} and {actual} {sign} {bound})"
    most = f"greatest({places('a')}, {places('b')})"
    compared = f"""case when a is null or b is null then false when a = b then {"=" in sign}
        when a::double <> b::double then a::double {sign} b::double
        when 'Infinity' in (ltrim(a, '-'), ltrim(b, '-')) then {_beyond("a")} {sign} {_beyond("b")}
        else {_scaled("a", most)} {sign} {_scaled("b", most)} end"""
    return let("a", digits_of(actual, family), let("b", digits_of(bound, family), compared))


def _beyond(number: str) -> str:
    return f"(({number} = 'Infinity')::int - ({number} = '-Infinity')::int)"


def room_of(allowance: Allowance) -> Decimal:
    """In the unit of `digits_of`, or in percent."""
    return allowance.amount.scaleb(9, UNROUNDED) if allowance.unit is Unit.SECONDS else allowance.amount


def rough_room_sql(base: str, allowance: Allowance) -> str:
    room = f"'{room_of(allowance)}'::double"
    return f"{room} * 0.01::double * abs({base})" if allowance.unit is Unit.PERCENT else room


def within_sql(expected: str, actual: str, allowance: Allowance, family: Family) -> str:
    """Whether two forms are within the allowance of each other. Never NULL."""
    gap, room = "(a::double - e::double)", rough_room_sql("e::double", allowance)
    slack = f"(abs(e::double) + abs(a::double) + {room}) * 1e-14::double + 1e-300::double"
    rough = f"""case when abs({gap}) > {room} + slack then false
        when abs({gap}) between slack and {room} - slack then if({gap} > 0, {allowance.above}, {allowance.below}) end"""
    decided = f"coalesce({let('slack', slack, f'if(isfinite(slack), {rough}, null)')}, {_exactly_within(allowance)})"
    finite = f"case when {fits('e', _FINITE)} and {fits('a', _FINITE)} then {decided} else false end"
    return let("e", digits_of(expected, family), let("a", digits_of(actual, family), finite))


def _exactly_within(allowance: Allowance) -> str:
    whole, _, fraction = plain(room_of(allowance)).partition(".")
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
