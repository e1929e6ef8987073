"""Lines about a result before and after a job."""

import re
from decimal import Decimal

from xltest.checks.check import Check, Need, RowInput, for_review, lacking, phrase, proves_nothing, topic
from xltest.checks.contents import count_columns, counts_nothing, is_nothing, is_single, starts_blank
from xltest.checks.measure import allowances_for, count_allowances, measure, unless_too_loose
from xltest.compare.column_pair import TARGET
from xltest.compare.evaluate import operands, shown_value
from xltest.grammar.conditions import SOME, in_words
from xltest.model.cases import Case, Statements, Tolerance
from xltest.model.observations import Fetched
from xltest.model.predicates import Predicate
from xltest.model.quoted_data import data
from xltest.model.results import Judgement
from xltest.model.table import Kind, Table
from xltest.model.verdicts import Verdict
from xltest.table.column import Values
from xltest.table.settle_format import Formats, looks_like_dates
from xltest.values.canonical import canonical, family_of
from xltest.values.column_format import Family
from xltest.values.numbers import show_count, show_number
from xltest.values.within import gap_between
from xltest.workspace import Workspace


class Changes(Check, frozen=True):
    """`difference` is about after minus before, and None is `Unchanged`."""

    difference: Predicate | None
    decrease: bool = False  # About before minus after instead.

    needs = Need.EVERY_ROW | Need.BEFORE | Need.KEY
    operand_type = Decimal

    def resolve(self, runs: RowInput) -> Check:
        return self if runs.job and runs.reads else lacking("a Run: line and a query, table or file")

    def describe(self) -> str:
        if self.difference is None:
            return "the job leaves the result unchanged"
        return f"the {'decrease' if self.decrease else 'increase'} over the job {in_words(self.difference)}"

    def judge_rows(self, seen: Fetched, case: Case, space: Workspace) -> Judgement:
        before, query = seen.before, seen.query
        assert before is not None
        finding = self._judge(before, seen, case, space)
        if finding.verdict is not Verdict.PASS:
            return finding
        both = (before, seen.rows)
        if not case.may_be_empty and all(_is_empty(rows, seen) for rows in both):
            return proves_nothing(f"There are {'only zeros and NULLs' if before.count else 'no rows'} before and after")
        # The value and the number of rows can move apart. Unchanged covers both.
        if self.difference and query and not seen.aggregate and re.search(r"(?i)count|number of", self.line):
            counts, one_value = count_columns(seen.rows, query), all(map(is_single, both))
            if (counts and not one_value) or (one_value and not counts and re.search(r"(?i)row|record", self.line)):
                return for_review(
                    f"'{self.line}' may be about the number of rows or about a column. Select one COUNT or SUM."
                )
        return finding

    def _judge(self, before: Table, seen: Fetched, case: Case, space: Workspace) -> Judgement:
        from xltest.compare.comparison import Task, compare

        after = seen.rows
        one_value = is_single(before) and is_single(after) and (seen.aggregate or isinstance(case.subject, Statements))
        if self.difference is None:
            keys = ((TARGET, seen.key),)
            task = Task(before, after, case.tolerance, keys, seen.aggregate or one_value, words=("before", "after"))
            finding = compare(task, case, space)
            if finding.verdict is not Verdict.PASS or finding.tables or case.tolerance != Tolerance():
                return finding
            count = show_count(after.count)
            said = data(shown_value(Values(after, 0, space)), count) if one_value else count
            return Judgement(Verdict.PASS, f"Unchanged: {said}")
        if one_value:
            return self._measure(self.difference, Values(before, 0, space), Values(after, 0, space), case)
        if seen.aggregate:
            return for_review(
                f"'{self.line}' is about one value or a number of rows, and the query gives several figures."
            )
        earlier, later = (Values.single(Kind.INTEGER, str(rows.count), space) for rows in (before, after))
        return self._measure(self.difference, earlier, later, case, " rows")

    def _measure(self, predicate: Predicate, before: Values, after: Values, case: Case, unit: str = "") -> Judgement:
        formats = Formats(case.options)
        also = {Family.MOMENT} if looks_like_dates(before) else set()
        earlier = canonical(*before.head[0], formats.of(before, after, also=also))
        later = canonical(*after.head[0], formats.of(after, before, also=also))
        said = f"From {shown_value(before)} to {shown_value(after)}{unit}"
        apart = gap_between(earlier, later)
        if not earlier or not apart:
            why = f"'{self.line}' needs a number before and after."
            return self.decided(False, data(said, "Unchanged")) if earlier == later else for_review(why)
        gap = apart[0].copy_negate() if self.decrease else apart[0]
        if family_of(earlier) is not Family.NUMBER and any(each.value for each in operands(predicate)):
            return for_review(f"'{self.line}' has no unit, and the value is a time.")
        said += f" ({'+' * (apart[0] > 0)}{show_number(apart[0])})" if family_of(earlier) is Family.NUMBER else ""
        difference = Values.single(Kind.DECIMAL, show_number(gap), before.space)
        if unit:
            finding = measure(self, predicate, difference, case, count_allowances(case.tolerance), said)
            return unless_too_loose(finding, predicate, gap, case)
        allowances = allowances_for(case.tolerance, after.name)
        return measure(self, predicate, difference, case, allowances, data(said, "1 value, before and after"))


def _is_empty(rows: Table, seen: Fetched) -> bool:
    if seen.aggregate:
        return is_nothing(rows, seen.query) or counts_nothing(rows, seen.query)
    return not rows.count or (starts_blank(rows) and rows.in_memory)


PHRASES = topic(
    "Before and after a job",
    phrase(
        "[{measure}] ([{is}|[{should}] (remains?|stays?)] unchanged|[{should}] (remains?|stays?) [the] same"
        "|{not} change|{isnt} changed|[{is}] [the] same as before)|no changes? [(in|to) {measure}]",
        lambda: Changes(None), "The result is the same after the job as before it",
        "Unchanged · Count should remain the same", "Unchanged except for load_ts · Not unchanged",
    ),
    phrase(
        "[{measure}] [{should}|{is}] (increases?|increased|grows?|(goes|go) up|rises?) [by {amount} [{rows}]]",
        lambda amount=SOME: Changes(amount), "The value, or the number of rows, goes up",
        "Increases · Increases by 25 · Count should increase by at least 1", "Increases by 25% · Never increases",
    ),
    phrase(
        "[{measure}] [{should}|{is}] (decreases?|decreased|shrinks?|(goes|go) down|drops?) [by {amount} [{rows}]]",
        lambda amount=SOME: Changes(amount, decrease=True), "It goes down",
        "Decreases · Decreases by 2", "Decreases slightly",
    ),
)  # fmt: skip
