"""Verdicts, and the exit code that a set of them earns."""

from collections.abc import Iterable
from enum import IntEnum, StrEnum


class Verdict(StrEnum):
    """From worst to best, so that `worst` can use the order."""

    FAIL = "Fail"
    ERROR = "Error"
    BLOCKED = "Blocked"
    REVIEW = "Review"
    MANUAL = "Manual"
    SKIPPED = "Skipped"
    PASS = "Pass"

    @property
    def rank(self) -> int:
        return _RANK[self]


class ExitCode(IntEnum):
    PASSED = 0
    FAILED = 1
    CANNOT_RUN = 2
    UNDECIDED = 3
    INTERRUPTED = 130


UNDECIDED = frozenset({Verdict.ERROR, Verdict.REVIEW, Verdict.BLOCKED})

# (fill, text), as RGB, wherever a verdict is coloured.
COLOURS = {
    Verdict.PASS: ("C6EFCE", "006100"),
    Verdict.FAIL: ("FFC7CE", "9C0006"),
    Verdict.ERROR: ("F8CBAD", "833C0B"),
    Verdict.REVIEW: ("FFEB9C", "7F6000"),
    Verdict.BLOCKED: ("E4DFEC", "5F497A"),
    Verdict.SKIPPED: ("EDEDED", "595959"),
    Verdict.MANUAL: ("DDEBF7", "1F4E78"),
}

_RANK = {verdict: rank for rank, verdict in enumerate(Verdict)}


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """With nothing to go on the answer is Review, never Pass."""
    return min(verdicts, key=_RANK.__getitem__, default=Verdict.REVIEW)


def exit_code(verdicts: Iterable[Verdict]) -> ExitCode:
    seen = set(verdicts)
    if Verdict.FAIL in seen:
        return ExitCode.FAILED
    if seen & UNDECIDED or Verdict.PASS not in seen:
        return ExitCode.UNDECIDED
    return ExitCode.PASSED
