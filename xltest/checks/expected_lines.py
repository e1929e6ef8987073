"""Split an Expected cell into lines, and find what each line can mean."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from xltest.checks.check import Built, Check
from xltest.checks.match import ExactRows, NoDifference, SidesMatch
from xltest.checks.offenders import Offenders
from xltest.checks.row_count import Count, RowCount
from xltest.checks.run_time import Takes
from xltest.checks.unique import Unique
from xltest.checks.value import Value
from xltest.grammar.matcher import Grammar
from xltest.grammar.operands import is_bare_text, is_duration, read_operand
from xltest.grammar.placeholders import PLACEHOLDERS
from xltest.grammar.synonyms import OTHER_MATTERS, SMALL_WORDS
from xltest.model.predicates import Compare, Matches, Sign
from xltest.sources.typed_table import is_rule, read_typed_table

Readings = tuple[tuple[Check, ...], ...]

GRAMMAR: Grammar[Built] = Grammar(PLACEHOLDERS)
_MARKER = r"(?:[-*–—] +|[•◦▪■●○·‣►➢✓✔\uf0b7\uf0a7] *|\(?(?:[0-9]{1,2}|[a-h])(?:\) *|\. +)|[0-9]{1,2}\.(?=[A-Za-z]{2}))"
_LEAD_IN = (
    r"(?i)(?:expected(?: results?| output| outcome| value)?|expectation|result|outcome) *(?::|[–—] |- ) *"
    r"|(?:verify|check|ensure|confirm|validate|make sure|it is expected) that +"
)


class Said(Struct, frozen=True):
    """A line, and each way to read it. A reading is one condition or a few."""

    line: str
    readings: Readings


def says(lines: Sequence[Said], *kinds: type) -> bool:
    return any(isinstance(meaning, kinds) for said in lines for reading in said.readings for meaning in reading)


def wants_two_sides(lines: Sequence[Said]) -> bool:
    return says(lines, SidesMatch, NoDifference)


def is_checkable(lines: Sequence[Said]) -> bool:
    """Whether each line is a phrase or could be a value: `3 rows`, `Desk`, `New York`."""
    return all(said.readings or " " not in said.line or said.line.istitle() for said in lines)


def is_about_data(lines: Sequence[Said]) -> bool:
    """Whether each line is a phrase that only rows could meet, as no step for a person ends in."""
    return bool(lines) and all(says([said], Value, RowCount, Count, Offenders, ExactRows, Unique) for said in lines)


def expects_nothing(said: Said) -> bool:
    """Whether it asks for 0, no rows or no offenders."""
    return any(_is_nothing(each) or isinstance(each[0], Offenders) for each in said.readings)


def is_compound(line: str) -> bool:
    """Whether it starts with a phrase, and goes on to something else."""
    first, *rest = re.split(r";| and |, ", line[:200], maxsplit=1)
    return bool(rest and first.strip() and readings(first.strip()))


@lru_cache(4096)
def read_expected(text: str) -> tuple[Said, ...]:
    if text.isdigit():
        return (Said(text, readings(text)),)
    lines = [line for line in map(str.strip, text.replace("\xa0", " ").replace("\u200b", "").split("\n")) if line]
    listed = len(lines) > 1 and all(line[1:2] == " " and line[0] in "-–—" for line in lines[1:])
    said, at = [], 0
    while at < len(lines):
        end = at
        while end < len(lines) and ("|" in lines[end] or is_rule(lines[end])) and "matches " not in lines[end].lower():
            end += 1
        if sum(not is_rule(line) for line in lines[at:end]) > 1:
            said.append(Said("\n".join(lines[at:end]), ((ExactRows(read_typed_table(lines[at:end])),),)))
            at = end
            continue
        if line := _without_lead_in(lines[at], listed):
            said.append(Said(line, readings(line)))
        at += 1
    return tuple(said)


def _without_lead_in(line: str, listed: bool) -> str:
    # On its own, `- 5` may be minus five.
    if (marker := re.match(_MARKER, line.replace("\t", " "))) and (
        listed or not re.fullmatch(r"[-–—] +[0-9.,]+", line)
    ):
        line = line[marker.end() :] or line
    return line[lead_in.end() :] if (lead_in := re.match(_LEAD_IN, line)) else line


@lru_cache(4096)
def readings(line: str) -> Readings:
    """None at all for prose, and for unquoted text."""
    sentence = without_full_stop(line)
    operand = read_operand(sentence)
    if not is_bare_text(operand):
        equal = Compare(Sign.EQUAL, operand)
        return ((Takes(equal) if is_duration(operand) else Value(equal),),)
    found = _phrases(sentence)
    # The dot that ends a pattern is part of it.
    if sentence != line and not sentence.endswith(("$", '"', "'", "”")) and any(map(_is_pattern, found)):
        return _phrases(line)
    if found := found or _with_aside(sentence):
        return found
    # Only now, since the spaces of a text to look for are part of it.
    squeezed = re.sub(r"""("[^"]*"|'[^']*'|[“‘][^”’]*[”’])|\s+""", lambda part: part[1] or " ", line)
    return readings(squeezed) if squeezed != line else ()


def without_full_stop(line: str) -> str:
    return (line[:-1].rstrip() or line) if line[-1] in ".;!" and not line.endswith("..") else line


def _phrases(line: str) -> Readings:
    built = (each if isinstance(each, tuple) else (each,) for _, each in GRAMMAR.readings(line) if each)
    return tuple(dict.fromkeys(built))


def _is_pattern(reading: tuple[Check, ...]) -> bool:
    return isinstance(getattr(reading[0], "predicate", None), Matches)


def _with_aside(line: str) -> Readings:
    """`0 records (no duplicates)`: an aside may say the same again, and nothing more."""
    if copied := re.fullmatch(r"(?i)\(([0-9]+ rows?(?: affected)?)\)|(.* (?:set|affected)) \([0-9.]+ sec\)", line):
        return readings(copied[1] or copied[2])
    parts = re.fullmatch(r"([^()]+?) ?\(([^()]+)\)|([^()]+?)(?:,? i\.e\.,?| [-–—]) ([^()]+)", line[:200])
    if not parts or len(line) > 200:
        return ()
    main, aside = (part.strip() for part in parts.groups() if part)
    if not main or not aside or not (found := readings(main)):
        return ()
    if again := readings(aside):
        return found if again == found or all(map(_is_nothing, found + again)) else ()
    of_no_rows = all(map(_is_nothing, found)) and not isinstance(found[0][0], Offenders)
    return found if parts[1] and of_no_rows and _names_what_is_absent(aside) else ()


def _is_nothing(reading: tuple[Check, ...]) -> bool:
    match reading:
        case (Offenders(where=()),):
            return True
        case (Value(Compare(Sign.EQUAL, operand)) | RowCount(Compare(Sign.EQUAL, operand)),):
            return operand.text == "0"
    return False


def _names_what_is_absent(aside: str) -> bool:
    """`no kind C` says what the rows would have been. A word that joins or qualifies would say more."""
    words = set(aside.lower().split()[1:])
    small = SMALL_WORDS - {"a", "in", "with", "of", "are", "were", "null", "nulls"}
    return bool(re.fullmatch(r"(?i)no(?: [\w'\"=<>-]+){1,6}", aside)) and words.isdisjoint(small | OTHER_MATTERS)
