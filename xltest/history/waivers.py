"""How large a Fail was when it was given its defect, and whether it has grown since."""

import re

from xltest.model.records import Record, Waiver
from xltest.model.verdicts import Verdict


def waiver_of(defect: str, *records: Record | None) -> Waiver | None:
    """From the row's records, latest first: the one that was noted for this defect, or else its last Fail."""
    words = set(re.findall(r"[^\s,;]+", defect))
    known = [record for record in records if record] if words else []
    for record in known:
        if record.waiver and words <= set(record.waiver.words):
            return record.waiver
    failed = next((record for record in known if record.verdict is Verdict.FAIL), None)
    return Waiver(tuple(sorted(words)), failed.at, sizes_of(failed)) if failed else None


def sizes_of(record: Record) -> dict[str, float]:
    """Format 1 has only the figures in Actual Results to go by, which are named by their place."""
    return record.sizes or _figures(record.actual)


def has_grown(before: dict[str, float], record: Record) -> bool:
    if record.verdict is not Verdict.FAIL:
        return False
    now = _figures(record.actual) if all(map(str.isdigit, before)) else record.sizes
    return any(name not in before or size > before[name] for name, size in now.items())


def _figures(actual: str) -> dict[str, float]:
    found = re.findall(r"(?<![\w.])-?[0-9][0-9,]{0,30}(?:\.[0-9]+)?", actual.replace("No rows", "0 rows"))
    figures = [float(figure.replace(",", "")) for figure in found]
    if len(figures) == 2 and " of " not in actual:  # What was found, and what it should have been.
        figures = [abs(figures[0] - figures[1])]
    return {str(place): figure for place, figure in enumerate(figures)}
