"""Lines such as `price >= 0`, which are mostly about every value of a column."""

import re

from msgspec.structs import replace

from xltest.checks.check import Built, Check, ForReview, RowInput, for_review, phrase, topic
from xltest.checks.column_rules import ONLY_A_COUNT, ColumnRule, RuleTest
from xltest.checks.job import Figure
from xltest.checks.value import NEVER_NULL, Value
from xltest.compare.evaluate import holds, holds_sql, operands, shown_value
from xltest.compare.negatives import check_negative
from xltest.compare.size_of_failure import with_distance
from xltest.compare.tolerance_limits import allowances_on
from xltest.grammar.conditions import NOT_BLANK, NOT_NULL, in_words
from xltest.grammar.operands import is_bare_text, is_duration
from xltest.model.cases import JobAlone
from xltest.model.predicates import Between, Compare, Contains, IsNull, Predicate, Sign, operands_of
from xltest.model.quoted_data import data
from xltest.model.results import Judgement
from xltest.model.verdicts import Verdict
from xltest.pushdown import Filter
from xltest.pushdown.column_rules import Failing
from xltest.table.column import Values, find_column, relation

_OUTPUTS = ("error", "log", "stdout", "console")
_ONE_VALUE = ("result", "value", "total", "sum", "average", "difference", "diff", "variance", "answer")


class EveryValue(ColumnRule, frozen=True):
    column: str | None  # None is every column, as in `No nulls`.
    predicate: Predicate

    def describe(self) -> str:
        return f"every {self.column or 'value'} {in_words(self.predicate)}"

    def misread(self, values: Values) -> str:
        """Why a person must judge it, if it may not mean what it was read as."""
        for each in operands(self.predicate) if isinstance(self.predicate, Compare | Between) else ():
            if isinstance(each.value, str) and not each.quoted and find_column(values.rows.names, each.text):
                return (
                    f"'{each.text}' could be a column or a value. Quote a value, or compare the columns in the query."
                )
        return ""

    def filter_on(self, columns: list[Values]) -> Filter | None:
        return None if self.misread(columns[0]) else Failing([(each, self.predicate) for each in columns])

    def judge_with(self, test: RuleTest) -> Judgement:
        finding = super().judge_with(test)
        if finding.verdict is Verdict.PASS and test.total:
            check_negative(self.line, self.predicate, test.columns[0], test.formats)
        return finding

    def judge_values(self, test: RuleTest) -> Judgement:
        if why := self.misread(test.columns[0]):
            return for_review(why)
        allowed = [(each, allowances_on(each, self.predicate, test.case.tolerance)) for each in test.columns]
        # A short result that passes needs no DuckDB, which takes longer to start than this does.
        if test.rows.in_memory and all(
            holds(self.predicate, each, row, test.formats, room)
            for each, room in allowed
            for row in range(test.rows.count)
        ):
            return test.verdict(0, "")
        faults = [f"not {holds_sql(self.predicate, each, test.formats, room)}" for each, room in allowed]
        null = isinstance(self.predicate, IsNull) and self.predicate.negated
        finding = test.offenders(f"from {relation(test.rows)}", faults, "with NULL" if null else "")
        if finding.verdict is Verdict.PASS or test.total > 1 or len(test.columns) > 1 or test.case.tolerance.rows:
            return finding
        [own] = test.columns
        named = self.decided(False, data(f"{own.name} = {shown_value(own)}", finding.actual))
        return with_distance(replace(named, tables=finding.tables), self.predicate, own.head[0][1])


class Named(Check, frozen=True):
    """`rejected = 0`: about a column, a job's figure or the one value."""

    name: str
    predicate: Predicate

    def resolve(self, runs: RowInput) -> Check:
        name, predicate, query, job = runs.unqualified(self.name), self.predicate, runs.query, runs.job
        if predicate == NOT_NULL and runs.only_counts:
            return NEVER_NULL
        if job and (figure := Figure(predicate, name).of_job(job, alone=isinstance(runs.subject, JobAlone))):
            return figure
        printed = isinstance(predicate, Contains) and name.lower() in _OUTPUTS
        if printed and (runs.writes or (job and name.lower() not in query.lower())):
            return ForReview()  # The other reading, about what was printed, is the one meant.
        if query:
            in_query = re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w|\s*\()", query)
            if name.lower() in _ONE_VALUE and not in_query and not re.search(r"(?<!\()\*", query):
                return Value(predicate)
            if runs.only_counts and not re.search(rf"(?i)\)\s*(?:as\s+)?\W?{re.escape(name)}\W?\s*(?:from|$)", query):
                return ONLY_A_COUNT
        return EveryValue(name, predicate) if runs.has_rows else super().resolve(runs)


def _column_rule(column: str, predicate: Predicate) -> Named | None:
    typed = operands_of(predicate)
    words = [operand.text for operand in typed if is_bare_text(operand)]
    if any(map(is_duration, typed)) or column.lower() in ("rc", "exitcode"):
        return None
    match predicate:
        case Contains() if words and (" " in words[0] or column.lower() in ("log", "error", "stdout", "stderr")):
            return None
        case Compare(sign=Sign.UNEQUAL) if words:
            # `a <> b` would always hold if b is a column. Only another letter case shows that it is a value.
            if words[0].islower() or not (column.islower() or len(words[0]) == 1 < len(column)):
                return None
    return Named(column, predicate)


def _each(columns: tuple[str, ...], predicate: Predicate) -> Built:
    return tuple(Named(column, predicate) for column in columns)


def _filled(columns: tuple[str, ...]) -> Built:
    return None if columns[0].lower() in ("result", "target") else _each(columns, NOT_BLANK)


PHRASES = topic(
    "A column",
    phrase(
        "{every} {column} {field} {predicate}", _column_rule, "Every value of the column meets the condition",
        "email is not null · price >= 0 · qty between 1 and 99 · status in (A, B) · code matches ^[A-Z]{3}$"
        " · All values in the country column should be 'FR'",
        "Some price >= 0 · price >= 0 for active items · end_date > start_date · email is not truncated"
        " · status in (A, B) or null",
    ),
    phrase(
        "{every} {columns} [columns|fields] ({isnt} null|[{is}] mandatory)|{every} {columns} {field} "
        "({has} no|{not} (have|contain) [any]) (nulls?|null values)",
        lambda columns: _each(columns, NOT_NULL), "None of the columns holds a NULL",
        "id, name are not null · email has no nulls", "id or name is not null",
    ),
    phrase(
        "{every} {columns} {field} ({isnt} [null or] (blank|empty) [or null]|{is} (populated|filled [in]))"
        " [(in|for|against) (every|each|all) {rows}]",
        _filled, "No value is NULL, empty or only spaces", "name is not blank · email should be populated",
        "email should be populated from the source",
    ),
)  # fmt: skip
