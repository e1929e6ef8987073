"""The filled copy: results in the tester's cells, and three sheets of xltest's own."""

from collections.abc import Sequence

from xltest.history.records import Records
from xltest.model.cases import Case
from xltest.model.results import Run
from xltest.model.sheets import RECORD_SHEET, ResultCells
from xltest.model.verdicts import Verdict
from xltest.reports.excel.evidence import EvidenceSheet
from xltest.reports.excel.page import STYLES
from xltest.reports.excel.shown_rows import shown_rows
from xltest.reports.excel.summary import SummarySheet
from xltest.workbook import Book, checksum_cells
from xltest.xlsx.package import sealed
from xltest.xlsx.writer import NewWorkbook


def build_copy(book: Book, cases: Sequence[Case], run: Run, records: Records) -> bytes:
    items = shown_rows(book, cases, run, records)
    ours = NewWorkbook(STYLES)
    summary = SummarySheet(ours, book.suite, run, items)
    evidence = EvidenceSheet(ours, items) if records.replaced or any(each.evidence for each in records.rows) else None
    links = evidence.write(records.replaced) if evidence else {}
    summary.write(records, links)
    hidden = ours.book.add_worksheet(RECORD_SHEET)
    hidden.hide()
    written = summary.written + (evidence.written if evidence else [])
    for column, texts in enumerate([records.cells(), checksum_cells(written)]):
        for row, text in enumerate(texts):
            hidden.write_string(row, column, text)
    cells = []
    for item in items:
        link = links.get(item.row.id)
        if item.result:
            cells.append(item.result.cells(link))
        if item.record and item.record.evidence and (not item.result or item.result.verdict is Verdict.MANUAL):
            # Its cells stay as they are, but its evidence has moved.
            cells.append(ResultCells(item.row.sheet, item.row.row, Verdict.MANUAL, evidence=link, link_only=True))
    return sealed(book.fill(cells, ours.content()))
