"""Find what a tester typed on xltest's own sheets, which the next run replaces.

Column B of the hidden sheet has a checksum of each value that xltest wrote on the other two. Any other is the tester's.
"""

import re
from binascii import crc32
from collections import Counter
from collections.abc import Iterable, Iterator

from xltest.model.problems import Cell
from xltest.model.sheets import OUR_SHEETS, RECORD_SHEET, SUMMARY_SHEET, Entry, Stored
from xltest.xlsx.cells import Grid, Reader
from xltest.xlsx.markup import MAIN, read_string
from xltest.xlsx.package import Package

_CELL = 32_000
_SUMMARY_COLUMNS = range(2, 12)
_EVIDENCE_COLUMNS = 8


def checksum_cells(written: Iterable[str | float]) -> list[str]:
    text = "".join(map(_checksum, written))
    return [f"#{text[start : start + _CELL]}" for start in range(0, len(text), _CELL)]


def _checksum(value: str | float) -> str:
    """Of what another program's save keeps."""
    text = "".join(value.split()) if isinstance(value, str) else format(value, ".12g")
    return f"{crc32(text.encode(errors='replace')):08x}"


def notes(reader: Reader) -> Iterator[Entry]:
    grids = [reader.grid(name) for name in reader.parts if name.casefold() in OUR_SHEETS]
    hidden = next((grid for grid in grids if grid.name.casefold() == RECORD_SHEET), None)
    rows = hidden.rows.values() if hidden else ()
    packed = [cells[2] for cells in rows if 2 in cells and cells[2].text.startswith("#")]
    ours = Counter(re.findall("[0-9a-f]{8}", "".join(entry.text for entry in packed)))
    for grid in grids:
        if grid is hidden:
            yield from (each for cells in rows for at, each in cells.items() if at > 1 and each not in packed)
        else:
            yield from _unknown(grid, ours) if packed else _in_the_margins(grid)
        yield from _attached(reader.package, grid)


def _unknown(grid: Grid, ours: Counter[str]) -> Iterator[Entry]:
    for row, cells in grid.rows.items():
        for column, entry in cells.items():
            if formula := grid.formulas.get((row, column)):
                # Other programs respell formulas, so only its place tells whose one is.
                if grid.name != SUMMARY_SHEET or column not in _SUMMARY_COLUMNS:
                    yield Entry(entry.at, formula, Stored.UNSAVED)
                continue
            value: str | float = entry.text
            if entry.stored in (Stored.NUMBER, Stored.PERCENT):
                value = float(entry.text.replace("%", "e-2"))
            ours[key := _checksum(value)] -= 1
            if ours[key] < 0 and not entry.text.isspace():
                yield entry


def _in_the_margins(grid: Grid) -> Iterator[Entry]:
    """With no checksums: what stands where xltest writes nothing. Old evidence may show what is masked now."""
    signed = False
    edge = _EVIDENCE_COLUMNS
    for cells in grid.rows.values():
        if grid.name == SUMMARY_SHEET:
            labels = [each for each in cells.values() if each.text.strip() in ("Signed off by", "Date")]
            signed = signed or len(labels) > 1
            yield from (e for at, e in cells.items() if at not in _SUMMARY_COLUMNS or (signed and e not in labels))
        else:
            # A wide table's header has no gaps, and its rows end where it does.
            edge = max(edge, next(at for at in range(2, len(cells) + 3) if at not in cells) - 1)
            yield from (entry for at, entry in cells.items() if at > edge)


def _attached(package: Package, grid: Grid) -> Iterator[Entry]:
    """Comments on cells, and text boxes."""
    if part := package.related(grid.part, "comments"):
        for comment in package.xml(part).iterfind(f"{MAIN}commentList/{MAIN}comment"):
            yield Entry(Cell(grid.name, comment.get("ref", "A1")), "".join(map(read_string, comment)))
    if part := package.related(grid.part, "drawing"):
        for box in package.xml(part).iter("{*}txBody"):
            lines = ("".join(run.text or "" for run in line.iter("{*}t")) for line in box.iter("{*}p"))
            if text := "\n".join(lines).strip():
                yield Entry(Cell(grid.name, "A1"), text)
