r"""The form in which every route hands over a result, and the file that DuckDB reads it from.

It is PostgreSQL's COPY text: a line for each row, tabs between values, \N for NULL and backslash escapes.
Nothing is quoted, so the file can be split at any line break and read in parallel.
"""

import re
import struct
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

from xltest.model.limits import EVIDENCE_ROWS
from xltest.model.table import Column, Row, RowFile, Table
from xltest.values.literals import text_sql
from xltest.workspace import Workspace

# Every file starts with it, and it is no row. Without it DuckDB would drop a value's leading byte-order mark.
FIRST_LINE = b"rows\n"
NULL = r"\N"
# The backslash comes first, so that replacing them one after the other is right.
ESCAPES = {"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r", "\0": r"\0"}
_UNESCAPES = {escape: character for character, escape in ESCAPES.items()} | {r"\b": "\b", r"\f": "\f", r"\v": "\v"}
PACKED_TAB, PACKED_NULL, PACKED_END = b"\xff", b"\xfe", b"\xfd"
_SEPARATORS = bytes.maketrans(PACKED_TAB + PACKED_END, b"\t\n")
_USUAL_LINE_BYTES = 2_000_000


def needs_escapes(text: str) -> bool:
    return any(character in text for character in ESCAPES)


def escape(text: str) -> str:
    for character, escaped in ESCAPES.items():
        text = text.replace(character, escaped)
    return text


def unpacked(data: bytes) -> bytes:
    """Lines from values that are not escaped, and are parted by bytes that UTF-8 never uses."""
    for character, escaped in ESCAPES.items():
        data = data.replace(character.encode(), escaped.encode())
    return data.translate(_SEPARATORS).replace(PACKED_NULL, NULL.encode())


def exact_path(path: Path) -> str:
    """A literal in which DuckDB sees no wildcard."""
    import glob

    return text_sql(glob.escape(str(path)))


def read_line(line: str) -> Row:
    if "\\" not in line:
        return tuple(line.split("\t"))
    return tuple(
        None if field == NULL else re.sub(r"\\.", lambda found: _UNESCAPES[found[0]], field)
        for field in line.split("\t")
    )


class Conversion(NamedTuple):
    """What turns a column's field into its value: for the head, and as DuckDB SQL with {} for the field."""

    apply: Callable[[str], str]
    sql: str


def unpadded(text: str) -> str:
    return text.rstrip(" ")


def shortest_float4(widened: float | str) -> str:
    """0.1 for the 0.10000000149011612 that a four-byte float becomes as a double."""
    exact = float(widened)
    for digits in range(1, 10):
        short = float(f"{exact:.{digits}g}")
        with suppress(OverflowError):
            if struct.pack("<f", short) == struct.pack("<f", exact):
                break
    return repr(short)


def converted(row: Row, conversions: Mapping[int, Conversion]) -> Row:
    if not conversions:
        return row
    return tuple(conversions[at].apply(text) if text and at in conversions else text for at, text in enumerate(row))


class Lines:
    """A result as it arrives. It gets a file only once it outgrows the head."""

    def __init__(self, space: Workspace, *, whole: bool = True, blank_is_null: bool = False) -> None:
        self.count = 0
        self._space = space
        self._whole = whole
        self._blank_is_null = blank_is_null
        self._start = b""
        self._path: Path | None = None
        self._has_escapes = False
        self._longest = _USUAL_LINE_BYTES

    def add(self, lines: bytes, count: int) -> None:
        """Take `count` whole lines."""
        if self._path:
            self._write(self._path, lines)
        elif self._whole or self.count < EVIDENCE_ROWS:
            self._start += lines
        self.count += count
        if self._whole and self.count > EVIDENCE_ROWS and not self._path:
            self._path = self._space.new_file(".tsv")
            self._path.write_bytes(FIRST_LINE)
            self._write(self._path, self._start)
            self._space.scratch.warm_up()
        self._space.advance(count)
        self._space.check()

    def _write(self, path: Path, lines: bytes) -> None:
        if b"\t" not in lines:
            # DuckDB counts the empty lines of a one-column result towards the length of the next line.
            lines = re.sub(rb"(?m)^\n", rb"\\N\n" if self._blank_is_null else rb"\\e\n", lines)
        if not self._has_escapes and b"\\" in lines:
            self._has_escapes = re.search(rb"\\[^N]", lines) is not None
        if len(lines) > self._longest:
            self._longest = max(self._longest, *map(len, lines.split(b"\n")))
        with path.open("ab") as file:
            file.write(lines)

    def rewrite(self, change: Callable[[int, bytes], bytes], count: int) -> None:
        """Change the first `count` lines, given their numbers from 0. One may grow to twice its length."""

        def changed(lines: BinaryIO) -> Iterator[bytes]:
            for number, line in enumerate(lines):
                self._space.check()
                yield change(number, line) if number < count else line

        self._start = b"".join(changed(BytesIO(self._start)))
        if old := self._path:
            self._path, self._longest = self._space.new_file(".tsv"), 2 * self._longest
            with old.open("rb") as source, self._path.open("wb") as file:
                file.write(source.readline())
                file.writelines(changed(source))

    def rows(self, columns: tuple[Column, ...], conversions: Mapping[int, Conversion]) -> Table:
        first = self._start.split(b"\n", EVIDENCE_ROWS)[:-1]
        head = [converted(read_line(line.decode()), conversions) for line in first]
        if self._blank_is_null:
            head = [tuple([text or None for text in row]) for row in head]
        if not self._path:
            return Table(columns, len(head), tuple(head)).counted(self.count)
        sql_for = partial(self._sql, len(columns), conversions)
        converted_by = {at: conversion.sql for at, conversion in conversions.items()}
        file = RowFile(sql_for(self._path), self._path, sql_for, converted_by, self._blank_is_null)
        return Table(columns, self.count, tuple(head), file)

    def _sql(self, width: int, conversions: Mapping[int, Conversion], path: Path) -> str:
        null = "" if self._blank_is_null and width > 1 else NULL
        fields = [f"f{at}" for at in range(width)]
        texts = map(_unescaped, fields) if self._has_escapes else fields
        outputs = (
            f"{conversions[at].sql.format(text) if at in conversions else text} as c{at}"
            for at, text in enumerate(texts)
        )
        types = ", ".join(f"{field}: 'VARCHAR'" for field in fields)
        return (
            f"(select {', '.join(outputs)} from read_csv({exact_path(path)}, columns = {{{types}}},"
            r" auto_detect = false, header = false, skip = 1, delim = '\t', new_line = '\n', quote = '', escape = '',"
            f" nullstr = '{null}', hive_partitioning = false,"
            f" max_line_size = {self._longest + 16}, buffer_size = {4 * self._longest}))"
        )


def _unescaped(field: str) -> str:
    part = r"replace(part, '\e', '')"
    for escaped, character in _UNESCAPES.items():
        if character != "\\":
            part = f"replace({part}, '{escaped}', chr({ord(character)}))"
    parts = rf"list_transform(string_split({field}, '\\'), lambda part: {part})"
    return rf"case when contains({field}, '\') then array_to_string({parts}, '\') else {field} end"
