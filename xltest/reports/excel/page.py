"""What the Summary and the Evidence sheet share: their styles, links, and printed pages."""

from collections.abc import Mapping, Sequence

from xltest.model.problems import Cell
from xltest.model.verdicts import Verdict
from xltest.reports.wording import printable, shortened
from xltest.xlsx.areas import on_sheet
from xltest.xlsx.markup import cut_to_cell
from xltest.xlsx.row_heights import row_height, wrapped_lines
from xltest.xlsx.writer import NAVY, VERDICT_STYLES, NewSheet, NewWorkbook, Style

GREY, RULE = "#6B7280", "#D9DEE5"
FONT_SIZE = 10
LINKS = 65_000  # Excel allows 65,530 on a sheet.
_PAGE_HEIGHT = 895  # Points of the Summary that A4 holds, once it is scaled to one page wide.
_PAGE_BREAKS = 1000

STYLES: Mapping[str, Style] = {
    "": {"font_name": "Calibri", "font_size": FONT_SIZE, "font_color": "#262626", "valign": "vcenter"},
    "title": {"font_size": 20, "bold": True, "font_color": NAVY},
    "banner": {"font_size": 14, "bold": True, "indent": 1},
    "heading": {"font_size": 12, "bold": True, "font_color": NAVY, "valign": "bottom"},
    "header": {"bold": True, "font_color": NAVY, "bg_color": "#F3F5F8", "bottom": 1, "bottom_color": NAVY},
    "band": {"bold": True, "font_size": 11, "bg_color": "#E4E9F1"},
    "ruled": {"bottom": 1, "bottom_color": RULE},
    "boxed": {"border": 1, "border_color": RULE},
    "signed": {"bottom": 1, "bottom_color": GREY},
    "link": {"font_color": "#0B5CAD", "underline": 1},
    "grey": {"font_color": GREY},
    "null": {"font_color": GREY, "italic": True},
    "code": {"font_name": "Consolas", "font_size": 9},
    "marked": {**VERDICT_STYLES[Verdict.FAIL], "bold": True},
    "bold": {"bold": True},
    "wrap": {"text_wrap": True},
    "top": {"valign": "top"},
    "bottom": {"valign": "bottom"},
    "indent": {"align": "left", "indent": 1},
    "centre": {"align": "center"},
    "right": {"align": "right", "indent": 1},
    # `_N` pads a number as far as an indent does text. LibreOffice prints indented numbers unevenly.
    "count": {"align": "right", "num_format": '#,##0_N;-#,##0_N;"–"_N'},
    "share": {"align": "right", "num_format": '0%_N;-0%_N;"–"_N'},
    "bar": {"font_name": "Arial", "font_size": 8, "font_color": "#6FB283"},
    **VERDICT_STYLES,
}


class Page(NewSheet):
    def __init__(self, workbook: NewWorkbook, name: str, widths: Sequence[float], footer: str) -> None:
        super().__init__(workbook, name)
        self.written: list[str | float] = []  # All but formulas, so that a later run can tell what a tester added.
        self._widths = widths
        self._links = 0
        self._breaks: list[int] = []
        self._printed = 0.0  # Points, since the last page break.
        self.lay_out(widths, f"&L&8 {_visible(footer)[:100].replace('&', '&&')}&R&8 Page &P of &N")
        self.sheet.set_margins(0.5, 0.5, 0.55, 0.7)
        self.sheet.hide_gridlines(2)
        self.sheet.set_tab_color(NAVY)

    def down(self, height: float | None = None) -> None:
        self._printed += height or 15
        super().down(height)

    def down_lines(self, lines: int, margin: float = 2) -> None:
        self.down(row_height(lines, FONT_SIZE, margin))

    def keep(self, height: float) -> None:
        """Start a new printed page unless this much more fits on an upright one."""
        if self._printed + height > _PAGE_HEIGHT and len(self._breaks) < _PAGE_BREAKS:
            self._breaks.append(self.row)
            self.sheet.set_h_pagebreaks(self._breaks)
            self._printed = 0

    def lines(self, text: str, first: int, last: int, font_size: float = FONT_SIZE) -> int:
        """How many lines the text takes when wrapped across these columns."""
        return wrapped_lines(text, sum(self._widths[first : last + 1]), font_size)

    def text(self, column: int, text: str, style: str = "", last: int = 0) -> None:
        if text := _visible(text):
            self.written.append(text)
        super().text(column, text, style, last)

    def number(self, column: int, number: float, style: str) -> None:
        self.written.append(number)
        self.sheet.write_number(self.row, column, number, self.workbook.format(style))

    def formula(self, column: int, formula: str, value: float | str, style: str) -> None:
        """With no formula, the value alone."""
        if formula:
            saved = _visible(value) if isinstance(value, str) else value
            self.sheet.write_formula(self.row, column, formula, self.workbook.format(style), saved)
        elif isinstance(value, str):
            self.text(column, value, style)
        else:
            self.number(column, value, style)

    def link(self, column: int, text: str, to: Cell | None, style: str = "") -> None:
        if to and self._links < LINKS:
            self._links += 1
            style += " link"
            self.sheet.write_url(self.row, column, f"internal:{on_sheet(to.sheet, to.ref)}", None, _visible(text[:255]))
        self.text(column, text, style)


def _visible(text: str) -> str:
    return cut_to_cell(text if text.isprintable() else printable(text.replace("\r\n", "\n")).replace("\r", "\\r"))


def brief(text: str, length: int) -> str:
    """On one line, and cut with a mark."""
    return shortened(" ".join(text[: length * 2].split()), length)
