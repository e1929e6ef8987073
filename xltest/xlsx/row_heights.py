"""Estimate how tall wrapped text is. Viewers and LibreOffice do not fit a row to it, nor Excel if it is merged."""

from math import ceil

_TALLEST = 409


def wrapped_lines(text: str, width: float, font_size: float = 11) -> int:
    """Errs on the long side. A column's width is in digits of an 11-point font."""
    fit = max((width - 1) * 11 / font_size * 0.95, 1)
    # In GBK the wide characters of Chinese and Japanese count twice, as they do on the page.
    spelt = text.encode("ascii" if text.isascii() else "gbk", "replace")
    return sum(ceil(len(line) / fit) or 1 for line in spelt.split(b"\n"))


def row_height(lines: int, font_size: float = 11, margin: float = 0) -> int:
    """In points."""
    return min(ceil(lines * font_size * 1.35 + margin), _TALLEST)
