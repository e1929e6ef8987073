"""Lines about two results: source and target, golden rows, and before and after a job."""

from msgspec.structs import replace

from xltest.checks.comparing import Task, compare
from xltest.checks.findings import decided, for_review, gap_between, proves_nothing, shown
from xltest.checks.forms import Family, Lens, family_of, form, plain
from xltest.checks.lenses import Reader
from xltest.checks.pairs import SOURCE, TARGET, looks_like_dates
from xltest.checks.predicates import equal, operands
from xltest.checks.schemas import judge_columns
from xltest.checks.single import allowances_for, count_allowances, counted, is_single, measure, single_value
from xltest.checks.tables import Values, find_column, names_of, shown_row
from xltest.model.cases import Case, Comparison, Statements
from xltest.model.expected import Agreement, Changes, ExactRows, SidesMatch, Tolerance
from xltest.model.observations import Fetched, Reading, TwoSides
from xltest.model.problems import CannotCheck
from xltest.model.results import Counts, Judgement
from xltest.model.rows import NUMBERS, Kind, Rows
from xltest.model.sides import Query
from xltest.model.verdicts import Verdict
from xltest.values import show_count
from xltest.workspace import Workspace


def judge_sides(line: SidesMatch, seen: TwoSides, case: Case, space: Workspace) -> Judgement:
    source, target = seen.source, seen.target
    named = (case.subject.source, case.subject.target) if isinstance(case.subject, Comparison) else ()
    queries = [isinstance(side, Query) for side in named] or [True, True]
    if line.agreement is Agreement.COLUMNS:
        return judge_columns(source, target, case.pairing)
    if line.agreement is Agreement.COUNTS and (finding := _judge_counts(source, target, queries, case)):
        return finding
    tolerance = case.tolerance
    if source.count_only and target.count_only:
        tolerance = replace(tolerance, plain=count_allowances(tolerance), rows=None)
    task = Task(
        source.rows,
        target.rows,
        tolerance,
        ((SOURCE, source.grouped_by), (TARGET, target.grouped_by), (TARGET, target.primary_key)),
        aggregate=source.aggregate or target.aggregate,
        positional=all(queries),
        extra_offends=line.agreement is not Agreement.SOURCE_IN_TARGET,
    )
    finding = compare(task, case, space)
    if case.may_be_empty or finding.verdict is not Verdict.PASS:
        return finding
    if not source.rows.count:
        nothing = "The source is empty" if target.rows.count else "Both sides are empty"
    elif _only_zeros(source.rows) and _only_zeros(target.rows):
        nothing = "Both sides have only zeros and NULLs"
    else:
        return finding
    return replace(proves_nothing(nothing), comparison=finding.comparison)


def _only_zeros(rows: Rows) -> bool:
    forms = {form(Kind.DECIMAL, text, Lens()) for row in rows.head[:1] for text in shown_row(rows, row)}
    return rows.count == 1 and forms in ({None}, {"0"}, {None, "0"})


def _is_figures(rows: Rows) -> bool:
    cells = (each for row in rows.head for each in zip(rows.columns, row, strict=True))
    return rows.count == 1 and all(text is None or column.untag(text)[0] in NUMBERS for column, text in cells)


def _judge_counts(source: Reading, target: Reading, queries: list[bool], case: Case) -> Judgement | None:
    """None where the sides are figures, which are compared as rows."""
    both = (source, target)
    if source.aggregate and target.aggregate:
        return None
    if any(side.aggregate and not side.count_only for side in both):
        return for_review("One side gives figures and the other plain rows. Group both alike, or write 'Match'.")
    if case.tolerance.columns:
        raise CannotCheck("The Tolerance names a column, and only the numbers of rows are compared.")
    counts = [counted(side.rows) if side.count_only else side.rows.count for side in both]
    # `select row_count from audit` holds a count, though it is not one.
    figures = [
        query and not side.count_only and _is_figures(side.rows) for side, query in zip(both, queries, strict=True)
    ]
    if any(figures):
        held = [
            counted(side.rows) if figure else count for side, figure, count in zip(both, figures, counts, strict=True)
        ]
        as_figures, as_rows = _counts_match(held, case), _counts_match(counts, case)
        same = all(figures) and source.rows.head == target.rows.head and not _only_zeros(source.rows)
        if as_figures.verdict is Verdict.PASS or (as_rows.verdict is not Verdict.PASS and None not in held):
            return replace(
                as_figures,
                discreet="The counts match" if as_figures.verdict is Verdict.PASS else "The counts do not match",
            )
        if as_rows.verdict is Verdict.PASS and not same:
            return for_review(
                "A side is one row of numbers, which may be a count or a row to count. Write 'Match' to compare them."
            )
    return _counts_match(counts, case)


def _counts_match(counts: list[int | None], case: Case) -> Judgement:
    source, target = counts
    if source is None or target is None:
        return for_review("A side did not return a count.")
    said = f"Source {show_count(source)}, target {show_count(target)}"
    if not (source or target or case.may_be_empty):
        return proves_nothing("Both sides are empty")
    allowances = count_allowances(case.tolerance)
    if allowances and source != target:
        gap, share = gap_between(str(source), str(target)) or (0, "")
        said += f", variance {gap:+}{f' ({share})' if share else ''} (allowed: {allowances[0].text})"
    verdict = Verdict.PASS if equal(str(source), str(target), allowances) else Verdict.FAIL
    return Judgement(
        verdict, said, said, comparison=Counts(source, target, max(source - target, 0), max(target - source, 0), 0)
    )


def judge_golden(line: ExactRows, seen: Fetched, case: Case, space: Workspace) -> Judgement:
    golden = seen.others[line.golden]
    task = Task(golden, seen.rows, case.tolerance, ((TARGET, seen.key),), seen.aggregate, words=("expected", "result"))
    # Neither side is plainly the source, so Map may name them in either order.
    turned = tuple(_golden_first(names, golden) for names in case.pairing.map)
    finding = compare(task, replace(case, pairing=replace(case.pairing, map=turned)), space)
    if finding.verdict is Verdict.PASS and not golden.count and not case.may_be_empty:
        return proves_nothing("The result and the expected rows are both empty")
    return finding


def _golden_first(names: tuple[str, str], golden: Rows) -> tuple[str, str]:
    return names if find_column(names_of(golden), names[0]) else (names[1], names[0])


def judge_change(line: Changes, seen: Fetched, case: Case, space: Workspace) -> Judgement:
    before, after = seen.before, seen.rows
    if before is None:
        return for_review(f"'{line.line}' needs a 'Run:' line, to look before and after.")
    one_value = is_single(before) and is_single(after) and (seen.aggregate or isinstance(case.subject, Statements))
    if line.difference is None:
        keys = ((TARGET, seen.key),)
        task = Task(before, after, case.tolerance, keys, seen.aggregate or one_value, words=("before", "after"))
        finding = compare(task, case, space)
        if finding.verdict is not Verdict.PASS or finding.tables or case.tolerance != Tolerance():
            return finding
        said = f"Unchanged: {show_count(after.count)}"
        return Judgement(Verdict.PASS, f"Unchanged: {shown(single_value(after))}" if one_value else said, said)
    if one_value:
        return _judge_difference(line, Values(before, 0, space), Values(after, 0, space), case)
    if seen.aggregate:
        return for_review(f"'{line.line}' is about one value or a number of rows, and the query gives several figures.")
    earlier, later = (Values.single(Kind.INTEGER, str(rows.count), space) for rows in (before, after))
    return _judge_difference(line, earlier, later, case, " rows")


def _judge_difference(line: Changes, before: Values, after: Values, case: Case, unit: str = "") -> Judgement:
    assert line.difference is not None
    reader = Reader(case.options)
    also = {Family.MOMENT} if looks_like_dates(before) else set()
    earlier = form(*before.head[0], reader.lens(before, after, also=also))
    later = form(*after.head[0], reader.lens(after, before, also=also))
    said = f"From {shown(before.head[0][1])} to {shown(after.head[0][1])}{unit}"
    apart = gap_between(earlier, later)
    if not earlier or not apart:
        why = f"'{line.line}' needs a number before and after."
        return decided(False, line, said, "Unchanged") if earlier == later else for_review(why)
    gap = apart[0].copy_negate() if line.decrease else apart[0]
    if family_of(earlier) is not Family.NUMBER and any(each.value for each in operands(line.difference)):
        return for_review(f"'{line.line}' has no unit, and the value is a time.")
    said += f" ({'+' * (apart[0] > 0)}{plain(apart[0])})" if family_of(earlier) is Family.NUMBER else ""
    difference = Values.single(Kind.DECIMAL, plain(gap), before.space)
    allowances = count_allowances(case.tolerance) if unit else allowances_for(case.tolerance, after.name)
    return measure(
        line, line.difference, difference, case, allowances, said, said if unit else "1 value, before and after"
    )
