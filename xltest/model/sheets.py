"""A workbook's cells, before anything in them is understood."""

from collections.abc import Callable, Mapping
from datetime import datetime
from enum import Enum, StrEnum, auto
from hashlib import sha256

from msgspec import Struct

from xltest.model.problems import Cell, Problem
from xltest.model.verdicts import Verdict

SUMMARY_SHEET = "xltest Summary"
EVIDENCE_SHEET = "xltest Evidence"
RECORD_SHEET = "xltest"
OUR_SHEETS = frozenset(name.casefold() for name in (SUMMARY_SHEET, EVIDENCE_SHEET, RECORD_SHEET))


class Field(StrEnum):
    """What a column of a case table holds. The values are the keys of `[columns]` and of `check --json`."""

    ID = "id"
    PURPOSE = "purpose"
    PROCEDURE = "procedure"
    INPUT = "input"
    EXPECTED = "expected"
    TOLERANCE = "tolerance"
    ACTUAL = "actual"
    VERDICT = "verdict"
    EXECUTED_AT = "executed_at"
    DURATION = "duration"
    QUERY = "query"
    SOURCE_QUERY = "source_query"
    TARGET_QUERY = "target_query"
    CONNECTION = "connection"
    SOURCE_CONNECTION = "source_connection"
    TARGET_CONNECTION = "target_connection"
    KEY = "key"
    DEPENDS_ON = "depends_on"
    TAGS = "tags"
    PRIORITY = "priority"
    REQUIREMENT = "requirement"
    DEFECT = "defect"
    RUN = "run"


# The cells that decide what runs and what is expected. Approvals in saved copies depend on this order.
_DECISIVE = (
    Field.INPUT,
    Field.QUERY,
    Field.SOURCE_QUERY,
    Field.TARGET_QUERY,
    Field.PROCEDURE,
    Field.EXPECTED,
    Field.TOLERANCE,
    Field.CONNECTION,
    Field.SOURCE_CONNECTION,
    Field.TARGET_CONNECTION,
    Field.KEY,
    Field.DEPENDS_ON,
)
STALE = "is a formula over TODAY() or NOW(), and its saved value may be from an earlier day."


class Stored(Enum):
    """How a cell is stored, and so how its text is spelt."""

    TEXT = auto()  # As typed, with `_x000D_` and its kin decoded and "\n" for every line break.
    NUMBER = auto()  # Plain digits and never an exponent: 3, 0.1.
    PERCENT = auto()  # As shown: a stored 0.1 is 10%.
    BOOLEAN = auto()  # TRUE or FALSE.
    DATE = auto()  # 2026-03-01, or 2026-03-01 10:30:00.
    TIME = auto()  # 2:30:00. The hours may pass 24.
    UNSAVED = auto()  # A formula with no saved value. The text is the formula.
    STALE = auto()  # A formula that rests on TODAY() or NOW() of an earlier day. The text is its value then.
    ERROR = auto()  # #N/A, #REF! and the like.


class Entry(Struct, frozen=True):
    """A cell that is not blank."""

    at: Cell
    text: str
    stored: Stored = Stored.TEXT
    exact: str = ""  # The text with its carriage returns, if it has any. They are part of a value in data.


class Sheet(Struct, frozen=True):
    """The rows of a sheet that are not blank: row number to column number to cell, from 1 and in order."""

    name: str
    rows: Mapping[int, Mapping[int, Entry]]


class CaseRow(Struct, frozen=True):
    sheet: str
    row: int
    id: str  # Unique in the workbook: T005, T005.2, Sheet!12 or Sheet!T005.
    case: str  # The ID of the case's first step, which for most rows is `id`.
    entries: Mapping[Field, Entry]
    unused: tuple[Problem, ...] = ()  # Cells in other columns that could change its verdict, as a second Expected can.
    places: tuple[tuple[str, Entry], ...] = ()  # Header and cell of other columns that say where to run it: Database.

    def text(self, field: Field) -> str:
        entry = self.entries.get(field)
        return entry.text if entry else ""

    def decisive_text(self) -> str:
        return "\0".join([entry.text.strip() if (entry := self.entries.get(field)) else "" for field in _DECISIVE])

    def fingerprint(self) -> str:
        """Changes with what the row runs or expects, and not with where it stands or which program saved it."""
        return sha256(self.decisive_text().encode(errors="backslashreplace")).hexdigest()[:20]


class CaseTable(Struct, frozen=True):
    sheet: str
    header_row: int
    columns: Mapping[Field, str]  # Letters of the columns that the input has.
    headers: Mapping[Field, str]  # Their headers, as typed.
    rows: tuple[CaseRow, ...]
    result_columns: Mapping[Field, str] = {}  # Letters of the four result columns in the copy.
    words: Mapping[Verdict, str] = {}  # The sheet's own spelling of verdicts, where it has one.


class Suite(Struct, frozen=True):
    """The case tables of a workbook or a database table, and the sheets that cases can refer to."""

    tables: tuple[CaseTable, ...]
    sheet_names: tuple[str, ...]
    sheet: Callable[[str], Sheet | None]  # By name, in any letter case.
    notices: tuple[str, ...] = ()
    unused: tuple[Problem, ...] = ()  # Checks or verdicts that belong to no case, as SQL on an unknown sheet does.

    @property
    def rows(self) -> list[CaseRow]:
        return [row for table in self.tables for row in table.rows]


class ResultCells(Struct, frozen=True):
    """What goes into one row's result cells."""

    sheet: str
    row: int
    verdict: Verdict
    actual: str = ""
    executed_at: datetime | None = None
    seconds: float | None = None
    evidence: Cell | None = None  # Where the verdict cell links to.
    link_only: bool = False  # The row was left out of the run: only its link changes, since its evidence moved.
