"""Write a new workbook with XlsxWriter, each sheet from top to bottom, with text that stays text and fits its cell."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache
from io import BytesIO
from typing import Any

from xlsxwriter import Workbook

from xltest.model.verdicts import COLOURS, Verdict
from xltest.xlsx.markup import cut_to_cell

Style = Mapping[str, object]  # As XlsxWriter takes it.

NAVY = "#1F3864"
VERDICT_STYLES: Mapping[str, Style] = {
    verdict: {"bg_color": f"#{fill}", "font_color": f"#{text}"} for verdict, (fill, text) in COLOURS.items()
}


class NewWorkbook:
    def __init__(self, styles: Mapping[str, Style], created: datetime | None = None) -> None:
        """A cell's style is "" and then any names from `styles`, with spaces between them. Later ones win."""
        self._file = BytesIO()
        self.book = Workbook(self._file, {"in_memory": True})
        self.book.set_properties({"created": created} if created else {})
        self._styles = styles
        self._formats: dict[str, Any] = {}
        # One for each look: XlsxWriter looks for the twin of a repeated format again at every cell.
        self._look = cache(lambda properties: self.book.add_format(dict(properties)))

    def format(self, style: str) -> Any:
        """A word that starts with 0 is a number format."""
        if style not in self._formats:
            properties: dict[str, object] = {}
            for name in ("", *style.split()):
                properties |= {"num_format": name} if name[:1] == "0" else self._styles[name]
            self._formats[style] = self._look(tuple(properties.items()))
        return self._formats[style]

    def content(self) -> bytes:
        self.book.close()
        return self._file.getvalue()


class NewSheet:
    """Cells go into `row`. Rows and columns count from 0."""

    def __init__(self, workbook: NewWorkbook, name: str) -> None:
        self.workbook = workbook
        self.sheet: Any = workbook.book.add_worksheet(name)
        self.row = 0

    def lay_out(self, widths: Sequence[float], footer: str, styles: Sequence[str] = ()) -> None:
        """For A4, one page wide. `styles` are those of the columns' empty cells."""
        for column, width in enumerate(widths):
            self.sheet.set_column(column, column, width, self.workbook.format(styles[column]) if styles else None)
        self.sheet.set_paper(9)
        self.sheet.fit_to_pages(1, 0)
        self.sheet.set_footer(footer)
        self.sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})

    def down(self, height: float | None = None) -> None:
        """End the row."""
        if height:
            self.sheet.set_row(self.row, height)
        self.row += 1

    def text(self, column: int, text: str, style: str = "", last: int = 0) -> None:
        """Merged as far as the column `last`."""
        look = self.workbook.format(style)
        if last > column:
            self.sheet.merge_range(self.row, column, self.row, last, "", look)
        if not text:
            self.sheet.write_blank(self.row, column, None, look)
        elif "_x" in text and len(runs := re.split(r"(?<=_x[0-9a-fA-F]{4})(?=_x)", cut_to_cell(text))) > 1:
            # Excel reads `_x0041_` as A. XlsxWriter escapes that, but not twice where two share an underscore.
            self.sheet.write_rich_string(self.row, column, *(each for run in runs for each in (look, run)), look)
        else:
            self.sheet.write_string(self.row, column, cut_to_cell(text), look)

    def colour_if(self, cells: tuple[int, int, int, int], verdict: Verdict, rule: Mapping[str, object]) -> None:
        """Give cells a verdict's colours while a rule holds. They are the top, left, bottom and right of a range."""
        colours = self.workbook.book.add_format(VERDICT_STYLES[verdict])
        self.sheet.conditional_format(*cells, {"type": "cell", "criteria": "==", "format": colours, **rule})
