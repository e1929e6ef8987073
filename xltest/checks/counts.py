"""`Counts match`, where at least one side is plain rows."""

from collections.abc import Sequence

from msgspec.structs import replace

from xltest.checks.findings import for_review, gap_between, proves_nothing
from xltest.checks.predicates import equal
from xltest.checks.single import count_allowances, counted
from xltest.model.cases import Case
from xltest.model.observations import Reading
from xltest.model.problems import CannotCheck
from xltest.model.results import Counts, Judgement
from xltest.model.rows import NUMBERS, Rows
from xltest.model.verdicts import Verdict
from xltest.values import show_count


def judge_counts(source: Reading, target: Reading, queries: Sequence[bool], case: Case) -> Judgement:
    """`queries` says which sides are queries, and not tables or files."""
    both = (source, target)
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
        return as_rows
    held = [counted(side.rows) if figure else count for side, figure, count in zip(both, figures, counts, strict=True)]
    as_figures = _counts_match(held, case)
    if as_figures.verdict is Verdict.PASS:
        return replace(as_figures, discreet="The counts match")
    if as_rows.verdict is not Verdict.PASS:
        return as_rows if None in held else replace(as_figures, discreet="The counts do not match")
    return for_review("A side is one row of numbers, which may be a count or a row. Write 'Match' to compare them.")


def _is_figures(rows: Rows) -> bool:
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
    return Judgement(
        verdict, said, said, comparison=Counts(source, target, max(source - target, 0), max(target - source, 0), 0)
    )
