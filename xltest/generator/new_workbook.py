"""Lay out a new workbook. The templates, the samples and `generate` all look the same because they all come here."""

import io
from collections.abc import Mapping, Sequence
from datetime import datetime
from math import ceil
from typing import Any
from zipfile import ZipFile

from msgspec import Struct

from xltest.model import limits
from xltest.model.problems import CannotRun
from xltest.model.verdicts import COLOURS, Verdict

_NAVY = "#1F3864"
_LAST_ROW = 1_048_575
_LINE_POINTS = 15
_TALLEST_ROW = 409
_CELL = {"valign": "top", "text_wrap": True, "num_format": "@"}
_RULED = {"border": 1, "border_color": "#BFBFBF"}
_HEADER = _RULED | {"bold": True, "font_color": "#FFFFFF", "valign": "vcenter", "text_wrap": True}
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 15, "font_color": _NAVY},
    "note": {"font_color": "#595959"},
    "header": _HEADER | {"bg_color": _NAVY},
    "result header": _HEADER | {"bg_color": "#375623"},
    "section": {"bold": True, "font_color": _NAVY, "bg_color": "#D9E1F2"},
    # Text format, or Excel would make a time of 2:30, a date of 1-3 and a formula of +/-10%.
    "text": _CELL,
    "verdict": _CELL | {"align": "center"},
    "moment": {"valign": "top", "align": "center", "num_format": "yyyy-mm-dd hh:mm:ss"},
    "number": {"valign": "top", "align": "center"},
}


class NewCase(Struct, frozen=True):
    purpose: str
    procedure: str
    input: str
    expected: str
    tolerance: str = ""
    id: str = ""
    others: Mapping[str, str] = {}  # By header: Tags, Run, or a column of the team's own.


class Heading(Struct, frozen=True):
    """A column: its header, and the help that it offers while a tester types."""

    text: str
    width: int
    hint: str = ""  # Excel shows at most 255 characters.
    choices: tuple[str, ...] = ()
    style: str = "text"


CASE_HEADINGS = (
    Heading("Test Case ID", 15, "Any name that no other case has, such as T001. Leave it blank on a further step."),
    Heading("Test Case Purpose", 27, "What this case proves, in your own words."),
    Heading("Test Procedure", 30, "The steps, for the people who read the results."),
    Heading(
        "Input",
        44,
        "What to run, one label to a line (Alt+Enter):\nSQL: select count(*) from orders\nTable: orders\n"
        "File: orders.csv\nSource: … and Target: …\nRun: a job in xltest.toml\nLeave it blank on a manual case.",
    ),
    Heading(
        "Expected Result",
        28,
        "What must hold, one condition to a line. Pick one or type your own:\n107\n3 rows\nid is unique\n"
        "price >= 0\nunder 5 min\nThe Help sheet has every phrase.",
        ("Match", "Counts match", "Columns match", "No rows", "No duplicates", "No nulls", "not empty", "Succeeds"),
    ),
    Heading(
        "Tolerance",
        11,
        "Blank means exact. Otherwise:\n0.01\n+/-10%\n5 s\namount: 0.01; tax: 1%\n5 rows",
        ("0.01", "1%", "10%", "5 s", "1 day", "5 rows"),
    ),
)
RESULT_HEADINGS = (
    Heading("Actual Results", 34, "xltest fills this in, in the copy. On a manual case, type what you saw."),
    Heading("Status", 10, "xltest fills this in. On a manual case, pick the verdict.", tuple(Verdict), "verdict"),
    Heading("Executed At", 19, style="moment"),
    Heading("Duration", 10, style="number"),
)
TAGS = Heading("Tags", 20, "Words with commas between them. xltest run --tag WORD runs only those cases.")
RUN = Heading("Run", 7, "N skips the case. Manual leaves it to a person. Blank means Y.", ("Y", "N", "Manual"))


class Draft:
    def __init__(self, created: datetime | None = None) -> None:
        import xlsxwriter

        self._bytes = io.BytesIO()
        self._book = xlsxwriter.Workbook(self._bytes, {"in_memory": True})
        self._book.set_properties({"created": created} if created else {})
        self._plain = {name: self._book.add_format(style) for name, style in _STYLES.items()}
        self._ruled = {name: self._book.add_format(style | _RULED) for name, style in _STYLES.items()}

    def add_cases(
        self,
        name: str,
        rows: Sequence[NewCase | str],
        *,
        title: Sequence[str] = (),
        others: Sequence[Heading] = (),
        spare_rows: int = 0,
    ) -> None:
        """A case sheet. A row that is only text is a section heading."""
        headings = (*CASE_HEADINGS, *RESULT_HEADINGS, *others)
        blank = [""] * len(RESULT_HEADINGS)
        lines: list[Sequence[str] | str] = [
            row
            if isinstance(row, str)
            else [
                *(row.id, row.purpose, row.procedure, row.input, row.expected, row.tolerance),
                *blank,
                *(row.others.get(other.text, "") for other in others),
            ]
            for row in rows
        ]
        sheet, top = self._add(name, headings, lines + [[""] * len(headings)] * spare_rows, title)
        sheet.freeze_panes(top + 1, 1)
        if not any(isinstance(row, str) for row in rows):
            sheet.autofilter(top, 0, top + len(rows), len(headings) - 1)
        for column, heading in enumerate(headings):
            if heading.style == "verdict":
                self._colour_verdicts(sheet, top + 1, column)

    def add_table(
        self, name: str, headings: Sequence[Heading], rows: Sequence[Sequence[str] | str], *, title: Sequence[str] = ()
    ) -> None:
        """Any other sheet: variables, stages, mock input, help."""
        sheet, top = self._add(name, headings, rows, title)
        sheet.freeze_panes(top + 1, 0)

    def content(self) -> bytes:
        """Row heights are estimates for viewers that never fit a row. Unpinned, Excel refits them as a tester types."""
        self._book.close()
        unpinned = io.BytesIO()
        with ZipFile(self._bytes) as pinned, ZipFile(unpinned, "w") as package:
            for part in pinned.infolist():
                content = pinned.read(part)
                is_sheet = part.filename.startswith("xl/worksheets/")
                package.writestr(part, content.replace(b' customHeight="1"', b"") if is_sheet else content)
        return unpinned.getvalue()

    def _add(
        self, name: str, headings: Sequence[Heading], rows: Sequence[Sequence[str] | str], title: Sequence[str]
    ) -> tuple[Any, int]:
        sheet = self._book.add_worksheet(name)
        for number, line in enumerate(title):
            sheet.write_string(number, 0, line, self._plain["note" if number else "title"])
            sheet.set_row(number, _LINE_POINTS + 1 if number else 22)
        top = len(title) + 1 if title else 0
        sheet.set_row(top, 24)
        for column, heading in enumerate(headings):
            sheet.set_column(column, column, heading.width, self._plain[heading.style])
            style = "result header" if heading in RESULT_HEADINGS else "header"
            sheet.write_string(top, column, heading.text, self._plain[style])
            if heading.hint:
                sheet.data_validation(top + 1, column, _LAST_ROW, column, _prompt(heading))
        for number, row in enumerate(rows, top + 1):
            self._write_row(sheet, number, headings, row)
            lines = 1 if isinstance(row, str) else max(map(_lines, row, headings))
            sheet.set_row(number, min(lines * _LINE_POINTS + 4, _TALLEST_ROW))
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        sheet.set_landscape()
        sheet.set_paper(9)
        sheet.set_margins(0.4, 0.4, 0.5, 0.6)
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(top)
        sheet.set_footer("&L&A&RPage &P of &N")
        return sheet, top

    def _write_row(self, sheet: Any, number: int, headings: Sequence[Heading], row: Sequence[str] | str) -> None:
        texts = [row, *[""] * (len(headings) - 1)] if isinstance(row, str) else row
        for column, (heading, text) in enumerate(zip(headings, texts, strict=True)):
            style = self._plain["section"] if isinstance(row, str) else self._ruled[heading.style]
            if len(text) > limits.CELL_CHARACTERS:
                raise CannotRun(
                    f"Row {number + 1} of the sheet '{sheet.name}' would need {len(text):,} characters in one cell, "
                    f"and Excel holds {limits.CELL_CHARACTERS:,}. It begins: {text[:80]}"
                )
            if text:
                sheet.write_string(number, column, text, style)
            else:
                sheet.write_blank(number, column, None, style)

    def _colour_verdicts(self, sheet: Any, first_row: int, column: int) -> None:
        """So that a verdict typed by hand looks like one that xltest wrote."""
        for verdict, (fill, ink) in COLOURS.items():
            style = self._book.add_format({"bg_color": f"#{fill}", "font_color": f"#{ink}"})
            rule = {"type": "cell", "criteria": "==", "value": f'"{verdict}"', "format": style}
            sheet.conditional_format(first_row, column, _LAST_ROW, column, rule)


def _lines(text: str, heading: Heading) -> int:
    return sum(ceil(len(line) / (heading.width + 1)) or 1 for line in text.split("\n"))


def _prompt(heading: Heading) -> dict[str, Any]:
    """A dropdown only suggests: whatever else the tester types is accepted."""
    kind = {"validate": "list", "source": list(map(str, heading.choices))} if heading.choices else {"validate": "any"}
    return kind | {"input_title": heading.text, "input_message": heading.hint, "show_error": False}
