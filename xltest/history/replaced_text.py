"""Tell what xltest wrote in a result cell from what a tester typed there."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from string import ascii_uppercase

from xltest.history.copies import FilledRow
from xltest.history.records import Replaced
from xltest.model.problems import Cell
from xltest.model.results import Run
from xltest.model.sheets import Field, Stored
from xltest.model.verdicts import Verdict
from xltest.workbook import Book

_RESULTS = (Field.ACTUAL, Field.VERDICT, Field.EXECUTED_AT, Field.DURATION)


def replaced_by(run: Run, book: Book, lines: Sequence[FilledRow]) -> Iterator[Replaced]:
    """The text of testers that this run's results are written over."""
    if not (entries := book.replaced([result.cells() for result in run.results])):
        return
    verdicts = {result.id: result.verdict for result in run.results}
    ids = {(result.case.row.sheet, result.case.row.row): result.id for result in run.results}
    cells: dict[Cell, tuple[Field, list[FilledRow]]] = {}  # One may be merged over several steps.
    for line, field in product(lines, _RESULTS):
        if cell := line.row.entries.get(field):
            cells.setdefault(cell.at, (field, []))[1].append(line)
    for entry in entries:
        kind, steps = cells.get(entry.at, (None, []))
        id = steps[0].row.id if steps else ids.get((entry.at.sheet, int(entry.at.ref.lstrip(ascii_uppercase))), "")
        if kind and entry.stored is not Stored.UNSAVED:
            said_again = kind is Field.VERDICT and id in verdicts and steps[0].verdict is verdicts[id]
            if said_again or is_ours(kind, steps):
                continue
        yield Replaced(id, str(entry.at), entry.text, run.started)


def is_ours(field: Field, lines: Sequence[FilledRow]) -> bool:
    """Whether the cell of these rows still holds what xltest wrote, as far as another program's save keeps it."""
    first = lines[0]
    records = [line.record for line in lines if line.record and line.record.verdict]
    if field is Field.VERDICT:
        kept = all(line.verdict is line.record.verdict for line in lines if line.record)
        return first.verdict is Verdict.MANUAL or (bool(records) and kept)
    if field is Field.EXECUTED_AT:
        dated = first.dated
        return any(dated and abs(dated - record.at.replace(tzinfo=None)).total_seconds() < 2 for record in records)
    if field is Field.DURATION:
        seconds, times = first.seconds, [record.seconds for record in records if record.seconds is not None]
        return seconds is not None and bool(times) and abs(seconds - sum(times)) < 0.002 * len(times)
    ran = [record for record in records if record.verdict is not Verdict.SKIPPED] or records[:1]
    text = first.row.text(field)
    text = re.sub(r"(?m)^Row \d+: ", "", text) if len(ran) > 1 else text
    written = "".join(record.actual for record in ran)
    return text == written or _printable(text) == _printable(written)


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, "".join(text.split())))
