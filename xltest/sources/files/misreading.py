"""Signs that a text file was not split into the records and fields that its writer meant."""

import re
from collections.abc import Sequence

from xltest.model.table import Row, Table
from xltest.sources.files.header_and_trailer import repeats_header
from xltest.table.row_file import escape, read_line
from xltest.workspace import Workspace


class Watch:
    """Sees every block of records, as `Lines` takes it, whether or not it was read field by field."""

    def __init__(self, file: str, headers: Sequence[Sequence[str]], delimiter: str, space: Workspace) -> None:
        self._file, self._delimiter, self._space = file, delimiter, space
        self.last: Row = ()
        lines = (' *"? *' + '"? *\t *'.join(re.escape(escape(name.strip())) for name in header) for header in headers)
        # A file that was joined on brings its byte-order mark along.
        self._header = re.compile(f"\n(?:\ufeff)?(?:{'|'.join(lines) or '(?!)'})[ \t]*\n".encode(), re.IGNORECASE)
        self._needles = [[escape(name.strip()).encode().lower() for name in reversed(each)] for each in headers]

    def __call__(self, block: bytes) -> None:
        self.last = read_line(block[block.rfind(b"\n", 0, -1) + 1 : -1].decode())
        lower = block.lower()
        if any(all(name in lower for name in each) for each in self._needles) and self._header.search(b"\n" + block):
            repeats_header(self._file, self._space)
        if self._delimiter and b"\\" in block:
            for line in block.split(b"\n"):
                if rb"\n" in line or rb"\r" in line:
                    self.record([field or "" for field in read_line(line.decode())])

    def record(self, fields: Sequence[str]) -> None:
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
