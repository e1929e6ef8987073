"""Lines about two results: a source and a target, or a result and the very rows that it should have."""

import re
from typing import TYPE_CHECKING, ClassVar

from msgspec.structs import replace

from xltest import sql
from xltest.checks.check import Check, ForReview, Need, RowInput, for_review, lacking, phrase, proves_nothing, topic
from xltest.checks.contents import count_columns, counted, counts_nothing, is_nothing, queries_of, shared_counts
from xltest.checks.measure import count_allowances, too_loose
from xltest.checks.row_count import NO_ROWS
from xltest.checks.schema import judge_columns
from xltest.compare.column_pair import SOURCE, TARGET
from xltest.model.cases import Case, Comparison
from xltest.model.observations import Fetched, FetchedSide, Observation, TwoSides
from xltest.model.problems import CannotCheck
from xltest.model.quoted_data import data
from xltest.model.results import Counts, Judgement
from xltest.model.table import NUMBERS, Table
from xltest.model.verdicts import Verdict
from xltest.pushdown import Filter, NoRows
from xltest.sources.files import FileName
from xltest.sources.sheet import SheetName
from xltest.sources.source import Source, require_two_things
from xltest.table.column import find_column
from xltest.values.numbers import show_count
from xltest.values.within import equal, gap_between
from xltest.workspace import Workspace

if TYPE_CHECKING:
    from xltest.compare.comparison import Task


_FILE = r"\S.*\.\w{1,8}"
_SAME_AS = "[[{result}|{data}] {agrees_with} [the]]"


class ExactRows(Check, frozen=True):
    other_source: Source

    needs = Need.EVERY_ROW | Need.KEY
    wording = "its rows are those of {other_source}"

    def look_up(self, runs: RowInput) -> Check:
        if isinstance(self.other_source, SheetName):
            return replace(self, other_source=SheetName.named(self.other_source.name, runs.around.suite))
        require_two_things(self.other_source, runs.case.sides[-1], runs.around.settings)
        return self

    def judge_rows(self, seen: Fetched, case: Case, space: Workspace) -> Judgement:
        from xltest.compare.comparison import Task, compare

        golden, keys = seen.others[self.other_source], ((TARGET, seen.key),)
        task = Task(golden, seen.rows, case.tolerance, keys, seen.aggregate, words=("expected", "result"))
        # Neither side is plainly the source, so Map may name them in either order.
        turned = tuple((a, b) if find_column(golden.names, a) else (b, a) for a, b in case.pairing.map)
        finding = compare(task, replace(case, pairing=replace(case.pairing, map=turned)), space)
        if finding.verdict is Verdict.PASS and not golden.count and not case.may_be_empty:
            return proves_nothing("The result and the expected rows are both empty")
        return finding


class SidesMatch(Check, frozen=True):
    """`Match`, and the base of the other ways in which two sides can agree."""

    needs = Need.BAD_ROWS
    wording = "every row and field matches"
    extra_offends: ClassVar[bool] = True  # A row that only the target has.

    def resolve(self, runs: RowInput) -> Check:
        return self if isinstance(runs.subject, Comparison) else lacking("two sides: Source: and Target: in Input")

    def task(self, seen: TwoSides, case: Case) -> "Task | None":
        """The comparison of rows that it asks for, if any."""
        from xltest.compare.comparison import Task

        source, target, tolerance = seen.source, seen.target, case.tolerance
        if source.count_only and target.count_only:
            tolerance = replace(tolerance, plain=count_allowances(tolerance), rows=None)
        keys = ((SOURCE, source.grouped_by), (TARGET, target.grouped_by), (TARGET, target.primary_key))
        aggregate, positional = source.aggregate or target.aggregate, all(queries_of(case))
        task = Task(source.rows, target.rows, tolerance, keys, aggregate, positional=positional)
        return replace(task, extra_offends=self.extra_offends)

    def server_filter(self, seen: Observation, case: Case, space: Workspace) -> Filter | None:
        from xltest.pushdown.comparisons import Differing

        if isinstance(seen, TwoSides) and (task := self.task(seen, case)):
            return Differing(task)
        # The digest of a Review covers every row.
        return None if self.judge(seen, case, space).verdict is Verdict.REVIEW else NoRows()

    def judge(self, seen: Observation, case: Case, space: Workspace) -> Judgement:
        from xltest.compare.comparison import compare

        if not isinstance(seen, TwoSides):
            return super().judge(seen, case, space)
        source, target, task = seen.source, seen.target, self.task(seen, case)
        finding = compare(task, case, space) if task else _judge_counts(source, target, case, space)
        if finding.verdict is not Verdict.PASS:
            return finding
        both_count = source.count_only and target.count_only
        if both_count and (why := too_loose(counted(source.rows), counted(target.rows), case)):
            return replace(for_review(why), comparison=finding.comparison)
        if case.may_be_empty:
            return finding

        def only_zeros(side: FetchedSide, query: str) -> bool:
            if Need.COUNTS in self.needs and query and counts_nothing(side.rows, query):
                return True
            return bool(task and side.rows.count) and is_nothing(side.rows, query if side.aggregate else "")

        if not source.rows.count:
            nothing = "The source is empty" if target.rows.count else "Both sides are empty"
        elif all(map(only_zeros, (source, target), queries_of(case))):
            nothing = "Both sides have only zeros and NULLs"
        else:
            return finding
        return replace(proves_nothing(nothing), comparison=finding.comparison)


class SourceInTarget(SidesMatch, frozen=True):
    wording = "every source row is in the target"
    extra_offends = False


class CountsMatch(SidesMatch, frozen=True):
    needs = Need.COUNTS
    wording = "the counts match"

    def task(self, seen: TwoSides, case: Case) -> "Task | None":
        return super().task(seen, case) if seen.source.aggregate and seen.target.aggregate else None


class ColumnsMatch(SidesMatch, frozen=True):
    needs = Need.SCHEMA
    wording = "the columns match in name, type and length"

    def task(self, seen: TwoSides, case: Case) -> None:
        return None

    def judge(self, seen: Observation, case: Case, space: Workspace) -> Judgement:
        if isinstance(seen, TwoSides):
            return judge_columns(seen.source, seen.target, case.pairing)
        return super().judge(seen, case, space)


class TotalsMatch(SidesMatch, frozen=True):
    """`Totals match`, which says nothing of sides that are not totals."""

    def resolve(self, runs: RowInput) -> Check:
        def gives_totals(side: Source) -> bool:
            shape = side.sql and sql.shape(side.sql, runs.around.settings.dialect(side.connection))
            return bool(shape and (shape.aggregate or shape.grouped))

        both = isinstance(runs.subject, Comparison) and all(map(gives_totals, runs.case.sides))
        return SidesMatch() if both else lacking("two sides that are queries with totals")


class NoDifference(Check, frozen=True):
    """`No data loss`, `No mismatches`."""

    only_loss: bool = False

    def resolve(self, runs: RowInput) -> Check:
        if isinstance(runs.subject, Comparison):
            return SourceInTarget() if self.only_loss else SidesMatch()
        if self.only_loss and runs.query and (shape := runs.shape) and shape.subtracts:
            return NO_ROWS.resolve(runs)
        return ForReview("It needs two sides: Source: and Target: in Input.", "No rows, if the query finds the faults")


class MayBeEmpty(Check, frozen=True):
    def resolve(self, runs: RowInput) -> Check:
        return ForReview("It belongs on a line of its own.")


def _judge_counts(source: FetchedSide, target: FetchedSide, case: Case, space: Workspace) -> Judgement:
    """`Counts match`, where at least one side is plain rows."""
    both = (source, target)
    if any(side.aggregate and not side.count_only for side in both):
        return for_review("One side gives figures and the other plain rows. Group both alike, or write 'Match'.")
    if case.tolerance.columns:
        raise CannotCheck("The Tolerance names a column, and only the numbers of rows are compared.")
    counts = [counted(side.rows) if side.count_only else side.rows.count for side in both]
    as_rows = _counts_match(counts, case)
    # `select row_count from audit` holds a count without being one, and one row always matches one row.
    queries = [(side, "" if side.count_only else query) for side, query in zip(both, queries_of(case), strict=True)]
    figures = [query and _is_figures(side.rows) for side, query in queries]
    if not any(figures):
        counting = (query and count_columns(side.rows, query) for side, query in queries)
        if as_rows.verdict is not Verdict.PASS or not source.rows.count or not any(counting):
            return as_rows
        if shared_counts(case, source.rows, target.rows) and _same_figures(source, target, case, space):
            return as_rows
        why = "but a query returns counts of its own. To compare those, write 'Match'. Or else select COUNT(*)."
        return replace(for_review(f"{as_rows.actual}, {why}"), comparison=as_rows.comparison)
    held = [counted(side.rows) if figure else count for side, figure, count in zip(both, figures, counts, strict=True)]
    as_figures = _counts_match(held, case)
    if as_figures.verdict is Verdict.PASS:
        return replace(as_figures, actual=data(as_figures.actual, "The counts match"))
    if as_rows.verdict is not Verdict.PASS:
        said = data(as_figures.actual, "The counts do not match")
        return as_rows if None in held else replace(as_figures, actual=said)
    return for_review("A side is one row of numbers, which may be a count or a row. Write 'Match' to compare them.")


def _same_figures(source: FetchedSide, target: FetchedSide, case: Case, space: Workspace) -> bool:
    from xltest.compare.comparison import Task, compare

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
    missing, extra = max(source - target, 0), max(target - source, 0)
    return Judgement(verdict, said, comparison=Counts(source, target, missing, extra, 0))


PHRASES = topic(
    "Exact rows",
    phrase(
        f"{_SAME_AS} sheet : {{name}}", lambda name: ExactRows(SheetName(name)),
        "The rows are those of that sheet, in any order", "Sheet: Golden", "Not Sheet: Golden",
    ),
    phrase(
        f"{_SAME_AS} file : {{name}}", lambda name: ExactRows(FileName(name)) if re.fullmatch(_FILE, name) else None,
        "The rows are those of that file, in any order", "File: golden/orders.csv", "File: is created",
    ),
)  # fmt: skip

PHRASES += topic(
    "Two sides",
    phrase(
        "[{sides} [{data}]|[all] [the] {data} [{across}]] {agree} [exactly] [{across}] [within"
        " [the] tolerance]|exact match|setsmatch"
        "|[{side} [table] [{data}]|[the] {data} [(in|of|from) {side} [table]]] {agrees_with}"
        " [[the] {data} (in|of|from)] {side} [table] [{data}] [exactly|within [the] tolerance]"
        "|{sides} [{should}] (have|contain|return|give) [the] (same|identical) {data}",
        SidesMatch, "Every row and every field is the same on both sides",
        "Match · Source and target should match · Target data should be the same as source · Source = Target",
        "Source and target should not match · Source and target mostly match · Match except for dates",
    ),
    phrase(
        "[{sides}|both|the] {count} [{across}] {agree} [{across}] [within [the] tolerance]"
        "|([the] (same|equal|matching)|no (differences?|mismatch) in [the]) {count} [{across}]"
        "|[{side} [table] [{count}]|[the] {count} [(in|of|from) {side} [table]]] {agrees_with}"
        " ({side} [table] {count}|[the] {count} (in|of|from) {side} [table])"
        "|({side} [table] {count}|[the] {count} [(in|of|from) {side} [table]]) {agrees_with} [(that|those) (in|of)]"
        " {side} [table]"
        "|{side} {count} and {side} {count} {agree}|{sides} [{should}] (have|return) [the] (same|equal) {count}",
        CountsMatch, "Both sides have as many rows, or the same figures for each group",
        "Counts match · Should match target count · Source count = Target count · Same number of rows",
        "Counts do not match · Counts match roughly · Source count > Target count",
    ),
    phrase(
        "[{sides}|both|the] (totals?|sums?) [{across}] {agree} [{across}] [within [the] tolerance]"
        "|{side} (totals?|sums?) {agrees_with} {side} (totals?|sums?)",
        TotalsMatch, "The same as Match, for two queries that give totals", "Totals match", "Totals nearly match",
    ),
    phrase(
        "(all|every|each) [the] ((source|src) ({rows}|data)|({rows}|data) (in|from|of) [the] source [table])"
        " ([{is}] [present|found|available|loaded]|[{should}] (exists?|appears?)) (in|into|to) [the] target [table]"
        "|[the] target [table] {has} (all|every) [the] source ({rows}|data)|source {is} a subset of [the] target",
        SourceInTarget, "Every source row is in the target, which may have more",
        "All source rows are in target · Every source record should exist in the target",
        "All target rows are in source · Not all source rows are in target",
    ),
    phrase(
        "[{sides}|the] {structure} [{across}] {agree} [{across}]|[the] same {structure} [{across}]"
        "|[{side}|the] {structure} {agrees_with} {side} [{structure}]|{sides} [{should}] have [the] same {structure}",
        ColumnsMatch, "The columns have the same names, types and lengths",
        "Columns match · Table structure should be the same", "Columns match the mapping document",
    ),
    phrase(
        "[there {is}] (no|zero|0) (data loss|loss of data|(missing|lost) ({rows}|data)|({rows}|data) [{is}]"
        " (missing|lost))"
        " [{found}] [(in|from) [the] target [table]]|nothing [{is}] (missing|lost)",
        lambda: NoDifference(only_loss=True),
        "Every source row is in the target, or a MINUS or EXCEPT query finds no rows",
        "No data loss · No missing records", "No data loss in the archive · Some missing records",
    ),
    phrase(
        "[there {is}] (no|zero|0) [data] (mismatch|mismatches|differences?|discrepancy|discrepancies"
        "|(mismatched|mismatching|different|missing or extra) ({rows}|data|values)) [{found}] [{across}]",
        NoDifference, "The same as Match", "No mismatches · No differences found",
        "No major differences",
    ),
    phrase(
        "[{result}|{sides}] (may|can) be empty|empty (is|results? is) (allowed|ok|fine)|allow empty", MayBeEmpty,
        "Lets a column rule or a comparison pass with no data", "may be empty", "may not be empty",
    ),
)  # fmt: skip
