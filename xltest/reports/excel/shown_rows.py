"""Each row of the workbook as the copy will show it, whether or not this run touched it."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from xltest.history.records import Record, Records
from xltest.model.cases import Case
from xltest.model.problems import Cell
from xltest.model.results import Result, Run
from xltest.model.sheets import CaseRow, CaseTable, Field
from xltest.model.verdicts import Verdict
from xltest.workbook import Book, read_verdict


class ShownRow(Struct, frozen=True):
    table: CaseTable
    row: CaseRow
    case: Case
    result: Result | None  # None if the row was left out.
    record: Record | None
    verdict: Verdict | None  # What its cell will say.
    word: str
    verdict_row: int  # Above its own, if the cell is merged over several steps.

    @property
    def at(self) -> Cell:
        """Where links to the case lead: its verdict, which is where a person has something to type."""
        return Cell(self.row.sheet, f"{self.table.result_columns[Field.VERDICT]}{self.verdict_row}")

    @property
    def purpose(self) -> str:
        return self.row.text(Field.PURPOSE) or self.row.text(Field.PROCEDURE)

    @property
    def actual(self) -> str:
        return self.result.actual if self.result and self.result.actual else self.row.text(Field.ACTUAL)


def shown_rows(book: Book, cases: Iterable[Case], run: Run, records: Records) -> list[ShownRow]:
    results = {result.id: result for result in run.results}
    by_id = {case.id: case for case in cases}
    recorded = {record.name.id: record for record in records.rows}
    shared = book.verdict_cells([result.cells() for result in run.results])
    items = []
    for table in book.suite.tables:
        for row in table.rows:
            result, word, verdict_row = results.get(row.id), row.text(Field.VERDICT), row.row
            verdict = result.verdict if result and not (result.verdict is Verdict.MANUAL and word) else None
            if shared and (cell := shared.get((row.sheet, row.row))):
                verdict_row, verdict = cell
            if verdict:
                word = table.words.get(verdict, verdict)
            elif word:
                verdict = read_verdict(word)
            items.append(ShownRow(table, row, by_id[row.id], result, recorded.get(row.id), verdict, word, verdict_row))
    return items


def grouped(items: Iterable[ShownRow], names_of: Callable[[ShownRow], Iterable[str]]) -> dict[str, list[ShownRow]]:
    """By name in any letter case. A step that has no names has its case's."""
    spelt: dict[str, str] = {}
    groups: dict[str, list[ShownRow]] = {}
    inherited: Iterable[str] = ()
    for item in items:
        names = names_of(item)
        if item.row.id == item.row.case:
            inherited = names
        for name in {spelt.setdefault(name.casefold(), name): None for name in names or inherited}:
            groups.setdefault(name, []).append(item)
    return groups
