"""Make a row tall enough for its result to be read. Viewers and LibreOffice do not do that by themselves."""

from math import ceil

from xltest.xlsx.areas import Place
from xltest.xlsx.cells import Grid
from xltest.xlsx.patch import SheetXml
from xltest.xlsx.styles import Styles

_TALLEST = 409


def fit_row(sheet: SheetXml, styles: Styles, grid: Grid, place: Place, style: str, text: str) -> None:
    row, column = place
    needed = _points(sheet, grid, place, styles.font_size(style), text)
    height = sheet.height(row)
    if needed <= (height or 0):
        return
    if height is None:
        # Excel would have fitted this row to all its cells, and will not once it has a height.
        for other, entry in grid.rows.get(row, {}).items():
            if other != column and styles.wraps(its := sheet.style(row, other)):
                needed = max(needed, _points(sheet, grid, (row, other), styles.font_size(its), entry.text))
    sheet.set_height(row, needed)


def _points(sheet: SheetXml, grid: Grid, place: Place, size: float, text: str) -> int:
    """About what wrapped text needs, or 0 for one line. A column's width is in digits of an 11-point font."""
    row, column = place
    merge = grid.merged(column).get(row)
    width = sum(map(sheet.width, range(column, merge.right + 1))) if merge else sheet.width(column)
    fit = max((width - 1) * 11 / size * 0.95, 1)
    # In GBK the wide characters of Chinese and Japanese count twice, as they do on the page.
    spelt = text.encode("ascii" if text.isascii() else "gbk", "replace")
    lines = sum(ceil(len(line) / fit) or 1 for line in spelt.split(b"\n"))
    lines -= merge.bottom - row if merge else 0
    return min(ceil(lines * size * 1.35), _TALLEST) if lines > 1 else 0
