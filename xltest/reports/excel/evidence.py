"""The Evidence sheet: what each row ran and what came back, and the testers' text that results replaced."""

from collections.abc import Iterator, Sequence

from xltest.model.problems import Cell
from xltest.model.records import Evidence, Record, Records, Replaced, Table
from xltest.model.sheets import EVIDENCE_SHEET, SUMMARY_SHEET, Field
from xltest.model.verdicts import Verdict
from xltest.reports.excel.items import Item
from xltest.reports.excel.page import LINE_HEIGHT, LINKS, NAVY, Page
from xltest.reports.excel.texts import NULL, brief, number_format, shown
from xltest.values.numbers import show_count

ROWS = 1_048_576
_COLUMNS = 16_383  # Excel's, less the one for labels.
_LAST = 7  # The last column that text spans.
_WIDTH = 18.0  # Enough for any number, which would otherwise show as ####.
_LINES_IN_A_ROW = 30  # A row is at most 409 points high.
_LEGEND = (
    'Marked cells are the ones at fault. A grey NULL is no value. Text is "in quotes" if it is empty, has spaces at '
    "an end or could be misread, and there \\n, \\t and \\x00 stand for characters that cannot be seen."
)


def write_evidence(page: Page, items: Sequence[Item], records: Records) -> dict[str, Cell]:
    """Gives the place of each row's evidence."""
    blocks = [(item, item.record, item.record.evidence) for item in items if item.record and item.record.evidence]
    tables = [table for _, _, evidence in blocks for table in evidence.tables]
    widths = _widths(tables)
    page.lay_out([16, *widths], EVIDENCE_SHEET)
    page.sheet.set_landscape()
    if len(widths) > 14:
        page.sheet.fit_to_pages(-(-len(widths) // 12), 0)
    page.sheet.set_tab_color(NAVY)
    page.text(0, "Evidence", "title")
    page.link(_LAST, "Summary", Cell(SUMMARY_SHEET, "A1"), "right")
    page.down(34)
    page.text(0, _LEGEND, "grey wrap top", _LAST)
    page.down(2 * LINE_HEIGHT + 6)
    room = ROWS - min(len(records.replaced), ROWS // 2) - 10
    links: dict[str, Cell] = {}
    needed = sum(len(table.rows) + 3 for table in tables) + 12 * len(blocks)
    # When all cannot fit, every case gets fewer rows rather than the last ones none.
    most = None if needed < room else max((room - 12 * len(blocks)) // max(len(tables), 1) - 3, 1)
    for done, (item, record, evidence) in enumerate(blocks):
        if page.row + _height(item, record, evidence, most) > room:
            page.text(
                0, f"The sheet is full: there is no room for {show_count(len(blocks) - done, 'more case')}.", "bold"
            )
            page.down()
            break
        if len(links) < LINKS:
            links[item.row.id] = Cell(EVIDENCE_SHEET, f"A{page.row + 1}")
        _block(page, item, record, evidence, most)
    if records.replaced:
        _replaced(page, records.replaced[: ROWS - page.row - 2])
    return links


def _widths(tables: Sequence[Table]) -> list[float]:
    """Tables share the columns, so each is as wide as most values in it need."""
    widths = [_WIDTH] * _LAST
    for table in tables[:200]:
        for at, texts in enumerate(zip(table.header[:_COLUMNS], *table.rows[:20], strict=False)):
            if at == len(widths):
                widths.append(_WIDTH)
            widths[at] = max(widths[at], min(max(len(text or "") for text in texts) + 4, 36))
    return widths


def _height(item: Item, record: Record, evidence: Evidence, most: int | None) -> int:
    """At least as many rows as the block takes."""
    texts = (item.row.text(Field.EXPECTED), record.actual, evidence.output, *evidence.statements)
    prose = sum(1 + (text.count("\n") + len(text) // 50) // 10 for text in texts)
    return 3 + prose + sum(len(table.rows[:most]) + 3 for table in evidence.tables)


def _block(page: Page, item: Item, record: Record, evidence: Evidence, most: int | None) -> None:
    page.link(0, item.row.id, item.at, "band")
    page.text(1, record.verdict or "", f"band centre {record.verdict or ''}")
    page.text(2, brief(item.purpose, 110), "band indent", _LAST)
    page.down(21)
    if not item.result or item.result.verdict is Verdict.MANUAL:
        _labelled(page, "Earlier run", f"This is from {record.at:%Y-%m-%d %H:%M}. The case did not run this time.")
    else:
        _labelled(page, "Expected", item.row.text(Field.EXPECTED))
    _labelled(page, "Actual", record.actual)
    for statement in evidence.statements:
        _labelled(page, "SQL as run", statement, "code")
    _labelled(page, "Job output", evidence.output.rstrip(), "code")
    for table in evidence.tables:
        _table(page, table, most)
    page.down()


def _labelled(page: Page, label: str, text: str, style: str = "") -> None:
    for part, lines in _parts(page, text, 1.2 if style == "code" else 1):
        if label:
            page.text(0, label, "grey top")
            label = ""
        if lines == 1:
            page.text(1, part, f"{style} top")
            page.down()
        else:
            page.text(1, part, f"{style} top wrap", _LAST)
            page.down(min(lines, _LINES_IN_A_ROW) * LINE_HEIGHT + 2)


def _parts(page: Page, text: str, spread: float) -> Iterator[tuple[str, int]]:
    """Long text goes over several rows, so that all of it can be seen. Gives each part and its height in lines."""
    part: list[str] = []
    height = 0
    for whole in text.split("\n") if text else ():
        for start in range(0, len(whole) or 1, 2500):
            line = whole[start : start + 2500]
            lines = page.lines(line + " " * int(len(line) * (spread - 1)), 1, _LAST)
            if part and (start or height + lines > _LINES_IN_A_ROW):
                yield "\n".join(part), height
                part, height = [], 0
            part.append(line)
            height += lines
    if part:
        yield "\n".join(part), height


def _table(page: Page, table: Table, most: int | None) -> None:
    rows = table.rows[:most]
    extent = f"first {len(rows):,} of {table.total:,} rows" if table.total > len(rows) else show_count(table.total)
    if len(table.header) > _COLUMNS:
        extent += f", first {_COLUMNS:,} columns"
    page.text(1, f"{table.title} ({extent})", "bold bottom")
    page.down(21)
    numeric, marked, blank = set(table.numeric), set(table.marked), set(table.blank)
    for at, name in enumerate(table.header[:_COLUMNS]):
        page.text(at + 1, name, "header right" if at in numeric else "header indent")
    page.down()
    for number, row in enumerate(rows):
        for at, value in enumerate(row[:_COLUMNS]):
            style = "boxed marked" if (number, at) in marked else "boxed"
            aligned = f"{style} right" if at in numeric else f"{style} indent"
            if (number, at) in blank:
                page.text(at + 1, "", style)
            elif value is None:
                page.text(at + 1, NULL, f"{aligned} null")
            elif at in numeric and (digits := number_format(value)):
                page.number(at + 1, float(value), f"{style} {digits}")
            else:
                page.text(at + 1, shown(value), aligned)
        page.down()


def _replaced(page: Page, replaced: Sequence[Replaced]) -> None:
    page.text(0, "Text that results replaced", "heading")
    page.down(26)
    for column, title in enumerate(("Case", "Cell at the time", "Replaced on")):
        page.text(column, title, "header")
    page.text(3, "Text", "header", _LAST)
    page.down(18)
    for each in replaced:
        for column, text in enumerate((each.id, each.cell, f"{each.at:%Y-%m-%d %H:%M}")):
            page.text(column, text, "top")
        if (lines := page.lines(each.text, 3, _LAST)) == 1:
            page.text(3, each.text, "top")
            page.down()
        else:
            page.text(3, each.text, "top wrap", _LAST)
            page.down(min(lines, _LINES_IN_A_ROW) * LINE_HEIGHT + 2)
