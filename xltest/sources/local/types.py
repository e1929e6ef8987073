"""Give each column the DuckDB type that holds every one of its values exactly, or else leave it text."""

import re
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from xltest.model.options import Options
from xltest.model.problems import CannotCheck
from xltest.model.table import NULL_WORDS, Column, Kind, Table, null_word_in
from xltest.sql.uses import EQUATES, GROUPS, ORDERS, SEEKS_NULL, Uses
from xltest.values.dates import LOOKS_LIKE_A_DATE, date_order, parse_like_sql
from xltest.values.literals import fits, text_sql
from xltest.values.numbers import GROUPED, NUMBER, WHOLE_NUMBER, ungrouped_sql
from xltest.workspace import Workspace

# Runs a select list over the column's table, and gives the first row.
Ask = Callable[[str], Sequence[Any]]

_DIGITS = 38
_CLOCK = r"\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?"
_ISO_DATE = r"\d{4}-\d\d-\d\d"
_OWN_TYPES = {Kind.FLOAT: "double", Kind.BOOLEAN: "boolean", Kind.UUID: "uuid", Kind.JSON: "json", Kind.DATE: "date"}
_WITH_A_CLOCK = {Kind.TIMESTAMP: "timestamp", Kind.INSTANT: "timestamptz", Kind.TIME: "time"}
_AFFIX = r"(?:[^\pL\d.,]|usd|eur|gbp|chf|cr|dr)*"
# A number, a date or a time however it is written: $1,234.50, (75.25), 75.25-, 12 EUR, 24-MAR-26 01.05.09 PM.
_FIGURE = rf"(?i){_AFFIX}(?:{NUMBER['.']}|{NUMBER[',']}){_AFFIX}|\s*(?:{LOOKS_LIKE_A_DATE}(?:[- t].*)?|\d\d?:\d\d.*)"


def typed(at: int, rows: Table, options: Options, ask: Ask) -> str:
    """SQL for the column at this position."""
    column, value = rows.columns[at], f"c{at}"
    if column.kind is Kind.BINARY:
        return f"unhex(substr({value}, 3))"
    if column.kind is Kind.MIXED:
        [tags] = ask(f"list(distinct {value}[1]) filter ({value} is not null)")
        value = f"substr({value}, 2)"
        if Kind.TEXT in (tags or ()) and not rows.from_file:
            return value
    elif column.kind is not Kind.TEXT:
        return _own_type(column, value, ask)
    elif not rows.from_file:
        # SQLite names no types, so a column that it gave only NULLs for is not known to be text.
        return value if column.declared or ask(f"count({value})")[0] else "null"
    if options.trim:
        value = f"nullif(trim({value}), '')"
    first = next((column.untag(text)[1] for row in rows.head if (text := row[at]) and text.strip()), None)
    if first is None:
        [first] = ask(f"any_value({value})")
    # With no values at all, an untyped NULL is what goes with any comparison.
    return "null" if first is None else _by_values(first.strip(), value, rows.delimiter, options, ask) or value


def stays_text(sql: str) -> bool:
    """Of what `typed` gave."""
    return sql != "null" and not re.search("::|try_|unhex", sql)


def _own_type(column: Column, value: str, ask: Ask) -> str:
    if column.kind in (Kind.INTEGER, Kind.DECIMAL):
        return _number(value, r"-?\d+(?:\.\d+)?", ask) or value
    if column.kind in _WITH_A_CLOCK:
        return _moment(value, _WITH_A_CLOCK[column.kind], ask) or value
    return _if_all_fit(f"try_cast({value} as {_OWN_TYPES[column.kind]})", value, ask) or value


def _by_values(first: str, value: str, delimiter: str, options: Options, ask: Ask) -> str | None:
    """The first value says which type to try. 00420 and +49 would lose something as numbers."""
    if re.match(_ISO_DATE, first):
        shapes = (_ISO_DATE, rf"{_ISO_DATE}(?:[ T]{_CLOCK})?", rf"{_ISO_DATE}[ T]{_CLOCK}(?:Z|[+-]\d\d(?::\d\d)?)")
        for shape, name in zip(shapes, ("date", "timestamp", "timestamptz"), strict=True):
            if re.fullmatch(shape, first) and ask(_all_match(value, shape))[0]:
                return _moment(value, name, ask)
        return None
    # 20260301 is a number, unless the option says that dates are written so.
    may_be_a_date = options.date_format.isalpha() or not first.isdigit()
    if may_be_a_date and (date := _written_date(first, value, options.date_format, ask)):
        return date
    return _written_number(first, value, delimiter, options.decimal, ask)


def _written_number(first: str, value: str, delimiter: str, option: str, ask: Ask) -> str | None:
    for grouped, mark in product((False, True), option or ".,"):
        if grouped:
            whole, digits = f"{WHOLE_NUMBER}|-0|-?(?:{GROUPED[mark]})", ungrouped_sql(value, mark)
        else:
            whole, digits = f"{WHOLE_NUMBER}|-0", value if mark == "." else f"replace({value}, ',', '.')"
        pattern = rf"(?:{whole})(?:[{mark}]\d+)?"
        if not re.fullmatch(pattern, first) or not (number := _number(digits, pattern, ask, value)):
            continue
        if "::decimal" not in number:
            # Groups of digits with no decimals anywhere may be a list, an address or a phone number.
            return None if grouped else number
        # 1,500 and 1.500 may be fifteen hundred. Unless a point is usual there, the option or another value settles it.
        is_usual = mark == "." and delimiter != ";" and not grouped
        if option or is_usual or not ask(_all_match(value, r"-?[1-9]\d{0,2}(?:[.,]\d{3})?"))[0]:
            return number
    return None


def _number(value: str, pattern: str, ask: Ask, written: str = "") -> str | None:
    point = f"strpos({value} || '.', '.')"
    sizes = f"max({point} - 1 - starts_with({value}, '-')::int), max(length({value}) - {point})"
    all_fit, whole, scale = ask(f"{_all_match(written or value, pattern)}, {sizes}")
    whole, scale = whole or 0, max(scale or 0, 0)
    if not all_fit or whole + scale > _DIGITS:
        return None
    return f"{value}::{f'decimal({_DIGITS}, {scale})' if scale else 'bigint' if whole <= 18 else 'hugeint'}"


def _moment(value: str, name: str, ask: Ask) -> str | None:
    if name != "date" and ask(rf"bool_or(regexp_matches({value}, '\.\d{{6}}0*[1-9]'))")[0]:
        name += "_ns"
    return _if_all_fit(f"try_cast({value} as {name})", value, ask)


def _written_date(first: str, value: str, date_format: str, ask: Ask) -> str | None:
    """In the order that the option names, or else in the only order that fits every value."""
    orders = [date_order(date_format)] if date_format else ["dmY", "mdY"]
    readings = {parse_like_sql(value, first, order) for order in orders}
    possible = [reading for reading in readings if reading and _if_all_fit(reading, value, ask)]
    # 01/01/2026 is the same day in either order.
    agreed = len(possible) == 1 or (possible and ask(f"bool_and({' = '.join(possible)})")[0])
    return possible[0] if agreed else None


def _all_match(value: str, pattern: str) -> str:
    return f"coalesce(bool_and({fits(value, pattern)}), true)"


def _if_all_fit(reading: str, value: str, ask: Ask) -> str | None:
    return reading if ask(f"count({reading}) = count({value})")[0] else None


def refuse_as_text(
    query: Uses, table: str, name: str, value: str, ask: Ask, space: Workspace, *, from_file: bool
) -> None:
    """Refuse a query that would treat as text what is meant as numbers, dates or NULL. `value` is the column's SQL."""
    uses = set(query.of(name))
    if not uses:
        return
    figure = f"regexp_full_match({value}, {text_sql(_FIGURE)})"
    figures, others, digits, lengths, iso, unsigned, null_words = ask(
        f"count(*) filter ({figure}), approx_count_distinct({value}) filter (not {figure}),"
        f" count(*) filter (regexp_full_match({value}, '[-+]?\\d+')), count(distinct length({value})),"
        f" bool_and(regexp_full_match({value}, '\\d{{4}}-\\d\\d-\\d\\d(?:[ T][\\d:.]+Z?)?')),"
        f" bool_and(regexp_full_match({value}, '\\d+')),"
        f" bool_or(trim({value}) in ({', '.join(map(text_sql, NULL_WORDS))}))"
    )
    # Codes of one length, such as 00420, sort alike as text and as numbers. So do the dates of a JSON file.
    sorts_alike = lengths == 1 and ((unsigned and not others) or (iso and not from_file))
    if figures and figures * 2 >= others and not sorts_alike:
        # Digits alone are equal as text when they are the same code, and values of one length are written one way.
        wrong = {ORDERS} if digits == figures else {ORDERS, EQUATES} if lengths == 1 else {ORDERS, EQUATES, GROUPS}
        for use in sorted(uses & wrong)[-1:]:
            raise CannotCheck(
                f"The query {use} {name} as text, so 9 would come after 10 and 1.50 would differ from 1.5. In "
                f"'{table}' it holds numbers or dates, but not all in one plain form. Settle the form with "
                "'Options: decimal=' or 'date format=', convert the column with cast(), or check it with 'File:'."
            )
    if null_words and from_file and SEEKS_NULL in uses:
        space.stop_pass(null_word_in(name) + f" Or write nullif({name}, 'NULL') in the query.")
