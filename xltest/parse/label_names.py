"""The labels that a line can have, and how to tell one from a slip of the finger or from prose."""

import re
from enum import StrEnum
from functools import lru_cache

from msgspec import Struct


class Label(StrEnum):
    SQL = "SQL"
    TABLE = "Table"
    FILE = "File"
    SOURCE = "Source"
    TARGET = "Target"
    RUN = "Run"
    RUNTIME_OF = "Runtime of"
    TRACE = "Trace"
    CONNECTION = "Connection"
    SOURCE_CONNECTION = "Source connection"
    TARGET_CONNECTION = "Target connection"
    KEY = "Key"
    IGNORE = "Ignore"
    MAP = "Map"
    OPTIONS = "Options"
    SETUP = "Setup"
    LOAD = "Load"
    TEARDOWN = "Teardown"
    FOR_EACH = "For each"
    SAVE_AS = "Save as"
    DEPENDS_ON = "Depends on"
    TIMEOUT = "Timeout"
    NOTE = "Note"


SUBJECTS = frozenset({Label.SQL, Label.TABLE, Label.FILE, Label.SOURCE, Label.TARGET, Label.RUNTIME_OF, Label.TRACE})
SIDES = (Label.SOURCE, Label.TARGET)
FIXTURES = (Label.SETUP, Label.TEARDOWN)


class Naming(Struct, frozen=True):
    """What the words before a colon amount to."""

    label: Label
    misspelt: bool = False
    says_sql: bool = False  # It has the word SQL or query.
    loose: bool = False  # It also has words of its own, as `Search query:` does, so it may well be prose.


_LABELS = {label.lower().replace(" ", ""): label for label in Label if label is not Label.NOTE}
_LABELS["option"] = Label.OPTIONS
# Real words that are one slip away from a label.
_WORDS = {
    *("stable", "cable", "tablet", "fable", "tabled", "track", "trade", "race", "grace", "brace", "tract", "traced"),
    *("sourced", "ignored", "correction", "collection", "connector", "connected", "connecting", "convention"),
    *("setuid", "getup", "stepup", "savedas", "timedout", "runtime", "runtimes", "life", "lie", "urn", "amp", "pam"),
}
_BESIDE_SQL = {
    *("sql", "query", "test", "validation", "verification", "check", "count", "to", "run", "execute", "the", "this"),
    *("following", "below", "statement", "script", "file", "used", "db", "database", "first", "second", "select"),
    *("source", "target", "setup", "teardown", "for"),
}


@lru_cache(4096)
def naming(typed: str) -> Naming | None:
    words = re.findall(r"[^\W\d_]+", typed.lower())
    key = "".join(words)
    if key in ("note", "notes"):  # No slip of it is an Error, as "Node:" and "Not:" are words too.
        return Naming(Label.NOTE)
    if "sql" in words or "query" in words:
        words = [{"src": "source", "tgt": "target"}.get(word, word) for word in words]
        key = "".join(words)
        loose = not _BESIDE_SQL.issuperset(words)
        named = [label for label in (*SIDES, *FIXTURES) if label.lower() in key]
        own = len(named) == 1 and (not loose or key.startswith(named[0].lower()))
        return Naming(named[0] if own else Label.SQL, says_sql=True, loose=loose)
    if len(words) > 3 or any(map(str.isdigit, typed)):
        return None
    if key in _LABELS:
        return Naming(_LABELS[key])
    if key in _WORDS or key.removesuffix("s") in _LABELS:
        return None
    if key == "conn":
        return Naming(Label.CONNECTION, misspelt=True)
    known = (*_LABELS.items(), ("query", Label.SQL))
    return next((Naming(label, misspelt=True) for name, label in known if is_slip(key, name)), None)


def is_slip(typed: str, word: str) -> bool:
    """Most short words are one letter from another, so for them a wrong letter does not count."""
    slips = 2 if len(word) > 8 else 1
    if abs(len(typed) - len(word)) > slips or len(set(typed) ^ set(word)) > 2 * slips:
        return False
    if len(word) < 5 and not (set(typed) == set(word) or (len(typed) == 3 < len(word) and set(typed) < set(word))):
        return False
    from rapidfuzz.distance import OSA

    return OSA.distance(typed, word) <= slips
