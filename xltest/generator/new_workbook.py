"""Lay out a new workbook. The templates, the samples and `generate` all look the same because they all come here."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from io import BytesIO
from typing import Any

from msgspec import Struct

from xltest.model import limits
from xltest.model.problems import CannotRun
from xltest.model.verdicts import COLOURS, Verdict
from xltest.xlsx.package import Package
from xltest.xlsx.row_heights import row_height, wrapped_lines
from xltest.xlsx.writer import NAVY, NewSheet, NewWorkbook, Style

_LAST_ROW = 1_048_575
_STYLES: Mapping[str, Style] = {
    "": {},
    "title": {"bold": True, "font_size": 15, "font_color": NAVY},
    "note": {"font_color": "#595959"},
    "header": {"bold": True, "font_color": "#FFFFFF", "bg_color": NAVY, "valign": "vcenter", "text_wrap": True},
    "result": {"bg_color": "#375623"},
    "section": {"bold": True, "font_color": NAVY, "bg_color": "#D9E1F2"},
    "ruled": {"border": 1, "border_color": "#BFBFBF"},
    # Text format, or Excel would make a time of 2:30, a date of 1-3 and a formula of +/-10%.
    "text": {"valign": "top", "text_wrap": True, "num_format": "@"},
    "centre": {"valign": "top", "align": "center"},
    "moment": {"num_format": "yyyy-mm-dd hh:mm:ss"},
}


class NewCase(Struct, frozen=True):
    purpose: str
    procedure: str
    input: str
    expected: str
    tolerance: str = ""
    id: str = ""
    others: Mapping[str, str] = {}  # By header: Tags, Run, or a column of the team's own.

    def cells(self, others: Sequence["Heading"]) -> Sequence[str]:
        own = [self.id, self.purpose, self.procedure, self.input, self.expected, self.tolerance]
        return own + [""] * len(RESULT_HEADINGS) + [self.others.get(other.text, "") for other in others]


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
_STATUS = Heading(
    "Status", 10, "xltest fills this in. On a manual case, pick the verdict.", tuple(Verdict), "text centre"
)
RESULT_HEADINGS = (
    Heading("Actual Results", 34, "xltest fills this in, in the copy. On a manual case, type what you saw."),
    _STATUS,
    Heading("Executed At", 19, style="centre moment"),
    Heading("Duration", 10, style="centre"),
)
TAGS = Heading("Tags", 20, "Words with commas between them. xltest run --tag WORD runs only those cases.")
RUN = Heading("Run", 7, "N skips the case. Manual leaves it to a person. Blank means Y.", ("Y", "N", "Manual"))


class Draft(NewWorkbook):
    def __init__(self, created: datetime | None = None) -> None:
        super().__init__(_STYLES, created)

    def content(self) -> bytes:
        """Row heights are estimates for viewers that never fit a row. Unpinned, Excel refits them as a tester types."""
        package = Package(BytesIO(super().content()))
        for sheet in package.relations(package.main, "worksheet"):
            package.write(sheet.part, package.read(sheet.part).replace(b' customHeight="1"', b""))
        return package.save()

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
        lines = [row if isinstance(row, str) else row.cells(others) for row in rows]
        page = self.add_table(name, headings, lines + [[""] * len(headings)] * spare_rows, title=title)
        first = page.row - spare_rows - len(rows)
        page.sheet.freeze_panes(first, 1)
        if not any(isinstance(row, str) for row in rows):
            page.sheet.autofilter(first - 1, 0, first - 1 + len(rows), len(headings) - 1)
        status = headings.index(_STATUS)
        for verdict in COLOURS:  # So that a verdict typed by hand looks like one that xltest wrote.
            page.colour_if((first, status, _LAST_ROW, status), verdict, {"value": f'"{verdict}"'})

    def add_table(
        self, name: str, headings: Sequence[Heading], rows: Sequence[Sequence[str] | str], *, title: Sequence[str] = ()
    ) -> NewSheet:
        """Any other sheet: variables, stages, mock input, help."""
        page = NewSheet(self, name)
        page.lay_out([each.width for each in headings], "&L&A&RPage &P of &N", [each.style for each in headings])
        page.sheet.set_landscape()
        page.sheet.set_margins(0.4, 0.4, 0.5, 0.6)
        for number, line in enumerate(title):
            page.text(0, line, "note" if number else "title")
            page.down(16 if number else 22)
        page.row += bool(title)
        for column, heading in enumerate(headings):
            page.text(column, heading.text, "ruled header" + " result" * (heading in RESULT_HEADINGS))
            if heading.hint:
                page.sheet.data_validation(page.row + 1, column, _LAST_ROW, column, _prompt(heading))
        page.sheet.repeat_rows(page.row)
        page.down(24)
        page.sheet.freeze_panes(page.row, 0)
        for row in rows:
            _write_row(page, headings, row)
        return page


def _write_row(page: NewSheet, headings: Sequence[Heading], row: Sequence[str] | str) -> None:
    is_section = isinstance(row, str)
    texts = [row, *[""] * (len(headings) - 1)] if isinstance(row, str) else row
    for column, (heading, text) in enumerate(zip(headings, texts, strict=True)):
        if len(text) > limits.CELL_CHARACTERS:
            raise CannotRun(
                f"Row {page.row + 1} of the sheet '{page.sheet.name}' would need {len(text):,} characters in one cell, "
                f"and Excel holds {limits.CELL_CHARACTERS:,}. It begins: {text[:80]}"
            )
        page.text(column, text, "section" if is_section else f"ruled {heading.style}")
    lines = 1 if is_section else max(map(wrapped_lines, row, (each.width for each in headings)))
    page.down(row_height(lines, margin=4))


def _prompt(heading: Heading) -> dict[str, Any]:
    """A dropdown only suggests: whatever else the tester types is accepted."""
    kind = {"validate": "list", "source": list(map(str, heading.choices))} if heading.choices else {"validate": "any"}
    return kind | {"input_title": heading.text, "input_message": heading.hint, "show_error": False}
