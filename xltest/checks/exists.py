"""Whether a table or a file is there."""

from xltest.checks.check import Check, Need, RowInput, lacking, phrase, topic
from xltest.model.cases import Case, Data
from xltest.model.observations import Absent, Fetched, Observation
from xltest.model.results import Judgement
from xltest.workspace import Workspace

_IT = "[[the] [target] (table|file|view|it)]"


class Exists(Check, frozen=True):
    negated: bool = False

    needs = Need.ABSENCE
    ignores_empty_record = True

    def resolve(self, runs: RowInput) -> Check:
        return self if isinstance(runs.subject, Data) else lacking("a Table: or a File: line")

    def describe(self) -> str:
        return "it does not exist" if self.negated else "it exists"

    def judge(self, seen: Observation, case: Case, space: Workspace) -> Judgement:
        if isinstance(seen, Absent):
            return self.decided(self.negated, seen.message)
        if not isinstance(seen, Fetched):
            return super().judge(seen, case, space)
        return self.decided(not self.negated, "Exists")


PHRASES = topic(
    "A file or a table",
    phrase(
        f"{_IT} ([{{should}}] exists?|[{{is}}] (present|available)|{{is}} (created|there))", Exists,
        "It is there", "Exists · File should exist", "Exists in the archive",
    ),
    phrase(
        f"{_IT} ({{not}} exist|not exists?|{{isnt}} (present|there)|[{{is}}] absent|no longer exists)",
        lambda: Exists(negated=True), "It is not there", "Does not exist", "Does not exist yet in production",
    ),
)  # fmt: skip
