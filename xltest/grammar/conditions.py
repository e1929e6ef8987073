"""What can be said of a value, a column, a count or a time: `> 0`, `between 1 and 5`, `is not null`."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import assert_never

from xltest.grammar.matcher import Grammar, Phrase, Placeholder
from xltest.grammar.operands import as_pattern, is_bare_text, is_duration, read_operand, unquoted
from xltest.grammar.synonyms import JUDGING_WORDS, NUMBERS, SMALL_WORDS, WHOLE_WORDS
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
)
from xltest.model.variables import VARIABLE
from xltest.values.dates import read_written_date

ZERO = Literal("0", Decimal(0))
NONE = Compare(Sign.EQUAL, ZERO)
SOME = Compare(Sign.MORE, ZERO)
NOT_NULL = IsNull(negated=True)
# Spaces, controls, marks of no width, and the two letters that print as a space.
_UNSEEN = r"\pZ\p{Cc}\p{Cf}\x{2800}\x{3164}"
NOT_BLANK = Matches(f"^[{_UNSEEN}]*[^{_UNSEEN}]")


def read_exact(text: str) -> Operand | None:
    """A number, a date, a variable or quoted text: nothing that could be prose."""
    first, space, rest = text.lower().partition(" ")
    count = NUMBERS.get(first) or (space and first in ("a", "an") and "1")
    operand = read_operand(f"{count}{space}{rest}" if count else text)
    if not is_bare_text(operand):
        return operand
    day = read_written_date(text)
    return Literal(text, day) if day else None


def _read_word(text: str) -> Operand | None:
    """One unquoted word will do too."""
    operand = read_operand(text)
    if not is_bare_text(operand):
        return operand
    is_word = re.fullmatch(r"[\w@$][\w@.$/{}+-]*", VARIABLE.sub("x", text))
    plain = is_word and (len(text) == 1 or text.lower() not in SMALL_WORDS)
    return operand if plain and text.lower() not in ("source", "target", "src", "tgt") else None


def _read_code(text: str) -> Operand | None:
    """A word will do if it looks like data: `is ACTIVE`, but not `is correct`."""
    looks_like_data = not text.islower() and text.lower() not in JUDGING_WORDS
    return read_exact(text) or (_read_word(text) if looks_like_data else None)


def read_part(text: str) -> Operand:
    """Text to look for, which is never a number or a date."""
    operand = read_operand(text)
    return Literal(text, text) if isinstance(operand, Literal) and not operand.quoted else operand


def _read_wanted(text: str) -> Operand | None:
    first, *rest = text.lower().split()
    prose = first in (SMALL_WORDS | JUDGING_WORDS if rest else WHOLE_WORDS)
    of_rows = first in ("nulls", "duplicates") or not WHOLE_WORDS.isdisjoint(rest)
    return None if (prose or of_rows) and not unquoted(text) else read_part(text)


def _read_unwanted(text: str) -> Operand | None:
    """Prose is never found in a value, so `does not contain spaces` would always hold."""
    return read_part(text) if unquoted(text) or re.fullmatch(r"[^\w\s]+|\w*[0-9@][\w@.-]*|ERROR|FATAL", text) else None


def _read_pattern(text: str) -> str | None:
    if inside := unquoted(text):
        return inside
    text = re.sub(r"^/(\^.*\$)/$", r"\1", text)
    if "|" in text and re.search(r"\s", text):
        return None  # A second clause would join the last choice, and the first would still match.
    anchored = text[0] == "^" and text[-1] == "$" and "$ " not in text
    prose = re.search(r"\s(?:[(\w][^\W\d]|[<>=!])|^[^\W\d]{2,}\s|[,;]\s", text)
    return text if anchored or (re.search(r"[][^$*+?\\|{]", text) and not prose) else None


def _read_list(text: str) -> tuple[Operand, ...] | None:
    bracketed = text[0] + text[-1] in ("()", "[]", "{}")
    inside = text[1:-1] if bracketed else text
    if re.search(r"[0-9],[0-9]{3}\b", inside) and re.search(r",\s", inside):
        return None  # 1,000, 2,000 could be two numbers or four.
    if re.search(r"\b[1-9][0-9]{0,2},0[0-9]{2}\b", inside) and "'" not in inside and '"' not in inside:
        return None  # Nor is 1,000 a list of 1 and 000.
    item = r"""\s*("[^"]*"|'(?:[^']|'')*'|[“‘’][^”’]*[”’]|[^\s,()"]+(?: (?!or )[^\s,()"]+){0,4})\s*(?:,? or |,|\Z)"""
    items, at, pattern = [], 0, re.compile(item)
    while at < len(inside):
        if not (found := pattern.match(inside, at)):
            return None
        items.append(found[1])
        at = found.end()
    operands = [_read_item(each) if bracketed else _read_code(each) for each in items]
    return tuple(filter(None, operands)) if all(operands) and len(items) > (not bracketed) else None


def _read_item(text: str) -> Operand | None:
    prose = re.match(r"(?i)(?:null|etc\.?|\.+|…)$|select\b", text)
    return None if prose else read_operand(text)


def _between(low: Operand, high: Operand) -> Between | None:
    match low, high:
        case Literal(value=Decimal() as first), Literal(value=Decimal() as last) if first > last:
            return None
    return Between(low, high) if is_duration(low) == is_duration(high) else None


def _none_of(items: tuple[Operand, ...]) -> OneOf | None:
    return None if any(is_bare_text(each) and " " in each.text for each in items) else OneOf(items, negated=True)


def _edge(pattern: str, operand: Operand) -> Matches | None:
    fixed = isinstance(operand, Literal) and operand.text
    return Matches(pattern.format(as_pattern(operand.text))) if fixed else None


def _like(value: Operand) -> Matches | None:
    if not (isinstance(value, Literal) and value.quoted and "%" in value.text):
        return None
    return Matches(f"^(?s:{as_pattern(value.text).replace('%', '.*').replace('_', '.')})$")


def _sign(sign: Sign) -> Callable[[Operand], Compare]:
    return lambda value: Compare(sign, value)


_EQUALS = "[{is}|{should}] (==|=|equals? [to]) [exactly]"
_LESS = "(less|fewer|lower|smaller|earlier|shorter|faster) than|below|under|before"
_MORE = "(more|greater|higher|larger|bigger|later|longer) than|above|over|after"

PREDICATES: tuple[Phrase[Predicate], ...] = (
    Phrase(f"{_EQUALS} {{value:word}}", _sign(Sign.EQUAL)),
    Phrase("({is} [exactly|only]|exactly|only|just) {value:code}", _sign(Sign.EQUAL)),
    Phrase("[{is}] (<>|!=|≠) {value:word}", _sign(Sign.UNEQUAL)),
    Phrase("({isnt} [equal to]|{not} equal|[{is}] (different from|other than)) {value:exact}", _sign(Sign.UNEQUAL)),
    Phrase(f"[{{is}}] (<|{_LESS}) {{value:exact}}", _sign(Sign.LESS)),
    Phrase(f"([{{is}}] (>|{_MORE})|[{{should}}] exceeds?) {{value:exact}}", _sign(Sign.MORE)),
    Phrase(
        "([{is}] (<=|≤|at most|up to|[a] (max|maximum) [of]"
        "|(less than or equal|equal [to] or less than) [to]|(on|at) or (before|below))"
        f"|([{{is}}] no|{{isnt}}) ({_MORE})|({{not}}|not) (exceed|exceeding)) {{value:exact}}",
        _sign(Sign.AT_MOST),
    ),
    Phrase(
        "([{is}] (>=|≥|at least|atleast|[a] (min|minimum) [of]|(on|at) or (after|above)"
        "|(greater|more) than or equal [to]|equal [to] or (greater|more) than)"
        f"|([{{is}}] no|{{isnt}}) ({_LESS})) {{value:exact}}",
        _sign(Sign.AT_LEAST),
    ),
    Phrase("[{is}] {value:exact} or (more|greater|higher|above|later)", _sign(Sign.AT_LEAST)),
    Phrase("[{is}] {value:whole} +", _sign(Sign.AT_LEAST)),
    Phrase("[{is}] {value:exact} exactly", _sign(Sign.EQUAL)),
    Phrase("{one:exact} or {other:exact}", lambda one, other: OneOf((one, other))),
    Phrase("[{is}] {value:exact} or (less|fewer|lower|below|earlier)", _sign(Sign.AT_MOST)),
    Phrase("[{is}|[{should}] (lies?|falls?)] [in] between {low:exact} (and|&|to) {high:exact} [inclusive]", _between),
    Phrase("[{is}] [[in|within] [the] range [of|from]] {low:exact} to {high:exact} [inclusive]", _between),
    Phrase("[{is}] (positive|a positive number)", lambda: SOME),
    Phrase("[{is}] negative", lambda: Compare(Sign.LESS, ZERO)),
    Phrase("{isnt} negative|[{is}] non [-] negative", lambda: Compare(Sign.AT_LEAST, ZERO)),
    Phrase("[{is}] (non [-] zero|nonzero)", lambda: Compare(Sign.UNEQUAL, ZERO)),
    Phrase("[{is}|=] null", IsNull),
    Phrase("{isnt} null|[{is}] non [-] null", lambda: NOT_NULL),
    Phrase("[{is}] [only] (in|one of|either|any of|among) [:] {items}|{is} {items}", lambda items: OneOf(items)),
    Phrase("({isnt} (in|one of)|[{is}] none of) {items}", _none_of),
    Phrase("[{should}] (contains?|includes?) [the (text|word|string)] {wanted}", lambda wanted: Contains(wanted)),
    Phrase("[{should}] (starts?|begins?) with {value:code}", lambda value: _edge("^{}", value)),
    Phrase("[{should}] ends? with {value:code}", lambda value: _edge("{}$", value)),
    Phrase("[{is}] like {value:exact}", _like),
    Phrase("{not} (contain|include) {unwanted}", lambda unwanted: Contains(unwanted, negated=True)),
    Phrase("[{should}] (match|matches) [[the] (pattern|regex|regular expression)] {pattern}", Matches),
)

VALUE_PLACEHOLDERS = {
    "exact": Placeholder(read_exact),
    "whole": Placeholder(read_exact, "[0-9]+"),
    "word": Placeholder(_read_word),
    "code": Placeholder(_read_code),
    "items": Placeholder(_read_list),
    "wanted": Placeholder(_read_wanted),
    "unwanted": Placeholder(_read_unwanted),
    "pattern": Placeholder(_read_pattern),
}
_GRAMMAR = Grammar(VALUE_PLACEHOLDERS, PREDICATES)


@lru_cache(4096)
def read_predicate(text: str) -> Predicate | None:
    """A bare value is not one: `Room 101` is no rule on a column called Room."""
    meanings = {predicate for _, predicate in _GRAMMAR.readings(text)}
    return meanings.pop() if len(meanings) == 1 else None


def read_comparison(text: str) -> Predicate | None:
    """A predicate, or an exact value to equal."""
    exact = read_exact(text)
    return Compare(Sign.EQUAL, exact) if exact else read_predicate(text)


_SIGNS = {
    Sign.EQUAL: "",
    Sign.UNEQUAL: "not ",
    Sign.LESS: "less than ",
    Sign.AT_MOST: "at most ",
    Sign.MORE: "more than ",
    Sign.AT_LEAST: "at least ",
}


def shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 60 else f"{text[:59]}…"


def operand_in_words(operand: Operand) -> str:
    is_text = operand.quoted or (isinstance(operand, Literal) and isinstance(operand.value, str))
    return f'"{shortened(operand.text)}"' if is_text else operand.text


def in_words(predicate: Predicate) -> str:
    match predicate:
        case Compare():
            return f"is {_SIGNS[predicate.sign]}{operand_in_words(predicate.operand)}"
        case Between():
            return f"is between {operand_in_words(predicate.low)} and {operand_in_words(predicate.high)}"
        case IsNull():
            return "is not NULL" if predicate.negated else "is NULL"
        case OneOf():
            listed = ", ".join(map(operand_in_words, predicate.operands))
            return f"is {'none' if predicate.negated else 'one'} of {listed}"
        case Contains():
            return f"{'does not contain' if predicate.negated else 'contains'} {operand_in_words(predicate.operand)}"
        case Matches():
            return "is not blank" if predicate == NOT_BLANK else f"matches {predicate.pattern}"
    assert_never(predicate)
