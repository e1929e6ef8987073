"""Bytes to text."""

from io import TextIOWrapper
from typing import BinaryIO

# In this order, since a mark of UTF-32 begins with one of UTF-16.
_UNICODE = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


def open_text(file: BinaryIO, encoding: str, errors: str = "strict", newline: str | None = None) -> TextIOWrapper:
    """In the encoding that its byte-order mark names, or else in the one given. Nothing is guessed."""
    start = file.read(4)
    marked = next((name for name in _UNICODE if start.startswith("\ufeff".encode(name))), None)
    file.seek(len("\ufeff".encode(marked)) if marked else 0)
    return TextIOWrapper(file, marked or encoding, errors, newline)
