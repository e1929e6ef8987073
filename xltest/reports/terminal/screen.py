"""Tables and colour on a terminal, and plain text when piped."""

import os
import shutil
from collections.abc import Mapping, Sequence
from typing import TextIO

from xltest.model.verdicts import Verdict
from xltest.reports.wording import one_line, printable

_COLOURS = {
    **dict.fromkeys([Verdict.PASS, "Fixed"], "32"),
    **dict.fromkeys([Verdict.FAIL, Verdict.ERROR, "Broke"], "31"),
    **dict.fromkeys([Verdict.REVIEW, Verdict.BLOCKED, "Slowed", "Vanished"], "33"),
}
LONGEST_CELL = 400
NARROWEST_COLUMN = 16


class Screen:
    def __init__(self, stream: TextIO) -> None:
        self._colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._width = shutil.get_terminal_size().columns if stream.isatty() else None

    def paint(self, text: str, like: str = "") -> str:
        """In the colour of the verdict or change that it is, or is like."""
        code = _COLOURS.get(like or text)
        return f"\x1b[{code}m{text}\x1b[0m" if code and self._colour else text

    def totals(self, totals: Mapping[Verdict, int]) -> str:
        return ", ".join(self.paint(f"{totals[each]:,} {each}", each) for each in _TOTALS_ORDER if totals.get(each))

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]], *, painted: int | None = None) -> str:
        """Text from a cell or a database cannot steer the terminal: control characters are spelt out."""
        from tabulate import tabulate

        header = [one_line(name, LONGEST_CELL) for name in header]
        cells = [[_flat(cell) for cell in row] for row in rows]
        widths = self._widths(header, cells)
        if painted is not None:
            for row in cells:
                row[painted] = self.paint(row[painted])
        return tabulate(cells, header, disable_numparse=True, maxcolwidths=widths, preserve_whitespace=True)

    def _widths(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int | None] | None:
        """Wrap the widest columns until the table fits."""
        if self._width is None or not rows:
            return None
        natural = [max(len(name) + 2, *(len(row[index]) for row in rows)) for index, name in enumerate(header)]
        limit = max(natural)
        while limit > NARROWEST_COLUMN and sum(min(width, limit) + 2 for width in natural) > self._width:
            limit -= 1
        return [limit if width > limit else None for width in natural]


def _flat(cell: str) -> str:
    text = printable(cell.replace("\r", "").replace("\n", " ").replace("\t", " "))
    return text if len(text) <= LONGEST_CELL else text[: LONGEST_CELL - 1] + "…"


_TOTALS_ORDER = [Verdict.PASS, *(verdict for verdict in Verdict if verdict is not Verdict.PASS)]
