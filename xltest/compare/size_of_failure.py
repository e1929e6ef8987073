"""How large a Fail is, so that the gate can tell when an accepted one has grown."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from msgspec.structs import replace

from xltest.compare.evaluate import operands
from xltest.model.observations import Fetched, Observation, TwoSides
from xltest.model.predicates import Predicate
from xltest.model.results import DISTANCE, EvidenceTable, Judgement
from xltest.model.verdicts import Verdict
from xltest.values.numbers import read_number

_UNKNOWN = 1e300


def with_distance(finding: Judgement, predicate: Predicate, text: str | None) -> Judgement:
    """A Fail of one number, with how far that is from the nearest one in Expected."""
    if finding.verdict is not Verdict.FAIL or (found := read_number(text or "")) is None:
        return finding
    gaps = [abs(found - each.value) for each in operands(predicate) if isinstance(each.value, Decimal)]
    return replace(finding, sizes={DISTANCE: float(min(gaps))}) if gaps else finding


def sizes_of(lines: Sequence[str], findings: Sequence[Judgement], seen: Observation) -> dict[str, float]:
    sides = (seen.source, seen.target) if isinstance(seen, TwoSides) else (seen,) if isinstance(seen, Fetched) else ()
    totals = any(side.aggregate for side in sides)
    return {
        line + name: min(size, _UNKNOWN)
        for line, finding in zip(lines, findings, strict=True)
        if finding.verdict is Verdict.FAIL
        for name, size in _sizes(finding, totals).items()
    }


def _sizes(finding: Judgement, totals: bool) -> dict[str, float]:
    """A line that fails counts as 1 where nothing measures it. `totals` says that the rows hold sums or counts."""
    sizes = {"": 1.0, **finding.sizes}
    for table in () if finding.sizes else finding.tables:
        if table.marked or not finding.comparison:  # A comparison's other tables sum up, or show rows that agree.
            sizes[f": {table.title}"] = table.total
            for name, size in _distances(table) if totals else ():
                sizes[name] = sizes.get(name, 0) + size
    if (counts := finding.comparison) and not finding.tables:
        sizes[": rows"] = counts.missing + counts.extra
    return sizes


def _distances(table: EvidenceTable) -> Iterator[tuple[str, float]]:
    """Two figures that differ stand side by side, both marked."""
    for row, at in sorted(table.marked):
        if (row, at + 1) in table.marked and table.origins[at] == table.origins[at + 1]:
            one, other = (read_number(text or "0") for text in table.rows[row][at : at + 2])
            if one is not None and other is not None:
                whole = table.total == len(table.rows)
                yield f": {table.header[at]}{DISTANCE}", float(abs(one - other)) if whole else _UNKNOWN
