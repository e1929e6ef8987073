"""Read what a program printed, a piece at a time so that its size does not matter, and the figures in it."""

import codecs
import re
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path

from xltest.model.problems import CannotCheck
from xltest.model.quoted_data import data
from xltest.settings.secrets import Secrets
from xltest.values.dates import read_moment
from xltest.values.numbers import read_number
from xltest.values.text import open_text, says

PIECE = 1 << 20
OVERLAP = 1 << 16  # More than a cell can hold, so no text that is looked for falls between two pieces.
TAIL = 4000

# Colour codes, and the zero bytes of UTF-16 without its mark, would hide a word from a search and a secret from
# the scrubber.
_NOISE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x00")
# A byte that the encoding does not allow is kept as a lone surrogate.
_UNREAD = re.compile("[\udc00-\udcff]")
_GAP = "[ \u00a0\u202f'’_]"  # Between thousands.
_START_OF_NUMBER = re.compile(r"(?:(?<![\w.-])-)?(?:(?<![\d:.])[\d,.]*\d[.,])?\Z")
_REST_OF_NUMBER = re.compile(r"(?:,\d{3}(?!\d))*(?:\.\d+)?")
_GOES_ON = re.compile(r"[.,]\d|[eE][-+]?\d|[kKM]\b")


def _keep_as_surrogates(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error("xltest-keep", _keep_as_surrogates)


class Output:
    def __init__(self, path: Path, encoding: str, secrets: Secrets, check: Callable[[], None]) -> None:
        self.path = path
        self._encoding, self._secrets, self._check = encoding, secrets, check

    def find(self, texts: Collection[str], holds: Callable[[str, str], bool] = says) -> frozenset[str]:
        """Those of `texts` that the output holds."""
        missing, unread = set(texts), False
        for piece, _ in self._overlapping_pieces() if missing else ():
            missing = {text for text in missing if not holds(piece, text)}
            if not missing:
                break
            unread = unread or (not piece.isascii() and bool(_UNREAD.search(piece)))
        if unread and (doubtful := sorted(text for text in missing if not text.isascii())):
            raise self._not_readable(f"searched for '{doubtful[0]}'")
        return frozenset(texts) - missing

    def matches(self, pattern: str) -> Iterator[re.Match[str]]:
        """Every match, once."""
        for piece, seen in self._overlapping_pieces():
            yield from (match for match in re.finditer(pattern, piece, re.MULTILINE) if match.end() > seen)

    def readable(self, text: str, purpose: str) -> str:
        if _UNREAD.search(text):
            raise self._not_readable(purpose)
        return text

    def scrubbed(self) -> Iterator[str]:
        for piece in self._pieces():
            self._check()
            yield self._secrets.scrub(piece)

    def tail(self) -> str:
        """The end of the output, scrubbed before it is cut: half a secret would not be recognised later."""
        margin = self._secrets.longest
        size = 16 * (TAIL + margin)
        text = "".join(self._pieces(last=size))
        # Bytes that are not in the job's encoding are most often Western European. This is for show only.
        text = _UNREAD.sub(lambda byte: bytes([ord(byte[0]) - 0xDC00]).decode("cp1252", "replace"), text)
        text = self._secrets.scrub(text)
        cut = self.path.stat().st_size > size
        text = (text[margin + 4 :] if cut else text).rstrip()
        return "…" + text[-TAIL:] if cut or len(text) > TAIL else text

    def explaining(self, message: str) -> CannotCheck:
        """An error that quotes the last lines, which usually give the reason."""
        lines = [line.strip() for line in self.tail()[-600:].splitlines() if line.strip()][-5:]
        return CannotCheck(message + data("\n".join([" Its output ended:", *lines]) if lines else ""))

    def unrecognised(self, what: str) -> CannotCheck:
        return self.explaining(f"The output was not recognised: {what}.")

    def append(self, other: "Output") -> None:
        """Take in a later program's output, so that searches and the tail cover both."""
        with self.path.open("ab") as whole, other.path.open("rb") as part:
            shutil.copyfileobj(part, whole)

    def _not_readable(self, purpose: str) -> CannotCheck:
        return CannotCheck(
            f"The job's output is not {self._encoding} text, so it cannot be {purpose}. "
            'Give the job its encoding in xltest.toml, such as encoding = "cp1252".'
        )

    def _overlapping_pieces(self) -> Iterator[tuple[str, int]]:
        """Each with the length of its start that the one before also had."""
        before = ""
        for piece in self._pieces():
            self._check()
            yield before + piece, len(before)
            before = piece[_boundary(piece, len(piece) - OVERLAP) :]

    def _pieces(self, last: int | None = None) -> Iterator[str]:
        """The text in order, or that of its `last` bytes, cut between lines wherever there are lines."""
        # Python's reader of plain UTF-16 refuses text that has no byte-order mark.
        encoding = "utf-16-le" if codecs.lookup(self._encoding).name == "utf-16" else self._encoding
        with self.path.open("rb") as file, open_text(file, encoding, "xltest-keep") as reader:
            if last is not None:
                file.seek(max(0, self.path.stat().st_size - last) // 4 * 4)
            rest = ""
            while more := reader.read(PIECE):
                text = rest + more
                end = (_boundary(text, len(text)) or len(text)) if len(more) == PIECE else len(text)
                yield _clean(text[:end])
                rest = text[end:]
            if rest:
                yield _clean(rest)


def _clean(text: str) -> str:
    return (_NOISE.sub("", text) if "\x1b" in text or "\x00" in text else text).replace("\ufeff", "")


def _boundary(text: str, at: int) -> int:
    """A place shortly before `at` that splits no line, or failing that no number."""
    at = max(at, 0)
    start = max(at - OVERLAP, 0)
    return text.rfind("\n", start, at) + 1 or start + len(text[start:at].rstrip("0123456789.,-")[:-1]) or at


def read_figures(output: Output, patterns: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """The last match of each pattern that has one, since totals follow progress lines, and any doubt about it."""
    figures, doubts = {}, {}
    for name, pattern in patterns.items():
        value, doubt, count = "", "", 0
        for match in output.matches(pattern):
            earlier, (value, is_whole) = value, _figure(match)
            count += 1
            if not is_whole:
                doubt = "is part of a longer number, such as 1 234 or 1,5. Have the job print plain digits"
            elif earlier and earlier != value and not _rises(earlier, value):
                doubt = (
                    "is printed more than once and is no running total, as it falls or changes. "
                    "Have the job print a total, and make the figure's pattern match only that line"
                )
        label = re.fullmatch(r"([\w :=]+[:=]) *\([^()]+\)", pattern)
        if label and count < sum(1 for _ in output.matches(label[1] + r"[ \t]*[-+]?\d")):
            doubt = "is also on a line that its pattern does not match. Allow for that line's spaces or sign"
        if value:
            figures[name] = output.readable(value, f"read for the figure '{name}'")
        if doubt:
            doubts[name] = f"The figure '{name}' {doubt}."
    return figures, doubts


def _rises(earlier: str, later: str) -> bool:
    low, high = read_number(earlier), read_number(later)
    if low is not None and high is not None:
        return low <= high
    return bool(read_moment(earlier) and read_moment(later)) and earlier < later


def _figure(match: re.Match[str]) -> tuple[str, bool]:
    r"""`(\d+)` alone would take the 1 or the 234 of 1,234. Also whether the number certainly ends there."""
    value, text, (start, end) = match[1] or "", match.string, match.span()
    before = text[max(start - 40, 0) : start] if value[:1].isdigit() and match.start(1) == start else ""
    after = text[end : end + 40] if value[-1:].isdigit() and match.end(1) == end else ""
    head, rest = _START_OF_NUMBER.search(before), _REST_OF_NUMBER.match(after)
    assert head
    assert rest
    after = after[rest.end() :]
    if read_number(whole := (head[0] + value + rest[0]).strip()) is None:
        return (value + rest[0]).strip(), not head[0]
    spaced = (re.fullmatch(r"-?[1-9]\d{0,2}", whole) and re.match(rf"{_GAP}\d{{3}}(?!\d)", after)) or (
        re.match(r"\d{3}(?!\d)", whole) and re.search(rf"(?<![\w:./-])[1-9]\d{{0,2}}{_GAP}\Z", before)
    )
    return whole.replace(",", ""), not (spaced or _GOES_ON.match(after))
