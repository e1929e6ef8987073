"""What every value must be, as a condition that a server finds true only of values that certainly are so."""

from datetime import datetime, timedelta
from decimal import Decimal

from xltest.compare.evaluate import canonical_operand, operands
from xltest.model.options import Options
from xltest.model.predicates import Between, Compare, IsNull, Literal, OneOf, Predicate, Sign
from xltest.model.table import MOMENTS, Kind
from xltest.pushdown.exact_sql import CannotPushDown, Constant, ExactSQL, is_exact, require
from xltest.table.column import Values
from xltest.table.settle_format import Formats
from xltest.values.canonical import family_of
from xltest.values.column_format import Family, Unsettled
from xltest.values.dates import EPOCH_SHIFT

# A float counts as its shortest decimal, to 15 digits. Even a 4-byte one is nearer to that than this share.
_FLOAT_MARGIN = Decimal("1e-6")


def condition_sql(predicate: Predicate, values: Values, cell: str, exact: ExactSQL, options: Options) -> str:
    column, kind, server = values.column, values.column.kind, exact.server
    token = exact.token(cell, column)
    value = cell if kind in MOMENTS else token
    match predicate:
        case IsNull(negated=False):
            # PostgreSQL's `is null` is also true of a composite value, and MariaDB's of a zero date.
            return server.same.format(token, "null")
        case IsNull() if kind is Kind.TEXT and options.empty_is_null:
            require(not options.trim)
            return f"{value} <> {exact.literal('', column)}"
        case IsNull():
            return f"{value} is not null"
        case Between():
            signs = [Sign.AT_LEAST, Sign.AT_MOST]
        case Compare():
            signs = [predicate.sign]
        case OneOf():
            signs = [Sign.UNEQUAL if predicate.negated else Sign.EQUAL] * len(operands(predicate))
        case _:
            raise CannotPushDown
    ordered = signs[0] not in (Sign.EQUAL, Sign.UNEQUAL)
    require(kind not in ((Kind.TEXT, Kind.BOOLEAN) if ordered else (Kind.FLOAT,)))
    constants = [_constant(each, values, options) for each in operands(predicate)]
    if kind is Kind.FLOAT:
        constants = [_inwards(sign, Decimal(str(each))) for sign, each in zip(signs, constants, strict=True)]
    literals = [exact.literal(each, column) for each in constants]
    if signs[0] is Sign.EQUAL:
        conditions = [f"{value} in ({', '.join(literals)})"]
    else:
        require(is_exact(column, options))
        conditions = [f"{value} {sign} {literal}" for sign, literal in zip(signs, literals, strict=True)]
    if kind in MOMENTS:
        conditions.append(server.real_date.format(value))
    elif server.not_nan and (kind is Kind.FLOAT or column.declared.startswith("NUMERIC")):
        conditions.append(server.not_nan.format(value))
    return " and ".join(conditions)


def _inwards(sign: Sign, bound: Decimal) -> Decimal:
    margin = abs(bound) * _FLOAT_MARGIN
    return bound + margin if sign in (Sign.MORE, Sign.AT_LEAST) else bound - margin


def _constant(operand: Literal, values: Values, options: Options) -> Constant:
    """An operand as it is read against this column, which must be as the column's own kind."""
    kind = values.column.kind
    try:
        fmt, canonical = canonical_operand(operand, values, kind, Formats(options))
    except Unsettled:
        raise CannotPushDown from None
    if kind is Kind.TEXT:
        require(not fmt.reads and operand.text.strip())
        return operand.text
    if kind is Kind.BOOLEAN:
        require(canonical in ("0", "1"))
        return canonical == "1"
    family = family_of(canonical)
    require({family} == values.families)
    if family is Family.NUMBER:
        require(Decimal(canonical).is_finite())
        return Decimal(canonical)
    require(family is Family.MOMENT and (kind is Kind.INSTANT or fmt.zone == fmt.clock) and canonical.endswith("000"))
    since, epoch = timedelta(microseconds=int(canonical[1:-3]) - EPOCH_SHIFT), datetime(1970, 1, 1)
    require(datetime.min - epoch <= since <= datetime.max - epoch)
    return epoch + since
