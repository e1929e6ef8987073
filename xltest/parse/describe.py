"""Say in plain words how a row was understood."""

from collections.abc import Iterator
from typing import assert_never

from xltest.grammar.conditions import NOT_BLANK
from xltest.model import expected as x
from xltest.model.cases import Case, Comparison, Data, JobAlone, RuntimeOf, Statements, Subject, Trace
from xltest.model.options import Options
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
from xltest.values.numbers import show_count, show_seconds

_SIGNS = {
    Sign.EQUAL: "",
    Sign.UNEQUAL: "not ",
    Sign.LESS: "less than ",
    Sign.AT_MOST: "at most ",
    Sign.MORE: "more than ",
    Sign.AT_LEAST: "at least ",
}
_AGREEMENTS = {
    x.Agreement.ROWS: "every row and field matches",
    x.Agreement.COUNTS: "the counts match",
    x.Agreement.SOURCE_IN_TARGET: "every source row is in the target",
    x.Agreement.COLUMNS: "the columns match in name, type and length",
}


def describe(case: Case) -> str:
    if case.skipped:
        return "Skipped: its Run cell says no."
    if case.problems:
        return f"Cannot run: {show_count(len(case.problems), 'problem')}."
    if case.subject is None:
        return "Manual: nothing to run."
    return " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in _sentences(case, case.subject))


def _sentences(case: Case, subject: Subject) -> Iterator[str]:
    if case.depends_on:
        yield f"needs {', '.join(case.depends_on)}"
    if steps := ", then ".join(_steps(case, subject)):
        yield f"for each row of the sheet {case.for_each}, {steps}" if case.for_each else steps
    if known := [_condition(each) for each in case.expected if not _is_doubt(each)]:
        yield f"passes if {' and '.join(known)}"
    for each in case.expected:
        if isinstance(each, x.ForReview):
            yield _condition(each)
        elif isinstance(each, x.Value) and _is_doubt(each):
            yield f'review, unless the value is exactly "{_shortened(each.line)}". Try: {each.suggestion}'
    yield from _details(case)


def _is_doubt(condition: x.Expectation) -> bool:
    is_prose = isinstance(condition, x.Value) and bool(condition.suggestion) and " " in condition.line
    return is_prose or isinstance(condition, x.ForReview)


def _steps(case: Case, subject: Subject) -> Iterator[str]:
    if case.setup:
        yield f"sets up with {show_count(len(case.setup), 'statement')} on {case.setup[0].connection}"
    yield from (f"loads {load.data.describe()} into {load.into.describe()}" for load in case.loads)
    if case.job:
        yield " ".join([f"runs the job {case.job.name}", *(f"{name}={value}" for name, value in case.job.parameters)])
    match subject:
        case Statements():
            for position, query in enumerate(subject.queries):
                yield f"runs {query.describe()}{' unchecked' if position in subject.unjudged else ''}"
        case Data():
            yield f"reads {subject.side.describe()}"
        case Comparison():
            yield f"compares {subject.source.describe()} with {subject.target.describe()}"
        case RuntimeOf():
            yield f"takes the run time of {subject.case_id}"
        case Trace():
            yield f"traces {subject.condition} through the stages"
        case JobAlone():
            pass
        case _:
            assert_never(subject)


def _details(case: Case) -> Iterator[str]:
    pairing, tolerance = case.pairing, case.tolerance
    allowed = [each.text for each in (*tolerance.plain, tolerance.rows) if each]
    defaults = Options()
    options = {name: getattr(case.options, name) for name in defaults.__struct_fields__}
    lists = {
        "allows": allowed + [f"{allowance.text} on {name}" for name, allowance in tolerance.columns],
        "pairs rows by": pairing.key,
        "ignores": pairing.ignore,
        "pairs the columns": [f"{source} with {target}" for source, target in pairing.map],
        "options:": [
            name.replace("_", " ") + ("" if value is True else f"={value!r}")
            for name, value in options.items()
            if value != getattr(defaults, name)
        ],
    }
    yield from (f"{verb} {', '.join(items)}" for verb, items in lists.items() if items)
    if case.may_be_empty:
        yield "the data may be empty"
    if case.save_as:
        yield f"saves the value as ${{{case.save_as}}}"
    if case.timeout:
        yield f"stops after {show_seconds(case.timeout)}"
    if case.teardown:
        yield f"tears down with {show_count(len(case.teardown), 'statement')} on {case.teardown[0].connection}"


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 60 else f"{text[:59]}…"


def _operand(operand: Operand) -> str:
    is_text = operand.quoted or (isinstance(operand, Literal) and isinstance(operand.value, str))
    return f'"{_shortened(operand.text)}"' if is_text else operand.text


def _predicate(predicate: Predicate) -> str:
    match predicate:
        case Compare():
            return f"is {_SIGNS[predicate.sign]}{_operand(predicate.operand)}"
        case Between():
            return f"is between {_operand(predicate.low)} and {_operand(predicate.high)}"
        case IsNull():
            return "is not NULL" if predicate.negated else "is NULL"
        case OneOf():
            return f"is {'none' if predicate.negated else 'one'} of {', '.join(map(_operand, predicate.operands))}"
        case Contains():
            return f"{'does not contain' if predicate.negated else 'contains'} {_operand(predicate.operand)}"
        case Matches():
            return "is not blank" if predicate == NOT_BLANK else f"matches {predicate.pattern}"
    assert_never(predicate)


def _condition(condition: x.Expectation) -> str:
    match condition:
        case x.Value():
            return f"the value {_predicate(condition.predicate)}"
        case x.RowCount():
            return f"the {'COUNT' if condition.counted else 'number of rows'} {_predicate(condition.predicate)}"
        case x.EveryValue():
            return f"every {condition.column or 'value'} {_predicate(condition.predicate)}"
        case x.Unique():
            return f"no {' + '.join(condition.columns) or 'row'} occurs twice"
        case x.ExistsIn():
            return f"every {condition.column} is in {condition.other} of {condition.table.describe()}"
        case x.Latest():
            return f"the latest {condition.column} is no older than {str(condition.within).removesuffix(', 0:00:00')}"
        case x.ValuesFrom():
            span = f"{_operand(condition.low)} to {_operand(condition.high)}"
            return f"{condition.column or 'the only column'} holds each of {span} once, and nothing else"
        case x.HasColumns():
            return f"it has the columns {', '.join(condition.names)}"
        case x.ExactRows():
            return f"its rows are those of {condition.golden.describe()}"
        case x.SidesMatch():
            return _AGREEMENTS[condition.agreement]
        case x.Changes(difference=None):
            return "the job leaves the result unchanged"
        case x.Changes():
            assert condition.difference
            way = "decrease" if condition.decrease else "increase"
            return f"the {way} over the job {_predicate(condition.difference)}"
        case x.Succeeds():
            return "it succeeds"
        case x.Fails():
            return "it fails"
        case x.ExitsWith():
            return f"the exit code {_predicate(condition.predicate)}"
        case x.Says():
            return f"{'it fails and the error' if condition.error else 'the output'} {_predicate(condition.predicate)}"
        case x.Figure():
            return f"the job's figure {condition.name} {_predicate(condition.predicate)}"
        case x.Exists():
            return "it does not exist" if condition.negated else "it exists"
        case x.Takes():
            return f"the run time {_predicate(condition.predicate)}"
        case x.Reaches():
            return f"the record reaches {condition.stage}"
        case x.DroppedAt():
            return f"the record is dropped at {condition.stage}"
        case x.ForReview():
            why = condition.why or f"'{_shortened(condition.line)}' is not a phrase that xltest knows."
            return f"review: {why}{condition.suggestion and f' Try: {condition.suggestion}'}".removesuffix(".")
    assert_never(condition)
