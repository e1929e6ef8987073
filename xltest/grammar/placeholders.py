"""The `{placeholders}` of a phrase's template: what each accepts, and what it makes of it."""

import re
from datetime import timedelta

from xltest.grammar.conditions import VALUE_PLACEHOLDERS, read_comparison, read_exact, read_part, read_predicate
from xltest.grammar.matcher import Placeholder
from xltest.grammar.names import NAME, TABLE_NAME, bare_name
from xltest.grammar.operands import is_about, is_duration, is_number, with_operands, without_quotes
from xltest.grammar.synonyms import FAULTS, NUMBERS, SMALL_WORDS, THINGS, WHOLE_WORDS
from xltest.model.predicates import Literal, Operand, Predicate
from xltest.model.variables import only_variable
from xltest.values.times import read_clock

_NEVER_A_COLUMN = SMALL_WORDS - {"a", "i"} | {*NUMBERS, "true", "false"}
_COLUMN = rf"(?:{NAME}|'\w+')(?:\.\w+)*(?: (?:id|key|code|name|date|number))??"
_COLUMNS = rf"\(?{_COLUMN}(?:(?:\s*[,+]\s*(?:and )?| and ){_COLUMN})*?\)?"


def _read_column(text: str) -> str | None:
    if (name := bare_name(text)) != text:
        return name
    first = text.split()[0].lower()
    return None if first in _NEVER_A_COLUMN or text.lower() in WHOLE_WORDS else text


def _read_columns(text: str) -> tuple[str, ...] | None:
    names = re.findall(rf"(?i)(?:(?<=[ ,])and )?((?:{NAME}|'\w+')(?:\.\w+)*(?: (?!and )\w+)?)", text)
    columns = tuple(filter(None, map(_read_column, names)))
    return columns if len(columns) == len(names) and text.startswith("(") == text.endswith(")") else None


def _read_amount(text: str) -> Predicate | None:
    predicate = read_comparison(text)
    return predicate if predicate and is_about(predicate, is_number) else None


def _read_number(text: str) -> Operand | None:
    operand = read_exact(text)
    return operand if operand and is_number(operand) else None


def as_time(predicate: Predicate) -> Predicate | None:
    """The predicate about a length of time, if each operand is or can be one."""

    def length(operand: Operand) -> Operand:
        clock = read_clock(operand.text)
        return operand if clock is None else Literal(operand.text, clock)

    timed = with_operands(predicate, length)
    return timed if is_about(timed, lambda each: is_duration(each) or bool(only_variable(each.text))) else None


def _read_time(text: str) -> Predicate | None:
    predicate = read_comparison(text)
    return as_time(predicate) if predicate else None


def _read_age(text: str) -> timedelta | None:
    operand = read_exact(text) or read_exact(f"1 {text}")
    return operand.value if isinstance(operand, Literal) and isinstance(operand.value, timedelta) else None


def _is_thing(word: str) -> bool:
    singulars = (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y")
    return not THINGS.isdisjoint(singulars) or bool(re.fullmatch(r"[a-z]\w*_\w+", word))


def _read_offenders(text: str) -> tuple[str, ...] | None:
    """One or more faults, then what has them: `null or blank values`, `future hire dates`."""
    words = text.lower().replace("/", " or ").split()
    faults = 1
    while words[faults : faults + 1] == ["or"] and FAULTS.intersection(words[faults + 1 : faults + 2]):
        faults += 2
    known = words[0] in FAULTS and len(words) - faults < 4 and all(map(_is_thing, words[faults:]))
    return tuple(text.replace("/", " or ").split()) if known else None


def _read_reference(text: str) -> tuple[str, str] | None:
    found = re.fullmatch(rf"({TABLE_NAME}) ?\(({NAME})\)|(.+)\.({NAME})", text)
    return (found[1] or found[3], bare_name(found[2] or found[4])) if found else None


def _read_said(text: str) -> Operand | None:
    """`Output contains no errors` is not a search for the words "no errors"."""
    return None if re.match(r"(?:no|only|an?|all|any) ", text) else read_part(text)


PLACEHOLDERS = VALUE_PLACEHOLDERS | {
    "predicate": Placeholder(read_predicate),
    "comparison": Placeholder(read_comparison),
    "amount": Placeholder(_read_amount),
    "number": Placeholder(_read_number),
    "time": Placeholder(_read_time),
    "age": Placeholder(_read_age),
    "column": Placeholder(_read_column, _COLUMN),
    "columns": Placeholder(_read_columns, _COLUMNS),
    "offenders": Placeholder(_read_offenders, r"[\w/-]+(?: [\w/-]+){0,7}?"),
    "reference": Placeholder(_read_reference, rf"{TABLE_NAME}(?: ?\((?:{NAME})\))?"),
    "said": Placeholder(_read_said),
    "star": Placeholder(str, r"\([*1]\)"),
    "name": Placeholder(without_quotes),
}
