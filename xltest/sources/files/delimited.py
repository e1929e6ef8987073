"""CSV, TSV and their kin.

Python's csv module decides what a record is. A block of lines that is certainly regular is passed on without it.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from msgspec import Struct

from xltest.model.options import Options
from xltest.model.problems import CannotCheck, QuotesData
from xltest.model.quoted_data import data
from xltest.model.table import Table
from xltest.sources.files.columns import NO_ROWS
from xltest.sources.files.fixed_width import read_fixed_width
from xltest.sources.files.header_and_trailer import check_ends
from xltest.sources.files.text_files import (
    BLANK,
    Records,
    blocks,
    first_lines,
    lines_of,
    note_other_delimiter,
    with_empty_lines,
)
from xltest.table.find_header import SAMPLE_LINES, extent, header_index, looks_like_data, names_in
from xltest.table.row_file import PACKED_END, PACKED_TAB, unpacked
from xltest.values.numbers import show_count
from xltest.workspace import Workspace

_DELIMITERS = "\t;|,"
_STAND_IN = "\udc1f"  # For a delimiter of several characters, which csv does not take. No decoded text holds it.


class _Layout(Struct, frozen=True):
    delimiter: str
    header: list[str]
    header_line: int
    lines_above: int  # Of the first record.
    usual_width: int
    agreeing: float = 1  # The share of the first records that have the usual width.
    spaced: bool = False  # Typed with a space after each delimiter.


def read(path: Path, options: Options, space: Workspace) -> Table:
    if options.widths:
        return read_fixed_width(path, options, space)
    left: list[str] = []
    texts = blocks(path, options, left)
    lines = first_lines(texts, path.name, options)
    layout = _layout(lines, options)
    where = f"{path.name}, line {layout.header_line}"
    names = list(options.columns) or names_in(layout.header, where, guessed=options.skip_header is None)
    if not names:
        if any(line.strip(BLANK + layout.delimiter) for line in lines[layout.lines_above - 1 :]):
            raise CannotCheck(f"{where}: the column names cannot be read. Check its quotes, or set 'skip header='.")
        return NO_ROWS
    above = [_fields(line, layout) for line in lines[: layout.header_line - 1]]
    # With `columns=`, the file's own names are those in the last line that was skipped.
    own = [line for line in above[-1:] if options.columns and extent(line) == len(names)]
    reader = _Reader(path.name, layout, [names, *own], space)
    reader.records.note_stray_quotes(layout.header)
    reader.read(chain(["".join(lines[layout.lines_above :])], texts))
    below = [_fields(line, layout) for line in left]
    last = [
        line for line, fields in zip(left, below, strict=True) if len(fields) >= max(len(names), 2) and not any(fields)
    ]
    may_be_records = reader.empty_among_records or reader.quoted_empty or '"' in "".join(last)
    rows = reader.records.rows(names)
    if len(names) > 1 or not options.columns:
        note_other_delimiter(rows, path.name, layout.header[: len(names)], space)
    rows = with_empty_lines(rows, path.name, reader.empty + len(last), may_be_records, options)
    return check_ends(rows, path.name, above, reader.records.last, below, options, space)


def _fields(line: str, layout: _Layout) -> list[str]:
    """Of a line outside the table, whose quotes need not be in order."""
    mark = _mark(layout.delimiter)
    return next(csv.reader([line.replace(layout.delimiter, mark)], delimiter=mark, skipinitialspace=mark != " "))


def _layout(lines: Sequence[str], options: Options) -> _Layout:
    hint = re.fullmatch(r'"?sep=(.)"?[,;\r\n]*', lines[0], re.IGNORECASE) if lines else None
    start = bool(hint) + (options.skip_header or 0)
    given = options.delimiter or (hint[1] if hint else "")
    if given and set(given) & set('"\r\n\0'):
        raise CannotCheck("A quote or a line break cannot be the delimiter.")
    layouts = [_layout_with(delimiter, lines, start, options) for delimiter in ([given] if given else _DELIMITERS)]

    def merit(layout: _Layout) -> tuple[float, ...]:
        width = len(layout.header)
        fits = width == len(options.columns) or not (options.columns or looks_like_data(layout.header))
        if width < 2:
            # In a file of one column a comma is the likeliest slip, so it is the one to report.
            return 0, layout.delimiter == ","
        return 1, layout.usual_width > 1, fits, -layout.header_line, layout.agreeing, width

    return max(layouts, key=merit)


def _layout_with(delimiter: str, lines: Sequence[str], start: int, options: Options) -> _Layout:
    sample = [line.replace(delimiter, _mark(delimiter)) for line in lines[start : start + SAMPLE_LINES]]
    reader = csv.reader(sample, delimiter=_mark(delimiter), strict=True)
    records, ends = [], [start]
    with suppress(csv.Error):  # It is reported when that line is read in earnest.
        for record in reader:
            records.append(record)
            ends.append(start + reader.line_num)
    if not records:
        return _Layout(delimiter, [], start + 1, start + (not options.columns), 0)
    if options.columns or options.skip_header is not None:
        index = next((index for index, record in enumerate(records) if "".join(record).strip()), 0)
    else:
        index = header_index(records)
    header = records[index]
    is_header = not options.columns or [*map(str.casefold, header)] == [*map(str.casefold, options.columns)]
    below = [record for record in records[index + is_header :] if "".join(record).strip()] or [header]
    [(width, count)] = Counter(map(len, below)).most_common(1)
    spaced = len(header) > 1 and all(field[:1] in " " for record in (header, below[0]) for field in record[1:])
    spaced = spaced and is_header and header[1][:1] == " "
    if spaced:
        header = next(csv.reader(sample[ends[index] - start :], reader.dialect, skipinitialspace=True, strict=False))
    return _Layout(delimiter, header, ends[index] + 1, ends[index + is_header], width, count / len(below), spaced)


def _mark(delimiter: str) -> str:
    return delimiter if len(delimiter) == 1 else _STAND_IN


class _Reader:
    def __init__(self, file: str, layout: _Layout, headers: Sequence[Sequence[str]], space: Workspace) -> None:
        self._file, self._layout = file, layout
        self._line = layout.lines_above
        self._named = len(headers[0])
        self.empty = 0  # Lines of only delimiters so far, which is how Excel saves an empty row.
        self.empty_among_records = 0
        self.quoted_empty = False
        # A delimiter at the end of a line is allowed if it is the file's habit. A stray one may mean a shifted row.
        self._width = max(self._named, layout.usual_width)
        self._widest = max(self._width, len(layout.header))
        self.records = Records(file, self._width, headers, layout.delimiter, space)

    def read(self, texts: Iterator[str]) -> None:
        delimiter = self._layout.delimiter
        quick = delimiter.isascii() and len(delimiter) == 1 and not self._layout.spaced
        checker = RegularBlocks(delimiter, self._width, self._named) if quick else None
        for text in texts:
            if checker and (regular := checker.clean(text.encode())):
                block, records, lines = regular
                self.empty_among_records = self.empty
                self.records.add_lines(block, records)
                self._line += lines
            else:
                self.records.add(self._parse(text, texts))

    def _parse(self, text: str, later: Iterator[str]) -> Iterator[list[str]]:
        """The block's records, and those of as many more blocks as an open quote runs into."""
        delimiter, mark = self._layout.delimiter, _mark(self._layout.delimiter)
        lines = lines_of(text.replace(delimiter, mark))
        last = len(lines)

        def more() -> Iterator[str]:
            nonlocal last
            for block in later:
                extra = lines_of(block.replace(delimiter, mark))
                last += len(extra)
                yield from extra

        reader = csv.reader(chain(lines, more()), delimiter=mark, skipinitialspace=self._layout.spaced, strict=True)
        while (done := reader.line_num) < last:
            try:
                record = next(reader)
            except csv.Error:
                raise CannotCheck(
                    f"{self._file}, line {self._line + done + 1:,}: a value opens with a quote and does not end with "
                    'one. A quote inside a value is written twice: "5"" nail".'
                ) from None
            if mark == _STAND_IN:
                record = [field.replace(mark, delimiter) for field in record]
            # In a file of one column, an empty line is how a NULL is written.
            if self._width > 1 and not (any(record) and (len(record) > 1 or record[0].strip(BLANK))):
                self.empty += len(record) >= max(self._named, 2)
                # No spreadsheet writes an empty row with quotes.
                self.quoted_empty |= len(record) > 1 and '"' in "".join(lines[done : done + 1])
                continue
            if not len(record) == self._named == self._width:
                record = self._to_width(record or [""], self._line + done + 1)
            self.empty_among_records = self.empty
            yield record
        self._line += last

    def _to_width(self, record: list[str], line: int) -> list[str]:
        if not self._named <= len(record) <= self._widest or "".join(record[self._named :]).strip():
            fault = (
                f"{self._file}, line {line:,}: it has {show_count(len(record), 'field')}, "
                f"but there {'is' if self._named == 1 else 'are'} {show_count(self._named, 'column')}."
            )
            remedy = "Mend the line, or set 'skip header=', 'skip trailer=' or 'delimiter=' in Options."
            raise QuotesData(fault + data(f" It reads: {self._layout.delimiter.join(record)[:80]}\n", " ") + remedy)
        return record[: self._named] + [""] * (self._width - self._named)


class RegularBlocks:
    """Vouches for a block of lines as a whole, at the speed of a byte search. In doubt it declines."""

    def __init__(self, delimiter: str, width: int, named_width: int) -> None:
        mark = delimiter.encode()
        self._mark = mark
        self._packing = bytes.maketrans(mark + b"\n", PACKED_TAB + PACKED_END)
        self._empty_line = mark * (width - 1) + b"\n"
        self._empty_ending = self._empty_line[named_width - 1 :] if width > named_width else b""
        ends = mark + b"\r\n"
        self._all_but_ends = bytes(byte for byte in range(256) if byte not in ends)
        self._all_but_signs = self._all_but_ends.replace(b'"', b"")
        # Whatever ends a field becomes a comma, a quote stays, and the rest is x.
        self._classes = b"".join(b"," if byte in ends else b'"' if byte == ord('"') else b"x" for byte in range(256))

    def clean(self, block: bytes) -> tuple[bytes, int, int] | None:
        """The block as `Lines` takes it, and its numbers of records and of lines.

        None unless every record is whole and has the usual width, and none is blank.
        """
        if b'"' in block and self._quotes_are_needless(block):
            block = block.translate(None, b'"')
        if b'"' in block:
            return self._with_quotes(block)
        if b"\r" in block:
            stripped = block.replace(b"\r", b"")
            if len(block) - len(stripped) != block.count(b"\r\n"):
                return None
            block = stripped
        if not (count := self._records(block, block)):
            return None
        if b"\\" in block or b"\0" in block or (self._mark != b"\t" and b"\t" in block):
            return unpacked(block.translate(self._packing)), count, count
        return block.replace(self._mark, b"\t"), count, count

    def _quotes_are_needless(self, block: bytes) -> bool:
        """Whether each pair of quotes stands around a whole field that holds no quote, delimiter or line break."""
        signs = block.translate(None, self._all_but_signs)
        quotes = signs.count(b'"')
        if signs.count(b'""') * 2 != quotes or b'\r""\n' in signs:
            return False
        classes = block.translate(self._classes)
        return classes.startswith(b'"') + classes.count(b',"') + classes.count(b'",') == quotes

    def _with_quotes(self, block: bytes) -> tuple[bytes, int, int] | None:
        parts = block.split(b'"')
        outside = b'"'.join(parts[::2])  # Each quoted stretch becomes one quote.
        if not len(parts) % 2:
            return None
        if b"\r" in outside:
            if outside.count(b"\r\n") != block.count(b"\r"):
                return None
            block, outside = block.replace(b"\r", b""), outside.replace(b"\r", b"")
        classes = outside.translate(self._classes)
        if b'x"' in classes or b'"x' in classes:
            return None
        if not (count := self._records(outside, b"".join(parts).replace(b"\r", b""))):
            return None
        # Where two quoted stretches meet, a quote was written twice.
        first, *others = outside.translate(self._packing).split(b'"')
        parts[::2] = [first, *[part or b'"' for part in others]]
        return unpacked(b"".join(parts)), count, len(block.splitlines())

    def _records(self, outside: bytes, unquoted: bytes) -> int:
        """`outside` is the block without what is inside quotes, and `unquoted` is it without the quotes themselves."""
        ends = outside.translate(None, self._all_but_ends)
        count = len(ends) // len(self._empty_line)
        blank = unquoted.startswith(self._empty_line) or b"\n" + self._empty_line in unquoted
        if blank or ends != self._empty_line * count:
            return 0
        return 0 if self._empty_ending and outside.count(self._empty_ending) < count else count
