"""What a copy remembers, in its hidden sheet.

Released copies hold these very fields. Format 2 added some at the ends, and their defaults are how format 1 reads.
"""

import json
import zlib
from binascii import a2b_base64, b2a_base64
from datetime import date, datetime

from msgspec import Struct, convert, to_builtins

from xltest.model.limits import UNPACKED_BYTES
from xltest.model.problems import CannotRun
from xltest.model.sheets import Sheet
from xltest.model.table import Row
from xltest.model.verdicts import Verdict

FORMAT = 2
_TITLE = "xltest record, format "
_NOTE = "xltest keeps what it ran and what was approved here. Do not edit or delete this sheet."
_CELL = 32_000
# Adding a connection with one of these names can move rows that name none to another database.
_USUAL_CONNECTIONS = frozenset({"default", "source", "target"})

Fingerprint = dict[str, str]  # A hash of each thing, by its kind and name: `variable min_amount`, `file gold.csv`.


class StoredTable(Struct, frozen=True):
    title: str
    header: tuple[str, ...]
    rows: tuple[Row, ...]
    total: int
    marked: tuple[tuple[int, int], ...] = ()
    numeric: tuple[int, ...] = ()
    blank: tuple[tuple[int, int], ...] = ()


class Evidence(Struct, frozen=True, omit_defaults=True):
    statements: tuple[str, ...] = ()
    tables: tuple[StoredTable, ...] = ()
    output: str = ""
    columns: tuple[str, ...] = ()  # Those whose values it shows, since a mask may be added for one later.


class Approval(Struct, frozen=True):
    """A result that a tester read and passed."""

    fingerprint: str
    sql: str
    digest: str
    at: datetime  # When the result was fetched. Nothing tells when the tester typed.
    actual: str
    tables: tuple[StoredTable, ...]
    stamp: "Stamp | None" = None  # Format 1 did not say where a carried approval was given.
    rests_on: Fingerprint | None = None


class Stamp(Struct, frozen=True):
    """A run, and where it ran."""

    started: datetime
    user: str
    environment: str
    connections: dict[str, str]
    settings: Fingerprint = {}  # Its connections, with their resolved addresses, its jobs and its variables.
    flagged: tuple[str, ...] = ()  # Those of them that `--db` and `--var` gave.
    as_of: date | None = None
    home: str = ""  # The workbook's folder.
    config: str = ""  # The settings file.
    moved_from: str = ""  # Where its folder first was. Database files count as still being there.

    @property
    def day(self) -> date:
        return self.as_of or self.started.date()

    def differs(self, other: "Stamp") -> str:
        """A setting that both runs had, with different values."""
        if (self.as_of or other.as_of) and self.day != other.day:
            return "--as-of"
        differing = (key for key, value in self.settings.items() if other.settings.get(key, value) != value)
        return next(("the {} '{}'".format(*key.split(" ", 1)) for key in differing), "")

    def unlike(self, other: "Stamp") -> list[str]:
        """Where each of two runs took place, if that was not the same environment."""
        stamps = (self, other)
        if self.environment != other.environment:
            return [f"--env {stamp.environment}" if stamp.environment else "no --env" for stamp in stamps]
        names = self.connections.keys(), other.connections.keys()
        # One more connection, set up for the rows that needed it, does not make another environment.
        extended = names[0] <= names[1] or names[1] <= names[0]
        for name in sorted(names[0] | names[1]):
            addresses = [stamp.connections.get(name) for stamp in stamps]
            harmless = None in addresses and extended and (name.casefold() not in _USUAL_CONNECTIONS or not all(names))
            # One file has many spellings, and one spelling may be two files.
            first, second = (stamp.settings.get(f"connection {name.casefold()}") for stamp in stamps)
            same = first == second if first and second else addresses[0] == addresses[1]
            if not same and addresses[0] == addresses[1]:
                return [f"{name} = {addresses[0]}", f"{name} in another folder or with other options"]
            if not same and not harmless:
                return [f"{name} = {address}" if address else f"no connection '{name}'" for address in addresses]
        return []


class RowName(Struct, frozen=True, array_like=True):
    """All that tells one row from another, since the ID of a row that has none typed changes as it moves."""

    id: str
    sheet: str
    typed: str  # Its ID cell, or for a step its case's. Empty if there is none.
    step: bool
    purpose: str
    fingerprint: str


class Manual(Struct, frozen=True, array_like=True):
    """What a manual row's cells said when a run last saw them."""

    verdict: Verdict | None
    dated: datetime | None
    in_copy: bool  # It was typed in the copy that the record's run wrote, and not before that run.
    void: str  # Why it does not count.


class Waiver(Struct, frozen=True):
    """A Fail as it was when it was given a defect."""

    words: tuple[str, ...]  # Of its Defect cell.
    at: datetime
    sizes: dict[str, float]


class Record(Struct, frozen=True, array_like=True, omit_defaults=True):
    """What xltest last wrote on one row."""

    name: RowName
    stamp: int  # Its place in `Records.stamps`.
    verdict: Verdict | None  # None on a manual row, and on one that was left out and only carries an approval.
    at: datetime
    seconds: float | None = None
    actual: str = ""
    ran: bool = False  # In this run or an earlier one.
    refers: str = ""  # A hash of what the row takes from other sheets.
    evidence: Evidence | None = None
    digest: str = ""
    sql: str = ""  # A hash of the SQL, since the fingerprint does not cover a .sql file.
    approval: Approval | None = None
    rests_on: Fingerprint = {}
    saved: str = ""  # A hash of the value that it saved.
    sizes: dict[str, float] = {}  # Of a Fail: see `Judgement.sizes`.
    waiver: Waiver | None = None
    manual: Manual | None = None


class Replaced(Struct, frozen=True):
    """A tester's text that a result was written over."""

    id: str
    cell: str
    text: str
    at: datetime


class Records(Struct, frozen=True):
    stamps: tuple[Stamp, ...] = ()
    rows: tuple[Record, ...] = ()
    deleted: tuple[Record, ...] = ()  # Rows that had not passed and are gone, until every row runs again.
    replaced: tuple[Replaced, ...] = ()
    loaded: datetime | None = None  # The start of the latest run that ran a job or wrote data.

    def cells(self) -> list[str]:
        """Column A of the hidden sheet.

        Packed, it takes few cells, no spreadsheet program rewrites it, Replace All cannot turn a
        Review in it into a Pass, and zlib's checksum shows any damage.
        """
        packed = zlib.compress(json.dumps(to_builtins(self), separators=(",", ":")).encode(), 3)
        text = b2a_base64(packed, newline=False).decode()
        return [f"{_TITLE}{FORMAT}", _NOTE, *(text[start : start + _CELL] for start in range(0, len(text), _CELL))]


def read_records(sheet: Sheet, file: str) -> Records:
    cells = [row[1].text for row in sheet.rows.values() if 1 in row]
    try:
        version = int(cells[0].rpartition(" ")[2])
        if version > FORMAT:
            raise CannotRun(
                f"{file} was filled by a newer xltest (its record has format {version}, and this version reads up to "
                f"{FORMAT}). Upgrade xltest."
            )
        unpacking = zlib.decompressobj()
        text = unpacking.decompress(a2b_base64("".join(cells[2:])), UNPACKED_BYTES)
        return convert(json.loads(text if unpacking.eof else b""), Records)
    except (IndexError, ValueError, zlib.error):
        raise CannotRun(
            f"{file}: the sheet '{sheet.name}', which is usually hidden, does not hold a record that xltest can read. "
            "Use an earlier copy, or rename or delete that sheet and run every case again."
        ) from None
