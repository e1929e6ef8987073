"""A table expression that is also a file of lines, for work that needs no fields."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Self

# Every such file starts with it, and it is no row. Without it DuckDB would drop a value's leading byte-order mark.
FIRST_LINE = b"rows\n"


class Spooled(str):
    """A `Rows.relation` with one line of `path` for each row.

    It is a `str` so that an expression that is built from it, and so may have other rows, has no `path`.
    """

    __slots__ = ("blank_is_null", "mends", "path", "reading")
    path: Path
    reading: Callable[[Path], str]  # The same expression for a file with some of these lines.
    mends: Mapping[int, str]  # By column. Where two files have the same, the same field is the same text.
    blank_is_null: bool

    def __new__(
        cls, path: Path, reading: Callable[[Path], str], mends: Mapping[int, str], *, blank_is_null: bool
    ) -> Self:
        self = super().__new__(cls, reading(path))
        self.path, self.reading, self.mends, self.blank_is_null = path, reading, mends, blank_is_null
        return self
