"""What a run, a check, the release gate and the history of runs found. Reports read nothing else."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from xltest.model.cases import Case
from xltest.model.problems import Cell, Problem
from xltest.model.sheets import CaseTable, ResultCells
from xltest.model.table import Row
from xltest.model.verdicts import ExitCode, Verdict, exit_code

DISTANCE = " off by"  # Such a size tells the value that was found, so masks apply to it.


class EvidenceTable(Struct, frozen=True):
    title: str
    header: tuple[str, ...]
    rows: tuple[Row, ...]  # At most EVIDENCE_ROWS, as they are to be shown.
    total: int
    # For each header, the columns that its values come from. Masks go by these, so only our own words have none.
    origins: tuple[tuple[str, ...], ...]
    marked: frozenset[tuple[int, int]] = frozenset()  # Row and column of the cells at fault, from 0.
    numeric: frozenset[int] = frozenset()  # The columns that hold numbers.
    every_row: Callable[[], Iterator[Row]] | None = None  # All `total` rows, while the row's workspace is open.
    # Cells that are "" because there is nothing to show, as on the absent side of a missing row, and not empty text.
    blank: frozenset[tuple[int, int]] = frozenset()


class Counts(Struct, frozen=True):
    source_rows: int
    target_rows: int
    missing: int  # In the source only.
    extra: int
    different: int


class Judgement(Struct, frozen=True):
    """A verdict and its reasons, before masks and scrubbing."""

    verdict: Verdict
    actual: str  # Any value from the data is marked with `data`. Counts and column names are not.
    tables: tuple[EvidenceTable, ...] = ()
    comparison: Counts | None = None
    first_missing: tuple[tuple[str, str | None], ...] = ()  # Source key columns and values of the first missing row.
    digest: str = ""  # On Review: of the whole result, in any row order.
    # On Fail: how large each fault is, as a number of rows or a distance. Distances' names end in DISTANCE.
    sizes: Mapping[str, float] = {}


class Result(Struct, frozen=True):
    """One row's outcome. It is already masked and scrubbed, so any report may show all of it."""

    case: Case
    verdict: Verdict
    actual: str = ""
    executed_at: datetime | None = None  # Zoned, in local time.
    seconds: float | None = None
    comparison: Counts | None = None
    statements: tuple[str, ...] = ()  # The SQL as run.
    tables: tuple[EvidenceTable, ...] = ()
    output: str = ""  # The end of a job's output.
    digest: str = ""  # Of a result that is, or was before its approval, for Review.
    approved: bool = False  # It passed because a tester approved this very result.
    sizes: Mapping[str, float] = {}

    @property
    def id(self) -> str:
        return self.case.id

    def cells(self, evidence: Cell | None = None) -> ResultCells:
        row = self.case.row
        return ResultCells(row.sheet, row.row, self.verdict, self.actual, self.executed_at, self.seconds, evidence)


class Finding(Struct, frozen=True):
    """Something that the release gate has to say."""

    id: str  # Empty if it is about the whole workbook.
    at: Cell | None
    verdict: str
    reason: str


class Shift(StrEnum):
    BROKE = "Broke"
    FIXED = "Fixed"
    CHANGED = "Changed"
    APPEARED = "Appeared"
    VANISHED = "Vanished"
    SLOWED = "Slowed"


class Change(Struct, frozen=True):
    """How one case differs between two runs."""

    id: str
    shift: Shift
    before: str
    after: str
    purpose: str = ""


class Outcome(Struct, frozen=True):
    """One case in one past run, from the log table or a copy."""

    id: str
    verdict: Verdict
    executed_at: datetime  # Zoned.
    seconds: float | None = None
    environment: str = ""
    purpose: str = ""


class Run(Struct, frozen=True):
    name: str  # The workbook's file name, or the table's name.
    results: tuple[Result, ...]  # The selected rows in sheet order, manual and skipped ones too.
    started: datetime
    finished: datetime
    left_out: int = 0
    user: str = ""
    host: str = ""
    sha256: str = ""
    environment: str = ""
    connections: Mapping[str, str] = {}  # Name to address, without secrets.
    changes: tuple[Change, ...] | None = None  # Since the baseline, if there is one.
    notices: tuple[str, ...] = ()
    interrupted: bool = False
    holds: tuple[Finding, ...] = ()  # What the gate would refuse in the copy, whatever verdicts were typed there.

    @property
    def totals(self) -> Counter[Verdict]:
        return Counter(result.verdict for result in self.results)

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.INTERRUPTED if self.interrupted else exit_code(self.totals)


class Understood(Struct, frozen=True):
    case: Case
    meaning: str  # In plain words.
    problems: tuple[Problem, ...]
    doubts: tuple[Problem, ...] = ()  # What the database refused, but an earlier row or fixture may yet put right.


class Checked(Struct, frozen=True):
    tables: tuple[CaseTable, ...]
    cases: tuple[Understood, ...]
    notices: tuple[str, ...] = ()
    connections: Mapping[str, str] = {}  # With `--connect`: why each one could not be reached, or nothing.
    unused: tuple[Problem, ...] = ()  # Checks or verdicts that belong to no case.

    @property
    def problems(self) -> list[Problem]:
        return [*(problem for each in self.cases for problem in each.problems), *self.unused]

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.UNDECIDED if self.problems or any(self.connections.values()) else ExitCode.PASSED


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
