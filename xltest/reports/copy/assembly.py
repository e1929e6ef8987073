"""Write xltest's sheets into a donor workbook, and have them grafted onto the tester's."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from tempfile import TemporaryDirectory

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from xltest.model.problems import CannotRun, Cell
from xltest.model.records import Records, sealed
from xltest.model.results import Run
from xltest.model.sheets import EVIDENCE_SHEET, RECORD_SHEET, SUMMARY_SHEET, Filling
from xltest.model.verdicts import Verdict
from xltest.reports.copy.evidence import write_evidence
from xltest.reports.copy.items import items_of
from xltest.reports.copy.page import Page, Styles
from xltest.reports.copy.summary import write_summary
from xltest.workbook import Book

# Up to this many cells of evidence are held in memory, which saves a short run 40 ms of temporary files.
CELLS_IN_MEMORY = 300_000


def build_copy(book: Book, run: Run, records: Records) -> bytes:
    items = items_of(book, run, records)
    donor = BytesIO()
    with _writing(donor, records) as workbook:
        styles = Styles(workbook)
        summary = Page(workbook.add_worksheet(SUMMARY_SHEET), styles)
        links: dict[str, Cell] = {}
        if records.replaced or any(record.evidence for record in records.rows):
            links = write_evidence(Page(workbook.add_worksheet(EVIDENCE_SHEET), styles), items, records)
        write_summary(summary, workbook, book.suite, run, records, items, links)
        hidden = workbook.add_worksheet(RECORD_SHEET)
        for row, text in enumerate(records.cells()):
            hidden.write_string(row, 0, text)
        hidden.hide()
    fillings = []
    for item in items:
        link = links.get(item.row.id)
        if item.result:
            fillings.append(item.result.filling(link))
        if item.record and item.record.evidence and (not item.result or item.result.verdict is Verdict.MANUAL):
            # Its cells stay as they are, but its evidence has moved.
            fillings.append(Filling(item.row.sheet, item.row.row, Verdict.MANUAL, evidence=link, link_only=True))
    return sealed(book.fill(fillings, donor.getvalue()))


@contextmanager
def _writing(donor: BytesIO, records: Records) -> Iterator[Workbook]:
    evidence = [record.evidence for record in records.rows if record.evidence]
    cells = sum(20 + sum(len(table.rows) * len(table.header) for table in each.tables) for each in evidence)
    if cells <= CELLS_IN_MEMORY:
        with Workbook(donor, {"in_memory": True}) as workbook:
            yield workbook
        return
    try:
        with (
            TemporaryDirectory(prefix="xltest-") as folder,
            Workbook(donor, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as workbook,
        ):
            yield workbook
    except (OSError, FileCreateError) as error:
        raise CannotRun(f"The Evidence sheet could not be written to the temporary folder: {error}") from None
