"""Whether values meet a predicate, one in Python or a whole column in DuckDB, and how a sentence shows one."""

from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import assert_never

from xltest.model.cases import Allowance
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
    operands_of,
)
from xltest.model.problems import CannotCheck
from xltest.model.table import MOMENTS, Kind
from xltest.table.column import Values
from xltest.table.settle_format import Formats, looks_like_dates
from xltest.values.canonical import by_kind, canonical, canonical_sql, family_of, normalized, normalized_sql
from xltest.values.column_format import ColumnFormat, Family
from xltest.values.dates import PACKED_MOMENT
from xltest.values.literals import let, text_sql
from xltest.values.numbers import show_number
from xltest.values.text import compiled, contains, contains_sql, may_contain, may_contain_sql, tester_pattern
from xltest.values.times import show_clock
from xltest.values.within import allowance_for, equal, ordered, ordered_sql, within_sql

_LONGEST_VALUE = 200
_WRITTEN_DATE = r"(?i)(?:\d{1,4}[-/. ]\w{1,9}[-/. ]|[a-z]{3,9} \d\d?,? )\d{1,4}(?: \d\d?:.*)?"


def literal(operand: Operand) -> Literal:
    if not isinstance(operand, Literal):
        raise CannotCheck(f"'{operand.text}' has a variable that was not filled in.")
    return operand


def operands(predicate: Predicate) -> list[Literal]:
    return [literal(each) for each in operands_of(predicate)]


def _cell(operand: Literal, against: Kind) -> tuple[Kind, str]:
    # Nobody types the zeros of 007 unless they matter, so against text it is a code.
    coded = operand.text[:1] == "0" and operand.text[1:2].isdigit() and against is Kind.TEXT
    if against in MOMENTS and compiled(PACKED_MOMENT).fullmatch(operand.text):
        return Kind.TEXT, operand.text
    match None if operand.quoted else operand.value:
        case bool(truth):
            return Kind.BOOLEAN, "t" if truth else "f"
        case Decimal() as number if not coded:
            return Kind.DECIMAL, show_number(number)
        case datetime() as moment:
            return Kind.INSTANT if moment.tzinfo else Kind.TIMESTAMP, moment.isoformat(" ")
        case time() as clock:
            return Kind.TIME, clock.isoformat()
        case timedelta() as length:
            return Kind.TIME, show_clock(length)
        case _:
            return Kind.TEXT, operand.text


def canonical_operand(operand: Operand, values: Values, kind: Kind, formats: Formats) -> tuple[ColumnFormat, str]:
    """The format of a column's values of one kind against an operand, and the operand's canonical value."""
    dated = kind is Kind.TEXT and _both_dates(literal(operand), values, formats)
    own_kind, text = _cell(literal(operand), Kind.DATE if dated else kind)
    own = Values.single(own_kind, text, values.space, values.rows.timezone)
    also = {Family.MOMENT} if dated and own_kind is Kind.TEXT else ()
    own_value = canonical(own_kind, text, formats.of(own, values, other_kind=kind, also=also))
    return formats.of(values, own, kind=kind, also=also), own_value or "t"


def _both_dates(operand: Literal, values: Values, formats: Formats) -> bool:
    """Whether 4 March 2026 meets one of SQLite's dates, which are text. Text that is declared to be text is exact."""
    if operand.quoted or not compiled(f"{_WRITTEN_DATE}|{PACKED_MOMENT}").fullmatch(operand.text):
        return False
    return looks_like_dates(values) and bool(formats.options.date_format or not values.column.declared)


def search_pattern(matches: Matches, ignore_case: bool) -> str:
    """Without an anchor of its own, a pattern must fit the whole value."""
    pattern = matches.pattern
    tester_pattern(pattern)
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
        fmt, expected = canonical_operand(operand, values, kind, formats)
        actual = canonical(kind, text, fmt) or "t"
        return equal(expected, actual, room) if sign is Sign.EQUAL else ordered(actual, sign, expected)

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
            return not may_contain(whole, part) if negated else contains(whole, part)
        case Matches():
            pattern = search_pattern(predicate, own.ignore_case)
            return tester_pattern(pattern).search(normalized(text, ColumnFormat(trim=own.trim))) is not None
        case _:
            assert_never(predicate)


def null_sql(values: Values, formats: Formats) -> str:
    """Whether the cell is NULL, or is empty where that is the same."""
    cell, own = f"c{values.index}", formats.as_text(values)
    if not own.empty_is_null or Kind.TEXT not in values.kinds:
        return f"({cell} is null)"
    empty = f"{normalized_sql(values.untagged_sql(cell), ColumnFormat(trim=own.trim))} = ''"
    return f"({cell} is null or {empty})"


def holds_sql(predicate: Predicate, values: Values, formats: Formats, allowances: tuple[Allowance, ...] = ()) -> str:
    """Never NULL."""
    null, own = null_sql(values, formats), formats.as_text(values)
    if isinstance(predicate, IsNull):
        return f"(not {null})" if predicate.negated else null

    def of(kind: Kind, text: str) -> str:
        names: dict[ColumnFormat, str] = {}

        def meets(sign: Sign, operand: Operand, room: tuple[Allowance, ...] = ()) -> str:
            fmt, expected = canonical_operand(operand, values, kind, formats)
            actual, family, bound = names.setdefault(fmt, f"v{len(names)}"), family_of(expected), text_sql(expected)
            if family is Family.JSON:
                # Python and DuckDB escape some characters differently.
                bound = canonical_sql(Kind.JSON, text_sql(literal(operand).text), fmt)
            if sign is not Sign.EQUAL:
                return ordered_sql(actual, sign, bound, family)
            ways = [f"{actual} = {bound}"]
            if kind is Kind.TEXT:
                ways.append(f"{normalized_sql(text, own)} = {text_sql(normalized(literal(operand).text, own))}")
            if allowance := allowance_for(room, family):
                ways.append(within_sql(bound, actual, allowance, family))
            return f"({' or '.join(ways)})"

        match predicate:
            case Compare(Sign.UNEQUAL, operand):
                held = f"not {meets(Sign.EQUAL, operand)}"
            case Compare(sign, operand):
                held = meets(sign, operand, allowances)
            case Between(low, high):
                held = f"{meets(Sign.AT_LEAST, low)} and {meets(Sign.AT_MOST, high)}"
            case OneOf(many, negated):
                held = f"({' or '.join(meets(Sign.EQUAL, each) for each in many)}) <> {negated}"
            case Contains(operand, negated):
                part = normalized(literal(operand).text, ColumnFormat(ignore_case=own.ignore_case))
                whole = normalized_sql(text, own)
                held = f"not {may_contain_sql(whole, part)}" if negated else contains_sql(whole, part)
            case Matches():
                pattern = search_pattern(predicate, own.ignore_case)
                held = f"regexp_matches({normalized_sql(text, ColumnFormat(trim=own.trim))}, {text_sql(pattern)})"
            case _:
                assert_never(predicate)
        for fmt, name in names.items():
            held = let(name, canonical_sql(kind, text, fmt), held)
        return f"({held})"

    held = by_kind(f"c{values.index}", values.kinds, of, mixed=values.mixed)
    return f"case when {null} then {expects_empty(predicate, values, formats)} else coalesce({held}, false) end"


def shown(text: str | None) -> str:
    """A value in a sentence, where padding and the word NULL must not go unseen."""
    if text is None:
        return "NULL"
    if len(text) > _LONGEST_VALUE:
        return text[:_LONGEST_VALUE] + "…"
    return f'"{text}"' if text != text.strip() or text.upper() in ("", "NULL") else text


def shown_value(values: Values, row: int = 0) -> str:
    """One of a column's first values. A binary float is shown to the digits that count."""
    kind, text = values.head[row]
    if text and kind is Kind.FLOAT and len(text) > 16 and "e" not in text.lower():
        return canonical(kind, text, ColumnFormat(has_floats=True)) or text
    return shown(text)
