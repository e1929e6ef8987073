"""What the rows of one run share."""

import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date, datetime, tzinfo

from msgspec import Struct, field

from xltest.model.cases import Stage
from xltest.model.limits import FOR_EACH_ROWS
from xltest.model.problems import CannotCheck
from xltest.model.results import Result
from xltest.model.table import Row
from xltest.parse import Variables, for_each_rows
from xltest.settings import Settings
from xltest.sources.reader import Sources

# Takes a case's ID, and the title, header and every row of one of its evidence tables.
EvidenceSink = Callable[[str, str, Sequence[str], Iterable[Row]], object]


class Context(Struct):
    settings: Settings
    sources: Sources
    variables: Variables
    stages: Callable[[], tuple[Stage, ...]]
    timeout: float
    as_of: date | None = None
    approve: Callable[[Result], Result] = lambda result: result  # Is handed each result as it comes.
    evidence: EvidenceSink | None = None
    ran_before: Collection[str] = ()  # IDs that have a verdict from an earlier run.

    # What earlier rows leave for later ones, by ID.
    results: dict[str, Result] = {}
    timings: dict[str, float] = {}
    saved: dict[str, str | None] = {}
    wanted: set[str] = set()  # Rows whose whole result a later `local` query reads.
    masked: set[str] = set()  # Rows whose saved value or kept result may come from a masked column.

    # The judge's memory limit is for the whole run, so large tables take turns.
    large_table: threading.Lock = field(default_factory=threading.Lock)

    # Looked up once, as that takes longer than judging a value. Times stay right across a change of the clocks.
    zone: tzinfo | None = field(default_factory=lambda: datetime.now().astimezone().tzinfo)

    def now(self) -> datetime:
        now = datetime.now(self.zone)
        return datetime.combine(self.as_of, now.timetz()) if self.as_of else now

    def for_each(self, sheet: str) -> Sequence[Mapping[str, str | None]]:
        """The variables that each row of a `For each:` sheet gives."""
        rows = for_each_rows(self.sources.sheet(sheet))
        if len(rows) > FOR_EACH_ROWS:
            raise CannotCheck(
                f"The sheet '{sheet}' has {len(rows):,} rows, and 'For each' takes at most {FOR_EACH_ROWS:,}. "
                f"Compare with it in one go instead: 'Source: Sheet: {sheet}'."
            )
        return rows
