"""Lines about how a job or a statement fared."""

import re
from decimal import Decimal

from xltest.checks.check import Built, Check, ForReview, Need, RowInput, for_review, lacking, phrase, topic
from xltest.checks.contents import column_texts, is_single
from xltest.checks.measure import allowances_for, measure
from xltest.checks.review import status
from xltest.checks.row_count import MayBeAboutColumn, RowCount
from xltest.compare.evaluate import literal, shown
from xltest.grammar.conditions import NONE, in_words
from xltest.grammar.matcher import Phrase
from xltest.grammar.operands import is_about, is_number
from xltest.model.cases import Case, Statements
from xltest.model.faults import Fault
from xltest.model.observations import Executed, Fetched, JobRun, Observation
from xltest.model.predicates import Contains, Predicate
from xltest.model.problems import CannotCheck, Constraint, did_you_mean
from xltest.model.quoted_data import data
from xltest.model.results import Judgement
from xltest.model.table import Kind, plain_name
from xltest.model.verdicts import Verdict
from xltest.settings.jobs import CommandJob, Job, figure_name
from xltest.sql import changes_made
from xltest.table.column import Values, find_column
from xltest.values.text import may_contain, says
from xltest.workspace import Workspace

_CUT_SHORT = "The job left a process that could still print, so its output may not be whole. Make the job wait for it."
# As a trigger that stands in for a constraint may word it.
_WORDED = {
    Constraint.UNIQUE: "duplicate (entry|key)|unique constraint",
    Constraint.FOREIGN_KEY: "foreign key|parent key not found|child record found",
    Constraint.NOT_NULL: "not.null constraint|cannot (be|insert( the value)?) null",
}
NEVER_A_VALUE = ("match", "matches", "exists", "unchanged", "succeeds", "fails", "increases", "decreases")


class Outcome(Check, frozen=True):
    """About the row's job, unless the row has a statement that it can be about."""

    about_job = True
    needs = Need.REJECTION | Need.FAILED_JOB

    def resolve(self, runs: RowInput) -> Check:
        if runs.job or runs.writes or runs.subject == Statements(()):
            # Beside a query, one word such as FAILED is the query's value.
            is_value = runs.reads and self.line.isalpha() and self.line.lower() not in NEVER_A_VALUE
            return ForReview() if is_value else self
        return self if runs.query and self.may_be_about_query else lacking("a job or a statement that writes")

    @property
    def may_be_about_query(self) -> bool:
        return False


class Succeeds(Outcome, frozen=True):
    needs = Need.REJECTION
    wording = "it succeeds"

    def judge(self, seen: Observation, case: Case, space: Workspace) -> Judgement:
        if not isinstance(seen, JobRun | Executed | Fetched):
            return super().judge(seen, case, space)
        return self.decided(not _failed(seen), status(seen))

    def reconsider(self, finding: Judgement, seen: Fetched, case: Case, space: Workspace) -> Judgement:
        if finding.verdict is Verdict.PASS and case.job and _is_unjudged(case) and (what := _status_column(seen)):
            why = f"'{self.line}' may be about the job or about {what}. Add a line for what that should be."
            return for_review(why)
        return finding


class Fails(Outcome, frozen=True):
    cause: Constraint | None = None

    wording = "it fails"

    def resolve(self, runs: RowInput) -> Check:
        return lacking("a statement that writes") if self.cause and not runs.writes else super().resolve(runs)

    @property
    def may_be_about_query(self) -> bool:
        return bool(re.search(r"(?i)\bfails?\b", self.line))

    def judge(self, seen: Observation, case: Case, space: Workspace) -> Judgement:
        if not isinstance(seen, JobRun | Executed | Fetched):
            return super().judge(seen, case, space)
        held = _failed(seen)
        if isinstance(seen, Executed) and self.cause and self.cause != seen.constraint:
            held = not seen.constraint and bool(re.search(_WORDED[self.cause], seen.rejection, re.IGNORECASE))
            if held:
                space.stop_pass(f"The error's words suggest a {self.cause} constraint, but its code does not say so.")
        return self.decided(held, status(seen))


class Says(Outcome, frozen=True):
    """About a job's output, or the error that a statement met."""

    predicate: Contains
    error: bool = False  # The tester wrote `Error contains`, so expects a failure.

    may_be_about_query = True

    def resolve(self, runs: RowInput) -> Check:
        return super().resolve(runs) if self.error or runs.job else lacking("a Run: line")

    def describe(self) -> str:
        return f"{'it fails and the error' if self.error else 'the output'} {in_words(self.predicate)}"

    @property
    def sought_text(self) -> str:
        return literal(self.predicate.operand).text

    def judge(self, seen: Observation, case: Case, space: Workspace) -> Judgement:
        negated = self.predicate.negated
        match seen:
            case JobRun() if negated or not (self.error and seen.succeeded):
                return self._judge_output(seen, space)
            case Executed() if self.error or seen.rejection:
                found = (may_contain if negated else says)(seen.rejection, self.sought_text)
                return self.decided(bool(seen.rejection) and found != negated, status(seen))
            case JobRun() | Fetched() if self.error:
                return self.decided(False, status(seen))
        return super().judge(seen, case, space)

    def _judge_output(self, job: JobRun, space: Workspace) -> Judgement:
        text, negated = self.sought_text, self.predicate.negated
        there = text in (job.found | job.resembled if negated else job.found)
        if not there and job.cut_short:
            space.stop_pass(_CUT_SHORT)
        said = "Output contains" if there else "Output does not contain"
        how = " inside a word or number, or in another letter case" if text in job.resembled else ""
        how = f", except{how}" if how and not there else how
        verdict = Verdict.PASS if there != negated else Verdict.FAIL
        return Judgement(verdict, said + data(f' "{text}"', " the text") + how)


class ExitsWith(MayBeAboutColumn, frozen=True):
    about_job = True
    needs = Need.FAILED_JOB
    operand_type = Decimal
    wording = "the exit code {predicate}"

    def resolve(self, runs: RowInput) -> Check:
        return self if runs.job else lacking("a Run: line")

    def judge(self, seen: Observation, case: Case, space: Workspace) -> Judgement:
        assert isinstance(seen, JobRun)
        code = Values.single(Kind.INTEGER, str(seen.exit_code), space)
        return measure(self, self.predicate, code, case, (), f"Exit code {seen.exit_code}")

    def possible_columns(self, seen: Fetched, case: Case) -> list[int]:
        names = seen.rows.names if seen.rows.count else []
        return [at for at, name in enumerate(names) if plain_name(name) in ("exitcode", "returncode", "rc")]


class Figure(MayBeAboutColumn, frozen=True):
    """About a number that the job reports. Its phrase is a column's: see `Named`."""

    name: str

    about_job = True
    wording = "the job's figure {name} {predicate}"

    def of_job(self, job: Job, alone: bool) -> Check | None:
        """None if the line is not about a figure. A job is `alone` in a row that reads nothing."""
        name, figures = self.name, [figure_name(each) for each in job.figures]
        if figure_name(name) in figures:
            return self
        if alone and not isinstance(job, CommandJob):
            is_figure = "." in name or "_" in name or is_about(self.predicate, is_number)
            return self if is_figure or name in ("status", "started", "ended") else ForReview()
        if alone and is_about(self.predicate, is_number):
            hint = did_you_mean(name, figures) or "Add it to the job's figures in the settings."
            raise Fault(f"The job reports no figure '{name}'.", hint, name)
        return None

    def judge(self, seen: Observation, case: Case, space: Workspace) -> Judgement:
        assert isinstance(seen, JobRun)
        name, names = self.name, list(seen.figures)
        found = find_column(names, figure_name(name))
        if len(found) != 1:
            raise CannotCheck(f"Job {seen.name} reported no figure '{name}'. {did_you_mean(name, names)}".rstrip())
        text = seen.figures[names[found[0]]]
        if doubt := _CUT_SHORT if seen.cut_short else seen.doubts.get(names[found[0]]):
            space.stop_pass(doubt)
        figure, allowances = Values.single(Kind.TEXT, text, space, name=name), allowances_for(case.tolerance, name)
        return measure(self, self.predicate, figure, case, allowances, f"{name} = {shown(text)}")

    def possible_columns(self, seen: Fetched, case: Case) -> list[int]:
        rows = seen.rows
        if not rows.count and not _is_unjudged(case):
            return []
        named = rf"(?i)\b{re.escape(self.name)}\b" if _is_unjudged(case) else rf"(?i)[(.]{re.escape(self.name)}\)"
        return [0] if len(rows.columns) == 1 and re.search(named, seen.query) else find_column(rows.names, self.name)


class Affected(Check, frozen=True):
    """`3 rows inserted`."""

    predicate: Predicate

    def resolve(self, runs: RowInput) -> Check:
        if not runs.writes:
            return lacking("a statement that writes")
        said = set(re.findall("inserted|updated|deleted", self.line.lower()))
        if said and said != changes_made(runs.query, runs.dialect):
            why = f"It says {' and '.join(sorted(said))}, but the statement may change rows in another way."
            return ForReview(why, "the same line, with 'affected'")
        return RowCount(self.predicate)


def _failed(seen: Observation) -> bool:
    return (isinstance(seen, JobRun) and not seen.succeeded) or (isinstance(seen, Executed) and bool(seen.rejection))


def _is_unjudged(case: Case) -> bool:
    """Whether no line speaks of the rows that the row reads."""
    return not case.save_as and all(check.about_job for check in case.expected)


def _status_column(seen: Fetched) -> str:
    for name in seen.rows.names if seen.query and "*" not in seen.query else ():
        if re.search(r"(?i)status|state$|outcome|result", name):
            return f"the column {name}"
    return "the query's value" if is_single(seen.rows) and (column_texts(seen.rows, 0)[0] or "").isalpha() else ""


def _fails(amount: Predicate | None = None) -> Built:
    return (Fails(), ExitsWith(amount)) if amount else Fails()


def _violation(names: str, cause: Constraint, example: str) -> Phrase[Built]:
    return phrase(
        f"[[{{job}}] [{{should}}] (fails? with|throws?|raises?|gives?) [a|an]] ({names}) [constraint]"
        " (violation [error]|error) [[{is}] (thrown|raised)]",
        lambda: Fails(cause), "SQL is refused over that kind of constraint", example, f"No {example}",
    )  # fmt: skip


PHRASES = topic(
    "A job, or a statement that writes",
    phrase(
        "[{job}] ([{should}|has] (succeeds?|succeeded)|[{is}] successful|[status ({is}|:|=)] (success|succeeded)"
        "|[{should}|{is}|has] (runs?|ran|completes?|completed|finish|finishes|finished|executes?|executed|ends?)"
        " {cleanly} [{cleanly}]|[{is}] successfully (completed|executed|run|finished)|{not} fail)"
        "|successful (run|execution|completion)|completed|ok|pass|passes|passed",
        Succeeds, "It ends without an error", "Succeeds · Success · Job should complete successfully",
        "Succeeds with warnings · Never succeeds · Job completes successfully and sends a mail",
    ),
    phrase(
        "[{job}] ([{should}] fails?|failed|failure|[{is}] (rejected|refused)|{not} succeed"
        "|[{should}] (throws?|raises?|gives?|returns?) [an] error) [with [a|an] [constraint] (error|violation)|with"
        " {exit_code} {amount}]"
        "|[an] error [[{is}] (thrown|raised|expected|returned)|[{should}] occurs?]|constraint (violation|error)",
        _fails, "SQL is refused over a constraint or its data. A job also needs an exit code or some output",
        "Fails · Insert should be rejected · Fails with exit code 2", "Never fails · Fails sometimes",
    ),
    _violation("duplicate (entry|key)|unique [key]|primary key", Constraint.UNIQUE, "Duplicate entry error"),
    _violation("foreign key", Constraint.FOREIGN_KEY, "Foreign key violation"),
    _violation("not [-] null", Constraint.NOT_NULL, "Not null violation"),
    phrase(
        "({exit_code} [:]|[{job}] [{should}] (exits?|ends?) with [exit|return] [code|status]) {amount}",
        lambda amount: ExitsWith(amount), "The job ends with that exit code", "Exit code 2 · Return code should be 0",
        "Exit code 2 on Sundays",
    ),
    phrase(
        "[the] [job] (output|log|stdout|console) {says} [the (text|message|line)] [:] {said}",
        lambda said: Says(Contains(said)), "The job printed that text", 'Output contains Load complete',
        "Output contains only warnings",
    ),
    phrase(
        "[the] [job] (output|log|stdout|console) {not} (contain|include|show|mention) {unwanted}",
        lambda unwanted: Says(Contains(unwanted, negated=True)), "It did not print that text",
        'Output does not contain "ORA-"', "Output does not contain anything odd",
    ),
    phrase(
        "([the] error [message|text] {says}|[{job}] [{should}] fails? with [an|the] (error|message) (containing|:))"
        " [:] {said}",
        lambda said: Says(Contains(said), error=True), "It fails, and the error has that text",
        "Error contains UNIQUE", "Error contains no password",
    ),
    phrase(
        "[query ok ,] (no|{amount}) {rows} [{is}] (affected|inserted|updated|deleted|changed) [successfully]",
        lambda amount=NONE: Affected(amount), "The statement changed that many rows",
        "1 row inserted · 3 rows affected", "3 rows updated twice",
    ),
)  # fmt: skip
