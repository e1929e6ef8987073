"""The records of a text file, and signs that it was not split into the records and fields that its writer meant."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from xltest.model.options import Options
from xltest.model.table import Column, Doubt, OnDisk, Row, Table
from xltest.sources.files.header_and_trailer import repeats_header
from xltest.table.row_file import Lines, escape, needs_escapes, read_line
from xltest.values.numbers import show_count
from xltest.workspace import Workspace


class Records:
    """A text file's records, checked and written as lines, so that DuckDB's reader has nothing to decide."""

    def __init__(
        self, file: str, width: int, headers: Sequence[Sequence[str]], delimiter: str, space: Workspace
    ) -> None:
        """None of the `headers` should come again as a record."""
        self._file, self._width, self._delimiter, self._space = file, width, delimiter, space
        self._lines = Lines(space, blank_is_null=True)
        self.last: Row = ()
        lines = (' *"? *' + '"? *\t *'.join(re.escape(escape(name.strip())) for name in header) for header in headers)
        # A file that was joined on brings its byte-order mark along.
        self._header = re.compile(f"\n(?:\ufeff)?(?:{'|'.join(lines) or '(?!)'})[ \t]*\n".encode(), re.IGNORECASE)
        self._needles = [[escape(name.strip()).encode().lower() for name in reversed(each)] for each in headers]

    def add_clean(self, block: bytes, count: int) -> None:
        self._look_at(block)
        self._lines.add(block, count)

    def add(self, records: Iterable[Sequence[str]]) -> None:
        if records := list(records):
            if needs_escapes("".join(map("".join, records))):
                records = [list(map(escape, record)) for record in records]
            self.add_clean("\n".join([*map("\t".join, records), ""]).encode(), len(records))

    def rows(self, names: Sequence[str]) -> Table:
        """Fields past the last of the `names` are left out."""
        rows = self._lines.rows((Column(""),) * self._width, {})
        storage = rows.storage
        if isinstance(storage, OnDisk) and len(names) < self._width:
            storage = OnDisk(f"(select {', '.join(f'c{at}' for at in range(len(names)))} from {storage.sql})")
        head = tuple(row[: len(names)] for row in rows.head)
        return Table(tuple(map(Column, names)), rows.count, head, storage, from_file=True, delimiter=self._delimiter)

    def _look_at(self, block: bytes) -> None:
        self.last = read_line(block[block.rfind(b"\n", 0, -1) + 1 : -1].decode())
        lower = block.lower()
        if any(all(name in lower for name in each) for each in self._needles) and self._header.search(b"\n" + block):
            repeats_header(self._file, self._space)
        if self._delimiter and b"\\" in block:
            for line in block.split(b"\n"):
                if rb"\n" in line or rb"\r" in line:
                    self.note_stray_quotes([field or "" for field in read_line(line.decode())])

    def note_stray_quotes(self, fields: Sequence[str]) -> None:
        """Between two stray quotes stand the end of one record and the start of another."""
        for at, field in enumerate(fields):
            first, *others = (line.split(self._delimiter) for line in re.split(r"\r\n?|\n", field))
            if others and len(first) >= len(fields) - at and len(others[-1]) > at:
                if at and fields[0].isdigit() and not re.search(r"\d", others[-1][0]):
                    continue
                self._space.stop_pass(
                    f"{self._file}: a quoted value in column {at + 1} runs over lines that each read as a record. "
                    'A quote that is part of a value is written twice, inside quotes: "5"" nail".'
                )


def with_empty_lines(rows: Table, file: str, count: int, among_records: int, options: Options) -> Table:
    """Excel saves an empty row as a line of empty fields, and a database saves a record of NULLs the same way."""
    if not count or options.skip_empty_rows:
        return rows
    why = (
        f"{file} has {show_count(count, 'line')} of only empty fields, which can be an empty row or a record of NULLs. "
        "If such lines are not records, add 'Options: skip empty rows'."
    )
    return replace(rows, doubts=((Doubt.EMPTY_RECORD if among_records else Doubt.EMPTY_END, why),))


def note_other_delimiter(rows: Table, file: str, first: Sequence[str], space: Workspace) -> None:
    """`first` is the first line's fields as written. A sign that it shares with the records may be what parts them."""
    records = [[field or "" for field in row] for row in rows.head]
    lines = ["\n".join(record) for record in records]
    if len(first) > 1:
        # Of a longer delimiter, such as ~|~, the rest clings to the fields.
        ends = [{field[-1:] for each in (first, *records) for field in each[: len(first) - 1]}]
        ends.append({field[:1] for each in (first, *records) for field in each[1 : len(first)]})
        signs = [sign for each in ends if len(each) == 1 for sign in each if re.match(r"[^\w\s)%$.]", sign)]
        inner = re.findall(r"\w *([~^|;¦§\0-\t\x1c-\x1f])\W*\w", "\n".join(first))
    else:
        signs = []
        inner = re.findall(r"\w[ )]*([^\w ./()'&-])\W*\w", first[0])
        spaces = first[0].strip().count(" ")
        figures = any(re.search(r"(?:^| )-?[\d.]+(?: |$)", line) for line in lines)
        if "  " in first[0].strip() or (spaces and figures and all(line.count(" ") == spaces for line in lines)):
            signs.append(" ")
    signs += [sign for sign in inner if sum(sign in line for line in lines) * 2 > len(lines)]
    if signs and records:
        space.stop_pass(
            f"{file}: its lines also have {signs[0]!r} between their values, and were not split there. "
            "Give the whole delimiter, as in 'Options: delimiter=~', or the fields' sizes with 'widths='."
        )
