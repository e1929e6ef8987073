"""A filled workbook: each row as it is now, beside what xltest wrote there."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from xltest.history.names import names_of, pair
from xltest.history.references import References
from xltest.model.records import Name, Record, Records, is_sealed, read_records
from xltest.model.sheets import RECORD_SHEET, CaseRow, Entry, Field, Suite
from xltest.model.verdicts import Verdict
from xltest.settings import Settings
from xltest.values import read_moment, read_number
from xltest.workbook import Book, open_workbook, read_verdict

BAD = frozenset({Verdict.FAIL, Verdict.ERROR, Verdict.BLOCKED})


class Line(Struct, frozen=True):
    """One row of a copy."""

    row: CaseRow
    name: Name
    refers: str
    verdict: Verdict | None  # What its cell says now, whoever wrote it.
    record: Record | None

    @property
    def word(self) -> str:
        return self.row.text(Field.VERDICT).strip()

    @property
    def edited(self) -> bool:
        """Whether what the row runs or expects has changed since xltest gave its verdict."""
        record = self.record
        return record is not None and (record.name.fingerprint, record.refers) != (self.name.fingerprint, self.refers)

    @property
    def dated(self) -> datetime | None:
        """What its Executed At cell says, by the clock of whoever wrote it."""
        moment = read_moment(self.row.text(Field.EXECUTED_AT).strip())
        return moment and moment.replace(tzinfo=None)

    def is_ours(self, entry: Entry) -> bool:
        """Whether one of its result cells still holds what xltest wrote, as far as another program's save keeps it."""
        field = next((field for field, each in self.row.entries.items() if each.at == entry.at), None)
        record = self.record
        if field is Field.VERDICT:
            return self.verdict is Verdict.MANUAL or (record is not None and self.verdict is record.verdict is not None)
        if record is None:
            return False
        if field is Field.EXECUTED_AT:
            return self.dated is not None and abs(self.dated - record.at.replace(tzinfo=None)).total_seconds() < 2
        if field is Field.DURATION:
            seconds = read_number(entry.text)
            return seconds is not None and record.seconds is not None and abs(float(seconds) - record.seconds) < 0.01
        return _printable(entry.text) == _printable(record.actual)


def _printable(text: str) -> str:
    text = "".join(text.split())
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


class Copy(Struct, frozen=True):
    path: Path
    suite: Suite
    lines: tuple[Line, ...]
    records: Records  # Empty if xltest never filled this workbook.
    deleted: tuple[Record, ...]  # Of rows that had not passed and are no longer there.


def read_copy(path: Path, settings: Settings) -> Copy:
    return copy_in(open_workbook(path, sheets=settings.sheets, columns=settings.columns))


def copy_in(book: Book) -> Copy:
    suite = book.suite
    sheet = suite.sheet(RECORD_SHEET)
    records = read_records(sheet, str(book.path)) if sheet else Records()
    known = (*records.rows, *records.deleted)
    rows = suite.rows
    names = names_of(rows)
    pairs = pair(names, [record.name for record in known])
    references = References(suite)
    lines = tuple(
        Line(
            row,
            name,
            references.of(row),
            read_verdict(word) if (word := row.text(Field.VERDICT)) else None,
            known[pairs[place]] if place in pairs else None,
        )
        for place, (row, name) in enumerate(zip(rows, names, strict=True))
    )
    found = set(pairs.values())
    deleted = tuple(
        record
        for place, record in enumerate(known)
        if place not in found and (record.verdict in BAD or record.verdict is Verdict.REVIEW)
    )
    return Copy(book.path, suite, lines, records, deleted)


def is_unedited_copy(path: Path) -> bool:
    """Whether the file is, byte for byte, as xltest wrote it."""
    try:
        return path.is_file() and is_sealed(path.read_bytes())
    except OSError:
        return False
