"""A text file as blocks of whole lines, its records, and signs that it was not split as its writer meant."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from xltest.model.options import Options
from xltest.model.problems import CannotCheck
from xltest.model.table import Column, Doubt, Row, Table
from xltest.sources.files.columns import pick
from xltest.sources.files.header_and_trailer import repeats_header
from xltest.table.row_file import Lines, escape, needs_escapes, read_line
from xltest.values.numbers import show_count
from xltest.values.text import open_text
from xltest.workspace import Workspace

BLOCK = 256 * 1024
LONGEST_RECORD = 16 * 1024 * 1024
BLANK = " \t\r\n\x1a"  # Ctrl-Z ends the files of some old programs.
_SAY_WHICH = "Name its encoding, as in 'Options: encoding=cp1252', or save it as UTF-8."

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_RECORD))


def decoded(path: Path, encoding: str) -> Iterator[str]:
    """The text, in pieces that end anywhere."""
    encoding = encoding or "UTF-8"
    try:
        with path.open("rb") as raw, open_text(raw, encoding, newline="") as file:
            encoding = file.encoding
            piece = file.read(BLOCK)
            if "\0" in piece[:4]:  # UTF-16 without its mark is also valid UTF-8.
                raise CannotCheck(f"{path.name}, line 1: this is not {encoding} text. {_SAY_WHICH}")
            while piece:
                yield piece
                piece = file.read(BLOCK)
    except LookupError:
        raise CannotCheck(f"{path.name}: there is no encoding '{encoding}'. Try cp1252, latin-1 or utf-16.") from None
    except UnicodeError:
        where = f"{path.name}, line {_first_bad_line(path, encoding):,}"
        raise CannotCheck(f"{where}: this is not {encoding} text. {_SAY_WHICH}") from None


def _first_bad_line(path: Path, encoding: str) -> int:
    one, other = (open_text(path.open("rb"), encoding, errors) for errors in ("ignore", "replace"))
    with one, other:
        try:
            return next((number for number, line in enumerate(other, 1) if line != one.readline()), 1)
        except UnicodeError:  # UTF-16 without its mark.
            return 1


def blocks(path: Path, options: Options, left: list[str]) -> Iterator[str]:
    """Whole lines, up to the last that is not blank, and without the trailer. The rest are added to `left`."""
    held, trailer = "", options.skip_trailer
    for piece in decoded(path, options.encoding):
        end = _before_last_lines(held, trailer + 1) if len(held) >= BLOCK else 0
        if end:
            yield held[:end]
        held = held[end:] + piece
        if len(held) > LONGEST_RECORD:
            raise CannotCheck(f"{path.name} has a line or a trailer of over {LONGEST_RECORD:,} characters.")
    end = _before_last_lines(held, trailer) if trailer else len(held)
    if end is None:
        raise CannotCheck(f"{path.name} is shorter than its trailer of {show_count(trailer, 'line')}.")
    last = _before_last_lines(held[:end], 1)
    left.extend(lines_of(held) if last is None else lines_of(held[last:])[1:])
    if last is not None:
        yield held[:last] + lines_of(held[last:end])[0].rstrip("\r\n\x1a") + "\n"


def first_lines(texts: Iterator[str], file: str, options: Options) -> list[str]:
    """Those of the first block, which holds any header."""
    lines, header = lines_of(next(texts, "")), options.skip_header or 0
    if len(lines) < header:
        raise CannotCheck(f"{file} is shorter than its header of {show_count(header, 'line')}.")
    return lines


def _before_last_lines(text: str, count: int) -> int | None:
    """Where the last `count` lines that are not blank start, if there are so many."""
    end = len(text)
    while count:
        if not end:
            return None
        before_break = end - (2 if text.endswith("\r\n", 0, end) else 1)
        start = text.rfind("\n", 0, before_break) + 1
        start = max(start, text.rfind("\r", start, before_break) + 1)
        count -= bool(text[start:end].strip(BLANK))
        end = start
    return end


def lines_of(block: str) -> list[str]:
    """Unlike `splitlines`, it takes no form feed or other separator for a line break."""
    return io.StringIO(block, newline="").readlines()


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

    def add(self, records: Iterable[Sequence[str]]) -> None:
        records = iter(records)
        while batch := list(islice(records, 10_000)):
            if needs_escapes("".join(map("".join, batch))):
                batch = [list(map(escape, record)) for record in batch]
            self.add_lines("\n".join([*map("\t".join, batch), ""]).encode(), len(batch))

    def add_lines(self, block: bytes, count: int) -> None:
        self.last = read_line(block[block.rfind(b"\n", 0, -1) + 1 : -1].decode())
        lower = block.lower()
        if any(all(name in lower for name in each) for each in self._needles) and self._header.search(b"\n" + block):
            repeats_header(self._file, self._space)
        if self._delimiter and b"\\" in block:
            for line in block.split(b"\n"):
                if rb"\n" in line or rb"\r" in line:
                    self.note_stray_quotes([field or "" for field in read_line(line.decode())])
        self._lines.add(block, count)

    def rows(self, names: Sequence[str]) -> Table:
        """Fields past the last of the `names` are left out."""
        rows, columns = self._lines.rows((Column(""),) * self._width, {}), tuple(map(Column, names))
        if len(names) < self._width:
            rows = pick(rows, range(len(names)), columns)
        return replace(rows, columns=columns, from_file=True, delimiter=self._delimiter)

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
