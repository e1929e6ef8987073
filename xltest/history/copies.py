"""A filled workbook: each row as it is now, beside what xltest wrote there, even if rows have since moved."""

from collections import defaultdict, deque
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from xltest.history.hashes import References
from xltest.history.records import Record, Records, RowName, read_records
from xltest.model.sheets import RECORD_SHEET, CaseRow, Field, Suite
from xltest.model.verdicts import Verdict, worst
from xltest.settings import Settings
from xltest.values.dates import read_moment
from xltest.values.numbers import read_number
from xltest.workbook import Book, read_verdict

BAD = frozenset({Verdict.FAIL, Verdict.ERROR, Verdict.BLOCKED})
_PURPOSE = 200
# From the surest sign that two rows are the same to the weakest. None means that the sign does not apply.
_SIGNS: tuple[Callable[[RowName], Hashable], ...] = (
    lambda name: (name.sheet, name.typed, name.step, name.purpose, name.fingerprint),
    lambda name: (name.sheet, name.typed, name.step, name.fingerprint),
    lambda name: name.id if name.typed and not name.step else None,
    # The same ID was since typed on another sheet too, or no longer is.
    lambda name: (name.sheet, name.typed) if name.typed and not name.step else None,
    # The sheet was renamed.
    lambda name: (name.typed, name.step, name.purpose, name.fingerprint),
    # The row was edited.
    lambda name: (name.sheet, name.typed, name.step, name.purpose) if name.purpose else None,
    lambda name: name.id,
)


class FilledRow(Struct, frozen=True):
    """One row of a copy."""

    row: CaseRow
    name: RowName
    refers: str
    verdict: Verdict | None  # What its cell says now, whoever wrote it.
    record: Record | None
    dated: datetime | None  # What its Executed At cell says, by the clock of whoever wrote it.
    seconds: float | None
    defect: str  # Its Defect cell. A step that has none has its case's.

    @property
    def word(self) -> str:
        return self.row.text(Field.VERDICT).strip()

    @property
    def ran(self) -> bool:
        return self.record is not None and self.record.verdict not in (None, Verdict.SKIPPED)

    @property
    def edited(self) -> bool:
        """Whether what the row runs or expects has changed since xltest gave its verdict."""
        record = self.record
        return record is not None and (record.name.fingerprint, record.refers) != (self.name.fingerprint, self.refers)


class Copy(Struct, frozen=True):
    path: Path
    suite: Suite
    lines: tuple[FilledRow, ...]
    records: Records  # Empty if xltest never filled this workbook.
    deleted: tuple[Record, ...]  # Of rows that had not passed and are no longer there.


def read_copy(path: Path, settings: Settings) -> Copy:
    return copy_in(Book(path, settings.sheets, settings.columns))


def copy_in(book: Book) -> Copy:
    suite = book.suite
    sheet = suite.sheet(RECORD_SHEET)
    records = read_records(sheet, str(book.path)) if sheet else Records()
    known = (*records.rows, *records.deleted)
    rows = suite.rows
    names = names_of(rows)
    pairs = pair(names, [record.name for record in known])
    references = References(suite)
    lines, defect_of_case = [], ""
    for place, (row, name) in enumerate(zip(rows, names, strict=True)):
        verdict = read_verdict(word) if (word := row.text(Field.VERDICT)) else None
        record = known[pairs[place]] if place in pairs else None
        moment = read_moment(at.strip()) if (at := row.text(Field.EXECUTED_AT)) else None
        number = read_number(took) if (took := row.text(Field.DURATION)) else None
        dated, seconds = moment and moment.replace(tzinfo=None), None if number is None else float(number)
        defect = row.text(Field.DEFECT).strip().casefold()
        defect_of_case = defect_of_case if name.step else defect
        lines.append(
            FilledRow(row, name, references.of(row), verdict, record, dated, seconds, defect or defect_of_case)
        )
    found = set(pairs.values())
    new = {(line.name.purpose, line.name.fingerprint) for line in lines if not line.record}
    deleted = tuple(record for place, record in enumerate(known) if place not in found and _is_open(record, new))
    return Copy(book.path, suite, tuple(_own_verdicts(lines)), records, deleted)


def _is_open(record: Record, new: Container[tuple[str, str]]) -> bool:
    if record.manual:
        renumbered = (record.name.purpose, record.name.fingerprint) in new
        return bool(record.manual.void) or not (renumbered or record.manual.verdict in (Verdict.PASS, Verdict.SKIPPED))
    return record.verdict in BAD or record.verdict is Verdict.REVIEW


def _own_verdicts(lines: Sequence[FilledRow]) -> Iterator[FilledRow]:
    """A cell that is merged over several steps says the worst of them. Until it is typed over, each has its own."""
    for _, group in groupby(lines, key=lambda line: line.row.entries.get(Field.VERDICT) or line.row.id):
        steps = list(group)
        if len(steps) > 1:
            ran = [step.record.verdict for step in steps if step.record and step.record.verdict]
            written = worst([verdict for verdict in ran if verdict is not Verdict.SKIPPED] or ran)
            if ran and steps[0].verdict in (written, Verdict.MANUAL):
                steps = [
                    replace(step, verdict=step.record.verdict) if step.record and step.record.verdict else step
                    for step in steps
                ]
        yield from steps


def names_of(rows: Iterable[CaseRow]) -> list[RowName]:
    names = []
    typed = ""
    for row in rows:
        step = row.id != row.case
        if not step:
            # The ID may stand on a row of its own, above the case.
            made_up = row.id == f"{row.sheet}!{row.row}"
            typed = row.text(Field.ID).strip() or ("" if made_up else row.id.removeprefix(f"{row.sheet}!"))
        purpose = " ".join(row.text(Field.PURPOSE)[:_PURPOSE].split())
        names.append(RowName(row.id, row.sheet, typed, step, purpose, row.fingerprint()))
    return names


def pair(now: Sequence[RowName], before: Sequence[RowName]) -> dict[int, int]:
    """The place in `before` of each row of `now` that was there. Rows that look alike pair in order."""
    pairs: dict[int, int] = {}
    unpaired, free = list(range(len(now))), list(range(len(before)))
    for sign in _SIGNS:
        if not unpaired or not free:
            break
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for place in free:
            waiting[sign(before[place])].append(place)
        waiting.pop(None, None)
        for place in unpaired:
            if alike := waiting.get(sign(now[place])):
                pairs[place] = alike.popleft()
        taken = set(pairs.values())
        unpaired = [place for place in unpaired if place not in pairs]
        free = [place for place in free if place not in taken]
    return pairs
