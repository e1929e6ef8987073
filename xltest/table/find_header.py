"""Find the line of column names, below any title."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice

from xltest.model.problems import CannotCheck
from xltest.model.sheets import Entry, Sheet

SheetRow = tuple[int, Mapping[int, Entry]]  # A row's number, and its cells by column.

SAMPLE_LINES = 200
_MOST_TITLES = 30
# Digits only, since a date in words, such as 01-Jan-2026, can head a column.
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
    narrow = min(max(extent(records[title]) for title in titles), extent(header) - 1)
    wide = sum(len(record) > narrow or filled[index] == 1 for record in below)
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


def texts_of(cells: Mapping[int, Entry]) -> list[str]:
    return [cells[column].text if column in cells else "" for column in range(1, max(cells) + 1)]


def header_row(rows: Sequence[SheetRow], sheet: str) -> int:
    """As `header_index`, for the first rows of a sheet that are not blank."""
    margin = min(min(cells) for _, cells in rows) - 1
    records: list[list[str]] = []
    places: list[int] = []
    for at, (number, cells) in enumerate(rows):
        if at and number > rows[at - 1][0] + 1:
            records.append([""])
        places.append(len(records))
        records.append(texts_of(cells)[margin:])
    start = places[_worded_titles(rows, sheet)]
    return places.index(start + header_index(records[start:]))


def _worded_titles(rows: Sequence[SheetRow], sheet: str) -> int:
    """A row's empty cells are not stored, so widths say less than in a text file, and a title's wording has to help."""
    alone = [next(iter(cells.values())).text.strip() if len(cells) == 1 else "" for _, cells in rows]
    count = next((at for at, text in enumerate(alone[:_MOST_TITLES]) if " " not in text and text != sheet), 0)
    if not all(alone):
        return 0 if alone[count] else count
    # A list of one column.
    return int(count == 1 and len(rows) > 2 and rows[1][0] > rows[0][0] + 1 and alone[1].isidentifier())


def named_columns(sheet: Sheet) -> tuple[tuple[str, ...], list[tuple[Entry | None, ...]]]:
    """The header and rows of a sheet such as Variables, where a column with no name is a note."""
    if not sheet.rows:
        return (), []
    start = header_row([*islice(sheet.rows.items(), SAMPLE_LINES)], sheet.name)
    names, *below = islice(sheet.rows.values(), start, None)
    header = {column: name for column, entry in names.items() if (name := entry.text.strip())}
    rows = (tuple(map(cells.get, header)) for cells in below)
    return tuple(header.values()), [row for row in rows if any(row)]
