"""Hand each line of Expected to the check that suits it and what was seen."""

from typing import assert_never

from msgspec.structs import replace

from xltest.checks import outcomes, review, single
from xltest.checks.file_doubts import note_doubts
from xltest.checks.findings import combined, decided, for_review, misfit
from xltest.checks.other_readings import reconsidered
from xltest.compare.size_of_failure import sizes_of
from xltest.model.cases import Case
from xltest.model.expected import (
    Changes,
    ColumnRule,
    ExactRows,
    Exists,
    Expectation,
    Fails,
    ForReview,
    HasColumns,
    RowCount,
    Says,
    SidesMatch,
    Succeeds,
    Takes,
    Value,
)
from xltest.model.observations import Absent, Executed, Fetched, JobRun, Journey, Observation, Timed, TwoSides
from xltest.model.problems import CannotCheck
from xltest.model.results import Judgement
from xltest.model.verdicts import Verdict
from xltest.table.column import find_column
from xltest.workspace import Workspace


def needs_every_row(case: Case) -> bool:
    """Whether the rows must be fetched whole, and not only counted."""
    if not case.expected:
        return not case.save_as
    return any(
        isinstance(line, ColumnRule | ExactRows | Changes | ForReview)
        or (isinstance(line, Value) and single.may_be_prose(line))
        for line in case.expected
    )


def judge(case: Case, seen: Observation, space: Workspace, job: JobRun | None = None) -> Judgement:
    """The verdict on a case whose variables are filled in. `job` is the run that preceded a second subject."""
    job = seen if isinstance(seen, JobRun) else job
    # With a statement as the second subject, Succeeds and Fails are about the statement.
    job_lines = [
        line
        for line in case.expected
        if job
        and isinstance(line, outcomes.ABOUT_A_JOB)
        and not (isinstance(seen, Executed) and isinstance(line, Succeeds | Fails | Says))
    ]
    lines = [line for line in case.expected if line not in job_lines]
    if job and (failure := outcomes.unwanted_failure(job, job_lines)):
        return failure
    if isinstance(seen, Executed) and (failure := outcomes.unwanted_rejection(seen, lines)):
        return failure
    if isinstance(seen, Fetched) and not job and not any(isinstance(line, ExactRows) for line in lines):
        single.require_tolerated_columns(case.tolerance, seen.rows.names)
    if isinstance(seen, Fetched | TwoSides):
        note_doubts(case, seen, space)

    findings = [outcomes.judge_job(line, job, case, space) for line in job_lines if job]
    findings += [_judge_line(line, seen, case, space) for line in lines]
    if isinstance(seen, Fetched):
        judged = zip(findings, [*job_lines, *lines], strict=True)
        findings = [reconsidered(finding, line, seen, case, space) for finding, line in judged]
    findings = findings or [_without_lines(case, seen, space)]
    result = combined(findings)
    if result.verdict is Verdict.FAIL:
        return replace(result, sizes=sizes_of([*job_lines, *lines], findings, seen))
    if result.verdict is not Verdict.REVIEW:
        return result
    return replace(combined([review.what_came_back(seen, space), *findings]), digest=review.digest(seen, job, space))


def _without_lines(case: Case, seen: Observation, space: Workspace) -> Judgement:
    if case.save_as and isinstance(seen, Fetched):
        single.single_value(seen.rows)
    elif not isinstance(seen, JobRun | Executed):
        return for_review("Expected is blank.")
    return replace(review.what_came_back(seen, space), tables=())


def _judge_line(line: Expectation, seen: Observation, case: Case, space: Workspace) -> Judgement:
    if isinstance(line, ForReview):
        rows = seen.rows if isinstance(seen, Fetched) and line.unless_value else None
        value = single.single_value(rows) if rows and single.is_single(rows) else None
        if value and value in (line.unless_value, line.unless_value.rstrip(".;!"), line.line):
            return decided(True, line, value, "1 value")
        why = line.why or (f"'{line.line}' needs a person to judge it." if line.line else "Expected is blank.")
        return for_review(why + (f" To automate it, write: {line.suggestion}" if line.suggestion else ""))
    match seen:
        case Fetched():
            return _judge_rows(line, seen, case, space)
        case TwoSides() if isinstance(line, SidesMatch):
            from xltest.checks.match import judge_sides

            return judge_sides(line, seen, case, space)
        case TwoSides(seconds=seconds) | Timed(seconds=seconds):
            if isinstance(line, Takes):
                return single.judge_time(line, seconds, case, space)
            return misfit(line, "a run time" if isinstance(seen, Timed) else "a comparison")
        case Absent(message=message):
            if isinstance(line, Exists):
                return decided(line.negated, line, message)
            if any(isinstance(each, Exists) and not each.negated for each in case.expected):
                return Judgement(Verdict.FAIL, "", "")
            raise CannotCheck(message)
        case Executed():
            return outcomes.judge_statement(line, seen, case, space)
        case JobRun():
            return misfit(line, "a job")
        case Journey():
            return outcomes.judge_journey(line, seen)
        case _:
            assert_never(seen)


def _judge_rows(line: Expectation, seen: Fetched, case: Case, space: Workspace) -> Judgement:
    match line:
        case Value():
            return single.judge_value(line, seen.rows, case, space)
        case RowCount():
            return single.judge_row_count(line, seen.rows, case, space)
        case Takes():
            return single.judge_time(line, seen.seconds, case, space)
        case Exists(negated=negated):
            return decided(not negated, line, "Exists")
        case Succeeds() | Fails() | Says(error=True):
            return decided(isinstance(line, Succeeds), line, "Succeeded")
        case HasColumns(names=names):
            absent = [name for name in names if not find_column(seen.rows.names, name)]
            return decided(not absent, line, f"No column {', '.join(absent)}" if absent else f"Has {', '.join(names)}")
        case ExactRows():
            from xltest.checks.match import judge_golden

            return judge_golden(line, seen, case, space)
        case Changes():
            from xltest.checks.change import judge_change

            return judge_change(line, seen, case, space)
        case _ if isinstance(line, ColumnRule):
            from xltest.checks.column_rules import judge_rule

            return judge_rule(line, seen, case, space)
        case _:
            return misfit(line, "rows")
