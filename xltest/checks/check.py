"""`Check`, the base of a line of Expected. A subclass owns all that one meaning needs, from phrase to verdict."""

from collections.abc import Callable, Sequence
from enum import Flag, auto
from functools import reduce
from operator import or_
from typing import Any, ClassVar, Protocol

from msgspec import Struct
from msgspec.structs import asdict, replace

from xltest import sql
from xltest.checks.contents import is_single, single_value
from xltest.checks.fill_operands import fill_columns, fill_operand, fill_predicate
from xltest.grammar.conditions import in_words, shortened
from xltest.grammar.matcher import Phrase
from xltest.grammar.operands import require_pattern
from xltest.model.cases import Case, Data, Subject
from xltest.model.observations import Absent, Executed, Fetched, Observation
from xltest.model.predicates import Matches, Pending, Predicate
from xltest.model.problems import CannotCheck
from xltest.model.quoted_data import data, with_data
from xltest.model.results import Judgement
from xltest.model.sheets import Suite
from xltest.model.verdicts import Verdict, worst
from xltest.pushdown import Filter, NoRows
from xltest.settings.jobs import Job
from xltest.settings.settings import Settings
from xltest.sources.source import Source, Variables
from xltest.sql.dialects import PLAIN, Dialect
from xltest.workspace import Workspace


class Need(Flag):
    """What a check needs of the runner, besides the first rows of a result and their number."""

    NOTHING = 0
    EVERY_ROW = auto()
    BAD_ROWS = auto()  # Every row but those that its `server_filter` lets a server hold back.
    BEFORE = auto()  # The same result before the job.
    KEY = auto()  # What pairs its rows with others, and whether they are totals.
    COUNTS = auto()  # Of two sides: only how many rows each has, or else its figures.
    SCHEMA = auto()  # Of two sides: only their columns, as declared.
    EVIDENCE = auto()  # If it fails, it lists whichever rows were read.
    RUN_TIME = auto()  # Nothing else may run beside it.
    # Each of these is an answer to the check, where it would otherwise be an error.
    ABSENCE = auto()
    REJECTION = auto()
    REJECTED_WRITE = auto()
    FAILED_JOB = auto()


def needs_of(case: Case) -> Need:
    if not case.expected:
        return Need.NOTHING if case.save_as else Need.EVERY_ROW
    return reduce(or_, [check.needs for check in case.expected])


class Surroundings(Protocol):
    """What a line can name outside its row."""

    suite: Suite
    settings: Settings

    @property
    def stage_names(self) -> list[str]: ...


class RowInput(Struct, frozen=True):
    """What a row runs, as a check sees it. A cell with several statements has one for each."""

    case: Case
    around: Surroundings
    table_connection: Callable[[str], str]  # Where a table is looked for, given the connection that is preferred.
    query: str = ""
    dialect: Dialect = PLAIN
    writes: bool = False

    @property
    def subject(self) -> Subject:
        assert self.case.subject is not None
        return self.case.subject

    @property
    def job(self) -> Job | None:
        return self.around.settings.jobs[self.case.job.name] if self.case.job else None

    @property
    def has_rows(self) -> bool:
        return bool(self.query) or isinstance(self.subject, Data)

    @property
    def reads(self) -> bool:
        return self.has_rows and not self.writes

    @property
    def shape(self) -> sql.Shape | None:
        return sql.shape(self.query, self.dialect)

    @property
    def only_counts(self) -> bool:
        return "count" in self.query.lower() and (shape := self.shape) is not None and shape.count_only

    def is_table(self, name: str) -> bool:
        return isinstance(self.subject, Data) and self.subject.side.table.casefold() == name.casefold()

    def unqualified(self, column: str) -> str:
        """The id of `orders.id`, on the table orders."""
        table, _, name = column.rpartition(".")
        return name if table and self.is_table(table) else column


class Check(Struct, frozen=True, kw_only=True):
    """A phrase builds one. It is then resolved, looked up, filled in and judged, in that order.

    Most need only `wording`, `needs` and `judge_rows`.
    """

    line: str = ""

    wording: ClassVar[str] = "'{line}' holds"  # What follows "Passes if", with any of its fields in braces.
    about_job: ClassVar[bool] = False  # In a row that runs a job, it is judged against the job.
    operand_type: ClassVar[type] = object  # What a variable has to be, to serve as its operand.

    @property
    def needs(self) -> Need:
        return Need.EVERY_ROW

    def judge_rows(self, seen: Fetched, case: Case, space: Workspace) -> Judgement:
        raise NotImplementedError

    def decided(self, held: bool, actual: str) -> Judgement:
        if held:
            return Judgement(Verdict.PASS, actual)
        # What was expected of a masked value is as telling as the value.
        return Judgement(Verdict.FAIL, actual + data(f" (expected: {self.line})" if self.line else ""))

    def resolve(self, runs: RowInput) -> "Check":
        """What it means for what the row runs: itself, another check, or a `ForReview` that says why not."""
        return self if runs.has_rows else lacking("a query, a table or a file")

    def look_up(self, runs: RowInput) -> "Check":
        """With what it names looked up, now that this is known to be the line's meaning."""
        if isinstance(predicate := getattr(self, "predicate", None), Matches):
            require_pattern(predicate.pattern)
        return self

    def fill(self, variables: Variables) -> "Check":
        """With its variables filled in. A value never changes what a line means."""
        if "${" not in self.line:
            return self
        changes: dict[str, Any] = {}
        for field, part in asdict(self).items():
            if isinstance(part, Predicate):
                changes[field] = fill_predicate(part, variables, self.operand_type)
            elif isinstance(part, Pending):
                changes[field] = fill_operand(part, variables, self.operand_type)
            elif isinstance(part, Source):
                changes[field] = part.fill(variables)
            elif isinstance(part, tuple):
                changes[field] = fill_columns(part, variables)
            elif type(part) is str and field not in ("line", "suggestion"):
                changes[field] = variables.fill(part)
        return replace(self, **changes)

    def describe(self) -> str:
        return self.wording.format_map({field: _in_words(part) for field, part in asdict(self).items()})

    @property
    def is_doubt(self) -> bool:
        """Whether it is left to a person, so that its description stands alone."""
        return False

    def needs_rest(self, seen: Fetched, case: Case) -> bool:
        """Whether the first rows show that it needs all the others after all."""
        return False

    @property
    def other_source(self) -> Source | None:
        """Rows to read besides the row's own. They are handed over in `Fetched.others`."""
        return None

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that the line names."""
        return ()

    @property
    def ignores_empty_record(self) -> bool:
        """Whether one more record, of nothing but NULLs, leaves its verdict as it is."""
        return False

    def server_filter(self, seen: Observation, case: Case, space: Workspace) -> Filter | None:
        """Which rows it must see, told from the first ones. A server may hold back the others. None is every row."""
        needs_more = Need.BAD_ROWS in self.needs or (isinstance(seen, Fetched) and self.needs_rest(seen, case))
        return None if needs_more else NoRows()

    def judge(self, seen: Observation, case: Case, space: Workspace) -> Judgement:
        """Override this to judge anything but rows: a job, a statement, two sides or a trace."""
        if isinstance(seen, Fetched):
            return self.judge_rows(seen, case, space)
        if isinstance(seen, Absent):
            raise CannotCheck(seen.message)
        what = "a statement that returns no rows" if isinstance(seen, Executed) else "a comparison"
        return for_review(f"'{self.line}' cannot be checked against {what}.")

    def reconsider(self, finding: Judgement, seen: Fetched, case: Case, space: Workspace) -> Judgement:
        """Its finding, unless the rows show that the line may have meant something else."""
        return finding


def _in_words(part: object) -> object:
    if isinstance(part, Predicate):
        return in_words(part)
    return part.describe() if isinstance(part, Source) else ", ".join(part) if isinstance(part, tuple) else part


class ForReview(Check, frozen=True):
    """A line that a person must judge: blank, prose, ambiguous, or one that would prove nothing here."""

    why: str = ""
    suggestion: str = ""  # A phrase that would automate it.
    unless_value: str = ""  # It holds after all if the result's single value is exactly this text.

    is_doubt = True
    needs = Need.EVERY_ROW | Need.REJECTED_WRITE  # Prose beside a statement that writes may describe its rejection.

    def fill(self, variables: Variables) -> Check:
        return self

    def describe(self) -> str:
        why = self.why or f"'{shortened(self.line)}' is not a phrase that xltest knows."
        return f"review: {why}{self.suggestion and f' Try: {self.suggestion}'}".removesuffix(".")

    def judge(self, seen: Observation, case: Case, space: Workspace) -> Judgement:
        if self.unless_value and isinstance(seen, Fetched) and is_single(seen.rows):
            value = single_value(seen.rows)
            if value and value in (self.unless_value, self.unless_value.rstrip(".;!"), self.line):
                return self.decided(True, data(value, "1 value"))
        why = self.why or (f"'{self.line}' needs a person to judge it." if self.line else "Expected is blank.")
        return for_review(why + (f" To automate it, write: {self.suggestion}" if self.suggestion else ""))


def lacking(what: str) -> ForReview:
    return ForReview(f"It needs {what}.")


def for_review(why: str) -> Judgement:
    return Judgement(Verdict.REVIEW, why)


def proves_nothing(what: str) -> Judgement:
    return for_review(f"{what}, which proves nothing. If that is right, add the line 'may be empty'.")


def combined(findings: Sequence[Judgement]) -> Judgement:
    """The worst verdict, with the failures first and nothing said twice."""
    if len(findings) == 1:
        return findings[0]
    ranked = sorted(findings, key=lambda each: (each.verdict is not Verdict.FAIL, each.verdict is Verdict.REVIEW))
    return Judgement(
        worst(each.verdict for each in findings),
        _joined([each.actual for each in ranked]),
        tuple({(table.title, table.rows): table for each in ranked for table in each.tables}.values()),
        next((each.comparison for each in ranked if each.comparison), None),
        next((each.first_missing for each in ranked if each.first_missing), ()),
    )


def _joined(parts: Sequence[str]) -> str:
    kept: dict[str, str] = {}
    for part in parts:
        text = with_data(part)
        if text and not any(each.startswith((f"{text} (expected", f"{text} of ", f"{text}: ")) for each in kept):
            kept.setdefault(text, part)
    return "\n".join(kept.values())


Built = Check | tuple[Check, ...] | None  # None refuses the line.


def phrase(template: str, build: Callable[..., Built], meaning: str, examples: str, misses: str) -> Phrase[Built]:
    """`grammar.matcher` explains templates. Examples, and near misses that it must not match, are parted by ` · `."""
    return Phrase(template, build, meaning, tuple(examples.split(" · ")), tuple(misses.split(" · ")))


def topic(name: str, *phrases: Phrase[Built]) -> list[Phrase[Built]]:
    """The phrases under one heading of the Help sheet."""
    return [replace(each, topic=name) for each in phrases]
