"""A job or a statement must succeed, unless Expected says that it should not, and how."""

from collections.abc import Sequence

from xltest.checks.check import Check, ForReview
from xltest.checks.job import ExitsWith, Fails, Says, Succeeds
from xltest.checks.review import job_status, statement_status
from xltest.model.observations import Executed, JobRun
from xltest.model.predicates import Compare, Contains, OneOf, Sign
from xltest.model.results import Judgement
from xltest.model.verdicts import Verdict


def _expects_failure(checks: Sequence[Check]) -> bool:
    return any(isinstance(each, Fails) or (isinstance(each, Says) and each.error) for each in checks)


def unwanted_failure(job: JobRun, lines: Sequence[Check]) -> Judgement | None:
    """A job must succeed unless Expected says otherwise. An exit code of 0 does not say so."""
    excused = _expects_failure(lines) or (job.exit_code and any(isinstance(line, ExitsWith) for line in lines))
    return None if job.succeeded or excused else Judgement(Verdict.FAIL, job_status(job), job_status(job))


def unwanted_rejection(done: Executed, lines: Sequence[Check]) -> Judgement | None:
    """Prose may well describe the rejection, so that is left to a person."""
    if not done.rejection or _expects_failure(lines) or (lines and all(isinstance(each, ForReview) for each in lines)):
        return None
    wanted_success = not lines or any(isinstance(line, Succeeds) for line in lines)
    return Judgement(Verdict.FAIL if wanted_success else Verdict.ERROR, *statement_status(done))


def doubts_about_failure(found: Sequence[Check]) -> list[ForReview]:
    """A job can fail for any reason, a typo in its command included, so Expected has to say how."""

    def tells_how(check: Check) -> bool:
        match check:
            case Says(Contains(negated=False)) | ExitsWith(Compare(Sign.EQUAL) | OneOf(negated=False)):
                return True
        return False

    vague = [each for each in found if isinstance(each, Fails | ExitsWith)]
    if not vague or any(map(tells_how, found)):
        return []
    why = f"A job that crashed for any reason could meet '{vague[0].line}'."
    return [ForReview(why, "Exit code 2, or Output contains TEXT", line=vague[0].line)]
