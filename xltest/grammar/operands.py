"""Values as testers type them, and sums with variables in them."""

import re
from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal

from msgspec.structs import replace

from xltest.model.faults import Fault
from xltest.model.predicates import Between, Compare, Contains, Literal, OneOf, Operand, Pending, Predicate, operands_of
from xltest.model.problems import CannotCheck
from xltest.model.variables import VARIABLE, variable_names
from xltest.values.dates import read_moment
from xltest.values.numbers import read_number
from xltest.values.text import tester_pattern
from xltest.values.times import read_duration, read_time

_CLOSING = {'"': '"”', "'": "'’", "“": '”"“', "”": '”"', "„": '“”"', "‘": "’'‘", "’": "’'", "«": "»"}
_TRUTHS = {"true": True, "false": False}
_WIDE = str.maketrans("０１２３４５６７８９．－", "0123456789.-")


def unquoted(text: str) -> str | None:
    """What is inside the quotes, if the text is one quotation and nothing else."""
    closing = _CLOSING.get(text[:1], "")
    if len(text) < 2 or text[-1] not in closing:
        return None
    inside, mark = text[1:-1], text[-1]
    return None if mark in inside.replace(mark * 2, "") else inside.replace(mark * 2, mark)


def without_quotes(text: str) -> str:
    inside = unquoted(text)
    return text if inside is None else inside


def read_literal(text: str) -> Literal:
    if text[:1].isalpha():
        return Literal(text, _TRUTHS.get(text.lower(), text))
    # Word turns a hyphen into a dash, and Chinese and Japanese keyboards type wide digits.
    plain = text if text.isascii() else re.sub("^[−–]", "-", text).translate(_WIDE)
    for read in (read_number, read_moment, read_time):
        if (value := read(plain)) is not None:
            return Literal(text, value)
    return Literal(text, text)


def read_operand(text: str) -> Operand:
    inside = unquoted(text)
    if variable_names(text):
        return Pending(text) if inside is None else Pending(inside, quoted=True)
    if inside is not None:
        return Literal(inside, inside, quoted=True)
    literal = read_literal(text)
    if isinstance(literal.value, str) and text[:1].isdigit() and (duration := read_duration(text)) is not None:
        return Literal(text, duration)
    return literal


def as_pattern(text: str) -> str:
    """A regular expression that finds just this text."""
    return re.sub(r"([][\\.^$*+?(){}|])", r"\\\1", text)


def require_pattern(pattern: str) -> None:
    try:
        tester_pattern(pattern)
    except (CannotCheck, UnicodeError):
        hint = r"Check its brackets. Look-arounds such as (?=…) and back-references such as \1 are not available."
        raise Fault("This is not a regular expression that xltest can use.", hint, pattern) from None


def is_sum(text: str) -> bool:
    """Whether it is only numbers, variables, signs and brackets in a sensible order."""
    outline = re.sub(r"#|(?<![0-9.])(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?![0-9.])", "#", VARIABLE.sub("#", text))
    term = r"[( ]*(?:-[( ]*)?#[) ]*"
    return "#" not in text and len(outline) < 200 and bool(re.fullmatch(rf"{term}(?:[-+*/]{term})*", outline))


def is_number(operand: Operand) -> bool:
    if isinstance(operand, Pending):
        return not operand.quoted and is_sum(operand.text)
    return isinstance(operand.value, Decimal)


def is_duration(operand: Operand) -> bool:
    if isinstance(operand, Pending):
        return not operand.quoted and read_duration(VARIABLE.sub("1", operand.text)) is not None
    return isinstance(operand.value, timedelta)


def is_bare_text(operand: Operand) -> bool:
    """Unquoted words, which may as well be prose or a column's name."""
    if isinstance(operand, Pending):
        return not (operand.quoted or is_number(operand) or is_duration(operand))
    return isinstance(operand.value, str) and not operand.quoted


def with_operands(predicate: Predicate, change: Callable[[Operand], Operand]) -> Predicate:
    match predicate:
        case Compare() | Contains():
            return replace(predicate, operand=change(predicate.operand))
        case Between():
            return Between(change(predicate.low), change(predicate.high))
        case OneOf():
            return replace(predicate, operands=tuple(map(change, predicate.operands)))
    return predicate


def is_about(predicate: Predicate, kind: Callable[[Operand], bool]) -> bool:
    """Whether it compares with operands that are all of this kind."""
    return isinstance(predicate, Compare | Between | OneOf) and all(map(kind, operands_of(predicate)))
