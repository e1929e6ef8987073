"""Read and show numbers."""

from collections.abc import Sequence
from decimal import MAX_PREC, Context, Decimal

from xltest.model.problems import CannotCheck
from xltest.values.column_format import UNSETTLED_SQL, ColumnFormat, Unsettled
from xltest.values.literals import fits, let, look_up, text_sql
from xltest.values.text import compiled

UNROUNDED = Context(prec=MAX_PREC)  # For adding and multiplying only.
_SPACERS = " '\u00a0\u202f"
_THOUSANDS = {".": f"[,{_SPACERS}]", ",": f"[.{_SPACERS}]"}  # These three are by decimal mark.
GROUPED = {
    mark: rf"[1-9]\d{{0,2}}(?:{_THOUSANDS[mark]}\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}"
    for mark, other in (".,", ",.")
}
NUMBER = {
    mark: rf"[+-]?(?:(?:\d+|{GROUPED[mark]})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d{{1,3}})?" for mark in ".,"
}
ANY_NUMBER = "|".join(NUMBER.values())
ANY_MARK = "[.,]"
WHOLE_NUMBER = r"0|-?[1-9]\d*"
DECIMAL_CLUES = (
    (NUMBER["."], NUMBER[","]),
    (NUMBER[","], NUMBER["."]),
    (NUMBER["."], "[^,]*"),
    (NUMBER["."], "[^.,]*"),
)
_TYPED = r"[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,3})?"
_NOT_FINITE = {
    "nan": "NaN",
    **dict.fromkeys(["inf", "+inf", "infinity", "+infinity"], "Infinity"),
    **dict.fromkeys(["-inf", "-infinity"], "-Infinity"),
}
_BITS = "0*[01]{1,120}"  # As many as DuckDB's widest integer holds.
# From the first size, 15 digits stop short of the cents. From the second, a float itself does.
_CENTS_PAST_15_DIGITS, _CENTS_PAST_A_FLOAT = 10**13, 2**46


def read_number(text: str) -> Decimal | None:
    """12.50, 1e3 or 1,414,777. With no column around it to show more, 1 234 and 1,23,456 are not read."""
    return Decimal(text.replace(",", "")) if compiled(_TYPED).fullmatch(text) else None


def show_number(number: Decimal) -> str:
    """Plain digits, with no exponent and no trailing zeros."""
    return format(number.normalize(UNROUNDED), "f") if number else "0"


def show_count(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def decimal_mark(counts: Sequence[int], delimiter: str, column: str) -> str:
    """From the tally of a column's DECIMAL_CLUES."""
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


def ungrouped(text: str, mark: str) -> str | None:
    """1.234,50 as 1234.50, if it is a number with this decimal mark."""
    if text.isascii() and text.replace(".", "", mark == ".").isdigit():
        return text
    if not compiled(NUMBER[mark]).fullmatch(text):
        return None
    return compiled(_THOUSANDS[mark]).sub("", text).replace(",", ".")


def ungrouped_sql(number: str, mark: str) -> str:
    return f"replace(regexp_replace({number}, {text_sql(_THOUSANDS[mark])}, '', 'g'), ',', '.')"


def canonical_number(text: str, fmt: ColumnFormat) -> str | None:
    if fmt.bits:
        return str(int(text, 2)) if compiled(_BITS).fullmatch(text) else None
    if fmt.doubtful and compiled(fmt.doubtful).search(text) and compiled(NUMBER[","]).fullmatch(text):
        raise Unsettled
    if (number := ungrouped(text, fmt.decimal)) is None:
        return _NOT_FINITE.get(text.lower())
    if fmt.has_floats and (size := abs(float(number))) < _CENTS_PAST_A_FLOAT and size % 1:
        number = format(float(number), ".14e" if size < _CENTS_PAST_15_DIGITS else ".2f")
    return show_number(Decimal(number))


def canonical_number_sql(text: str, fmt: ColumnFormat) -> str:
    bare = ungrouped_sql(text, fmt.decimal)
    if fmt.has_floats:
        near = "try_cast(n as double)"
        rounded = f"if(abs({near}) < {_CENTS_PAST_15_DIGITS}, printf('%.14e', {near}), printf('%.2f', {near}))"
        bare = let("n", bare, f"if(abs({near}) < {_CENTS_PAST_A_FLOAT} and {near} <> floor({near}), {rounded}, n)")
    doubt = f"regexp_matches({text}, {text_sql(fmt.doubtful)}) and {fits(text, NUMBER[','])}"
    fraction = rf"-?(?:0|[1-9]\d*)[{fmt.decimal}]\d*[1-9]0*|-?[1-9]\d*[{fmt.decimal}]0*"
    return f"""case when {fits(text, WHOLE_NUMBER)} then {text}
        {f"when {doubt} then {UNSETTLED_SQL}" if fmt.doubtful else ""}
        when {fits(text, fraction)}{f" and strlen({text}) <= 16" if fmt.has_floats else ""}
            then rtrim(rtrim(replace({text}, ',', '.'), '0'), '.')
        when {fits(text, NUMBER[fmt.decimal])} then {show_number_sql(bare)}
        else {look_up(f"lower({text})", _NOT_FINITE)} end"""


def bits_sql(text: str) -> str:
    digits = f"list_transform(string_split({text}, ''), lambda d: d::hugeint)"
    return f"case when {fits(text, _BITS)} then list_reduce({digits}, lambda n, d: n * 2 + d)::varchar end"


def show_number_sql(number: str) -> str:
    """Moves the point as the exponent says, and drops the zeros that say nothing."""
    parts = rf"regexp_extract({number}, '^([+-]?)(\d*)\.?(\d*)[eE]?(.*)', ['sign', 'whole', 'fraction', 'power'])"
    point = "strlen(p.whole) + coalesce(try_cast(p.power as int), 0)"
    digits = "repeat('0', -dot) || p.whole || p.fraction || repeat('0', dot - strlen(p.whole || p.fraction))"
    split = "ltrim(left(digits, greatest(dot, 0)), '0') || '.' || rtrim(substr(digits, greatest(dot, 0) + 1), '0')"
    signed = "if(r = '.', '0', if(p.sign = '-', '-', '') || if(r[1] = '.', '0', '') || rtrim(r, '.'))"
    return let("p", parts, let("dot", point, let("digits", digits, let("r", split, signed))))
