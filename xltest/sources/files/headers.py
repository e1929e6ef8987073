"""Find the line of column names, below any title."""

import re
from collections.abc import Sequence

from xltest.model.problems import CannotCheck

SAMPLE_LINES = 200
_FIGURE = r"[-+]?\d*[.,]\d+|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[ T][\d:.]+)?"


def extent(record: Sequence[str]) -> int:
    """How many fields there are, up to the last that holds something."""
    return next((at for at in range(len(record), 0, -1) if record[at - 1].strip()), 0)


def looks_like_data(record: Sequence[str]) -> bool:
    """Years can head columns, though hardly the first."""
    filled = [field.strip() for field in record if field.strip()]
    return bool(filled) and (filled[0].isdigit() or any(re.fullmatch(_FIGURE, field) for field in filled))


def header_index(records: Sequence[Sequence[str]]) -> int:
    """The first record that is not blank, unless that is plainly a title with names below it."""
    filled = [sum(1 for field in record if field.strip()) for record in records]
    first = next((index for index, count in enumerate(filled) if count), 0)
    widest = max(filled, default=0)
    for index in range(first, min(len(records), first + 30)):
        record = records[index]
        if not filled[index]:
            continue
        narrow = filled[index] < widest
        alone = filled[index] == 1 and not (len(record) == widest == 2 and record[1].strip())  # Not `,amount`.
        # A label and its value, above a gap.
        gap = filled.index(0, index) if 0 in filled[index:] else len(filled)
        label = gap < len(filled) - 1 and max(filled[index:gap]) <= 2 and record[0].rstrip().endswith(":")
        block = gap < len(filled) - 1 and max(filled[index:gap]) <= 2 and extent(record) < widest
        remark = record[0].startswith("#") and len(record[0]) > 1 and len(record) != widest
        if not (remark or (narrow and (alone or label or block or _is_a_sentence(record)))):
            # `Smith, John` is not two names below the title `name`.
            doubtful = looks_like_data(record) or (_is_a_sentence(record) and index and filled[index - 1])
            return first if doubtful else index
    return first


def _is_a_sentence(record: Sequence[str]) -> bool:
    return extent(record) > 1 and all(field.startswith(" ") for field in record[1 : extent(record)])


def names_in(header: Sequence[str], where: str, *, guessed: bool) -> list[str]:
    """A column with no name gets an empty one."""
    if guessed and looks_like_data(header):
        raise CannotCheck(
            f"{where} looks like data, not like column names. If the file has none, give them as in "
            "'Options: columns=id, name'. Otherwise say how many lines stand above them: 'Options: skip header=0'."
        )
    return [" ".join(name.split()) for name in header[: extent(header)]]
