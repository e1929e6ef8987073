"""Lines about one value: a result's only cell, a row count, a job's figure or a time."""

from datetime import timedelta
from decimal import Decimal

from msgspec.structs import replace

from xltest.checks.findings import combined, decided, first_rows, for_review, with_tables
from xltest.compare.evaluate import MEASURED, allowance_for, clock_text, equal, holds, literal, operands, read_operand
from xltest.compare.negatives import check_negative
from xltest.compare.size_of_failure import with_distance
from xltest.compare.tolerance import allowances_on
from xltest.compare.wording import gap_between, shown_length, shown_value
from xltest.model.cases import Case
from xltest.model.expected import Condition, RowCount, Takes, Value
from xltest.model.options import Options
from xltest.model.predicates import Compare, Literal, Predicate, Sign
from xltest.model.problems import CannotCheck
from xltest.model.results import Judgement
from xltest.model.table import NUMBERS, Column, InMemory, Kind, Table
from xltest.model.tolerance import Allowance, Tolerance
from xltest.model.verdicts import Verdict
from xltest.table.column import Values, find_column, unknown_column
from xltest.table.column_format import Formats
from xltest.values.canonical import ColumnFormat, Family, canonical, family_of, plain
from xltest.values.numbers import show_count, show_seconds
from xltest.values.patterns import ISO_MOMENT, compiled
from xltest.workspace import Workspace


def is_single(rows: Table) -> bool:
    return rows.count == 1 and len(rows.columns) == 1


def size_of(rows: Table) -> str:
    return f"{show_count(rows.count)} of {show_count(len(rows.columns), 'column')}"


def single_value(rows: Table) -> str | None:
    """The value that `Save as:` keeps."""
    if not is_single(rows):
        raise CannotCheck(f"'Save as:' needs one value, but the result has {size_of(rows)}.")
    text = rows.head[0][0]
    return text and rows.columns[0].untag(text)[1]


def same_value(
    one: str | None,
    one_column: Column,
    one_rows: Table,
    other: str | None,
    other_column: Column,
    other_rows: Table,
    options: Options,
    space: Workspace,
) -> bool:
    """Whether two cells are equal as a comparison would find them. One whose notation is in doubt is not."""
    from xltest.compare.column_pair import SOURCE, TARGET, Pair

    def alone(text: str | None, column: Column, rows: Table) -> Values:
        # The rest of the head still settles the column's notation.
        rest = () if column.kind is Kind.MIXED else (row[rows.columns.index(column)] for row in rows.head)
        head = tuple((each,) for each in (text, *rest))
        return Values(replace(rows, columns=(column,), count=len(head), head=head, storage=InMemory()), 0, space)

    try:
        pair = Pair(0, alone(one, one_column, one_rows), alone(other, other_column, other_rows), Formats(options))
    except CannotCheck:
        return one == other
    return pair.canonical(SOURCE, one) == pair.canonical(TARGET, other)


def allowances_for(tolerance: Tolerance, *names: str) -> tuple[Allowance, ...]:
    """Those that name the column, or else the plain ones."""
    return tuple(each for name, each in tolerance.columns if find_column(names, name)) or tolerance.plain


def count_allowances(tolerance: Tolerance) -> tuple[Allowance, ...]:
    """Between two counts, `5 rows` can only mean that they may be five apart."""
    return tolerance.plain + ((tolerance.rows,) if tolerance.rows else ())


def too_loose(expected: int | Decimal | None, found: int | Decimal | None, case: Case) -> str:
    """Why a count that needed its tolerance proves nothing, if no rows at all would have passed too."""
    allowances = count_allowances(case.tolerance)
    if not allowances or expected == found or not equal(plain(Decimal(expected or 0)), "0", allowances):
        return ""
    return (
        f"The Tolerance '{allowances[0].text}' is as large as the count, so even no rows would pass. Make it smaller."
    )


def require_tolerated_columns(tolerance: Tolerance, names: list[str]) -> None:
    for name, _ in tolerance.columns:
        if not find_column(names, name):
            raise unknown_column(name, names, " for the Tolerance")


def measure(
    condition: Condition,
    predicate: Predicate,
    value: Values,
    case: Case,
    allowances: tuple[Allowance, ...],
    said: str,
    discreet: str | None = None,
) -> Judgement:
    """Judge one value, which reads as `said`, and say how far off it is where there is a tolerance."""
    formats = Formats(case.options)
    kind, text = value.head[0]

    def sized(finding: Judgement) -> Judgement:
        # No two runs take the same time.
        return finding if isinstance(condition, Takes) else with_distance(finding, predicate, text)

    if not (isinstance(predicate, Compare) and predicate.sign is Sign.EQUAL):
        if held := holds(predicate, value, 0, formats):
            check_negative(condition.line, predicate, value, formats)
        return sized(decided(held, condition, said, discreet))
    operand = literal(predicate.operand)
    held = holds(predicate, value, 0, formats, allowances)
    if allowances and text != operand.text:
        fmt, expected = read_operand(operand, value, kind, formats)
        gap, share = gap_between(expected, canonical(kind, text, fmt)) or (Decimal(0), "")
        if gap:
            family = family_of(expected)
            allowance = allowance_for(allowances, family)
            if not allowance:
                remedy = "an amount or a percentage" if family is Family.NUMBER else "a unit, as in 5 s or 1 day"
                raise CannotCheck(f"The Tolerance '{allowances[0].text}' does not fit this value. It needs {remedy}.")
            size = plain(gap.copy_abs()) if family is Family.NUMBER else shown_length(gap.copy_abs())
            way = ("after", "before") if family is Family.MOMENT else ("over", "under")
            base = show_seconds(operand.value.total_seconds()) if isinstance(operand.value, timedelta) else operand.text
            discreet = said if discreet is None else discreet
            said += f", {share if share and '%' in allowance.text else size} {way[gap < 0]} {base}"
            if not held:
                return sized(Judgement(Verdict.FAIL, f"{said} (allowed: {allowance.text})", discreet))
    return sized(decided(held, condition, said, discreet))


def may_be_prose(condition: Value) -> bool:
    """Several words without quotes."""
    operand = condition.predicate.operand if isinstance(condition.predicate, Compare) else None
    words = operand.value if isinstance(operand, Literal) and not operand.quoted else None
    return isinstance(words, str) and len(words.split()) > 1


def judge_value(condition: Value, rows: Table, case: Case, space: Workspace) -> Judgement:
    prose = may_be_prose(condition)
    remedy = (
        f"To automate it, write: {condition.suggestion}"
        if condition.suggestion
        else "If it is the exact value, put it in double quotes."
    )
    unread = for_review(f"'{condition.line}' was not understood. {remedy}")
    if not is_single(rows):
        if prose:
            return unread
        if rows.count or len(rows.columns) > 1:
            return for_review(f"'{condition.line}' is about one value. Name a column, or say how many rows.")
        return decided(False, condition, "No rows", "No rows")
    value = Values(rows, 0, space)
    if value.head[0][0] in NUMBERS and any(isinstance(each.value, timedelta) for each in operands(condition.predicate)):
        return for_review(f"'{condition.line}' is a length of time, and the value has no unit.")
    # A band such as `Negative` or `1 to 5` is unquoted text too.
    if value.head[0] == (Kind.TEXT, condition.line) and _is_of_numbers(condition.predicate):
        return decided(True, condition, shown_value(value), "1 value")
    allowances = allowances_on(value, condition.predicate, case.tolerance)
    finding = measure(condition, condition.predicate, value, case, allowances, shown_value(value), "1 value")
    if finding.verdict is Verdict.FAIL and not case.options.date_format:
        _require_a_century(condition.predicate, value)
    if prose and isinstance(condition.predicate, Compare):
        exact = condition.predicate.sign is Sign.EQUAL and finding.verdict is Verdict.PASS
        return finding if exact or (value.families & MEASURED and _reads(condition.predicate, value, case)) else unread
    return finding


def _is_of_numbers(predicate: Predicate) -> bool:
    return {type(each.value) for each in operands(predicate)} == {Decimal}


def _require_a_century(predicate: Predicate, value: Values) -> None:
    """A date such as 04-MAR-26 is not a wrong date, but one that cannot be read."""
    if compiled(ISO_MOMENT).fullmatch(value.head[0][1] or ""):
        for each in operands(predicate):
            if not each.quoted and compiled(r"\d\d?([-/.])(?:\d\d?|[A-Za-z]{3})\1\d\d").fullmatch(each.text):
                remedy = "Type the whole year, or add a line such as `Options: date format=DD/MM/YY`."
                raise CannotCheck(f"The date in Expected does not show which part is the year. {remedy}")


def _reads(predicate: Compare, value: Values, case: Case) -> bool:
    """Whether words such as `4 March 2026` are a value of the same type."""
    return family_of(read_operand(predicate.operand, value, value.head[0][0], Formats(case.options))[1]) in MEASURED


def judge_count(condition: RowCount, count: int, case: Case, space: Workspace, verb: str = "") -> Judgement:
    none = any(not each.value for each in operands(condition.predicate))
    value = Values.single(Kind.INTEGER, str(count), space)
    said = (show_count(count) if count else "No rows") + verb
    finding = measure(
        condition, condition.predicate, value, case, () if none else count_allowances(case.tolerance), said
    )
    return unless_too_loose(finding, condition.predicate, count, case)


def unless_too_loose(finding: Judgement, predicate: Predicate, found: int | Decimal, case: Case) -> Judgement:
    if finding.verdict is Verdict.PASS and isinstance(predicate, Compare) and predicate.sign is Sign.EQUAL:
        expected = literal(predicate.operand).value
        if isinstance(expected, Decimal) and expected and (why := too_loose(expected, found, case)):
            return combined([finding, for_review(why)])
    return finding


def judge_row_count(condition: RowCount, rows: Table, case: Case, space: Workspace) -> Judgement:
    if condition.counted:
        count = counted(rows)
        if count is None:
            return for_review(f"'{condition.line}' is about a count, and the query did not return one.")
        return judge_count(condition, count, case, space)
    finding = judge_count(condition, rows.count, case, space)
    if finding.verdict is Verdict.PASS or not rows.count:
        return finding
    return with_tables(finding, first_rows(rows, "Rows returned", space))


def counted(rows: Table) -> int | None:
    """The value of a result that is one whole number."""
    text = single_value(rows) if is_single(rows) else None
    digits = text and canonical(Kind.DECIMAL, text, ColumnFormat())
    return int(digits) if digits and digits.isdigit() and len(digits) < 40 else None


def judge_time(condition: Takes, seconds: float, case: Case, space: Workspace) -> Judgement:
    value = Values.single(Kind.TIME, clock_text(timedelta(seconds=seconds)), space)
    finding = measure(condition, condition.predicate, value, case, case.tolerance.plain, show_seconds(seconds))
    return replace(finding, discreet=finding.actual)
