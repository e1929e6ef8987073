"""Vouch for a block of CSV lines as a whole, at the speed of a byte search. In doubt it declines."""

from xltest.table.row_file import PACKED_END, PACKED_TAB, unpacked


class RegularBlocks:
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
