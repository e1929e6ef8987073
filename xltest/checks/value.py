"""Lines about a result's single value."""

from datetime import datetime, time, timedelta
from decimal import Decimal

from xltest.checks.check import Check, ForReview, Need, RowInput, for_review, phrase, topic
from xltest.checks.contents import is_single
from xltest.checks.measure import measure
from xltest.checks.run_time import Takes
from xltest.compare.evaluate import canonical_operand, operands, shown_value
from xltest.compare.tolerance_limits import allowances_on
from xltest.grammar.conditions import NOT_NULL, in_words, shortened
from xltest.grammar.operands import is_about, is_duration
from xltest.grammar.placeholders import as_time
from xltest.model.cases import Case, JobAlone, RuntimeOf
from xltest.model.observations import Fetched
from xltest.model.predicates import Compare, Contains, Literal, Predicate, Sign, operands_of
from xltest.model.problems import CannotCheck
from xltest.model.quoted_data import data
from xltest.model.results import Judgement
from xltest.model.table import NUMBERS, Kind
from xltest.model.verdicts import Verdict
from xltest.table.column import Values
from xltest.table.settle_format import Formats
from xltest.values.canonical import family_of
from xltest.values.dates import ISO_MOMENT
from xltest.values.text import compiled
from xltest.values.within import MEASURED
from xltest.workspace import Workspace

NEVER_NULL = ForReview("A COUNT is never NULL.", "> 0, or the number that it should count")


class Value(Check, frozen=True):
    predicate: Predicate
    suggestion: str = ""  # For unquoted text that turns out to be prose: a phrase that would automate it.

    def resolve(self, runs: RowInput) -> Check:
        typed = operands_of(self.predicate)
        if self.predicate == NOT_NULL and runs.only_counts:
            return NEVER_NULL
        if runs.job and any(each.text[:1] == "+" for each in typed):
            return ForReview("It may be the value or its change.", "Increases by 25")
        if runs.has_rows:
            dated = any(isinstance(each, Literal) and isinstance(each.value, datetime | time) for each in typed)
            if dated and runs.only_counts:
                why = "The query counts, and this is a date or a time. Excel makes one of 1-3 or 2:30."
                return ForReview(why, "between 1 and 3")
            return self
        if isinstance(runs.subject, JobAlone | RuntimeOf) and (timed := as_time(self.predicate)):
            return Takes(timed)
        return ForReview("The row has no single value for it to be about.")

    def describe(self) -> str:
        if self.is_doubt:
            return f'review, unless the value is exactly "{shortened(self.line)}". Try: {self.suggestion}'
        return f"the value {in_words(self.predicate)}"

    @property
    def is_doubt(self) -> bool:
        return bool(self.suggestion) and " " in self.line

    @property
    def needs(self) -> Need:
        return Need.EVERY_ROW if self._may_be_prose else Need.NOTHING

    def needs_rest(self, seen: Fetched, case: Case) -> bool:
        return True  # Many rows are for Review, and an approval has to cover them all.

    @property
    def _may_be_prose(self) -> bool:
        """Several words without quotes."""
        operand = self.predicate.operand if isinstance(self.predicate, Compare) else None
        words = operand.value if isinstance(operand, Literal) and not operand.quoted else None
        return isinstance(words, str) and len(words.split()) > 1

    def judge_rows(self, seen: Fetched, case: Case, space: Workspace) -> Judgement:
        rows, predicate = seen.rows, self.predicate
        if not is_single(rows):
            if self._may_be_prose:
                return self._not_understood()
            if rows.count or len(rows.columns) > 1:
                return for_review(f"'{self.line}' is about one value. Name a column, or say how many rows.")
            return self.decided(False, "No rows")
        value, types = Values(rows, 0, space), {type(each.value) for each in operands(predicate)}
        if value.head[0][0] in NUMBERS and timedelta in types:
            return for_review(f"'{self.line}' is a length of time, and the value has no unit.")
        # A band such as `Negative` or `1 to 5` is unquoted text too.
        if value.head[0] == (Kind.TEXT, self.line) and types == {Decimal}:
            return self.decided(True, data(shown_value(value), "1 value"))
        allowances = allowances_on(value, predicate, case.tolerance)
        finding = measure(self, predicate, value, case, allowances, data(shown_value(value), "1 value"))
        if finding.verdict is Verdict.FAIL and not case.options.date_format:
            _require_a_century(predicate, value)
        if isinstance(predicate, Compare) and self._may_be_prose:
            exact = predicate.sign is Sign.EQUAL and finding.verdict is Verdict.PASS
            if not exact and not _is_same_type(predicate, value, case):
                return self._not_understood()
        return finding

    def _not_understood(self) -> Judgement:
        if self.suggestion:
            return for_review(f"'{self.line}' was not understood. To automate it, write: {self.suggestion}")
        return for_review(f"'{self.line}' was not understood. If it is the exact value, put it in double quotes.")


def _require_a_century(predicate: Predicate, value: Values) -> None:
    """A date such as 04-MAR-26 is not a wrong date, but one that cannot be read."""
    if compiled(ISO_MOMENT).fullmatch(value.head[0][1] or ""):
        for each in operands(predicate):
            if not each.quoted and compiled(r"\d\d?([-/.])(?:\d\d?|[A-Za-z]{3})\1\d\d").fullmatch(each.text):
                remedy = "Type the whole year, or add a line such as `Options: date format=DD/MM/YY`."
                raise CannotCheck(f"The date in Expected does not show which part is the year. {remedy}")


def _is_same_type(predicate: Compare, value: Values, case: Case) -> bool:
    """Whether words such as `4 March 2026` are a value of the same type."""
    if not value.families & MEASURED:
        return False
    _, expected = canonical_operand(predicate.operand, value, value.head[0][0], Formats(case.options))
    return family_of(expected) in MEASURED


PHRASES = topic(
    "One value",
    phrase(
        "{predicate}", lambda predicate: Takes(predicate) if is_about(predicate, is_duration) else Value(predicate),
        "The one value meets the condition",
        '> 0 · at least 3 · between 1 and 5 · NULL · not null · Should be 107 · one of (A, B) · contains x'
        " · starts with ABC · matches ^[A-Z]{3}$ · = ${loaded} + ${rejected}",
        "about 107 · at least 3 per day · between 5 and 1 · not correct · does not contain spaces · matches the design",
    ),
    phrase(
        "({gives} [(a|the) value [of]]|it|[the] ([query] output|(query|expected) result|value returned"
        "|(returned|single|expected) value) [:]) {comparison}|{comparison:amount}",
        lambda comparison: Value(comparison) if not isinstance(comparison, Contains) else None,
        "The same, said of the query", "Query should return 0 · Returns NULL · Output is 12.50",
        "Query should not return 0 · Returns 0 or an error",
    ),
)  # fmt: skip
