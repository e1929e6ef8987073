"""The values that a job's `figures` pick out of its output, and why one of them may not be the total."""

import re
from collections.abc import Mapping

from xltest.jobs.output import Output
from xltest.values.dates import read_moment
from xltest.values.numbers import read_number

_GAP = "[ \u00a0\u202f'’_]"  # Between thousands.
_START_OF_NUMBER = re.compile(r"(?:(?<![\w.-])-)?(?:(?<![\d:.])[\d,.]*\d[.,])?\Z")
_REST_OF_NUMBER = re.compile(r"(?:,\d{3}(?!\d))*(?:\.\d+)?")
_GOES_ON = re.compile(r"[.,]\d|[eE][-+]?\d|[kKM]\b")


def read_figures(output: Output, patterns: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """The last match of each pattern that has one, since totals follow progress lines, and any doubt about it."""
    figures, doubts = {}, {}
    for name, pattern in patterns.items():
        value, doubt, count = "", "", 0
        for match in output.matches(pattern):
            earlier, (value, is_whole) = value, _value(match)
            count += 1
            if not is_whole:
                doubt = "is part of a longer number, such as 1 234 or 1,5. Have the job print plain digits"
            elif earlier and earlier != value and not _rises(earlier, value):
                doubt = (
                    "is printed more than once and is no running total, as it falls or changes. "
                    "Have the job print a total, and make the figure's pattern match only that line"
                )
        label = re.fullmatch(r"([\w :=]+[:=]) *\([^()]+\)", pattern)
        if label and count < sum(1 for _ in output.matches(label[1] + r"[ \t]*[-+]?\d")):
            doubt = "is also on a line that its pattern does not match. Allow for that line's spaces or sign"
        if value:
            figures[name] = output.readable(value, f"read for the figure '{name}'")
        if doubt:
            doubts[name] = f"The figure '{name}' {doubt}."
    return figures, doubts


def _rises(earlier: str, later: str) -> bool:
    low, high = read_number(earlier), read_number(later)
    if low is not None and high is not None:
        return low <= high
    return bool(read_moment(earlier) and read_moment(later)) and earlier < later


def _value(match: re.Match[str]) -> tuple[str, bool]:
    r"""`(\d+)` alone would take the 1 or the 234 of 1,234. Also whether the number certainly ends there."""
    value, text, (start, end) = match[1] or "", match.string, match.span()
    before = text[max(start - 40, 0) : start] if value[:1].isdigit() and match.start(1) == start else ""
    after = text[end : end + 40] if value[-1:].isdigit() and match.end(1) == end else ""
    head, rest = _START_OF_NUMBER.search(before), _REST_OF_NUMBER.match(after)
    assert head
    assert rest
    after = after[rest.end() :]
    if read_number(whole := (head[0] + value + rest[0]).strip()) is None:
        return (value + rest[0]).strip(), not head[0]
    spaced = (re.fullmatch(r"-?[1-9]\d{0,2}", whole) and re.match(rf"{_GAP}\d{{3}}(?!\d)", after)) or (
        re.match(r"\d{3}(?!\d)", whole) and re.search(rf"(?<![\w:./-])[1-9]\d{{0,2}}{_GAP}\Z", before)
    )
    return whole.replace(",", ""), not (spaced or _GOES_ON.match(after))
