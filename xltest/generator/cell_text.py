"""Put the names of tables, columns and connections into a cell, so that they are read back as they were meant."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from xltest.generator.new_workbook import TAGS, NewCase
from xltest.grammar.synonyms import NUMBERS, SMALL_WORDS, WHOLE_WORDS

# Bare, these would be read as part of the sentence around them.
_WORDS = SMALL_WORDS | WHOLE_WORDS | set(NUMBERS) | {"field", "latest", "result", "source", "target", "unique", "value"}


def in_cell(name: str) -> str:
    """A name as Input and Expected take it."""
    if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) and name.lower() not in _WORDS:
        return name
    if re.fullmatch(r"[^][]*[.“”][^][]*", name):
        return f"[{name}]"  # In quotes it could be a file's name, or be cleaned up as pasted text.
    return '"' + name.replace('"', '""') + '"'


def listed(columns: Iterable[str]) -> str:
    """A line break would end the list, and a column answers to its name whatever the spaces in it."""
    return ", ".join(in_cell(" ".join(column.splitlines())) for column in columns)


def in_prose(names: Iterable[str]) -> str:
    """a, b and c. On one line, so that no part of a name can pass for a label."""
    *others, last = (" ".join(name.split()) for name in names)
    return f"{', '.join(others)} and {last}" if others else last


class Labels(Struct, frozen=True):
    """What follows a label in Input: nothing for the connection that a row would use anyway, else ` (crm)`."""

    source: str = ""
    target: str = ""

    def table(self, name: str) -> str:
        return f"Table{self.target}: {name}"

    def query(self, sql: str) -> str:
        return f"SQL{self.target}: {sql}"

    def sides(self, source: str, target: str, *, key: Sequence[str] = (), ignore: Sequence[str] = ()) -> str:
        lines = [f"Source{self.source}: {source}", f"Target{self.target}: {target}"]
        lines += [f"{label}: {listed(names)}" for label, names in (("Key", key), ("Ignore", ignore)) if names]
        return "\n".join(lines)


def tagged(tag: str, purpose: str, procedure: str, input: str, expected: str, tolerance: str = "") -> NewCase:
    return NewCase(purpose, procedure, input, expected, tolerance, others={TAGS.text: tag})


def numbered(tables: Iterable[tuple[str, Sequence[NewCase]]]) -> list[NewCase]:
    """IDs and tags from each table's name, so that adding a table renumbers nothing and `--tag` picks one."""
    used: Counter[str] = Counter()
    cases = []
    for table, own in tables:
        word = "_".join(re.findall(r"[^\W_]+", table.lower())) or "table"
        for case in own:
            used[word.upper()] += 1
            tags = {TAGS.text: f"{word}, {case.others[TAGS.text]}"}
            cases.append(replace(case, id=f"{word.upper()}-{used[word.upper()]:02}", others=tags))
    return cases
