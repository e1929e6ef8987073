"""Estimate how tall wrapped text is. Viewers and LibreOffice do not fit a row to it, nor Excel if it is merged."""

from math import ceil

from xltest.xlsx.areas import Place
from xltest.xlsx.cells import Grid
from xltest.xlsx.patch import SheetXml
from xltest.xlsx.styles import Styles

_TALLEST = 409


def wrapped_lines(text: str, width: float, font_size: float = 11) -> int:
    """Errs on the long side. A column's width is in digits of an 11-point font."""
    fit = max((width - 1) * 11 / font_size * 0.95, 1)
    # In GBK the wide characters of Chinese and Japanese count twice, as they do on the page.
    spelt = text.encode("ascii" if text.isascii() else "gbk", "replace")
    return sum(ceil(len(line) / fit) or 1 for line in spelt.split(b"\n"))


def row_height(lines: int, font_size: float = 11, margin: float = 0) -> int:
    """In points."""
    return min(ceil(lines * font_size * 1.35 + margin), _TALLEST)


def fit_row(sheet: SheetXml, styles: Styles, grid: Grid, place: Place, style: str, text: str) -> None:
    """Make a row of the tester's tall enough for this text in this cell."""
    row, column = place

    def points(column: int, style: str, text: str) -> int:
        merge = grid.merged(column).get(row)
        width = sum(map(sheet.width, range(column, merge.right + 1))) if merge else sheet.width(column)
        lines = wrapped_lines(text, width, styles.font_size(style)) - (merge.bottom - row if merge else 0)
        return row_height(lines, styles.font_size(style)) if lines > 1 else 0

    needed, height = points(column, style, text), sheet.height(row)
    if needed <= (height or 0):
        return
    if height is None:
        # Excel would have fitted this row to all its cells, and will not once it has a height.
        for other, entry in grid.rows.get(row, {}).items():
            if other != column and styles.wraps(its := sheet.style(row, other)):
                needed = max(needed, points(other, its, entry.text))
    sheet.set_height(row, needed)
