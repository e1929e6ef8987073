"""What is never shown: the values of masked columns, passwords and environment values."""

import re
from collections.abc import Iterable
from fnmatch import translate
from urllib.parse import quote, quote_plus

from xltest.model.rows import plain_name

HIDDEN = "***"
_NAME = re.compile(r'"([^"]+)"|`([^`]+)`|\[([^\]]+)\]')


class Masks:
    """Names match as columns pair, whatever their case, spaces and underscores: `*_email` also covers `Email`."""

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self._patterns = [re.compile(translate(plain_name(pattern))) for pattern in patterns]

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def cover(self, column: str) -> bool:
        # A nested field of a JSON or XML file is named `person.ssn`.
        names = {plain_name(name) for name in (column, *column.split("."))}
        return any(pattern.match(name) for pattern in self._patterns for name in names)

    def named_in(self, text: str) -> bool:
        """Whether SQL, or any other text, mentions a masked column."""
        if not self._patterns:
            return False
        quoted = ("".join(groups) for groups in _NAME.findall(text))
        return any(map(self.cover, {*re.findall(r"\w+", text), *quoted}))


class Secrets:
    def __init__(self, values: Iterable[str] = ()) -> None:
        spellings = {
            spelling
            for value in values
            if value.strip()
            for spelling in (
                value,
                quote(value, safe=""),
                quote_plus(value),
                repr(value)[1:-1],
                value.replace("'", "''"),
            )
        }
        # Longest first, so that a secret inside another leaves no remainder. A very short one is hidden only
        # as a word of its own: hiding it inside words would both garble them and give it away.
        alternatives = [
            re.escape(each) if len(each) > 3 else rf"(?<!\w){re.escape(each)}(?!\w)"
            for each in sorted(spellings, key=len, reverse=True)
        ]
        # A long value is shown cut short, and a secret may be what was cut.
        alternatives += [rf"{re.escape(each[:6])}[^…]{{0,{len(each) - 6}}}(?=…)" for each in spellings if len(each) > 6]
        self._pattern = re.compile("|".join(alternatives), re.IGNORECASE) if alternatives else None
        self.longest = max(map(len, spellings), default=0)

    def __bool__(self) -> bool:
        return self._pattern is not None

    def scrub(self, text: str) -> str:
        return self._pattern.sub(HIDDEN, text) if self._pattern else text
