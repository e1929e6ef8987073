"""Write a sheet from top to bottom, with text that stays text and fits its cell."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from io import BytesIO
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from xltest.model.problems import Cell
from xltest.model.verdicts import COLOURS, Verdict
from xltest.reports.excel.texts import as_xml, fitted, lines_in

INK, GREY, NAVY, RULE, TINT = "#262626", "#6B7280", "#1F3864", "#D9DEE5", "#F3F5F8"
LINE_HEIGHT = 13.5
_PAGE_HEIGHT = 895  # Points of the Summary that A4 holds, once it is scaled to one page wide.
_PAGE_BREAKS = 1000
_CHART_ROWS = 30  # XlsxWriter needs the heights of the rows under a chart to place it.
LINKS = 65_000  # Excel allows 65,530 on a sheet.

_BASE = {"font_name": "Calibri", "font_size": 10, "font_color": INK, "valign": "vcenter"}
# A style is any of these names, with spaces between them. Later ones win.
_STYLES: Mapping[str, Mapping[str, object]] = {
    "title": {"font_size": 20, "bold": True, "font_color": NAVY},
    "banner": {"font_size": 14, "bold": True, "indent": 1},
    "heading": {"font_size": 12, "bold": True, "font_color": NAVY, "valign": "bottom"},
    "header": {"bold": True, "font_color": NAVY, "bg_color": TINT, "bottom": 1, "bottom_color": NAVY},
    "band": {"bold": True, "font_size": 11, "bg_color": "#E4E9F1"},
    "ruled": {"bottom": 1, "bottom_color": RULE},
    "boxed": {"border": 1, "border_color": RULE},
    "signed": {"bottom": 1, "bottom_color": GREY},
    "link": {"font_color": "#0B5CAD", "underline": 1},
    "grey": {"font_color": GREY},
    "null": {"font_color": GREY, "italic": True},
    "code": {"font_name": "Consolas", "font_size": 9},
    "marked": {"bg_color": f"#{COLOURS[Verdict.FAIL][0]}", "font_color": f"#{COLOURS[Verdict.FAIL][1]}", "bold": True},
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
    **{verdict: {"bg_color": f"#{fill}", "font_color": f"#{ink}"} for verdict, (fill, ink) in COLOURS.items()},
}


class Styles(dict[str, int]):
    """The donor's index of each style, which is made when first used. A word that starts with 0 is a number format."""

    def __init__(self, workbook: Workbook) -> None:
        self._workbook = workbook

    def __missing__(self, style: str) -> int:
        properties: dict[str, object] = dict(_BASE)
        for name in style.split():
            properties |= {"num_format": f"{name}_N"} if name[0] == "0" else _STYLES[name]
        self[style] = self._workbook.add_format(properties)._get_xf_index()  # It has no public name.
        return self[style]

    def highlight(self, verdict: Verdict) -> Format:
        """A verdict's colours alone, for a conditional format."""
        return self._workbook.add_format(dict(_STYLES[verdict]))


def reference(sheet: str, cells: str) -> str:
    return "'" + sheet.replace("'", "''") + "'!" + cells


class Page:
    """XlsxWriter makes the frame: widths, chart, colour rules and print set-up. It is too slow for many cells."""

    def __init__(self, sheet: Worksheet, styles: Styles) -> None:
        self.sheet: Any = sheet
        self.styles = styles
        self.row = 0
        self.written: list[str | float] = []  # All but formulas, so that a later run can tell what a tester added.
        self._widths: Sequence[float] = ()
        self._cells: dict[int, str] = {}  # Of this row: the XML that follows each one's reference.
        self._rows = BytesIO()
        self._letters = ["A"]
        self._merges: list[str] = []
        self._links: list[str] = []
        self._breaks: list[int] = []
        self._printed = 0.0  # Points, since the last page break.

    def lay_out(self, widths: Sequence[float], footer: str) -> None:
        self._widths = widths
        for column, width in enumerate(widths):
            self.sheet.set_column(column, column, width)
        self.sheet.hide_gridlines(2)
        self.sheet.set_paper(9)
        self.sheet.fit_to_pages(1, 0)
        self.sheet.set_margins(0.5, 0.5, 0.55, 0.7)
        self.sheet.set_footer(f"&L&8 {fitted(footer)[:100].replace('&', '&&')}&R&8 Page &P of &N")
        self.sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})

    def down(self, height: float | None = None) -> None:
        """End the row."""
        cells, letters, number = self._cells, self._letters, self.row + 1
        if cells and (last := max(cells)) >= len(letters):
            letters += map(xl_col_to_name, range(len(letters), last + 1))
        if height and self.row < _CHART_ROWS:
            self.sheet.set_row(self.row, height)
        tall = f' ht="{height:g}" customHeight="1"' if height else ""
        xml = "".join([f'<c r="{letters[column]}{number}" s="{cells[column]}' for column in sorted(cells)])
        self._rows.write(f'<row r="{number}"{tall}>{xml}</row>'.encode())
        cells.clear()
        self._printed += height or 15
        self.row += 1

    def keep(self, height: float) -> None:
        """Start a new printed page unless this much more fits on an upright one."""
        if self._printed + height > _PAGE_HEIGHT and len(self._breaks) < _PAGE_BREAKS:
            self._breaks.append(self.row)
            self.sheet.set_h_pagebreaks(self._breaks)
            self._printed = 0

    def lines(self, text: str, first: int, last: int) -> int:
        """How many lines the text takes when wrapped across these columns."""
        return lines_in(text, int(sum(self._widths[first : last + 1]) * 1.12))

    def text(self, column: int, text: str, style: str = "", last: int = 0) -> None:
        if last > column:
            self.merge(column, last, style)
        if text:
            self.written.append(fitted(text))
        value = f' t="inlineStr"><is><t xml:space="preserve">{as_xml(text)}</t></is></c>' if text else "/>"
        self._cells[column] = f'{self.styles[style]}"{value}'

    def number(self, column: int, number: float, style: str) -> None:
        self.written.append(number)
        self._cells[column] = f'{self.styles[style]}"><v>{number!r}</v></c>'

    def formula(self, column: int, formula: str, value: float | str, style: str) -> None:
        """With no formula, the value alone."""
        if formula:
            kind, saved = (' t="str"', as_xml(value)) if isinstance(value, str) else ("", repr(value))
            self._cells[column] = f'{self.styles[style]}"{kind}><f>{escape(formula[1:], False)}</f><v>{saved}</v></c>'
        elif isinstance(value, str):
            self.text(column, value, style)
        else:
            self.number(column, value, style)

    def link(self, column: int, text: str, to: Cell | None, style: str = "") -> None:
        if to and len(self._links) < LINKS:
            style += " link"
            location = escape(reference(to.sheet, to.ref))
            self._links.append(f'<hyperlink ref="{self._ref(column)}" location="{location}"/>')
        self.text(column, text, style)

    def merge(self, first: int, last: int, style: str) -> None:
        self._merges.append(f'<mergeCell ref="{self._ref(first)}:{self._ref(last)}"/>')
        # Only a border needs the cells behind the first, and each one costs time.
        if "ruled" in style or "header" in style or "signed" in style:
            for column in range(first, last + 1):
                self.text(column, "", style)

    def _ref(self, column: int) -> str:
        return f"{xl_col_to_name(column)}{self.row + 1}"

    def within(self, frame: bytes) -> bytes:
        """The sheet that XlsxWriter wrote, with these rows, merges and links where the schema wants them."""
        head, tail = re.split(rb"<sheetData/>|<sheetData>.*</sheetData>", frame)
        extent = f'<dimension ref="A1:{self._letters[-1]}{self.row}"/>'
        head = re.sub(rb"<dimension [^>]*>", extent.encode(), head)
        rules, *printing = re.split(rb"(<printOptions|<pageMargins)", tail, maxsplit=1)
        merges, links = (
            f"<{name}>{''.join(items)}</{name}>".encode() if items else b""
            for name, items in (("mergeCells", self._merges), ("hyperlinks", self._links))
        )
        return b"".join([head, b"<sheetData>", self._rows.getvalue(), b"</sheetData>", merges, rules, links, *printing])
