"""Write xltest's sheets into a donor workbook, and have them grafted onto the tester's."""

from io import BytesIO
from zipfile import ZipFile

from xlsxwriter import Workbook

from xltest.model.problems import Cell
from xltest.model.records import Records, sealed
from xltest.model.results import Run
from xltest.model.sheets import EVIDENCE_SHEET, RECORD_SHEET, SUMMARY_SHEET, Filling
from xltest.model.verdicts import Verdict
from xltest.reports.excel.evidence import write_evidence
from xltest.reports.excel.items import items_of
from xltest.reports.excel.page import Page, Styles
from xltest.reports.excel.summary import write_summary
from xltest.workbook import Book, checksum_cells


def build_copy(book: Book, run: Run, records: Records) -> bytes:
    items = items_of(book, run, records)
    frames = BytesIO()
    with Workbook(frames, {"in_memory": True}) as workbook:
        styles = Styles(workbook)
        pages = [Page(workbook.add_worksheet(SUMMARY_SHEET), styles)]
        links: dict[str, Cell] = {}
        if records.replaced or any(record.evidence for record in records.rows):
            pages.append(Page(workbook.add_worksheet(EVIDENCE_SHEET), styles))
            links = write_evidence(pages[1], items, records)
        write_summary(pages[0], workbook, book.suite, run, records, items, links)
        hidden = workbook.add_worksheet(RECORD_SHEET)
        for row, text in enumerate(records.cells()):
            hidden.write_string(row, 0, text)
        for row, text in enumerate(checksum_cells(value for page in pages for value in page.written)):
            hidden.write_string(row, 1, text)
        hidden.hide()
    fillings = []
    for item in items:
        link = links.get(item.row.id)
        if item.result:
            fillings.append(item.result.filling(link))
        if item.record and item.record.evidence and (not item.result or item.result.verdict is Verdict.MANUAL):
            # Its cells stay as they are, but its evidence has moved.
            fillings.append(Filling(item.row.sheet, item.row.row, Verdict.MANUAL, evidence=link, link_only=True))
    return sealed(book.fill(fillings, _with_pages(frames, pages)))


def _with_pages(frames: BytesIO, pages: list[Page]) -> bytes:
    parts = {f"xl/worksheets/sheet{number}.xml": page for number, page in enumerate(pages, 1)}
    donor = BytesIO()
    with ZipFile(frames) as empty, ZipFile(donor, "w") as filled:
        for name in empty.namelist():
            filled.writestr(name, parts[name].within(empty.read(name)) if name in parts else empty.read(name))
    return donor.getvalue()
