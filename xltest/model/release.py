"""What the release gate and the history of runs found."""

from collections.abc import Mapping

from msgspec import Struct

from xltest.model.results import Finding, Outcome
from xltest.model.verdicts import ExitCode, Verdict


class Status(Struct, frozen=True):
    totals: Mapping[Verdict | None, int]
    refusals: tuple[Finding, ...]
    waived: tuple[Finding, ...]
    typed_over: tuple[Finding, ...]
    notices: tuple[str, ...]
    exit_code: ExitCode

    @property
    def passed(self) -> bool:
        return self.exit_code is ExitCode.PASSED


class Trend(Struct, frozen=True):
    id: str
    purpose: str
    outcomes: tuple[Outcome, ...]  # Oldest first.
    passes: int
    usual_seconds: float | None
    slowed: bool  # In its last run, against the usual time of those before.
