"""Lines about two results: source and target, or a result and its golden rows."""

from msgspec.structs import replace

from xltest.checks.contents import counts_nothing, is_nothing, queries_of
from xltest.checks.counts import judge_counts
from xltest.checks.findings import for_review, proves_nothing
from xltest.checks.schema import judge_columns
from xltest.checks.single import count_allowances, counted, too_loose
from xltest.compare.column_pair import SOURCE, TARGET
from xltest.compare.comparison import Task, compare
from xltest.model.cases import Case
from xltest.model.expected import Agreement, ExactRows, SidesMatch
from xltest.model.observations import Fetched, Reading, TwoSides
from xltest.model.results import Judgement
from xltest.model.table import Table
from xltest.model.verdicts import Verdict
from xltest.table.column import find_column
from xltest.workspace import Workspace


def task_of(line: SidesMatch, seen: TwoSides, case: Case) -> Task | None:
    """None if the line does not compare rows."""
    source, target = seen.source, seen.target
    if line.agreement is Agreement.COLUMNS:
        return None
    if line.agreement is Agreement.COUNTS and not (source.aggregate and target.aggregate):
        return None
    tolerance = case.tolerance
    if source.count_only and target.count_only:
        tolerance = replace(tolerance, plain=count_allowances(tolerance), rows=None)
    return Task(
        source.rows,
        target.rows,
        tolerance,
        ((SOURCE, source.grouped_by), (TARGET, target.grouped_by), (TARGET, target.primary_key)),
        aggregate=source.aggregate or target.aggregate,
        positional=all(queries_of(case)),
        extra_offends=line.agreement is not Agreement.SOURCE_IN_TARGET,
    )


def judge_sides(line: SidesMatch, seen: TwoSides, case: Case, space: Workspace) -> Judgement:
    source, target = seen.source, seen.target
    if line.agreement is Agreement.COLUMNS:
        return judge_columns(source, target, case.pairing)
    task = task_of(line, seen, case)
    finding = compare(task, case, space) if task else judge_counts(source, target, case, space)
    if finding.verdict is not Verdict.PASS:
        return finding
    if source.count_only and target.count_only and (why := too_loose(counted(source.rows), counted(target.rows), case)):
        return replace(for_review(why), comparison=finding.comparison)
    if case.may_be_empty:
        return finding

    def only_zeros(side: Reading, query: str) -> bool:
        if line.agreement is Agreement.COUNTS and query and counts_nothing(side.rows, query):
            return True
        return bool(task and side.rows.count) and is_nothing(side.rows, query if side.aggregate else "")

    if not source.rows.count:
        nothing = "The source is empty" if target.rows.count else "Both sides are empty"
    elif all(map(only_zeros, (source, target), queries_of(case))):
        nothing = "Both sides have only zeros and NULLs"
    else:
        return finding
    return replace(proves_nothing(nothing), comparison=finding.comparison)


def judge_golden(line: ExactRows, seen: Fetched, case: Case, space: Workspace) -> Judgement:
    golden = seen.others[line.golden]
    task = Task(golden, seen.rows, case.tolerance, ((TARGET, seen.key),), seen.aggregate, words=("expected", "result"))
    # Neither side is plainly the source, so Map may name them in either order.
    turned = tuple(_golden_first(names, golden) for names in case.pairing.map)
    finding = compare(task, replace(case, pairing=replace(case.pairing, map=turned)), space)
    if finding.verdict is Verdict.PASS and not golden.count and not case.may_be_empty:
        return proves_nothing("The result and the expected rows are both empty")
    return finding


def _golden_first(names: tuple[str, str], golden: Table) -> tuple[str, str]:
    return names if find_column(golden.names, names[0]) else (names[1], names[0])
