"""Say a predicate in plain words."""

from typing import assert_never

from xltest.grammar.conditions import NOT_BLANK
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
            return (
                f"is {'none' if predicate.negated else 'one'} of {', '.join(map(operand_in_words, predicate.operands))}"
            )
        case Contains():
            return f"{'does not contain' if predicate.negated else 'contains'} {operand_in_words(predicate.operand)}"
        case Matches():
            return "is not blank" if predicate == NOT_BLANK else f"matches {predicate.pattern}"
    assert_never(predicate)
