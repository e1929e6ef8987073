"""The `Options:` line."""

from msgspec import Struct


class Options(Struct, frozen=True):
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
