"""How each hash that a copy stores is taken. Saved copies hold these, so no recipe may change.

`sql_hash` and `References` are format 1's, down to its own pattern for a variable. A fingerprint covers what they miss.
"""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from hashlib import scrypt, sha256

from xltest.model.cases import Case
from xltest.model.sheets import CaseRow, Field, Suite

_SLOW = "~"
_SAYS_WHAT_TO_RUN = frozenset(
    {Field.PROCEDURE, Field.INPUT, Field.EXPECTED, Field.TOLERANCE, Field.QUERY, Field.SOURCE_QUERY, Field.TARGET_QUERY}
)
_VARIABLE = r"\$\{([^{}]+)\}"
_SHEET = r"(?i)\b(?:sheet|for\s*each)\s*:\s*(.+)"
_TRACE = r"(?im)^\W*\d*\W*trace\s*:"


def hashed(text: str, secret: bool = False) -> str:
    """A quick hash of a short secret could be undone by trying each."""
    data = text.encode(errors="backslashreplace")
    return _SLOW + _stretched(data) if secret else sha256(data).hexdigest()[:16]


@cache
def _stretched(data: bytes) -> str:
    return scrypt(data, salt=b"xltest", n=2**14, r=8, p=1, dklen=8).hex()


def matches(stored: str, text: str) -> bool:
    return stored == hashed(text, stored.startswith(_SLOW))


def _hash(texts: Iterable[str]) -> str:
    return sha256(ascii([text.split() for text in texts]).encode()).hexdigest()[:16]


def sql_hash(case: Case) -> str:
    return _hash(query.sql for query in case.queries) if case.queries else ""


def names_sql_file(row: CaseRow) -> bool:
    return any(".sql" in entry.text.lower() for field, entry in row.entries.items() if field in _SAYS_WHAT_TO_RUN)


class References:
    """Goes by the workbook alone, since a copy is often read far from its settings and files."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._hashes: dict[str, str] = {}

    def of(self, row: CaseRow) -> str:
        """Of the variables, reusable queries and whole sheets that the row names. Empty if it names none."""
        if len(self._suite.sheet_names) == 1:
            return ""
        text = "\n".join([entry.text for field, entry in row.entries.items() if field in _SAYS_WHAT_TO_RUN])
        found = self._defined(text) if "${" in text else set()
        lower = text.casefold()
        if "sheet" in lower or "each" in lower or "trace" in lower:
            sheets = [*re.findall(_SHEET, lower), *(["stages"] if re.search(_TRACE, lower) else [])]
            found.update(filter(None, map(self._sheet_hash, sheets)))
        return _hash(sorted(found)) if found else ""

    def _defined(self, text: str) -> set[str]:
        found: set[str] = set()
        unread = [text]
        while unread:
            for name in re.findall(_VARIABLE, unread.pop()):
                new = self._definitions.get(name.strip().casefold(), set()) - found
                found |= new
                unread += new
        return found

    @cached_property
    def _definitions(self) -> dict[str, set[str]]:
        """Each line of the Variables and Queries sheets, under the text of any of its cells: one is its name."""
        definitions: dict[str, set[str]] = {}
        for sheet in filter(None, map(self._suite.sheet, ("Variables", "Queries"))):
            for cells in sheet.rows.values():
                texts = [entry.text for entry in cells.values()]
                for text in texts:
                    name = text.strip().removeprefix("${").removesuffix("}").casefold()
                    definitions.setdefault(name, set()).add("\n".join(texts))
        return definitions

    def _sheet_hash(self, line: str) -> str:
        """Of the sheet whose name starts this text, in any row order."""
        if line not in self._hashes:
            start = line.lstrip("'\"[‘“")
            named = [name for name in self._suite.sheet_names if start.startswith(name.casefold().strip())]
            sheet = self._suite.sheet(max(named, key=len)) if named else None
            rows = [[entry.text for entry in cells.values()] for cells in sheet.rows.values()] if sheet else []
            self._hashes[line] = _hash(sorted(map("\0".join, rows))) if rows else ""
        return self._hashes[line]
