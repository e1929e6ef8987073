"""Judge what was seen against each line of Expected, and add up the findings. Nothing here fetches anything."""

from msgspec.structs import replace

from xltest.checks.check import Check, Need, needs_of
from xltest.checks.exists import Exists
from xltest.checks.failures import unwanted_failure, unwanted_rejection
from xltest.checks.file_doubts import note_doubts
from xltest.checks.findings import combined, for_review
from xltest.checks.measure import single_value
from xltest.checks.review import digest, what_came_back
from xltest.compare.size_of_failure import sizes_of
from xltest.model.cases import Case
from xltest.model.observations import Absent, Executed, Fetched, JobRun, Observation, TwoSides
from xltest.model.problems import CannotCheck
from xltest.model.results import Judgement
from xltest.model.verdicts import Verdict
from xltest.table.column import find_column, unknown_column
from xltest.workspace import Workspace


def judge(case: Case, seen: Observation, space: Workspace, job: JobRun | None = None) -> Judgement:
    """The verdict on a case whose variables are filled in. `job` is the run that preceded a second subject."""
    job = seen if isinstance(seen, JobRun) else job
    # With a statement as the second subject, Succeeds and Fails are about the statement.
    of_job = [
        each
        for each in case.expected
        if job and each.about_job and not (isinstance(seen, Executed) and Need.REJECTION in each.needs)
    ]
    others = [each for each in case.expected if each not in of_job]
    if job and (failure := unwanted_failure(job, of_job)):
        return failure
    if isinstance(seen, Executed) and (failure := unwanted_rejection(seen, others)):
        return failure
    # A comparison finds the Tolerance's columns itself, on either side.
    if isinstance(seen, Fetched) and case.tolerance.columns and not job and Need.KEY not in needs_of(case):
        for name, _ in case.tolerance.columns:
            if not find_column(seen.rows.names, name):
                raise unknown_column(name, seen.rows.names, " for the Tolerance")
    if isinstance(seen, Fetched | TwoSides):
        note_doubts(case, seen, space)

    checks = [*of_job, *others]
    findings = [each.judge(job, case, space) for each in of_job if job]
    findings += [_judge_line(each, seen, case, space) for each in others]
    if isinstance(seen, Fetched):
        findings = [each.reconsider(found, seen, case, space) for each, found in zip(checks, findings, strict=True)]
    findings = findings or [_without_lines(case, seen, space)]
    result = combined(findings)
    if result.verdict is Verdict.FAIL:
        return replace(result, sizes=sizes_of([each.line for each in checks], findings, seen))
    if result.verdict is not Verdict.REVIEW:
        return result
    return replace(combined([what_came_back(seen, space), *findings]), digest=digest(seen, job, space))


def _judge_line(check: Check, seen: Observation, case: Case, space: Workspace) -> Judgement:
    try:
        return check.judge(seen, case, space)
    except CannotCheck:
        if isinstance(seen, Absent) and any(isinstance(each, Exists) and not each.negated for each in case.expected):
            return Judgement(Verdict.FAIL, "", "")  # That line's finding says it all.
        raise


def _without_lines(case: Case, seen: Observation, space: Workspace) -> Judgement:
    if case.save_as and isinstance(seen, Fetched):
        single_value(seen.rows)
    elif not isinstance(seen, JobRun | Executed):
        return for_review("Expected is blank.")
    return replace(what_came_back(seen, space), tables=())
