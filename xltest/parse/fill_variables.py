"""Fill in a case's variables, just before it runs. A value never changes what a line means."""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from datetime import timedelta
from decimal import Context, Decimal, Inexact
from fractions import Fraction
from typing import Any

from msgspec.structs import replace

from xltest import sql
from xltest.grammar.names import column_names
from xltest.grammar.operands import as_pattern, is_duration, is_sum, read_clock, read_literal, with_operands
from xltest.model import expected as x
from xltest.model.cases import Case, Comparison, Data, JobCall, Load, Pairing, Stage, Statements, Subject, Trace
from xltest.model.predicates import Compare, Contains, IsNull, Literal, Matches, Operand, Pending, Predicate, Sign
from xltest.model.problems import CannotCheck
from xltest.model.variables import VARIABLE
from xltest.parse.variables import Variables
from xltest.sources.source import Source, require_two_things
from xltest.values.numbers import EXACT, read_duration, read_number, show_number

_OPERATORS: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def bind(case: Case, variables: Variables) -> Case:
    if not case.variables:
        return case
    fill, job, pairing = variables.fill, case.job, case.pairing
    return replace(
        case,
        subject=case.subject and _subject(case.subject, variables),
        expected=(*(_condition(each, variables) for each in case.expected), *_nulls(case, variables)),
        pairing=Pairing(
            _columns(pairing.key, variables),
            _columns(pairing.ignore, variables),
            tuple((fill(source), fill(target)) for source, target in pairing.map),
        ),
        job=job and JobCall(job.name, tuple((name, fill(value)) for name, value in job.parameters)),
        setup=tuple(query.fill(variables) for query in case.setup),
        loads=tuple(Load(load.data.fill(variables), load.into.fill(variables)) for load in case.loads),
        teardown=tuple(query.fill(variables) for query in case.teardown),
    )


def bind_stage(stage: Stage, variables: Variables) -> Stage:
    return replace(stage, side=stage.side.fill(variables))


def _nulls(case: Case, variables: Variables) -> Iterator[x.ForReview]:
    """No row meets a condition on NULL, so a check with one finds nothing wrong whatever the data."""
    for query in (*case.setup, *case.sides, *case.teardown) if any(map(variables.is_null, case.variables)) else ():
        if query.sql:
            dialect = variables.settings.dialect(query.connection)
            for name in filter(variables.is_null, sql.in_conditions(query.sql, dialect)):
                why = f"${{{name}}} is empty or NULL, so no row can meet its condition. Use coalesce(${{{name}}}, …)."
                if case.writes or case.job:
                    raise CannotCheck(why)
                yield x.ForReview(why)
    # A blank For-each cell is meant as NULL. A saved NULL may only mean that its query found no rows.
    for each in () if case.for_each else case.expected:
        for name in filter(variables.is_null, VARIABLE.findall(each.line)):
            yield x.ForReview(f"${{{name}}} was saved as NULL, so there is no value to expect.", "NULL")


def _subject(subject: Subject, variables: Variables) -> Subject:
    match subject:
        case Statements():
            return Statements(tuple(query.fill(variables) for query in subject.queries), subject.unjudged)
        case Data():
            return Data(subject.side.fill(variables))
        case Comparison():
            bound = Comparison(subject.source.fill(variables), subject.target.fill(variables))
            require_two_things(bound.source, bound.target, variables.settings)
            return bound
        case Trace():
            return Trace(sql.fill(subject.condition, variables.value, "duckdb"))
    return subject


def _columns(names: tuple[str, ...], variables: Variables) -> tuple[str, ...]:
    """One variable may hold a list of them, as a key often does."""
    return tuple(each for name in names for each in (column_names(variables.fill(name)) if "${" in name else [name]))


def _condition(condition: x.Expectation, variables: Variables) -> x.Expectation:
    if "${" not in condition.line and not isinstance(condition, x.Unique):
        return condition
    wanted = timedelta if isinstance(condition, x.Takes) else Decimal if isinstance(condition, _COUNTING) else object
    changes: dict[str, Any] = {}
    for field in condition.__struct_fields__:
        part = getattr(condition, field)
        if isinstance(part, Predicate):
            changes[field] = _predicate(part, variables, wanted)
        elif isinstance(part, Pending):
            changes[field] = _operand(part, variables, wanted)
        elif isinstance(part, Source):
            changes[field] = part.fill(variables)
        elif isinstance(part, tuple):
            changes[field] = _columns(part, variables)
        elif isinstance(part, str) and field in ("column", "other", "name", "stage"):
            changes[field] = variables.fill(part)
    return replace(condition, **changes)


_COUNTING = x.RowCount | x.ExitsWith | x.Changes | x.ValuesFrom


def _predicate(predicate: Predicate, variables: Variables, wanted: type) -> Predicate:
    match predicate:
        case Matches():
            return Matches(VARIABLE.sub(lambda found: as_pattern(variables.fill(found[0])), predicate.pattern))
        case Contains(Pending(text)):
            if not (part := variables.fill(text)):
                raise CannotCheck(f"{text} is empty, and any text contains that.")
            return replace(predicate, operand=Literal(part, part, quoted=True))
        case Compare(Sign.EQUAL, Pending(text, quoted=False)) if wanted is object:
            if (alone := VARIABLE.fullmatch(text)) and variables.value(alone[1]) is None:
                return IsNull()
    return with_operands(predicate, lambda operand: _operand(operand, variables, wanted))


def _operand(operand: Operand, variables: Variables, wanted: type) -> Operand:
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
            f"{operand.text} is '{text[:60]}', and Expected needs {needed} there.", f"{operand.text} is not {needed}."
        )
    return literal


def _total(text: str, variables: Variables) -> Decimal:
    numbers: list[Fraction] = []

    def slot(found: re.Match[str]) -> str:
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
        total = value(ast.parse(re.sub(r"\$\{[^{}]*\}|[0-9.]+", slot, text).strip(), mode="eval").body)
    except SyntaxError:
        raise CannotCheck(f"The brackets of {text} do not pair up.") from None
    except ZeroDivisionError:
        raise CannotCheck(f"{text} divides by zero.") from None
    try:
        return Context(prec=EXACT.prec, traps=[Inexact]).divide(total.numerator, total.denominator)
    except Inexact:
        # A third has no end. These are more digits than any database keeps, so no stored value equals them by chance.
        return Context(prec=70).divide(total.numerator, total.denominator)
