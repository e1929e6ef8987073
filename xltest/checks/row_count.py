"""Lines about how many rows a result has, or a statement changed."""

import re
from decimal import Decimal

from msgspec.structs import replace

from xltest.checks.check import Check, ForReview, Need, RowInput, for_review, phrase, topic
from xltest.checks.contents import count_columns, counted, counts_nothing, is_one_number, is_single, starts_blank
from xltest.checks.measure import measure_count
from xltest.checks.review import first_rows
from xltest.grammar.conditions import NONE, SOME, in_words
from xltest.model.cases import Case
from xltest.model.observations import Executed, Fetched, Observation
from xltest.model.predicates import Compare, Literal, Predicate, Sign
from xltest.model.problems import CannotCheck
from xltest.model.results import Judgement
from xltest.model.table import Table
from xltest.model.verdicts import Verdict
from xltest.table.column import Values, fetch, relation
from xltest.values.numbers import show_count
from xltest.workspace import Workspace

UNKNOWN_SHAPE = ForReview("xltest cannot tell whether this query counts rows or lists them.", "the value itself")
_SAYS_COUNT = r"(?i)count|number|\bno\.? of|(?:rows|records)\b.*[\d$]"
_SEEKS_NULL = r"(?i)\bis\s+null\b"
_ONE = Compare(Sign.EQUAL, Literal("1", Decimal(1)))


class MayBeAboutColumn(Check, frozen=True):
    """A line about a job or a number of rows may also be about the data. Both readings have to hold."""

    predicate: Predicate

    needs = Need.NOTHING

    def possible_columns(self, seen: Fetched, case: Case) -> list[int]:
        """The position of each column that the line may be about."""
        raise NotImplementedError

    def needs_rest(self, seen: Fetched, case: Case) -> bool:
        return bool(self.possible_columns(seen, case))

    def reconsider(self, finding: Judgement, seen: Fetched, case: Case, space: Workspace) -> Judgement:
        for index in self.possible_columns(seen, case) if finding.verdict is Verdict.PASS else ():
            if not self._holds_for(column := seen.rows.columns[index].name or None, seen, case, space):
                return for_review(
                    f"'{self.line}' may also be about the column {column}, where it does not hold. If it is, name the"
                    " column n with AS and write a line such as 'n > 0'."
                    " If it is not, leave the column out of the query."
                )
        return finding

    def _holds_for(self, column: str | None, seen: Fetched, case: Case, space: Workspace) -> bool:
        from xltest.checks.every_value import EveryValue  # It imports subclasses of this one.

        try:
            return EveryValue(column, self.predicate, line=self.line).judge(seen, case, space).verdict is Verdict.PASS
        except CannotCheck:
            return False


class RowCount(MayBeAboutColumn, frozen=True):
    counted: bool = False  # The query's only output is a COUNT, and the line speaks of that.

    needs = Need.EVIDENCE
    operand_type = Decimal

    def resolve(self, runs: RowInput) -> Check:
        # Nothing counts or sums without a bracket.
        if runs.writes or "(" not in runs.query:
            return super().resolve(runs)
        if (shape := runs.shape) is None:
            return UNKNOWN_SHAPE
        if shape.aggregate and not shape.grouped and not shape.count_only:
            why = "The query gives its one row of totals whatever the data, so counting its rows proves nothing."
            return ForReview(why, "the value itself, or COLUMN = VALUE")
        return RowCount(self.predicate, shape.count_only)

    def describe(self) -> str:
        return f"the {'COUNT' if self.counted else 'number of rows'} {in_words(self.predicate)}"

    def needs_rest(self, seen: Fetched, case: Case) -> bool:
        return super().needs_rest(seen, case) or self._asks_for_data(seen)

    @property
    def ignores_empty_record(self) -> bool:
        return isinstance(self.predicate, Compare) and self.predicate.sign in (Sign.MORE, Sign.AT_LEAST)

    def judge(self, seen: Observation, case: Case, space: Workspace) -> Judgement:
        if isinstance(seen, Executed) and seen.changed is not None and not seen.rejection:
            return measure_count(self, self.predicate, seen.changed, case, space, f"{_rows(seen.changed)} changed")
        return super().judge(seen, case, space)

    def judge_rows(self, seen: Fetched, case: Case, space: Workspace) -> Judgement:
        count = counted(seen.rows) if self.counted else seen.rows.count
        if count is None:
            return for_review(f"'{self.line}' is about a count, and the query did not return one.")
        finding = measure_count(self, self.predicate, count, case, space, _rows(count))
        if finding.verdict is Verdict.PASS or self.counted or not count:
            return finding
        return replace(finding, tables=(first_rows(seen.rows, "Rows returned", space),))

    def reconsider(self, finding: Judgement, seen: Fetched, case: Case, space: Workspace) -> Judgement:
        if finding.verdict is Verdict.PASS and self._asks_for_data(seen) and not _has_a_value(seen.rows, space):
            why = "There are rows, but every value is NULL or blank. If that is right, write 'at least 1 row'."
            return for_review(why)
        return super().reconsider(finding, seen, case, space)

    def possible_columns(self, seen: Fetched, case: Case) -> list[int]:
        rows, query = seen.rows, seen.query
        if self.counted or not rows.count:
            return []
        if query and is_one_number(rows) and re.match(r"(?i)(?:the )?(?:total )?count\b(?! of r)", self.line):
            return [0]
        of_counts = query and (is_single(rows) or ("row" not in self.line.lower() and counts_nothing(rows, query)))
        return count_columns(rows, query) if of_counts or re.search(_SAYS_COUNT, self.line) else []

    def _asks_for_data(self, seen: Fetched) -> bool:
        if self.counted or not starts_blank(seen.rows):
            return False
        # A query that looks for NULLs has found its records when they are NULL.
        exist = re.match(r"(?i)\D*(?:rows|records) (?:\w+ )?exist", self.line)
        return bool(re.search(r"(?i)empty|data", self.line) or (exist and not re.search(_SEEKS_NULL, seen.query or "")))


class Count(Check, frozen=True):
    """`Count = 3`: the rows, or a column that counts."""

    predicate: Predicate

    def resolve(self, runs: RowInput) -> Check:
        if "count" in runs.query.lower() and not runs.only_counts:
            return ForReview("It may be about the number of rows or about a column.", '3 rows, or "count" = 3')
        return RowCount(self.predicate).resolve(runs)


NO_ROWS = RowCount(NONE)


def _rows(count: int) -> str:
    return show_count(count) if count else "No rows"


def _has_a_value(rows: Table, space: Workspace) -> bool:
    if rows.in_memory:
        return False
    cells = ", ".join(Values(rows, index, space).untagged_sql(f"c{index}") for index in range(len(rows.columns)))
    return bool(fetch(space, f"select 1 from {relation(rows)} where trim(concat({cells})) <> '' limit 1"))


PHRASES = topic(
    "How many rows",
    phrase(
        "[{returns}] ([a] single|[a total of|total|all [the]] {amount}) [matching|data] {rows} [{found} [successfully]]"
        " [{here}] [[in] total|only]",
        lambda amount=_ONE: RowCount(amount), "That many rows, or that COUNT",
        "3 rows selected · at least 1 row · 0 records · Query should return exactly 3 records · between 1 and 5 rows",
        "3 rows per customer · about 3 rows · 3 rows are missing · 3 rows and all of them discounted",
    ),
    phrase(
        "[{returns}|{should} be] no [matching] ({rows}|data|output|values returned) [{found}] [{here}]"
        "|[{returns}] nothing [{found}]"
        "|[{result}] {not} (return|have|contain|fetch|show|give) ([any] ({rows}|data)|anything)"
        "|there {isnt} any {rows} [{here}]|{rows} ({not} exist|{isnt} (found|returned|present)) [{here}]",
        lambda: NO_ROWS, "No rows, or a COUNT of 0",
        "No rows selected · No records should be returned · Query should not return any rows · No data found",
        "No rows are missing from the report · No rows except test data · No rows should be altered",
    ),
    phrase(
        "[{result}] [{is}] empty|[{returns}] [an] empty (set|results? [set]|resultset|table|file|output) [{found}]",
        lambda: NO_ROWS, "The same", "Empty · Set is empty · Empty result set",
        "Empty string · Almost empty",
    ),
    phrase(
        "[{result}] ({isnt}|[{is}] non [-]) empty [results? [set]]|{returns} [some] ({rows}|data)"
        "|some {rows}|[some|a] ({rows}|data) ([{is}] (returned|found|present)|[{should}] exists?) [{here}]",
        lambda: RowCount(SOME), "At least one row, or a COUNT above 0",
        "not empty · Table should not be empty · Returns rows · Records exist",
        "not empty on weekdays · Returns rows in order",
    ),
    phrase(
        "[the] [expected|total] ((row|record|rows|records) count|rowcount|(number|no.|no|count) of {rows}|rows|records)"
        " [returned|selected] [{here}] [:] {amount}",
        lambda amount: RowCount(amount), "That many rows, or that COUNT",
        "Row count = 3 · Number of records should be at least 1 · Rows: 3",
        "Row count = 3 per file · Row count is correct",
    ),
    phrase(
        "[{returns}] [the|a] [expected|total] count [of|{star}] [:] {amount}",
        lambda amount, star="": Count(amount), "The same, unless the query counts by group",
        "Count should be 0 · count > 0", "Count should be 0 or null · Count is high",
    ),
)  # fmt: skip
