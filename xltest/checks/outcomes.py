"""Lines about how a job, a statement or a traced record fared."""

import re
from collections.abc import Sequence

from xltest.checks.findings import decided, misfit, shown, with_tables
from xltest.checks.predicates import literal
from xltest.checks.single import allowances_for, judge_count, judge_time, measure
from xltest.checks.tables import Values, find_column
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
from xltest.model.problems import CannotCheck, did_you_mean
from xltest.model.results import Judgement
from xltest.model.rows import Kind
from xltest.model.verdicts import Verdict
from xltest.settings.jobs import figure_name
from xltest.values import contains, show_count
from xltest.workspace import Workspace

ABOUT_A_JOB = (Succeeds, Fails, ExitsWith, Says, Figure, Takes)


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
            said = "Output contains" if text in job.found else "Output does not contain"
            verdict = Verdict.PASS if (text in job.found) != predicate.negated else Verdict.FAIL
            return Judgement(verdict, f'{said} "{text}"', f"{said} the text")
        case Figure(name=name, predicate=predicate):
            names = list(job.figures)
            found = find_column(names, figure_name(name))
            if len(found) != 1:
                raise CannotCheck(f"Job {job.name} reported no figure '{name}'. {did_you_mean(name, names)}".rstrip())
            text = job.figures[names[found[0]]]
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
            return decided(bool(done.rejection and re.search(cause, done.rejection)), line, *statement_status(done))
        case Says(predicate=predicate, error=error) if error or done.rejection:
            found = contains(done.rejection, literal(predicate.operand).text)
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
    return finding if held else with_tables(finding, journey.table)
