"""Lines about how a job, a statement or a traced record fared."""

import re
from collections.abc import Sequence

from xltest.checks.findings import combined, decided, for_review, misfit, with_tables
from xltest.checks.single import allowances_for, judge_count, judge_time, measure
from xltest.compare.evaluate import literal
from xltest.compare.wording import shown
from xltest.model.cases import Case
from xltest.model.expected import (
    DroppedAt,
    ExitsWith,
    Expectation,
    Fails,
    Figure,
    ForReview,
    Reaches,
    RowCount,
    Says,
    Succeeds,
    Takes,
)
from xltest.model.observations import Executed, JobRun, Journey
from xltest.model.problems import CannotCheck, Constraint, did_you_mean
from xltest.model.results import Judgement
from xltest.model.table import Kind
from xltest.model.verdicts import Verdict
from xltest.settings.jobs import figure_name
from xltest.table.column import Values, find_column
from xltest.values.numbers import may_contain, says, show_count
from xltest.workspace import Workspace

ABOUT_A_JOB = (Succeeds, Fails, ExitsWith, Says, Figure, Takes)
_CUT_SHORT = "The job left a process that could still print, so its output may not be whole. Make the job wait for it."
# As a trigger that stands in for a constraint may word it.
_WORDED = {
    Constraint.UNIQUE: "duplicate (entry|key)|unique constraint",
    Constraint.FOREIGN_KEY: "foreign key|parent key not found|child record found",
    Constraint.NOT_NULL: "not.null constraint|cannot (be|insert( the value)?) null",
}


def expects_failure(lines: Sequence[Expectation]) -> bool:
    return any(isinstance(line, Fails) or (isinstance(line, Says) and line.error) for line in lines)


def job_status(job: JobRun) -> str:
    return f"Job {job.name} {job.status}"


def unwanted_failure(job: JobRun, lines: Sequence[Expectation]) -> Judgement | None:
    """A job must succeed unless Expected says otherwise. An exit code of 0 does not say so."""
    excused = expects_failure(lines) or (job.exit_code and any(isinstance(line, ExitsWith) for line in lines))
    return None if job.succeeded or excused else Judgement(Verdict.FAIL, job_status(job), job_status(job))


def judge_job(line: Expectation, job: JobRun, case: Case, space: Workspace) -> Judgement:
    match line:
        case Succeeds() | Fails():
            return decided(job.succeeded == isinstance(line, Succeeds), line, job_status(job))
        case ExitsWith(predicate=predicate):
            code = Values.single(Kind.INTEGER, str(job.exit_code), space)
            return measure(line, predicate, code, case, (), f"Exit code {job.exit_code}")
        case Says(predicate=predicate, error=error):
            if error and job.succeeded and not predicate.negated:
                return decided(False, line, job_status(job))
            text = literal(predicate.operand).text
            there = text in (job.found | job.resembled if predicate.negated else job.found)
            if not there and job.cut_short:
                space.stop_pass(_CUT_SHORT)
            said = "Output contains" if there else "Output does not contain"
            how = " inside a word or number, or in another letter case" if text in job.resembled else ""
            how = f", except{how}" if how and not there else how
            verdict = Verdict.PASS if there != predicate.negated else Verdict.FAIL
            return Judgement(verdict, f'{said} "{text}"{how}', f"{said} the text{how}")
        case Figure(name=name, predicate=predicate):
            names = list(job.figures)
            found = find_column(names, figure_name(name))
            if len(found) != 1:
                raise CannotCheck(f"Job {job.name} reported no figure '{name}'. {did_you_mean(name, names)}".rstrip())
            text = job.figures[names[found[0]]]
            if doubt := _CUT_SHORT if job.cut_short else job.doubts.get(names[found[0]]):
                space.stop_pass(doubt)
            figure = Values.single(Kind.TEXT, text, space, name=name)
            return measure(
                line, predicate, figure, case, allowances_for(case.tolerance, name), f"{name} = {shown(text)}"
            )
        case Takes():
            return judge_time(line, job.seconds, case, space)
        case _:
            return misfit(line, "a job")


def statement_status(done: Executed) -> tuple[str, str]:
    """In full, and without the database's words, which may quote data."""
    if done.rejection:
        return f"Rejected: {done.rejection}", "Rejected by the database"
    said = "Succeeded" if done.changed is None else f"Succeeded, {show_count(done.changed)} changed"
    return said, said


def unwanted_rejection(done: Executed, lines: Sequence[Expectation]) -> Judgement | None:
    """Prose may well describe the rejection, so that is left to a person."""
    if not done.rejection or expects_failure(lines) or (lines and all(isinstance(each, ForReview) for each in lines)):
        return None
    wanted_success = not lines or any(isinstance(line, Succeeds) for line in lines)
    return Judgement(Verdict.FAIL if wanted_success else Verdict.ERROR, *statement_status(done))


def judge_statement(line: Expectation, done: Executed, case: Case, space: Workspace) -> Judgement:
    match line:
        case Succeeds():
            return decided(not done.rejection, line, *statement_status(done))
        case Fails(cause=cause):
            if cause and not done.constraint and re.search(_WORDED[cause], done.rejection, re.IGNORECASE):
                space.stop_pass(f"The error's words suggest a {cause} constraint, but its code does not say so.")
                return decided(True, line, *statement_status(done))
            return decided(bool(done.rejection) and cause in (None, done.constraint), line, *statement_status(done))
        case Says(predicate=predicate, error=error) if error or done.rejection:
            found = (may_contain if predicate.negated else says)(done.rejection, literal(predicate.operand).text)
            return decided(bool(done.rejection) and found != predicate.negated, line, *statement_status(done))
        case RowCount() if done.changed is not None and not done.rejection:
            return judge_count(line, done.changed, case, space, " changed")
        case Takes():
            return judge_time(line, done.seconds, case, space)
        case _:
            return misfit(line, "a statement that returns no rows")


def journey_status(journey: Journey) -> str:
    counts = ", ".join(f"{stage}: {count:,}" for stage, count in journey.counts)
    if not any(count for _, count in journey.counts):
        return "Not found at any stage"
    return f"Dropped at {journey.dropped_at} ({counts})" if journey.dropped_at else f"Found ({counts})"


def judge_journey(line: Expectation, journey: Journey) -> Judgement:
    if not isinstance(line, Reaches | DroppedAt):
        return misfit(line, "a trace")
    stages = [stage for stage, _ in journey.counts]
    found = find_column(stages, line.stage)
    if not found:
        raise CannotCheck(f"There is no stage '{line.stage}'. {did_you_mean(line.stage, stages)}".rstrip())
    stage, count = journey.counts[found[0]]
    if isinstance(line, Reaches):
        held = count > 0
    else:
        # A record that turns up again further on was not dropped.
        held = journey.dropped_at == stage and not any(later for _, later in journey.counts[found[0] :])
    finding = decided(held, line, journey_status(journey))
    there = [number for _, number in journey.counts[: found[0] + 1] if number]
    if held and min(there) < there[0]:
        why = f"{show_count(there[0], 'record')} set out and only {min(there):,} arrived. Trace one by its key."
        return combined([finding, for_review(why)])
    return finding if held else with_tables(finding, journey.table)
