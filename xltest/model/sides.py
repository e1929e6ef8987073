"""The places that rows can come from."""

from msgspec import Struct

LOCAL = "local"


class Query(Struct, frozen=True):
    """One statement, mended and with reusable queries spliced in. Variables are still `${name}`."""

    sql: str
    connection: str


class TableName(Struct, frozen=True):
    name: str  # As typed: orders, dbo.orders, [Order Lines].
    connection: str


class FileName(Struct, frozen=True):
    pattern: str


class SheetName(Struct, frozen=True):
    name: str


class TypedTable(Struct, frozen=True):
    """A table typed into a cell with `|`."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


Source = Query | TableName | FileName | SheetName | TypedTable


class Options(Struct, frozen=True):
    """The `Options:` line."""

    ignore_case: bool = False
    trim: bool = False
    empty_is_null: bool = False
    rollback: bool = False
    date_format: str = ""  # As typed: DD/MM/YYYY.
    decimal: str = ""  # "," or ".", where the values cannot settle it.
    encoding: str = ""
    delimiter: str = ""
    skip_header: int | None = None  # Lines above the column names, or above the data with `columns`.
    skip_trailer: int = 0
    skip_empty_rows: bool = False  # A line of only empty fields is no record.
    widths: tuple[int, ...] = ()
    columns: tuple[str, ...] = ()  # Names for a file that has none.
    record: str = ""  # The XML element or JSON key that holds the rows, or an xlsx file's sheet.
