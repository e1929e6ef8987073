"""Settle a row's verdict: from several judgements, from what was not used, or from an error."""

import hashlib
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from xltest.model.cases import Case
from xltest.model.problems import CannotCheck, Interrupted
from xltest.model.quoted_data import data
from xltest.model.results import Judgement
from xltest.model.verdicts import Verdict, worst
from xltest.workspace import Workspace


def accounted_for(judgement: Judgement, case: Case, space: Workspace) -> Judgement:
    """The one place where something that was not used, or that reads two ways, stops a Pass and is named."""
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


def combined(judgements: Sequence[Judgement]) -> Judgement:
    """The worst verdict wins."""
    if len(judgements) == 1:
        return judgements[0]
    return Judgement(
        worst(each.verdict for each in judgements),
        "\n".join(f"{number}. {each.actual}" for number, each in enumerate(judgements, 1)),
        tuple(table for each in judgements for table in each.tables),
        digest=joint_digest((str(number), each) for number, each in enumerate(judgements)),
        sizes={
            f"{number}. {name}": size for number, each in enumerate(judgements) for name, size in each.sizes.items()
        },
    )


def joint_digest(named: Iterable[tuple[str, Judgement]]) -> str:
    """Empty, so that nothing can be approved, if a part that is for Review has no digest of its own."""
    parts = sorted((name, each.verdict.value, each.digest) for name, each in named)
    reviewed = [digest for _, verdict, digest in parts if verdict == Verdict.REVIEW]
    return hashlib.sha256(repr(parts).encode()).hexdigest() if reviewed and all(reviewed) else ""


def from_error(error: Exception, space: Workspace | None = None) -> Judgement:
    try:
        if space:
            space.check()  # Whatever a cancelled statement raised, the cancel is the cause.
    except (CannotCheck, Interrupted) as reason:
        # A job that is stopped adds to the reason: its last words, or that it may still be running.
        error = error if type(error) is type(reason) and str(reason) in str(error) else reason
    if isinstance(error, Interrupted):
        text = f"The run was interrupted before this row finished. {error}".rstrip()
        return Judgement(Verdict.BLOCKED, text)
    if isinstance(error, CannotCheck):
        return Judgement(Verdict.ERROR, error.message)
    # One bad row never stops the others, not even when the fault is xltest's or the disk's.
    return Judgement(
        Verdict.ERROR, f"xltest could not finish this row ({type(error).__name__})" + data(f": {error}", ".")
    )
