"""The Evidence sheet: what each row ran and what came back, and the testers' text that results replaced."""

import re
from collections.abc import Iterator, Sequence

from xltest.history.records import Evidence, Record, Replaced, StoredTable
from xltest.model.problems import Cell
from xltest.model.sheets import EVIDENCE_SHEET, SUMMARY_SHEET, Field
from xltest.model.verdicts import Verdict
from xltest.reports.excel.page import FONT_SIZE, LINKS, Page, brief
from xltest.reports.excel.shown_rows import ShownRow
from xltest.values.numbers import show_count
from xltest.xlsx.writer import NewWorkbook

ROWS = 1_048_576
_COLUMNS = 16_383  # Excel's, less the one for labels.
_LAST = 7  # The last column that text spans.
_WIDTH = 18.0  # Enough for any number, which would otherwise show as ####.
_LINES_IN_A_ROW = 30  # A row is at most 409 points high.
_PLAIN_NUMBER = re.compile(r"(?!-0(?:\.0*)?\Z)-?(0|[1-9][0-9]*)(?:\.([0-9]+))?")
_LEGEND = (
    'Marked cells are the ones at fault. A grey NULL is no value. Text is "in quotes" if it is empty, has spaces at '
    "an end or could be misread, and there \\n, \\t and \\x00 stand for characters that cannot be seen."
)


class EvidenceSheet(Page):
    def __init__(self, workbook: NewWorkbook, items: Sequence[ShownRow]) -> None:
        self._blocks = [
            (each, each.record, each.record.evidence) for each in items if each.record and each.record.evidence
        ]
        self._tables = [table for _, _, evidence in self._blocks for table in evidence.tables]
        widths = _widths(self._tables)
        super().__init__(workbook, EVIDENCE_SHEET, [16, *widths], EVIDENCE_SHEET)
        self.sheet.set_landscape()
        if len(widths) > 14:
            self.sheet.fit_to_pages(-(-len(widths) // 12), 0)

    def write(self, replaced: Sequence[Replaced]) -> dict[str, Cell]:
        """Gives the place of each row's evidence."""
        blocks, tables = self._blocks, self._tables
        self.text(0, "Evidence", "title")
        self.link(_LAST, "Summary", Cell(SUMMARY_SHEET, "A1"), "right")
        self.down(34)
        self.text(0, _LEGEND, "grey wrap top", _LAST)
        self.down_lines(2, 6)
        room = ROWS - min(len(replaced), ROWS // 2) - 10
        links: dict[str, Cell] = {}
        needed = sum(len(table.rows) + 3 for table in tables) + 12 * len(blocks)
        # When all cannot fit, every case gets fewer rows rather than the last ones none.
        most = None if needed < room else max((room - 12 * len(blocks)) // max(len(tables), 1) - 3, 1)
        for done, (item, record, evidence) in enumerate(blocks):
            if self.row + _height(item, record, evidence, most) > room:
                more = show_count(len(blocks) - done, "more case")
                self.text(0, f"The sheet is full: there is no room for {more}.", "bold")
                self.down()
                break
            if len(links) < LINKS:
                links[item.row.id] = Cell(EVIDENCE_SHEET, f"A{self.row + 1}")
            self._block(item, record, evidence, most)
        if replaced:
            self._replaced(replaced[: ROWS - self.row - 2])
        return links

    def _block(self, item: ShownRow, record: Record, evidence: Evidence, most: int | None) -> None:
        self.link(0, item.row.id, item.at, "band")
        self.text(1, record.verdict or "", f"band centre {record.verdict or ''}")
        self.text(2, brief(item.purpose, 110), "band indent", _LAST)
        self.down(21)
        if not item.result or item.result.verdict is Verdict.MANUAL:
            self._labelled("Earlier run", f"This is from {record.at:%Y-%m-%d %H:%M}. The case did not run this time.")
        else:
            self._labelled("Expected", item.row.text(Field.EXPECTED))
        self._labelled("Actual", record.actual)
        for statement in evidence.statements:
            self._labelled("SQL as run", statement, "code")
        self._labelled("Job output", evidence.output.rstrip(), "code")
        for table in evidence.tables:
            self._table(table, most)
        self.down()

    def _labelled(self, label: str, text: str, style: str = "") -> None:
        # Every letter of the font for code is as wide as a digit of a larger one.
        for part, lines in self._parts(text, 12 if style == "code" else FONT_SIZE):
            self.text(0, label, "grey top")
            self._prose(1, part, lines, style)
            label = ""

    def _prose(self, column: int, text: str, lines: int, style: str = "") -> None:
        """End the row with text that takes so many lines."""
        if lines == 1:
            self.text(column, text, f"{style} top")
            self.down()
        else:
            self.text(column, text, f"{style} top wrap", _LAST)
            self.down_lines(lines)

    def _parts(self, text: str, font_size: float) -> Iterator[tuple[str, int]]:
        """Long text goes over several rows, so that all of it can be seen. Gives each part and its height in lines."""
        part: list[str] = []
        height = 0
        for whole in text.split("\n") if text else ():
            for start in range(0, len(whole) or 1, 2500):
                line = whole[start : start + 2500]
                lines = self.lines(line, 1, _LAST, font_size)
                if part and (start or height + lines > _LINES_IN_A_ROW):
                    yield "\n".join(part), height
                    part, height = [], 0
                part.append(line)
                height += lines
        if part:
            yield "\n".join(part), height

    def _table(self, table: StoredTable, most: int | None) -> None:
        rows = table.rows[:most]
        extent = f"first {len(rows):,} of {table.total:,} rows" if table.total > len(rows) else show_count(table.total)
        if len(table.header) > _COLUMNS:
            extent += f", first {_COLUMNS:,} columns"
        self.text(1, f"{table.title} ({extent})", "bold bottom")
        self.down(21)
        numeric, marked, blank = set(table.numeric), set(table.marked), set(table.blank)
        for at, name in enumerate(table.header[:_COLUMNS]):
            self.text(at + 1, name, "header right" if at in numeric else "header indent")
        self.down()
        for number, row in enumerate(rows):
            for at, value in enumerate(row[:_COLUMNS]):
                style = "boxed marked" if (number, at) in marked else "boxed"
                aligned = f"{style} right" if at in numeric else f"{style} indent"
                if (number, at) in blank:
                    self.text(at + 1, "", style)
                elif value is None:
                    self.text(at + 1, "NULL", f"{aligned} null")
                elif at in numeric and (digits := _number_format(value)):
                    self.number(at + 1, float(value), f"{style} {digits}_N")
                else:
                    self.text(at + 1, _shown(value), aligned)
            self.down()

    def _replaced(self, replaced: Sequence[Replaced]) -> None:
        self.text(0, "Text that results replaced", "heading")
        self.down(26)
        for column, title in enumerate(("Case", "Cell at the time", "Replaced on")):
            self.text(column, title, "header")
        self.text(3, "Text", "header", _LAST)
        self.down(18)
        for each in replaced:
            for column, text in enumerate((each.id, each.cell, f"{each.at:%Y-%m-%d %H:%M}")):
                self.text(column, text, "top")
            self._prose(3, each.text, self.lines(each.text, 3, _LAST))


def _widths(tables: Sequence[StoredTable]) -> list[float]:
    """Tables share the columns, so each is as wide as most values in it need."""
    widths = [_WIDTH] * _LAST
    for table in tables[:200]:
        for at, texts in enumerate(zip(table.header[:_COLUMNS], *table.rows[:20], strict=False)):
            if at == len(widths):
                widths.append(_WIDTH)
            widths[at] = max(widths[at], min(max(len(text or "") for text in texts) + 4, 36))
    return widths


def _height(item: ShownRow, record: Record, evidence: Evidence, most: int | None) -> int:
    """At least as many rows as the block takes."""
    texts = (item.row.text(Field.EXPECTED), record.actual, evidence.output, *evidence.statements)
    prose = sum(1 + (text.count("\n") + len(text) // 50) // 10 for text in texts)
    return 3 + prose + sum(len(table.rows[:most]) + 3 for table in evidence.tables)


def _shown(value: str) -> str:
    """A value from the data. If the eye could misread it, it goes in quotes, with what is invisible spelt out."""
    if value and value.isprintable() and value[0] not in ' "' and value[-1] != " " and value.upper() != "NULL":
        return value
    spelt = (each if each.isprintable() and each != "\\" else ascii(each)[1:-1] for each in value)
    return '"' + "".join(spelt).replace('"', '\\"') + '"'


def _number_format(value: str) -> str | None:
    """The format in which Excel shows this number just as it is written, or None if it cannot hold it."""
    if not (parts := _PLAIN_NUMBER.fullmatch(value)):
        return None
    whole, decimals = parts[1], parts[2] or ""
    if len(whole.lstrip("0")) + len(decimals) > 15:
        return None
    return "0." + "0" * len(decimals) if decimals else "0"
