"""Whether each value of a column meets a predicate, in DuckDB. `evaluate` says the same of one value."""

import re
from typing import assert_never

from xltest.compare.evaluate import allowance_for, expects_empty, literal, read_operand, search_pattern
from xltest.model.predicates import Between, Compare, Contains, IsNull, Matches, OneOf, Operand, Predicate, Sign
from xltest.model.table import Kind
from xltest.model.tolerance import Allowance
from xltest.table.column import Values
from xltest.table.column_format import Formats
from xltest.values.canonical import ColumnFormat, Family, family_of, normalized
from xltest.values.canonical_sql import by_kind, canonical_sql, let, normalized_sql
from xltest.values.literals import text_sql
from xltest.values.numbers import lowered
from xltest.values.tolerance_sql import ordered_sql, within_sql

# `values.contains` without lookarounds, which RE2 lacks.
_NOT_AFTER_A_NUMBER = r"(?:^|[^0-9.,-]|(?:^|[^0-9]),|[A-Za-z]\.|[0-9A-Za-z]-)"
_NOT_BEFORE_A_NUMBER = r"(?:$|[^0-9.,]|[.,](?:$|[^0-9]))"


def _contains_sql(whole: str, part: str) -> str:
    before = _NOT_AFTER_A_NUMBER * bool(re.match("[0-9]", part))
    return _search_sql(whole, before, part, _NOT_BEFORE_A_NUMBER * bool(re.match("[0-9]", part[-1:])))


def _may_contain_sql(whole: str, part: str) -> str:
    lower, word = normalized_sql(whole, ColumnFormat(ignore_case=True)), lowered(part)
    before, after = r"(?:^|[^\pL\pN_])" * word[:1].isalpha(), r"(?:$|[^\pL\pN_])" * word[-1:].isalpha()
    return f"(contains({whole}, {text_sql(part)}) or {_search_sql(lower, before, word, after)})"


def _search_sql(whole: str, before: str, part: str, after: str) -> str:
    escaped = "".join(rf"\x{{{ord(letter):x}}}" for letter in part)
    return f"regexp_matches({whole}, {text_sql(before + escaped + after)})"


def null_sql(values: Values, formats: Formats) -> str:
    """Whether the cell is NULL, or is empty where that is the same."""
    cell, own = f"c{values.index}", formats.as_text(values)
    if not own.empty_is_null or Kind.TEXT not in values.kinds:
        return f"({cell} is null)"
    empty = f"{normalized_sql(values.untagged_sql(cell), ColumnFormat(trim=own.trim))} = ''"
    return f"({cell} is null or {empty})"


def holds_sql(predicate: Predicate, values: Values, formats: Formats, allowances: tuple[Allowance, ...] = ()) -> str:
    """Never NULL."""
    null = null_sql(values, formats)
    if isinstance(predicate, IsNull):
        return f"(not {null})" if predicate.negated else null

    def of(kind: Kind, text: str) -> str:
        return _of_one_kind(predicate, values, kind, text, formats, allowances)

    held = by_kind(f"c{values.index}", values.kinds, of, mixed=values.mixed)
    return f"case when {null} then {expects_empty(predicate, values, formats)} else coalesce({held}, false) end"


def _of_one_kind(
    predicate: Compare | Between | OneOf | Contains | Matches,
    values: Values,
    kind: Kind,
    text: str,
    formats: Formats,
    allowances: tuple[Allowance, ...],
) -> str:
    own = formats.as_text(values)
    names: dict[ColumnFormat, str] = {}

    def meets(sign: Sign, operand: Operand, room: tuple[Allowance, ...] = ()) -> str:
        fmt, expected = read_operand(operand, values, kind, formats)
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
            held = f"not {_may_contain_sql(whole, part)}" if negated else _contains_sql(whole, part)
        case Matches():
            pattern = search_pattern(predicate, own.ignore_case)
            held = f"regexp_matches({normalized_sql(text, ColumnFormat(trim=own.trim))}, {text_sql(pattern)})"
        case _:
            assert_never(predicate)
    for fmt, name in names.items():
        held = let(name, canonical_sql(kind, text, fmt), held)
    return f"({held})"
