"""Whether a negative that held, such as `<> 0` or `not in (A, B)`, could have failed."""

import re
from collections.abc import Iterator, Sequence

from xltest.compare.evaluate import canonical_operand, holds, holds_sql, operands
from xltest.model.predicates import Compare, Contains, IsNull, Literal, OneOf, Predicate, Sign
from xltest.model.table import Kind
from xltest.table.column import Values, fetch, find_column, relation
from xltest.table.settle_format import Formats, looks_like_amounts, looks_like_dates
from xltest.values.canonical import family_of
from xltest.values.column_format import FAMILY, Family
from xltest.values.dates import LOOKS_LIKE_A_DATE, PACKED_MOMENT, read_moment
from xltest.values.numbers import read_number

# A tester may also type another language's month with no separators, as in 4mai26.
_DATE = rf"(?i){LOOKS_LIKE_A_DATE}|[0-3]?\d[-/.]?[a-z]{{3,9}}[-/.]?(?:\d\d){{1,2}}"
_NO_DATE = r"(?i)0000-00-00(?: 00:00:00)?|-?infinity"  # A date column can hold these.
_PROSE = r"nulls|blank|empty"
_PROSE_ABOUT_DIGITS = r"(?i)zero|negative|today|yesterday|now|sysdate|current_date"
# What makes a list, a range, a wildcard or a price of a word.
_MARKS = r"[;|*%$€£，、；]|\.\.|\b[/+&]\b|(?<=\d)[-–](?=\d+$)|^['‘“]|['’”]$"
_ESCAPES = {r"\n": "\n", r"\r": "\r", r"\t": "\t"}


def check_negative(line: str, predicate: Predicate, values: Values, formats: Formats) -> None:
    """Stops the Pass if it could not."""
    match predicate:
        case Compare(sign=Sign.UNEQUAL) | OneOf(negated=True) | Contains(negated=True):
            if why := next(_doubts(predicate, values, formats), ""):
                values.space.stop_pass(f"'{line}' may hold only because of how it is written. {why}")


def _doubts(predicate: Predicate, values: Values, formats: Formats) -> Iterator[str]:
    unwanted = operands(predicate)
    for each in unwanted:
        name = re.sub(r"^\w+\.", "", each.text).strip("[]`")
        if _is_word(each) and len(values.rows.columns) > 1 and find_column(values.rows.names, name):
            yield f"'{each.text}' could be a column or a value. Quote a value, or compare the columns in the query."
    if isinstance(predicate, Contains):
        part = unwanted[0].text
        meant = re.sub(r"\\[nrt]", lambda found: _ESCAPES[found[0]], re.sub(r"^([%*])(.+)\1$", r"\2", part))
        if meant != part and not _all_meet([Contains(Literal(meant, meant), negated=True)], values, formats):
            yield "The text is looked for as it is typed. For a wildcard or a line break, use 'matches'."
        if values.families == {Family.MOMENT} and re.fullmatch(_DATE, part) and not read_moment(part):
            yield "Dates are searched as they are shown. Write it like 2026-03-04."
        return
    if isinstance(predicate, OneOf) and len(unwanted) == 1 and _lacks(r"[,;|]", unwanted[0], values):
        yield f"The list has the one item '{unwanted[0].text}'. Write (A, B) for several, or <> for one."
    for each in unwanted:
        if not any(_fits(each, kind, values, formats) for kind in values.kinds):
            yield f"No value of this type can be '{each.text}'. Write it like 12.5, 2026-03-04 or (1, 2)."
        if each.quoted and _has_stray_comma(each.text, values, formats):
            yield f"'{each.text}' is not written as the numbers are. Write it like 1000 or 12.5, without quotes."
        if each.quoted and Kind.TEXT in values.kinds and _is_spelt_otherwise(each.text, values):
            yield f"'{each.text}' is in quotes, so it is text, and the dates are spelt another way. Write 2026-03-04."
        if Kind.TEXT in values.kinds and _is_word(each):
            as_text = family_of(canonical_operand(each, values, Kind.TEXT, formats)[1]) is Family.TEXT
            if as_text and re.fullmatch(_DATE, each.text):
                yield f"'{each.text}' was not read as a date. Write it like 2026-03-04, or quote it if it is text."
            has_digits = as_text and re.search(r"[1-9]", each.text)
            if has_digits and (looks_like_dates(values) or looks_like_amounts(values)):
                yield f"'{each.text}' was not read as the values are. Write it like 12.5 or 2026-03-04, or quote it."
            digits = re.search(r"\d", "".join(values.first_texts))
            prose = re.fullmatch(_PROSE, each.text) or (digits and re.fullmatch(_PROSE_ABOUT_DIGITS, each.text))
            if prose or (as_text and _lacks(_MARKS, each, values)):
                yield f"'{each.text}' was read as one piece of text. Quote it if it is, and part a list with commas."
    if (len(values.families) > 1 or values.families & {Family.TEXT, Family.JSON}) and all(
        _is_typed(each, values) for each in unwanted
    ):
        # A value of an operand's own type is either below it or not.
        one_of_each = {type(each.value): each for each in unwanted}.values()
        either_side = [Compare(sign, each) for each in one_of_each for sign in (Sign.LESS, Sign.AT_LEAST)]
        if not _all_meet(either_side, values, formats):
            yield f"A value cannot be read as the same type as {unwanted[0].text}. If both are text, quote it."


def _is_word(operand: Literal) -> bool:
    return isinstance(operand.value, str) and not operand.quoted


def _is_spelt_otherwise(text: str, values: Values) -> bool:
    """Whether the values are dates, and none has its digits and separators in the same places."""
    if not re.search(r"[1-9]", text) or not looks_like_dates(values):
        return False
    mine, *theirs = (re.sub(r"\d\d?", "9", re.sub("[A-Za-z]+", "a", each)) for each in (text, *values.first_texts))
    return mine not in theirs


def _has_stray_comma(text: str, values: Values, formats: Formats) -> bool:
    """Whether the values are numbers, and nothing but this text suggests its comma: 1,00 may be a slip for 1,000."""
    if "," not in text or not re.fullmatch(r"[-+]?[\d.,]+", text):
        return False
    if Kind.TEXT in values.kinds:
        texts = values.first_texts
        return bool(texts) and all("," not in each and read_number(each) is not None for each in texts)
    return Family.NUMBER in values.families and formats.options.decimal != "," and read_number(text) is None


def _is_typed(operand: Literal, values: Values) -> bool:
    if Family.JSON in values.families and operand.text.isdigit():
        return True  # Even in quotes it is read as a number.
    return not isinstance(operand.value, str)


def _lacks(marks: str, operand: Literal, values: Values) -> bool:
    """Whether it has one of these marks that none of the first values has."""
    found = re.findall(marks, operand.text) if operand.text.upper().lstrip("#") != "N/A" else []
    return any(not any(mark in text for text in values.first_texts) for mark in found)


def _fits(operand: Literal, kind: Kind, values: Values, formats: Formats) -> bool:
    """Whether a value of this kind could equal it."""
    if kind is Kind.TEXT or not operand.text:
        return True
    value = canonical_operand(operand, values, kind, formats)[1]
    if kind is Kind.BOOLEAN:
        return value in ("0", "1")
    if family_of(value) is FAMILY[kind] or (kind is Kind.JSON and family_of(value) is Family.NUMBER):
        return True
    if kind is Kind.INTEGER and family_of(value) is Family.MOMENT:
        return all(re.fullmatch(PACKED_MOMENT, text) for _, text in values.head if text)
    if FAMILY[kind] is Family.MOMENT and re.fullmatch(_NO_DATE, operand.text):
        return True
    # A column with no type of its own, as in SQLite or a sheet, could as well have held "N/A".
    return operand.quoted and not values.column.declared and not re.search(r"\d", operand.text)


def _all_meet(any_of: Sequence[Predicate], values: Values, formats: Formats) -> bool:
    any_of = [IsNull(), *any_of]
    if values.rows.in_memory:
        return all(any(holds(each, values, row, formats) for each in any_of) for row in range(values.rows.count))
    met = " or ".join(holds_sql(each, values, formats) for each in any_of)
    return not fetch(values.space, f"select 1 from {relation(values.rows)} where not ({met}) limit 1")
