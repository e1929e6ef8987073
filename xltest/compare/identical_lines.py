"""Drop the rows that two sides have written byte for byte the same, before any field is read.

A dropped line always takes one identical line of the other side with it. How many are found only affects the speed.
"""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from io import BytesIO
from itertools import chain, compress, islice
from pathlib import Path
from shutil import copyfileobj
from typing import BinaryIO, NamedTuple

from xltest.compare.column_pair import Pair
from xltest.model.table import RowFile
from xltest.table.row_file import FIRST_LINE
from xltest.workspace import Workspace

_BUFFER_BYTES = 2**18
_SKIP_BYTES = 2**12
_LINES_BEFORE_A_SKIP = 8
_HELD_BYTES = 2**24  # Of the lines that wait for their twins.
_LINE_OVERHEAD_BYTES = 200
_PART_BYTES = 2**20
_MOST_PARTS = 1024
_MOST_PART_BYTES = 2**23  # A larger part, as one value repeated millions of times makes, is left to DuckDB.
# DuckDB pairs fewer cells than these on every core and without spilling, and so sooner than they can be scattered.
_CELLS_TO_SCATTER, _KEYED_CELLS_TO_SCATTER = 500_000, 12_000_000


class _Side(NamedTuple):
    path: Path
    rows: int
    plain: Callable[[bytes], bytes]  # Whole lines as the other side would write them.

    def open(self) -> BinaryIO:
        file = self.path.open("rb", _BUFFER_BYTES)
        file.readline()
        return file

    def blocks(self, space: Workspace) -> Iterator[bytes]:
        with self.open() as file:
            while block := file.read(_BUFFER_BYTES) + file.readline():
                space.check()
                yield block


def drop_identical(pairs: Sequence[Pair], space: Workspace, *, keyed: bool) -> tuple[list[str], int] | None:
    """Table expressions for the rest of the two sides, and how many rows each has lost. None if none."""
    both = [each.rows for each in pairs[0].values]
    files = [rows.storage for rows in both if isinstance(rows.storage, RowFile)]
    if len(files) < 2 or len(both[0].columns) != len(both[1].columns):
        return None
    if not all(_same_field_is_same_value(pair, files) for pair in pairs):
        return None
    # A NULL is a whole field, so its backslash never follows another.
    blanked = partial(re.compile(rb"\\N(?<!\\\\N)").sub, b"")
    sides = [
        _Side(own.path, rows.count, blanked if other.blank_is_null and not own.blank_is_null else bytes)
        for rows, own, other in zip(both, files, files[::-1], strict=True)
    ]
    sides = _in_step(sides, space)
    cells = min(side.rows for side in sides) * len(pairs)
    if cells > (_KEYED_CELLS_TO_SCATTER if keyed else _CELLS_TO_SCATTER) and _mostly_shared(sides, space):
        sides = _in_any_order(sides, space)
    dropped = both[0].count - sides[0].rows
    return ([file.sql_for(side.path) for file, side in zip(files, sides, strict=True)], dropped) if dropped else None


def _same_field_is_same_value(pair: Pair, files: Sequence[RowFile]) -> bool:
    source, target = pair.values
    return (
        (source.index, source.mixed) == (target.index, target.mixed)
        and files[0].conversions.get(source.index) == files[1].conversions.get(target.index)
        and pair.same_text_sql() == "true"
    )


def _writer(path: Path) -> BinaryIO:
    file = path.open("wb", _BUFFER_BYTES)
    file.write(FIRST_LINE)
    return file


def _in_step(sides: list[_Side], space: Workspace) -> list[_Side]:
    """For sides in much the same order, as a table and its copy usually are. It stops when that no longer pays."""
    paths = [space.new_file(".tsv") for _ in sides]
    with ExitStack() as files:
        kept = [files.enter_context(_writer(path)) for path in paths]
        # Only a side that needs no rewriting can be read by the other's length.
        turn = -1 if sides[0].plain is bytes else 1
        first, second = sides[::turn]
        reader = _Lockstep(files.enter_context(first.open()), files.enter_context(second.open()), first.plain)
        paying = True
        while paying:
            before = reader.dropped
            paying = reader.read(space) and reader.dropped - before > max(map(len, reader.waiting))
            for file, waiting in zip(kept[::turn], reader.waiting, strict=True):
                file.writelines(chain.from_iterable(waiting.values()))
                waiting.clear()
        if reader.dropped * 4 <= min(side.rows for side in sides):
            return sides
        for file, rest in zip(kept[::turn], reader.files, strict=True):
            copyfileobj(rest, file, _BUFFER_BYTES)
    return [_Side(path, side.rows - reader.dropped, side.plain) for path, side in zip(paths, sides, strict=True)]


class _Lockstep:
    """Reads two files in step. A line without its twin waits, and the side that brings the twin later catches up."""

    def __init__(self, first: BinaryIO, second: BinaryIO, plain: Callable[[bytes], bytes]) -> None:
        self.files, self._plain = (first, second), plain
        self.waiting: tuple[dict[bytes, list[bytes]], ...] = ({}, {})
        self.dropped = 0

    def read(self, space: Workspace) -> bool:
        """Until too much is waiting, or else to the end, where it gives False."""
        (first, second), (firsts, seconds), plain = self.files, self.waiting, self._plain
        held = run = 0
        line, other = first.readline(), second.readline()
        while line or other:
            text = plain(line)
            if text == other:
                self.dropped += 1
                if (run := run + 1) == _LINES_BEFORE_A_SKIP:
                    self._skip_equal_lines(space)
                line, other = first.readline(), second.readline()
                continue
            run = 0
            if text in seconds:
                held -= self._take(seconds, text)
                line = first.readline()
            elif other in firsts:
                held -= self._take(firsts, other)
                other = second.readline()
            else:
                if line:
                    firsts.setdefault(text, []).append(line)
                if other:
                    seconds.setdefault(other, []).append(other)
                space.check()
                held += len(text) + len(other) + 2 * _LINE_OVERHEAD_BYTES
                if held > _HELD_BYTES:
                    return True
                line, other = first.readline(), second.readline()
        return False

    def _take(self, waiting: dict[bytes, list[bytes]], text: bytes) -> int:
        self.dropped += 1
        waiting[text].pop()
        if not waiting[text]:
            del waiting[text]
        return len(text) + _LINE_OVERHEAD_BYTES

    def _skip_equal_lines(self, space: Workspace) -> None:
        """Pass many lines at a time, and stop a little before the next that differ."""
        first, second = self.files
        while True:
            lines = first.read(_SKIP_BYTES) + first.readline()
            text = self._plain(lines)
            others = second.read(len(text))
            if text != others or not text:
                break
            self.dropped += text.count(b"\n")
            space.check()
        first.seek(-len(lines), 1)
        second.seek(-len(others), 1)


def _lines(block: bytes) -> list[bytes]:
    return BytesIO(block).readlines()


def _mostly_shared(sides: Sequence[_Side], space: Workspace) -> bool:
    """Whether most of the shorter side's first lines are somewhere in the other."""
    short, long = sorted(sides, key=lambda side: side.rows)
    unseen = set(_lines(short.plain(next(short.blocks(space)))))
    enough = len(unseen) // 2
    for block in long.blocks(space):
        unseen.difference_update(_lines(long.plain(block)))
        if len(unseen) <= enough:
            return True
    return False


def _in_any_order(sides: list[_Side], space: Workspace) -> list[_Side]:
    """Identical lines are brought together in parts that fit in memory. Their hash only chooses the part."""
    count = min(max(side.path.stat().st_size for side in sides) // _PART_BYTES + 1, _MOST_PARTS)
    paths, dropped = [space.new_file(".tsv") for _ in sides], 0
    with ExitStack() as files:
        kept = [files.enter_context(_writer(path)) for path in paths]
        scattered = [_Parts(side, count, files.enter_context(space.new_file().open("w+b")), space) for side in sides]
        for number in range(count):
            space.check()
            if max(parts.size(number) for parts in scattered) > _MOST_PART_BYTES:
                for file, parts in zip(kept, scattered, strict=True):
                    file.writelines(parts.read(number))
                continue
            blocks = [b"".join(parts.read(number)) for parts in scattered]
            texts = [_lines(side.plain(block)) for side, block in zip(sides, blocks, strict=True)]
            source, target = map(Counter, texts)
            surplus = {text: source[text] - target[text] for text, _ in source.items() ^ target.items()}
            dropped += len(texts[0]) - sum(times for times in surplus.values() if times > 0)
            for file, block, own, sign in zip(kept, blocks, texts, (1, -1), strict=True):
                lines = own if sum(map(len, own)) == len(block) else _lines(block)
                for at in compress(range(len(own)), map(surplus.__contains__, own)):
                    if surplus[own[at]] * sign > 0:
                        surplus[own[at]] -= sign
                        file.write(lines[at])
    return [_Side(path, side.rows - dropped, side.plain) for path, side in zip(paths, sides, strict=True)]


class _Parts:
    """A side's lines in one file, in stretches that each belong to one part."""

    def __init__(self, side: _Side, count: int, file: BinaryIO, space: Workspace) -> None:
        self._file, self._count = file, count
        self._ends = array("q", [0])
        unread = side.blocks(space)
        while blocks := list(islice(unread, max(count // 16, 1))):
            parts: list[list[bytes]] = [[] for _ in range(count)]
            for block in blocks:
                lines, plain = _lines(block), side.plain(block)
                for line, text in zip(lines, lines if plain is block else _lines(plain), strict=True):
                    parts[hash(text) % count].append(line)
            for part in parts:
                self._ends.append(self._ends[-1] + file.write(b"".join(part)))

    def _stretches(self, number: int) -> Iterator[tuple[int, int]]:
        return zip(self._ends[number : -1 : self._count], self._ends[number + 1 :: self._count], strict=True)

    def size(self, number: int) -> int:
        return sum(end - start for start, end in self._stretches(number))

    def read(self, number: int) -> Iterator[bytes]:
        for start, end in self._stretches(number):
            self._file.seek(start)
            yield self._file.read(end - start)
