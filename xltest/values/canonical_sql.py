"""The forms of `forms`, as DuckDB expressions. Text is cast only when a pattern shows that nothing is lost."""

from collections.abc import Callable, Iterable, Mapping

from xltest.model.table import Kind
from xltest.values import patterns
from xltest.values.canonical import (
    BITS,
    CENTS_PAST_15_DIGITS,
    CENTS_PAST_A_FLOAT,
    EPOCH_SHIFT,
    FAMILY,
    JSON_NUMBER_ALONE,
    JSON_TOKEN,
    NANOS,
    ColumnFormat,
    Family,
    typed,
)
from xltest.values.literals import text_sql

WHOLE_NUMBER = r"0|-?[1-9]\d*"
# No value is read by a guess. The query fails instead, and can be run again once the whole column has been looked at.
_UNKNOWN_FORMAT = "error('a decimal mark or date order is not known')"
_SLASHED = r"\d\d?[/.]\d\d?[/.][1-9]\d{3}"
_ISO = r"[1-9]\d{3}-\d\d-\d\d(?:[ T](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6}0*)?OFFSET)?"
_UNZONED = _ISO.replace("OFFSET", "")
_ZONED = _ISO.replace("OFFSET)?", r"[+-](?:0\d|1[0-4])(?::[0-5]\d)?)")


def let(name: str, value: str, body: str) -> str:
    """Names a value, so that neither its SQL nor its work is repeated."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"


def fits(text: str, pattern: str) -> str:
    return f"regexp_full_match({text}, {text_sql(pattern)})"


def by_kind(cell: str, kinds: Iterable[Kind], of: Callable[[Kind, str], str], *, mixed: bool) -> str:
    """An expression for each kind of value that a column holds."""
    if not mixed:
        return of(next(iter(kinds)), cell)
    text = f"substr({cell}, 2)"
    branches = " ".join(f"when '{kind}' then {of(kind, text)}" for kind in sorted(kinds))
    return f"case {cell}[1] {branches} end"


def canonical_sql(kind: Kind, text: str, fmt: ColumnFormat) -> str:
    if kind is Kind.TEXT:
        return (
            f"coalesce({read_sql(text, fmt)}, {canonical_text_sql(text, fmt)})"
            if fmt.reads
            else canonical_text_sql(text, fmt)
        )
    if kind is Kind.INTEGER:
        # Keys are mostly these, and one that starts with 1 to 9 is already its own form.
        return rf"""case when {text} >= '1' and {text} < ':' then {text}
            when {fits(text, "-?[0-9]+")} then regexp_replace({text}, '^(?:-?0*(0)|(-?)0*([1-9]\d*))$', '\1\2\3')
            else 't' || {text} end"""
    return f"coalesce({_READERS[FAMILY[kind]](text, typed(fmt))}, 't' || {text})"


def read_sql(text: str, fmt: ColumnFormat) -> str:
    """The form of a text as one of the lens's families, or NULL."""
    if fmt.bits:
        digits = f"list_transform(string_split({text}, ''), lambda d: d::hugeint)"
        return f"case when {fits(text, BITS)} then list_reduce({digits}, lambda n, d: n * 2 + d)::varchar end"
    padded = f"regexp_matches({text}, {text_sql(f'^[{patterns.PADDING}]|[{patterns.PADDING}]$')})"
    reads = [_READERS[family](text if family is Family.BINARY else "bare", fmt) for family in fmt.reads]
    read = let("bare", f"if({padded}, {trim_sql(text)}, {text})", f"coalesce({', '.join(reads)})")
    return f"if({fits(text, WHOLE_NUMBER)}, {text}, {read})" if fmt.reads[0] is Family.NUMBER else read


def canonical_text_sql(text: str, fmt: ColumnFormat) -> str:
    loose = normalized_sql(text, fmt)
    return f"('t' || nullif({loose}, ''))" if fmt.empty_is_null else f"('t' || {loose})"


def trim_sql(text: str) -> str:
    return f"trim({text}, {text_sql(patterns.PADDING)})"


def normalized_sql(text: str, fmt: ColumnFormat) -> str:
    text = trim_sql(text) if fmt.trim else text
    return f"replace(lower({text}), 'ς', 'σ')" if fmt.ignore_case else text


def quick_test_sql(family: Family, kind: Kind, text: str, fmt: ColumnFormat) -> str:
    """A cheap reading of the commonest notations, else NULL. Where two glances are equal, so are the forms."""
    fmt = fmt if kind is Kind.TEXT else typed(fmt)
    match family:
        case Family.NUMBER if not fmt.bits:
            fraction = "" if fmt.doubtful == patterns.ANY_MARK else rf"(?:[{fmt.decimal}]\d{{0,6}}0*)?"
            number = text if fmt.decimal == "." else f"replace({text}, ',', '.')"
            pattern = rf"-?\d{{1,12}}{fraction}"
            return f"case when {fits(text, pattern)} then try_cast({number} as decimal(18, 6)) end"
        case Family.BOOLEAN:
            return _boolean(text, fmt)
        case Family.MOMENT:
            return _plain_moment(text, fmt)
        case _:
            return "null"


def _number(text: str, fmt: ColumnFormat) -> str:
    thousands = "," if fmt.decimal == "." else "."
    bare = f"replace(regexp_replace({text}, {text_sql(f'[{thousands}{patterns.GROUPING}]')}, '', 'g'), ',', '.')"
    if fmt.has_floats:
        near = "try_cast(n as double)"
        rounded = f"if(abs({near}) < {CENTS_PAST_15_DIGITS}, printf('%.14e', {near}), printf('%.2f', {near}))"
        bare = let("n", bare, f"if(abs({near}) < {CENTS_PAST_A_FLOAT} and {near} <> floor({near}), {rounded}, n)")
    doubt = f"regexp_matches({text}, {text_sql(fmt.doubtful)}) and {fits(text, patterns.NUMBER[','])}"
    fraction = rf"-?(?:0|[1-9]\d*)[{fmt.decimal}]\d*[1-9]0*|-?[1-9]\d*[{fmt.decimal}]0*"
    return f"""case when {fits(text, WHOLE_NUMBER)} then {text}
        {f"when {doubt} then {_UNKNOWN_FORMAT}" if fmt.doubtful else ""}
        when {fits(text, fraction)}{f" and strlen({text}) <= 16" if fmt.has_floats else ""}
            then rtrim(rtrim(replace({text}, ',', '.'), '0'), '.')
        when {fits(text, patterns.NUMBER[fmt.decimal])} then {_plain_digits(bare)}
        else {_look_up(f"lower({text})", patterns.NOT_FINITE)} end"""


def _plain_digits(number: str) -> str:
    """Moves the point as the exponent says, and drops the zeros that say nothing."""
    parts = rf"regexp_extract({number}, '^([+-]?)(\d*)\.?(\d*)[eE]?(.*)', ['sign', 'whole', 'fraction', 'power'])"
    point = "strlen(p.whole) + coalesce(try_cast(p.power as int), 0)"
    digits = "repeat('0', -dot) || p.whole || p.fraction || repeat('0', dot - strlen(p.whole || p.fraction))"
    split = "ltrim(left(digits, greatest(dot, 0)), '0') || '.' || rtrim(substr(digits, greatest(dot, 0) + 1), '0')"
    signed = "if(r = '.', '0', if(p.sign = '-', '-', '') || if(r[1] = '.', '0', '') || rtrim(r, '.'))"
    return let("p", parts, let("dot", point, let("digits", digits, let("r", split, signed))))


def _look_up(text: str, table: Mapping[str, object]) -> str:
    keys, results = (", ".join(f"'{each}'" for each in side) for side in (table, table.values()))
    return f"[{results}][list_position([{keys}], {text})]"


def _boolean(text: str, _: ColumnFormat) -> str:
    words = {truth: "|".join(word for word, means in patterns.TRUTH.items() if means == truth) for truth in "01"}
    lower = f"lower({text})"
    return f"case when {fits(lower, words['1'])} then '1' when {fits(lower, words['0'])} then '0' end"


def _whole(field: str) -> str:
    return f"coalesce(try_cast(m.{field} as bigint), 0)"


_CLOCK = ("h", "mi", "s", "f", "half")
_HOURS = f"""case when m.half = '' then {_whole("h")}
    when {_whole("h")} between 1 and 12 then {_whole("h")} % 12 + if(m.half = 'pm', 12, 0) end"""
_SECONDS = f"({_HOURS} * 3600 + {_whole('mi')} * 60 + {_whole('s')})"
_FRACTION = "rpad(m.f, 9, '0')"


def _matched(text: str, pattern: str, fields: Iterable[str], body: str) -> str:
    """`body` over the pattern's groups as m.field, which are all empty if the text does not fit."""
    groups = f"regexp_extract({text}, {text_sql(f'^(?:{pattern})$')}, {list(fields)})"
    return let("m", groups, body)


def _time(text: str, _: ColumnFormat) -> str:
    nanos = f"({_SECONDS}::hugeint * {NANOS} + {_FRACTION}::bigint) * if(m.minus = '', 1, -1)"
    body = f"case when m.h <> '' then 'c' || ({_whole('days')}::hugeint * {86400 * NANOS} + {nanos}) end"
    return _matched(f"lower({text})", patterns.TIME, ("days", "minus", *_CLOCK), body)


def _on_the_clock(moment: str, zone: str, fmt: ColumnFormat) -> str:
    """A timestamp that is in `zone`, as microseconds on the lens's clock."""
    if zone != fmt.clock:
        moment = f"timezone({text_sql(fmt.clock)}, timezone({text_sql(zone)}, {moment}))"
    return f"epoch_us({moment})"


def _plain_moment(text: str, fmt: ColumnFormat) -> str:
    if fmt.order and fmt.order.startswith("Yd"):
        return "null::bigint"
    local = f"try_cast({text} as timestamp)"
    branches = f"when {fits(text, _UNZONED)} then {_on_the_clock(local, fmt.zone, fmt)}"
    if fmt.order in ("dmY", "mdY"):
        layout = "/".join(f"%{part}" for part in fmt.order)
        local = f"try_strptime(replace({text}, '.', '/'), '{layout}')"
        branches += f" when {fits(text, _SLASHED)} then {_on_the_clock(local, fmt.zone, fmt)}"
    if fmt.clock == "UTC":
        branches += f" when {fits(text, _ZONED)} then epoch_us(try_cast({text} as timestamptz))"
    return f"case {branches} end"


def _moment(text: str, fmt: ColumnFormat) -> str:
    rewritten = f"lower({text})"
    for pattern, replacement in patterns.date_rewrites(fmt.order or ""):
        rewritten = f"regexp_replace({rewritten}, {text_sql(pattern)}, {text_sql(replacement)})"
    month = f"coalesce({_look_up('m.mo', patterns.MONTHS)}, m.mo)"
    date = f"try_cast(m.y || '-' || try_cast({month} as int) || '-' || m.d as date)::timestamp"
    offset = f"({_whole('oh')} * 3600 + {_whole('om')} * 60 + {_whole('os')}) * if(m.sign = '-', -1, 1)"
    micros = let(
        "wall",
        f"{date} + to_seconds({_SECONDS} - {offset})",
        f"if(m.sign = '', {_on_the_clock('wall', fmt.zone, fmt)}, {_on_the_clock('wall', 'UTC', fmt)})",
    )
    body = f"""case when m.y > '0000' and (m.sign in ('+', '-')) = (m.oh <> '')
        then 'd' || ({micros} + {EPOCH_SHIFT}) // 1000000 || {_FRACTION} end"""
    fields = ("y", "mo", "d", *_CLOCK, "sign", "oh", "om", "os")
    general = _matched(f"rtrim({rewritten}, ' ')", patterns.MOMENT, fields, body)
    if fmt.order is None:
        general = f"if({fits(text, patterns.YEAR_LAST)}, {_UNKNOWN_FORMAT}, {general})"
    return f"coalesce('d' || ({_plain_moment(text, fmt)} + {EPOCH_SHIFT}) || '000', {general})"


def _uuid(text: str, _: ColumnFormat) -> str:
    return f"case when {fits(f'lower({text})', patterns.UUID)} then 'u' || translate(lower({text}), '{{}}-', '') end"


def _binary(text: str, _: ColumnFormat) -> str:
    return f"('x' || lower(if({fits(f'lower({text})', patterns.HEX)}, substr({text}, 3), hex(encode({text})))))"


def _json(text: str, _: ColumnFormat) -> str:
    tokens = f"regexp_extract_all({text}, {text_sql(JSON_TOKEN + '|(?s:.)')})"
    marked = f"""case when token[1] = '"' then '"s' || substr(token, 2)
        when regexp_matches(token, '^-?[0-9]') then '"n' || {_plain_digits("token")} || '"' else token end"""
    rebuilt = f"array_to_string(list_transform({tokens}, lambda token: {marked}), '')"
    return f"""case when {fits(text, JSON_NUMBER_ALONE)} then {_plain_digits(trim_sql(text))}
        when json_valid({text}) then 'j' || try(json_normalize({rebuilt})) end"""


_READERS: dict[Family, Callable[[str, ColumnFormat], str]] = {
    Family.NUMBER: _number,
    Family.BOOLEAN: _boolean,
    Family.MOMENT: _moment,
    Family.TIME: _time,
    Family.UUID: _uuid,
    Family.JSON: _json,
    Family.BINARY: _binary,
}
