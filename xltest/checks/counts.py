"""`Counts match`, where at least one side is plain rows."""

from msgspec.structs import replace

from xltest.checks.contents import count_columns, queries_of, shared_counts
from xltest.checks.findings import for_review, proves_nothing
from xltest.checks.measure import count_allowances, counted, too_loose
from xltest.compare.comparison import Task, compare
from xltest.model.cases import Case
from xltest.model.observations import Reading
from xltest.model.problems import CannotCheck
from xltest.model.results import Counts, Judgement
from xltest.model.table import NUMBERS, Table
from xltest.model.verdicts import Verdict
from xltest.values.numbers import show_count
from xltest.values.within import equal, gap_between
from xltest.workspace import Workspace


def judge_counts(source: Reading, target: Reading, case: Case, space: Workspace) -> Judgement:
    both, queries = (source, target), queries_of(case)
    if any(side.aggregate and not side.count_only for side in both):
        return for_review("One side gives figures and the other plain rows. Group both alike, or write 'Match'.")
    if case.tolerance.columns:
        raise CannotCheck("The Tolerance names a column, and only the numbers of rows are compared.")
    counts = [counted(side.rows) if side.count_only else side.rows.count for side in both]
    as_rows = _counts_match(counts, case)
    # `select row_count from audit` holds a count without being one, and one row always matches one row.
    figures = [
        query and not side.count_only and _is_figures(side.rows) for side, query in zip(both, queries, strict=True)
    ]
    if not any(figures):
        counting = (
            query and not side.count_only and count_columns(side.rows, query)
            for side, query in zip(both, queries, strict=True)
        )
        if as_rows.verdict is not Verdict.PASS or not source.rows.count or not any(counting):
            return as_rows
        if shared_counts(case, source.rows, target.rows) and _same_figures(source, target, case, space):
            return as_rows
        why = "but a query returns counts of its own. To compare those, write 'Match'. Or else select COUNT(*)."
        return replace(for_review(f"{as_rows.actual}, {why}"), comparison=as_rows.comparison)
    held = [counted(side.rows) if figure else count for side, figure, count in zip(both, figures, counts, strict=True)]
    as_figures = _counts_match(held, case)
    if as_figures.verdict is Verdict.PASS:
        return replace(as_figures, discreet="The counts match")
    if as_rows.verdict is not Verdict.PASS:
        return as_rows if None in held else replace(as_figures, discreet="The counts do not match")
    return for_review("A side is one row of numbers, which may be a count or a row. Write 'Match' to compare them.")


def _same_figures(source: Reading, target: Reading, case: Case, space: Workspace) -> bool:
    task = Task(source.rows, target.rows, case.tolerance, aggregate=True, positional=all(queries_of(case)))
    try:
        return compare(task, case, space).verdict is Verdict.PASS
    except CannotCheck:
        return False


def _is_figures(rows: Table) -> bool:
    cells = (each for row in rows.head for each in zip(rows.columns, row, strict=True))
    return rows.count == 1 and all(text is None or column.untag(text)[0] in NUMBERS for column, text in cells)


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
    if verdict is Verdict.PASS and (why := too_loose(source, target, case)):
        verdict, said = Verdict.REVIEW, f"{said}. {why}"
    return Judgement(
        verdict, said, said, comparison=Counts(source, target, max(source - target, 0), max(target - source, 0), 0)
    )
