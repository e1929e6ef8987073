"""What was seen when a row ran: all that the judge is handed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct

from xltest.model.problems import Constraint
from xltest.model.results import EvidenceTable
from xltest.model.table import Column, Table

if TYPE_CHECKING:
    from xltest.sources.source import Source


class Fetched(Struct, frozen=True):
    """A query, a table or a file."""

    rows: Table
    seconds: float
    now: datetime  # Zoned, and moved by `--as-of`.
    before: Table | None = None  # The same subject before the job, for `Changes`.
    others: Mapping[Source, Table] = {}  # The rows that `ExactRows` and `ExistsIn` name.
    key: tuple[str, ...] = ()  # The GROUP BY columns or primary key, for `ExactRows` without a `Key:`.
    aggregate: bool = False
    by_rule: Mapping[object, Table] = {}  # `rows` again, filtered by the server for each column rule.
    query: str = ""  # Empty for a table or a file.
    count_only: bool = False  # Known only if a line is about time.


class Absent(Struct, frozen=True):
    """A table or file that is not there."""

    message: str


class Executed(Struct, frozen=True):
    """A statement that returned no result, or that the database rejected over a constraint or its data."""

    seconds: float
    changed: int | None = None
    rejection: str = ""
    constraint: Constraint | None = None


class JobRun(Struct, frozen=True):
    name: str
    exit_code: int
    succeeded: bool
    status: str  # In words: "succeeded", "failed with exit code 7: the job could not be loaded".
    seconds: float
    tail: str  # The end of its output.
    found: frozenset[str] = frozenset()  # Which of the texts that were looked for are in its whole output.
    figures: Mapping[str, str] = {}
    resembled: frozenset[str] = frozenset()  # The others that it holds inside a word or number, or in another case.
    doubts: Mapping[str, str] = {}  # By figure, why it may not be the total.
    cut_short: bool = False  # A process that it left behind could still print.
    whole: Callable[[], Iterable[str]] | None = None  # Its output in pieces, if `tail` is not all of it.


class Timed(Struct, frozen=True):
    case_id: str
    seconds: float


class FetchedSide(Struct, frozen=True):
    """One side of a comparison."""

    rows: Table
    aggregate: bool = False  # Its rows are figures: the query groups or aggregates.
    count_only: bool = False  # Its only output is one ungrouped COUNT.
    grouped_by: tuple[str, ...] = ()  # Names of the output columns that it groups by.
    primary_key: tuple[str, ...] = ()
    declared: tuple[Column, ...] = ()  # A table's columns from its schema, for `Columns match`.
    dialect: str = ""  # Of its database, also for `Columns match`.


class TwoSides(Struct, frozen=True):
    source: FetchedSide
    target: FetchedSide
    seconds: float


class Journey(Struct, frozen=True):
    """A record's way through the stages."""

    counts: tuple[tuple[str, int], ...]  # Each stage, and how many rows of it match.
    table: EvidenceTable  # The record at each stage side by side, with changed values marked.

    @property
    def dropped_at(self) -> str:
        """The first stage without the record after one with it."""
        pairs = zip(self.counts, self.counts[1:], strict=False)
        return next((stage for (_, before), (stage, count) in pairs if before and not count), "")


Observation = Fetched | Absent | Executed | JobRun | Timed | TwoSides | Journey
