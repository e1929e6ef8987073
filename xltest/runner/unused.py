"""The one place where something that was not used, or that reads two ways, stops a Pass and is named."""

from msgspec.structs import replace

from xltest.model.cases import Case
from xltest.model.results import Judgement
from xltest.model.verdicts import Verdict
from xltest.workspace import Workspace


def accounted_for(judgement: Judgement, case: Case, space: Workspace) -> Judgement:
    typed = [problem.brief() for problem in case.unused]
    if not typed and not space.unused:
        return judgement
    # Without a line that the tester wrote, it was another check that failed. A fault in the data that was read stands.
    overruled = (Verdict.PASS, Verdict.FAIL) if typed else (Verdict.PASS,)
    return replace(
        judgement,
        verdict=Verdict.REVIEW if judgement.verdict in overruled else judgement.verdict,
        actual="\n".join([judgement.actual, *typed, *space.unused]),
        # An approval covers a whole result, and this may be only a part of one.
        digest="" if space.unused else judgement.digest,
    )
