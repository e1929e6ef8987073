"""Fill in the variables of a check's operands and columns, and work out its sums."""

import ast
import operator
import re
from collections.abc import Callable
from datetime import timedelta
from decimal import Context, Decimal, Inexact
from fractions import Fraction

from msgspec.structs import replace

from xltest.grammar.names import column_names
from xltest.grammar.operands import as_pattern, is_duration, is_sum, read_literal, with_operands
from xltest.model.predicates import Compare, Contains, IsNull, Literal, Matches, Operand, Pending, Predicate, Sign
from xltest.model.problems import CannotCheck
from xltest.model.quoted_data import data
from xltest.model.variables import ANY_VARIABLE, VARIABLE, only_variable
from xltest.sources.source import Variables
from xltest.values.numbers import read_number, show_number
from xltest.values.times import read_clock, read_duration

_OPERATORS: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def fill_columns(names: tuple[str, ...], variables: Variables) -> tuple[str, ...]:
    """One variable may hold a list of them, as a key often does."""
    lists = (column_names(variables.fill(name)) if VARIABLE.search(name) else [name] for name in names)
    return tuple(each for listed in lists for each in listed)


def fill_predicate(predicate: Predicate, variables: Variables, wanted: type) -> Predicate:
    match predicate:
        case Matches():
            return Matches(VARIABLE.sub(lambda found: as_pattern(variables.fill(found[0])), predicate.pattern))
        case Contains(Pending(text)):
            if not (part := variables.fill(text)):
                raise CannotCheck(f"{text} is empty, and any text contains that.")
            return replace(predicate, operand=Literal(part, part, quoted=True))
        case Compare(Sign.EQUAL, Pending(text, quoted=False)) if wanted is object:
            if (name := only_variable(text)) and variables.value(name) is None:
                return IsNull()
    return with_operands(predicate, lambda operand: fill_operand(operand, variables, wanted))


def fill_operand(operand: Operand, variables: Variables, wanted: type) -> Operand:
    if isinstance(operand, Literal):
        return operand
    text = variables.fill(operand.text)
    if operand.quoted:
        literal = Literal(text, text, quoted=True)
    elif wanted is timedelta or is_duration(operand):
        length = read_duration(text) or read_clock(text)
        literal = Literal(text, text if length is None else length)
    elif is_sum(operand.text) and not VARIABLE.fullmatch(operand.text):
        total = _total(operand.text, variables)
        literal = Literal(show_number(total), total)
    else:
        literal = read_literal(text)
        # Prose with a variable in it is still prose. A variable's own text never is.
        if isinstance(literal.value, str) and " " not in VARIABLE.sub("", operand.text):
            literal = Literal(text, text, quoted=True)
    if not isinstance(literal.value, wanted):
        needed = "a length of time, such as 5 min" if wanted is timedelta else "a number"
        raise CannotCheck(
            f"{operand.text} is " + data(f"'{text[:60]}', and Expected needs {needed} there.", f"not {needed}.")
        )
    return literal


def _total(text: str, variables: Variables) -> Decimal:
    numbers: list[Fraction] = []

    def numbered(found: re.Match[str]) -> str:
        if (number := read_number(variables.fill(found[0]).strip())) is None:
            raise CannotCheck(f"{found[0]} is not a number, so {text} cannot be worked out.")
        numbers.append(Fraction(number))
        return str(len(numbers) - 1)

    def value(node: ast.expr) -> Fraction:
        match node:
            case ast.BinOp():
                return _OPERATORS[type(node.op)](value(node.left), value(node.right))
            case ast.UnaryOp():
                return -value(node.operand)
        return numbers[int(ast.unparse(node))]

    try:
        total = value(ast.parse(re.sub(f"{ANY_VARIABLE}|[0-9.]+", numbered, text).strip(), mode="eval").body)
    except SyntaxError:
        raise CannotCheck(f"The brackets of {text} do not pair up.") from None
    except ZeroDivisionError:
        raise CannotCheck(f"{text} divides by zero.") from None
    try:
        return Context(prec=5000, traps=[Inexact]).divide(total.numerator, total.denominator)
    except Inexact:
        # A third has no end. These are more digits than any database keeps, so no stored value equals them by chance.
        return Context(prec=70).divide(total.numerator, total.denominator)
