"""Tell what xltest wrote in a result cell from what a tester typed there."""

import re
from collections.abc import Iterable, Sequence

from xltest.history.copies import Line
from xltest.model.problems import Cell
from xltest.model.sheets import Field
from xltest.model.verdicts import Verdict
from xltest.values.numbers import read_number

_RESULTS = (Field.ACTUAL, Field.VERDICT, Field.EXECUTED_AT, Field.DURATION)


def result_cells(lines: Iterable[Line]) -> dict[Cell, tuple[Field, list[Line]]]:
    """Each result cell that is not blank, and its row, or its rows if it is merged over several steps."""
    cells: dict[Cell, tuple[Field, list[Line]]] = {}
    for line in lines:
        for field in _RESULTS:
            if entry := line.row.entries.get(field):
                cells.setdefault(entry.at, (field, []))[1].append(line)
    return cells


def is_ours(field: Field, lines: Sequence[Line]) -> bool:
    """Whether the cell of these rows still holds what xltest wrote, as far as another program's save keeps it."""
    first = lines[0]
    records = [line.record for line in lines if line.record and line.record.verdict]
    if field is Field.VERDICT:
        kept = all(line.verdict is line.record.verdict for line in lines if line.record)
        return first.verdict is Verdict.MANUAL or (bool(records) and kept)
    if field is Field.EXECUTED_AT:
        dated = first.dated
        return any(dated and abs(dated - record.at.replace(tzinfo=None)).total_seconds() < 2 for record in records)
    text = first.row.text(field)
    if field is Field.DURATION:
        seconds, times = read_number(text), [record.seconds for record in records if record.seconds is not None]
        return seconds is not None and bool(times) and abs(float(seconds) - sum(times)) < 0.002 * len(times)
    ran = [record for record in records if record.verdict is not Verdict.SKIPPED] or records[:1]
    text = re.sub(r"(?m)^Row \d+: ", "", text) if len(ran) > 1 else text
    written = "".join(record.actual for record in ran)
    return text == written or _printable(text) == _printable(written)


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, "".join(text.split())))
