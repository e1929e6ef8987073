"""Tell from the first rows which others the judge need not see. None means that it must see them all."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import assert_never

from xltest.checks.column_rules import columns_of, misread, whole_number
from xltest.checks.match import judge_sides, task_of
from xltest.compare.comparison import pairs_of
from xltest.compare.evaluate import operands, read_operand
from xltest.compare.match_columns import pair_columns
from xltest.model.cases import Case
from xltest.model.expected import ColumnRule, EveryValue, ExistsIn, Latest, SidesMatch, Unique, ValuesFrom
from xltest.model.observations import TwoSides
from xltest.model.options import Options
from xltest.model.predicates import Between, Compare, IsNull, Literal, OneOf, Predicate, Sign
from xltest.model.table import MOMENTS, Kind, Table
from xltest.model.tolerance import Unit
from xltest.model.verdicts import Verdict
from xltest.pushdown.filters import Bound, Identical, Numbered, Older, Passing, Referring, RuleSieve, Test, Unrepeated
from xltest.table.column import Values
from xltest.table.column_format import Formats
from xltest.values.canonical import EPOCH_SHIFT, Family, Unsettled, family_of
from xltest.workspace import Workspace

# A float counts as its shortest decimal, to 15 digits. Even a 4-byte one is nearer to that than this share.
_FLOAT_MARGIN = Decimal("1e-6")


def for_comparison(case: Case, seen: TwoSides, space: Workspace) -> Identical | None:
    lines = [line for line in case.expected if isinstance(line, SidesMatch)]
    tasks = [task_of(line, seen, case) for line in lines]
    # The digest of a Review covers every row.
    others = (line for line, task in zip(lines, tasks, strict=True) if not task)
    if any(judge_sides(line, seen, case, space).verdict is Verdict.REVIEW for line in others):
        return None
    task = next(filter(None, tasks), None)
    if not task or any(each.kind is Kind.MIXED for each in task.source.columns + task.target.columns):
        return None
    paired = pair_columns(task.source.names, task.target.names, case.pairing, positional=task.positional)
    pairs, key = pairs_of(task, paired, case, Formats(case.options), space)
    # Any row may be the one that settles how a column's text is read.
    if not pairs or any(fmt.reads for pair in pairs for fmt in pair.formats):
        return None
    # Groups are shown beside those that agree, and rows with no key may need an equal one to pair with.
    if any(pair.allowances for pair in pairs) and (task.aggregate or not key):
        return None
    for values in (each for index in key for each in pairs[index].values):
        if values.column.kind is Kind.FLOAT or not _is_exact(values, case.options):
            return None
    return Identical(paired.pairs, tuple(key))


def for_rule(rule: ColumnRule, rows: Table, case: Case, space: Workspace) -> RuleSieve | None:
    columns = columns_of(rule, rows, space)
    if any(each.mixed for each in columns):
        return None
    own, kind = columns[0], columns[0].column.kind
    match rule:
        case EveryValue(predicate=predicate):
            tests = [_test(predicate, each, Formats(case.options)) for each in columns]
            return Passing(tuple(filter(None, tests))) if all(tests) and not misread(rule, own) else None
        case Unique():
            exact = all(_is_exact(each, case.options) for each in columns)
            return Unrepeated(tuple(each.index for each in columns)) if exact else None
        case ExistsIn():
            exact = kind is not Kind.FLOAT and _is_exact(own, case.options)
            # The server discards NULLs uncounted, so the first rows must show more values than may offend.
            spare, filled = case.tolerance.rows, sum(text is not None for _, text in own.head)
            enough = filled > spare.amount and spare.unit is Unit.AMOUNT if spare else filled > 0
            return Referring(own.index, rule.table, rule.other) if exact and enough else None
        case Latest():
            # Where the clocks skip an hour, a later time can be an earlier instant.
            in_order = kind in MOMENTS and (kind is not Kind.TIMESTAMP or own.rows.timezone == "UTC")
            return Older(own.index) if in_order else None
        case ValuesFrom():
            low, high = whole_number(rule.low), whole_number(rule.high)
            return Numbered(own.index, low, high) if len(columns) == 1 and kind is Kind.INTEGER else None
        case _:
            assert_never(rule)


def _is_exact(values: Values, options: Options) -> bool:
    """Whether two of its values that a server tells apart are also two to the judge."""
    loose = options.ignore_case or options.trim or options.empty_is_null
    return values.column.kind is not Kind.JSON and not (values.column.kind is Kind.TEXT and loose)


def _test(predicate: Predicate, values: Values, formats: Formats) -> Test | None:
    kind, options = values.column.kind, formats.options
    if isinstance(predicate, IsNull):
        if not (predicate.negated and kind is Kind.TEXT and options.empty_is_null):
            return Test(values.index, null=not predicate.negated)
        return None if options.trim else Test(values.index, limits=((Sign.UNEQUAL, ""),))
    if not isinstance(predicate, Compare | Between | OneOf):
        return None
    found = [_bound(each, values, formats) for each in operands(predicate)]
    bounds = [each for each in found if each is not None]
    if isinstance(predicate, Between):
        signs = [Sign.AT_LEAST, Sign.AT_MOST]
    elif isinstance(predicate, Compare):
        signs = [predicate.sign]
    else:
        signs = [Sign.UNEQUAL if predicate.negated else Sign.EQUAL] * len(found)
    ordered = signs[0] not in (Sign.EQUAL, Sign.UNEQUAL)
    if bounds != found or kind in ((Kind.TEXT, Kind.BOOLEAN) if ordered else (Kind.FLOAT,)):
        return None
    if signs[0] is Sign.EQUAL:
        return Test(values.index, among=tuple(bounds))
    if kind is Kind.FLOAT:
        bounds = [_inwards(sign, Decimal(str(bound))) for sign, bound in zip(signs, bounds, strict=True)]
    return Test(values.index, limits=tuple(zip(signs, bounds, strict=True))) if _is_exact(values, options) else None


def _inwards(sign: Sign, bound: Decimal) -> Decimal:
    margin = abs(bound) * _FLOAT_MARGIN
    return bound + margin if sign in (Sign.MORE, Sign.AT_LEAST) else bound - margin


def _bound(operand: Literal, values: Values, formats: Formats) -> Bound | None:
    """An operand as the judge reads it against this column, if that is as the column's own kind."""
    kind = values.column.kind
    try:
        fmt, canonical = read_operand(operand, values, kind, formats)
    except Unsettled:
        return None
    family = family_of(canonical)
    if kind is Kind.TEXT:
        return operand.text if not fmt.reads and operand.text.strip() else None
    if kind is Kind.BOOLEAN:
        return {"1": True, "0": False}.get(canonical)
    if {family} != values.families:
        return None
    if family is Family.NUMBER:
        return Decimal(canonical) if Decimal(canonical).is_finite() else None
    if family is Family.MOMENT and (kind is Kind.INSTANT or fmt.zone == fmt.clock) and canonical.endswith("000"):
        since = timedelta(microseconds=int(canonical[1:-3]) - EPOCH_SHIFT)
        epoch = datetime(1970, 1, 1)
        return epoch + since if datetime.min - epoch <= since <= datetime.max - epoch else None
    return None
