"""A text file as blocks of whole lines."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from xltest.model.options import Options
from xltest.model.problems import CannotCheck
from xltest.values.encoding import open_text
from xltest.values.numbers import show_count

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
