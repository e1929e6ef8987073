"""Hold one value against a predicate and a tolerance: a result's only cell, a row count, a job's figure or a time."""

from datetime import timedelta
from decimal import Decimal

from xltest.checks.check import Check, combined, for_review
from xltest.compare.evaluate import canonical_operand, holds, literal, operands
from xltest.compare.negatives import check_negative
from xltest.compare.size_of_failure import with_distance
from xltest.model.cases import Allowance, Case, Tolerance
from xltest.model.predicates import Compare, Predicate, Sign
from xltest.model.problems import CannotCheck
from xltest.model.quoted_data import data
from xltest.model.results import Judgement
from xltest.model.table import Kind
from xltest.model.verdicts import Verdict
from xltest.table.column import Values, find_column
from xltest.table.settle_format import Formats
from xltest.values.canonical import canonical, family_of
from xltest.values.column_format import Family
from xltest.values.numbers import show_number
from xltest.values.times import show_duration, show_seconds
from xltest.values.within import allowance_for, equal, gap_between
from xltest.workspace import Workspace


def allowances_for(tolerance: Tolerance, *names: str) -> tuple[Allowance, ...]:
    """Those that name the column, or else the plain ones."""
    return tuple(each for name, each in tolerance.columns if find_column(names, name)) or tolerance.plain


def count_allowances(tolerance: Tolerance) -> tuple[Allowance, ...]:
    """Between two counts, `5 rows` can only mean that they may be five apart."""
    return tolerance.plain + ((tolerance.rows,) if tolerance.rows else ())


def too_loose(expected: int | Decimal | None, found: int | Decimal | None, case: Case) -> str:
    """Why a count that needed its tolerance proves nothing, if no rows at all would have passed too."""
    allowances = count_allowances(case.tolerance)
    if not allowances or expected == found or not equal(show_number(Decimal(expected or 0)), "0", allowances):
        return ""
    return (
        f"The Tolerance '{allowances[0].text}' is as large as the count, so even no rows would pass. Make it smaller."
    )


def measure(
    check: Check, predicate: Predicate, value: Values, case: Case, allowances: tuple[Allowance, ...], said: str
) -> Judgement:
    """Judge one value, which reads as `said`, and say how far off it is where there is a tolerance."""
    formats = Formats(case.options)
    kind, text = value.head[0]
    held = holds(predicate, value, 0, formats, allowances)
    if not (isinstance(predicate, Compare) and predicate.sign is Sign.EQUAL):
        if held:
            check_negative(check.line, predicate, value, formats)
    elif allowances and text != literal(predicate.operand).text:
        operand = literal(predicate.operand)
        fmt, expected = canonical_operand(operand, value, kind, formats)
        gap, share = gap_between(expected, canonical(kind, text, fmt)) or (Decimal(0), "")
        if gap:
            family = family_of(expected)
            allowance = allowance_for(allowances, family)
            if not allowance:
                remedy = "an amount or a percentage" if family is Family.NUMBER else "a unit, as in 5 s or 1 day"
                raise CannotCheck(f"The Tolerance '{allowances[0].text}' does not fit this value. It needs {remedy}.")
            size = show_number(gap.copy_abs()) if family is Family.NUMBER else show_duration(gap.copy_abs())
            way = ("after", "before") if family is Family.MOMENT else ("over", "under")
            base = show_seconds(operand.value.total_seconds()) if isinstance(operand.value, timedelta) else operand.text
            said += data(f", {share if share and '%' in allowance.text else size} {way[gap < 0]} {base}")
            if not held:
                said += data(f" (allowed: {allowance.text})")
                return with_distance(Judgement(Verdict.FAIL, said), predicate, text)
    return with_distance(check.decided(held, said), predicate, text)


def measure_count(check: Check, wanted: Predicate, count: int, case: Case, space: Workspace, said: str) -> Judgement:
    # No tolerance loosens a count of none.
    allowances = count_allowances(case.tolerance) if all(each.value for each in operands(wanted)) else ()
    finding = measure(check, wanted, Values.single(Kind.INTEGER, str(count), space), case, allowances, said)
    return unless_too_loose(finding, wanted, count, case)


def unless_too_loose(finding: Judgement, predicate: Predicate, found: int | Decimal, case: Case) -> Judgement:
    if finding.verdict is Verdict.PASS and isinstance(predicate, Compare) and predicate.sign is Sign.EQUAL:
        expected = literal(predicate.operand).value
        if isinstance(expected, Decimal) and expected and (why := too_loose(expected, found, case)):
            return combined([finding, for_review(why)])
    return finding
