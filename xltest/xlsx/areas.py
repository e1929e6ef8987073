"""Column letters, cell references and rectangles of cells."""

import re
from functools import cache

from msgspec import Struct

LAST_ROW = 1_048_576
LAST_COLUMN = 16_384
DIGITS = "0123456789"

Place = tuple[int, int]  # Row and column.

_AREA = re.compile(r"([A-Z]{0,3})(\d{0,7})(?::([A-Z]{0,3})(\d{0,7}))?")


@cache
def letters(column: int) -> str:
    return letters((column - 1) // 26) + chr(65 + (column - 1) % 26) if column else ""


@cache
def column_number(name: str) -> int:
    if name and not (len(name) <= 3 and name.isascii() and name.isalpha()):
        raise ValueError(f"'{name[:20]}' is not a column")
    return column_number(name[:-1]) * 26 + ord(name[-1].upper()) - 64 if name else 0


def reference(place: Place) -> str:
    return f"{letters(place[1])}{place[0]}"


def on_sheet(sheet: str, cells: str) -> str:
    return "'" + sheet.replace("'", "''") + "'!" + cells


def split_sheet(cells: str) -> tuple[str, str]:
    """The sheet that a reference names, if any, and the rest."""
    sheet, _, rest = cells.rpartition("!")
    return sheet.strip("'").replace("''", "'"), rest


class Area(Struct, frozen=True):
    top: int
    left: int
    bottom: int
    right: int

    def __str__(self) -> str:
        return f"{letters(self.left)}{self.top}:{letters(self.right)}{self.bottom}"

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right

    def meets(self, other: "Area") -> bool:
        same_rows = self.top <= other.bottom and other.top <= self.bottom
        return same_rows and self.left <= other.right and other.left <= self.right


def read_area(ref: str) -> Area | None:
    """B2, $B$2:$D$9, B:D or 2:9. A name or a formula is None."""
    if not ref or not (match := _AREA.fullmatch(ref.replace("$", "").upper())):
        return None
    left, top, right, bottom = match.groups()
    if right is None:
        if not (left and top):
            return None
        right, bottom = left, top
    return Area(int(top or 1), column_number(left) or 1, int(bottom or LAST_ROW), column_number(right) or LAST_COLUMN)
