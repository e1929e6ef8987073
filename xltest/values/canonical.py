"""A canonical value is one text for all the ways of writing a value, so that equal values have the same one.

A number or a boolean is its plain digits. Any other starts with its family's letter.
In DuckDB, text is cast only when a pattern shows that nothing is lost.
"""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import NamedTuple

from xltest.model.table import Kind
from xltest.values.column_format import FAMILY, ColumnFormat, Family, typed
from xltest.values.dates import canonical_moment, canonical_moment_sql, quick_moment_sql
from xltest.values.literals import fits, let, text_sql
from xltest.values.numbers import (
    ANY_MARK,
    UNROUNDED,
    WHOLE_NUMBER,
    bits_sql,
    canonical_number,
    canonical_number_sql,
    show_number,
    show_number_sql,
)
from xltest.values.text import PADDING, compiled, lowered, lowered_sql, trim_sql
from xltest.values.times import canonical_time, canonical_time_sql

TRUTH = dict.fromkeys(["t", "true", "y", "yes", "1"], "1") | dict.fromkeys(["f", "false", "n", "no", "0"], "0")
_UUID = r"\{?[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\}?"
HEX = r"[\\0]x(?:[0-9a-f]{2})*"
# A string or a number. Both become marked strings before the JSON is parsed, as parsers round numbers.
_JSON_TOKEN = r'"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d{1,3})?'
_JSON_NUMBER_ALONE = r"[ \t\r\n]*(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d{1,3})?)[ \t\r\n]*"


def canonical(kind: Kind, text: str | None, fmt: ColumnFormat) -> str | None:
    if text is None:
        return None
    if fmt.packed and kind is Kind.INTEGER and (moment := canonical_moment(text, typed(fmt))):
        return moment
    if kind is not Kind.TEXT:
        return _READERS[FAMILY[kind]].python(text, typed(fmt)) or "t" + text
    for family in fmt.reads:
        if read := _READERS[family].python(text if family is Family.BINARY else text.strip(PADDING), fmt):
            return read
    loose = normalized(text, fmt)
    return None if fmt.empty_is_null and not loose else "t" + loose


def canonical_sql(kind: Kind, text: str, fmt: ColumnFormat) -> str:
    if kind is Kind.TEXT:
        as_text = canonical_text_sql(text, fmt)
        return f"coalesce({read_sql(text, fmt)}, {as_text})" if fmt.reads else as_text
    if kind is Kind.INTEGER and fmt.packed:
        return f"coalesce({canonical_moment_sql(text, typed(fmt))}, {canonical_sql(kind, text, typed(fmt))})"
    if kind is Kind.INTEGER:
        # Keys are mostly these, and one that starts with 1 to 9 is already canonical.
        return rf"""case when {text} >= '1' and {text} < ':' then {text}
            when {fits(text, "-?[0-9]+")} then regexp_replace({text}, '^(?:-?0*(0)|(-?)0*([1-9]\d*))$', '\1\2\3')
            else 't' || {text} end"""
    return f"coalesce({_READERS[FAMILY[kind]].sql(text, typed(fmt))}, 't' || {text})"


def read_sql(text: str, fmt: ColumnFormat) -> str:
    """The canonical value of a text in one of the families that it is tried as, or NULL."""
    if fmt.bits:
        return bits_sql(text)
    padded = f"regexp_matches({text}, {text_sql(f'^[{PADDING}]|[{PADDING}]$')})"
    reads = [_READERS[family].sql(text if family is Family.BINARY else "bare", fmt) for family in fmt.reads]
    read = let("bare", f"if({padded}, {trim_sql(text)}, {text})", f"coalesce({', '.join(reads)})")
    return f"if({fits(text, WHOLE_NUMBER)}, {text}, {read})" if fmt.reads[0] is Family.NUMBER else read


def canonical_text_sql(text: str, fmt: ColumnFormat) -> str:
    loose = normalized_sql(text, fmt)
    return f"('t' || nullif({loose}, ''))" if fmt.empty_is_null else f"('t' || {loose})"


def normalized(text: str, fmt: ColumnFormat) -> str:
    text = text.strip(PADDING) if fmt.trim else text
    return lowered(text) if fmt.ignore_case else text


def normalized_sql(text: str, fmt: ColumnFormat) -> str:
    text = trim_sql(text) if fmt.trim else text
    return lowered_sql(text) if fmt.ignore_case else text


def quick_test_sql(family: Family, kind: Kind, text: str, fmt: ColumnFormat) -> str:
    """A cheap reading of the usual spellings, else NULL. Where two are equal, so are the canonical values."""
    fmt = fmt if kind is Kind.TEXT else typed(fmt)
    match family:
        case Family.NUMBER if not fmt.bits:
            fraction = "" if fmt.doubtful == ANY_MARK else rf"(?:[{fmt.decimal}]\d{{0,6}}0*)?"
            number = text if fmt.decimal == "." else f"replace({text}, ',', '.')"
            pattern = rf"-?\d{{1,12}}{fraction}"
            return f"case when {fits(text, pattern)} then try_cast({number} as decimal(18, 6)) end"
        case Family.BOOLEAN:
            return _boolean_sql(text, fmt)
        case Family.MOMENT:
            return quick_moment_sql(text, fmt)
        case _:
            return "null"


def by_kind(cell: str, kinds: Iterable[Kind], of: Callable[[Kind, str], str], *, mixed: bool) -> str:
    """An expression for each kind of value that a column holds."""
    if not mixed:
        return of(next(iter(kinds)), cell)
    text = f"substr({cell}, 2)"
    branches = " ".join(f"when '{kind}' then {of(kind, text)}" for kind in sorted(kinds))
    return f"case {cell}[1] {branches} end"


def family_of(value: str) -> Family:
    return Family(value[0]) if value[0].islower() else Family.NUMBER


def amount(value: str) -> Decimal:
    """A number itself, or a moment or a time in seconds."""
    return Decimal(value) if family_of(value) is Family.NUMBER else Decimal(value[1:]).scaleb(-9, UNROUNDED)


def _boolean(text: str, _: ColumnFormat) -> str | None:
    return TRUTH.get(text.lower())


def _boolean_sql(text: str, _: ColumnFormat) -> str:
    words = {truth: "|".join(word for word, means in TRUTH.items() if means == truth) for truth in "01"}
    lower = f"lower({text})"
    return f"case when {fits(lower, words['1'])} then '1' when {fits(lower, words['0'])} then '0' end"


def _uuid(text: str, _: ColumnFormat) -> str | None:
    text = text.lower()
    return "u" + text.strip("{}").replace("-", "") if compiled(_UUID).fullmatch(text) else None


def _uuid_sql(text: str, _: ColumnFormat) -> str:
    return f"case when {fits(f'lower({text})', _UUID)} then 'u' || translate(lower({text}), '{{}}-', '') end"


def _binary(text: str, _: ColumnFormat) -> str | None:
    return "x" + (text[2:].lower() if compiled(HEX).fullmatch(text.lower()) else text.encode().hex())


def _binary_sql(text: str, _: ColumnFormat) -> str:
    return f"('x' || lower(if({fits(f'lower({text})', HEX)}, substr({text}, 3), hex(encode({text})))))"


def _json(text: str, _: ColumnFormat) -> str | None:
    import json

    def tagged(match: re.Match[str]) -> str:
        token = match[0]
        return '"s' + token[1:] if token[0] == '"' else f'"n{show_number(Decimal(token))}"'

    if number := compiled(_JSON_NUMBER_ALONE).fullmatch(text):
        return show_number(Decimal(number[1]))
    try:
        json.loads(text, parse_int=str)
        value = json.loads(compiled(_JSON_TOKEN).sub(tagged, text))
    except (ValueError, RecursionError):
        return None
    return "j" + json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def _json_sql(text: str, _: ColumnFormat) -> str:
    tokens = f"regexp_extract_all({text}, {text_sql(_JSON_TOKEN + '|(?s:.)')})"
    marked = f"""case when token[1] = '"' then '"s' || substr(token, 2)
        when regexp_matches(token, '^-?[0-9]') then '"n' || {show_number_sql("token")} || '"' else token end"""
    rebuilt = f"array_to_string(list_transform({tokens}, lambda token: {marked}), '')"
    return f"""case when {fits(text, _JSON_NUMBER_ALONE)} then {show_number_sql(trim_sql(text))}
        when json_valid({text}) then 'j' || try(json_normalize({rebuilt})) end"""


class _Reader(NamedTuple):
    python: Callable[[str, ColumnFormat], str | None]
    sql: Callable[[str, ColumnFormat], str]


_READERS = {
    Family.NUMBER: _Reader(canonical_number, canonical_number_sql),
    Family.BOOLEAN: _Reader(_boolean, _boolean_sql),
    Family.MOMENT: _Reader(canonical_moment, canonical_moment_sql),
    Family.TIME: _Reader(canonical_time, canonical_time_sql),
    Family.UUID: _Reader(_uuid, _uuid_sql),
    Family.JSON: _Reader(_json, _json_sql),
    Family.BINARY: _Reader(_binary, _binary_sql),
}
