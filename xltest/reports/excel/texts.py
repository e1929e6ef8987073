"""Show any value in a cell so that it cannot be taken for another."""

import re

from xltest.model.limits import CELL_CHARACTERS

NULL = "NULL"
_CUT = "… [cut: too long for a cell]"
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_PLAIN_NUMBER = re.compile(r"(?!-0(?:\.0*)?\Z)-?(0|[1-9][0-9]*)(?:\.([0-9]+))?")


def shown(value: str) -> str:
    """A value from the data. If the eye could misread it, it goes in quotes, with what is invisible spelt out."""
    if value and value.isprintable() and value[0] not in ' "' and value[-1] != " " and value.upper() != NULL:
        return value
    return '"' + "".join(map(_escaped, value)) + '"'


def _escaped(character: str) -> str:
    return _ESCAPES.get(character) or (character if character.isprintable() else ascii(character)[1:-1])


def number_format(value: str) -> str | None:
    """The format in which Excel shows this number just as it is written, or None if it cannot hold it."""
    parts = _PLAIN_NUMBER.fullmatch(value)
    if not parts:
        return None
    whole, decimals = parts[1], parts[2] or ""
    if len(whole.lstrip("0")) + len(decimals) > 15:
        return None
    return "0." + "0" * len(decimals) if decimals else "0"


def fitted(text: str) -> str:
    """Any text, as a cell can hold it."""
    if not text.isprintable():
        text = text.replace("\r\n", "\n")
        text = re.sub(r"[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", lambda match: _escaped(match[0]), text)
    if len(text) * 2 > CELL_CHARACTERS and len(units := text.encode("utf-16-le")) > 2 * CELL_CHARACTERS:
        return units[: 2 * (CELL_CHARACTERS - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
    return text


def as_xml(text: str) -> str:
    """Excel would read `_x0041_` as A, unless its underscore is escaped in the same way."""
    text = fitted(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"_(?=x[0-9a-fA-F]{4}_)", "_x005F_", text) if "_x" in text else text


def brief(text: str, length: int) -> str:
    """On one line, and cut with a mark."""
    text = " ".join(text[: length * 2].split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def lines_in(text: str, width: int) -> int:
    """An estimate that errs on the long side, as merged cells never fit their own height."""
    lines = 0
    for line in text.split("\n"):
        length = len(line) if line.isascii() else len(line) + sum(character > "\u2e7f" for character in line)
        lines += 1 if length <= width else -(-length // max(width - 5, 1))
    return lines
