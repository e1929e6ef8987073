"""Rows from a database or a file, in the one form that checks take.

Every value travels as text or None, so that no driver or engine rounds it on the way.
Its column's `Kind` says how to read the text.
"""

from collections.abc import Callable, Mapping
from enum import StrEnum
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

Row = tuple[str | None, ...]
NULL_WORDS = (r"\N", *(form.format(word) for form in ("{}", "({})", "<{}>", "[{}]") for word in ("NULL", "null")))


class Kind(StrEnum):
    """A value that does not have its kind's form, such as `0000-00-00` or `infinity`, equals only the same text."""

    INTEGER = "i"  # -12, of any length.
    DECIMAL = "n"  # -12.50, of any length and with no exponent; or NaN, Infinity, -Infinity.
    FLOAT = "f"  # The shortest decimal that gives it back, perhaps with an exponent; or nan, inf, Infinity.
    BOOLEAN = "b"  # t, f, true or false.
    DATE = "d"  # 2026-03-01.
    TIMESTAMP = "s"  # 2026-03-01 10:00:00, with up to nine decimals, in the zone of its `Table`.
    INSTANT = "z"  # The same with an offset: +02 or +05:30.
    TIME = "c"  # 10:00:00, with up to nine decimals. The hours may pass 24 or be negative.
    TEXT = "t"  # Without the padding of CHAR(n). Any type that is not listed here is text.
    UUID = "u"
    JSON = "j"
    BINARY = "x"  # \x and lower-case hex.
    MIXED = "m"  # Typed by value, as in SQLite or a sheet: each text starts with its own kind's letter.


NUMBERS = frozenset({Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT})
MOMENTS = frozenset({Kind.DATE, Kind.TIMESTAMP, Kind.INSTANT})


class Column(Struct, frozen=True):
    name: str
    kind: Kind = Kind.TEXT
    declared: str = ""  # The database's own words, where known: VARCHAR(20).
    length: int | None = None
    precision: int | None = None
    scale: int | None = None
    nullable: bool = True
    choices: tuple[str, ...] = ()  # An ENUM's labels.
    timezone: str = ""  # Where the server shows it in another zone than that of its `Table`.

    def untag(self, text: str) -> tuple[Kind, str]:
        """One value's own kind, and its text."""
        return (Kind(text[0]), text[1:]) if self.kind is Kind.MIXED else (self.kind, text)


class Doubt(StrEnum):
    """A second way to read a file, which matters to some checks and not to others."""

    NAMES = "names"  # What gave the columns their names may be something else. To name one of them settles it.
    WORDS = "words"  # The same, where the first line is plain words and there are records below it.
    EMPTY_RECORD = "empty record"  # A line that was taken for an empty row may be a record of NULLs.
    EMPTY_END = "empty end"  # The same below the last record, where Excel leaves such lines.


def null_word_in(column: str) -> str:
    return rf"{column} holds \N or the word NULL, as some exports write a NULL. Export NULL as an empty field."


class InMemory(Struct, frozen=True):
    """`head` has every row."""


class Counted(Struct, frozen=True):
    """The rows after `head` were counted and not kept."""


class OnDisk(Struct, frozen=True):
    sql: str  # A subquery for the workspace's DuckDB with every row, as VARCHAR columns c0, c1 and so on.


class RowFile(OnDisk, frozen=True):
    """On disk as one file with a line for each row, which allows work that needs no fields."""

    path: Path
    sql_for: Callable[[Path], str]  # `sql` for a file with some of these lines.
    conversions: Mapping[int, str]  # By column. Where two files have the same, the same field is the same text.
    blank_is_null: bool


class Filtered(Struct, frozen=True):
    """The server held back the rows that certainly pass the check in hand."""

    rest: "Table"


class Table(Struct, frozen=True):
    """A result: always its columns, its exact count and its first rows. `storage` says what became of the others."""

    columns: tuple[Column, ...]
    count: int
    head: tuple[Row, ...]  # The first EVIDENCE_ROWS.
    storage: InMemory | Counted | OnDisk | Filtered = InMemory()
    timezone: str = "UTC"
    from_file: bool = False  # An empty field is None here, and equals both NULL and ''.
    delimiter: str = ""  # A text file's, as a hint to its decimal mark.
    doubts: tuple[tuple[Doubt, str], ...] = ()  # Each with what to tell the tester.

    def __post_init__(self) -> None:
        # A check that took the first rows for all of them could pass wrongly.
        if self.in_memory and len(self.head) != self.count:
            raise ValueError(f"Only {len(self.head)} of {self.count} rows are in memory.")

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def in_memory(self) -> bool:
        return isinstance(self.storage, InMemory)

    @property
    def on_disk(self) -> bool:
        return isinstance(self.storage, OnDisk)

    @property
    def is_whole(self) -> bool:
        return isinstance(self.storage, InMemory | OnDisk)

    @property
    def rest(self) -> "Table":
        """The rows that are left to check: all of them, unless the server filtered them."""
        return self.storage.rest if isinstance(self.storage, Filtered) else self

    def untagged(self, row: Row) -> Row:
        """One of its rows as a tester sees it."""
        return tuple(text and column.untag(text)[1] for column, text in zip(self.columns, row, strict=True))

    def counted(self, count: int) -> "Table":
        """These as the first of `count` rows."""
        return self if count == self.count else replace(self, count=count, storage=Counted())


class ForeignKey(Struct, frozen=True):
    columns: tuple[str, ...]
    table: str
    others: tuple[str, ...]
    schema: str = ""  # Of `table`, if that is in another schema.


class TableSchema(Struct, frozen=True):
    name: str
    columns: tuple[Column, ...]
    primary_key: tuple[str, ...] = ()
    unique: tuple[tuple[str, ...], ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()


def plain_name(column: str) -> str:
    """Column names are the same whatever their case, spaces and underscores."""
    return "".join(column.casefold().replace("_", " ").split())
