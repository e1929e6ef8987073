"""Find the line of column names, below any title."""

import re
from collections.abc import Sequence

from xltest.model.problems import CannotCheck

SAMPLE_LINES = 200
_MOST_TITLES = 30
_FIGURE = r"[-+]?\d*[.,]\d+|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[ T][\d:.]+)?"


def extent(record: Sequence[str]) -> int:
    """How many fields there are, up to the last that holds something."""
    return next((at for at in range(len(record), 0, -1) if record[at - 1].strip()), 0)


def looks_like_data(record: Sequence[str]) -> bool:
    """Years can head columns, though hardly the first."""
    filled = [field.strip() for field in record if field.strip()]
    return bool(filled) and (filled[0].isdigit() or any(re.fullmatch(_FIGURE, field) for field in filled))


def header_index(records: Sequence[Sequence[str]]) -> int:
    """The first record that is not blank, unless that is plainly a title with a table below it."""
    filled = [sum(1 for field in record if field.strip()) for record in records]
    used = [index for index, count in enumerate(filled) if count]
    for titles, index in enumerate(used[:_MOST_TITLES]):
        if not _is_a_title(records[index], filled[index:], max(filled)):
            return index if not titles or _heads_a_table(records, filled, used[:titles], index) else used[0]
    return used[0] if used else 0


def _is_a_title(record: Sequence[str], filled: Sequence[int], widest: int) -> bool:
    """`filled` is the number of values in this record and in each one after it."""
    if record[0].startswith("#") and len(record[0]) > 1 and len(record) != widest:
        return True
    alone = filled[0] == 1 and not (len(record) == widest == 2 and record[1].strip())  # But not `,amount`.
    # A label and its value, in a block above a gap.
    labels = 0 in filled and max(filled[: filled.index(0)]) <= 2 and extent(record) < widest
    return filled[0] < widest and (alone or labels or _is_a_sentence(record))


def _heads_a_table(records: Sequence[Sequence[str]], filled: Sequence[int], titles: Sequence[int], index: int) -> bool:
    """Or else it is a ragged line in a narrower table, whose rows must not be dropped as titles."""
    header, set_off = records[index], not filled[index - 1]
    if looks_like_data(header) or (_is_a_sentence(header) and not set_off):
        return False
    below = [record for record in records[index + 1 :] if extent(record)]
    wide = sum(len(record) > 1 or filled[index] == 1 for record in below)
    if not below:
        return len(titles) == 1 and (set_off or len(records[titles[0]]) > 1 or " " in records[titles[0]][0])
    return wide * 2 > len(below) and (set_off or wide >= len(titles))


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
