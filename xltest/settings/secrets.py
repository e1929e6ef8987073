"""What is never shown: the values of masked columns, passwords and environment values."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import translate
from urllib.parse import quote, quote_plus, unquote

from xltest.model.table import plain_name
from xltest.model.variables import VARIABLE

HIDDEN = "***"
_NAME = re.compile(r'"([^"]+)"|`([^`]+)`|\[([^\]]+)\]')
# An engine numbers a name that occurs twice: ssn:1, ssn_1, ssn (2).
_NUMBERED = re.compile(r"[:_ #]\(?\d+\)?(?=[:_ #]|$)")
_SECRET_NAME = re.compile(
    r"passw|pwd|secret(?!ar)|token|passphrase|credential|(private|api|access|account|auth)[-_ ]?key"
    r"|(?<![a-z])(db)?(pass|pw)$",
    re.IGNORECASE,
)
_ABOUT_A_SECRET = re.compile(
    r"^no-|[-_ ](count|rows|total|length|days|date|table|column|file|path|stdin)$", re.IGNORECASE
)
_IN_URL = re.compile(r"://[^:/@]*:(.+)@|(?:passw(?:or)?d|pwd|secret|token)(?:=|%3D)(.+?)(?:[&;]|%3B|$)", re.IGNORECASE)
_VALUE = r"""((?<=\0)(?!--)[^\0]+|"[^"\0]+"|'[^'\0]+'|(?!--)[^\s\0]+)"""
_BEFORE_A_PASSWORD = (
    r"\b(?:mysql\w*|mariadb[\w-]*)\b.*?[\s\0]-p",
    r"\b(?:sshpass|pmcmd|beeline)\b.*?[\s\0]-p[\s\0]?",
    r"\b(?:sqlcmd|bcp|isql|osql)\b.*?[\s\0][-/]P[\s\0]?",
    r"\bcurl\b.*?[\s\0](?:-u|--user)[\s\0=]?[^\s\0:]+:",
    r"\b(?:sqlplus|sqlldr|expdp|impdp)\b.*?[\s\0=]\w+/(?![^\s\0]*@)",
    r"\b(?:Bearer|Authorization: Basic) ",
)


class Masks:
    """Names match as columns pair, whatever their case, spaces and underscores: `*_email` also covers `Email`."""

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self._patterns = [re.compile(translate(plain_name(pattern))) for pattern in patterns]

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def cover(self, column: str) -> bool:
        # A nested field of a JSON or XML file is named `person.ssn`, and a header that was not split is `id;ssn`.
        names = {plain_name(name.strip('"')) for name in (column, *re.split(r"[.,;|\t]", column))}
        names.update(plain_name(column[: number.start()]).rpartition(".")[2] for number in _NUMBERED.finditer(column))
        return any(pattern.match(name) for pattern in self._patterns for name in names)

    def named_in(self, text: str) -> bool:
        """Whether SQL, or any other text, mentions a masked column."""
        if not self._patterns:
            return False
        quoted = ("".join(groups) for groups in _NAME.findall(text))
        return any(map(self.cover, {*re.findall(r"\w+", text), *quoted}))


class Secrets:
    """More become known as a run reads variables and starts jobs."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self._spellings: set[str] = set()
        self._compiled: tuple[int, re.Pattern[str] | None] = 0, None
        self._add(values)

    def __bool__(self) -> bool:
        return bool(self._spellings)

    @property
    def longest(self) -> int:
        return max(map(len, self._spellings.copy()), default=0)

    def find_in(self, value: object, name: str = "") -> None:
        """Take in the secrets among some settings, variables or words of a command."""
        if isinstance(value, Mapping):
            for key, each in value.items():
                self.find_in(each, key)
        elif isinstance(value, list):
            if name == "command":
                self._add(_in_command("\0".join(map(str, value))))
            for each in value:
                self.find_in(each, name)
        elif isinstance(value, str | int | float) and not isinstance(value, bool):
            found = [*map("".join, _IN_URL.findall(str(value)))]
            found += [*map(unquote, found), *([str(value)] if _is_secret(name) else [])]
            self._add(found)

    def scrub(self, text: str) -> str:
        size, pattern = self._compiled
        if size != len(self._spellings):
            spellings = self._spellings.copy()  # Another thread may be adding to them.
            pattern = _pattern(spellings)
            self._compiled = len(spellings), pattern
        return pattern.sub(HIDDEN, text) if pattern else text

    def _add(self, values: Iterable[str]) -> None:
        for value in values:
            if value.strip() and not VARIABLE.fullmatch(value):
                escaped = repr(value)[1:-1], json.dumps(value)[1:-1], value.replace("'", "''")
                self._spellings.update((value, quote(value, safe=""), quote_plus(value), *escaped))


def _is_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _ABOUT_A_SECRET.search(name)


def _in_command(line: str) -> Iterator[str]:
    """The passwords in a command's words, which are joined by NUL. One word may be a whole line for a shell."""
    named = re.finditer(rf"(?<![^\s\0\"'])(?=(?:[-/]+([\w-]+)[\s\0=:]|([\w-]+)=){_VALUE})", line)
    found = [match[3] for match in named if _is_secret(match[1] or match[2])]
    found += [match[1] for before in _BEFORE_A_PASSWORD for match in re.finditer(before + _VALUE, line, re.DOTALL)]
    found += re.findall(r"""(?<![^\s\0"'=:])[\w$#{}]+/("[^"]+"|[^\s\0/]+)@[\w/$(]""", line)
    return (each.strip("\"'") for each in found)


def _pattern(spellings: set[str]) -> re.Pattern[str]:
    # Longest first, so that a secret inside another leaves no remainder. A very short one is hidden only
    # as a word of its own: hiding it inside words would both garble them and give it away.
    alternatives = [
        re.escape(each) if len(each) > 3 else rf"(?<!\w){re.escape(each)}(?!\w)"
        for each in sorted(spellings, key=len, reverse=True)
    ]
    # A long value is shown cut short, and a secret may be what was cut.
    alternatives += [rf"{re.escape(each[:6])}[^…]{{0,{len(each) - 6}}}(?=…)" for each in spellings if len(each) > 6]
    return re.compile("|".join(alternatives), re.IGNORECASE)
