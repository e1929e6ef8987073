"""Lines that give the very rows of a result: in a sheet, a file or a typed table."""

import re

from msgspec.structs import replace

from xltest.checks.check import Check, Need, RowInput, phrase, topic
from xltest.checks.findings import proves_nothing
from xltest.compare.column_pair import TARGET
from xltest.model.cases import Case
from xltest.model.observations import Fetched
from xltest.model.results import Judgement
from xltest.model.verdicts import Verdict
from xltest.sources.file import FileName
from xltest.sources.sheet import SheetName
from xltest.sources.source import Source, require_two_things
from xltest.table.column import find_column
from xltest.workspace import Workspace

_FILE = r"\S.*\.\w{1,8}"
_SAME_AS = "[[{result}|{data}] {agrees_with} [the]]"


class ExactRows(Check, frozen=True):
    golden: Source

    needs = Need.EVERY_ROW | Need.KEY
    wording = "its rows are those of {golden}"

    def look_up(self, runs: RowInput) -> Check:
        if isinstance(self.golden, SheetName):
            return replace(self, golden=SheetName.named(self.golden.name, runs.around.suite))
        require_two_things(self.golden, runs.case.sides[-1], runs.around.settings)
        return self

    @property
    def other_source(self) -> Source:
        return self.golden

    def judge_rows(self, seen: Fetched, case: Case, space: Workspace) -> Judgement:
        from xltest.compare.comparison import Task, compare

        golden, keys = seen.others[self.golden], ((TARGET, seen.key),)
        task = Task(golden, seen.rows, case.tolerance, keys, seen.aggregate, words=("expected", "result"))
        # Neither side is plainly the source, so Map may name them in either order.
        turned = tuple((a, b) if find_column(golden.names, a) else (b, a) for a, b in case.pairing.map)
        finding = compare(task, replace(case, pairing=replace(case.pairing, map=turned)), space)
        if finding.verdict is Verdict.PASS and not golden.count and not case.may_be_empty:
            return proves_nothing("The result and the expected rows are both empty")
        return finding


PHRASES = topic(
    "Exact rows",
    phrase(
        f"{_SAME_AS} sheet : {{name}}", lambda name: ExactRows(SheetName(name)),
        "The rows are those of that sheet, in any order", "Sheet: Golden", "Not Sheet: Golden",
    ),
    phrase(
        f"{_SAME_AS} file : {{name}}", lambda name: ExactRows(FileName(name)) if re.fullmatch(_FILE, name) else None,
        "The rows are those of that file, in any order", "File: golden/orders.csv", "File: is created",
    ),
)  # fmt: skip
