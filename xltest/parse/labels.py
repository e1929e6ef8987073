"""How a line starts: with a step's number, a label, a misspelt label or none of these."""

import re
from enum import StrEnum
from functools import lru_cache

from msgspec import Struct

from xltest.sql import VERBS

_KEYWORD = rf"(?i)(?:{'|'.join(VERBS)}|where|and|or|on|join|limit|order|group|having|when|then|else|like)\b"
_STEP = (
    r"(?i)(?:step *)?\(?[0-9]{1,2}(?:\.[0-9]{1,2})*(?:[.):](?![0-9])| [-–:])|step *[0-9]{1,2}\b|[a-h]\) "
    r"|[-*–] |[•·▪\uf0b7]"
)
_HEAD = r"([^\W\d][\w &,/#.-]{0,70}?) *(?:[(\[]([^()]{1,60})[)\]] *)?[:：](?![:=]) *"
SPACES = str.maketrans("\xa0\t\u202f\u200b\ufeff", "     ")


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


class LabelMatch(Struct, frozen=True):
    """What the words before a colon amount to."""

    label: Label
    misspelt: bool = False
    says_sql: bool = False  # It has the word SQL or query.
    loose: bool = False  # It also has words of its own, as `Search query:` does, so it may well be prose.


_LABELS = {label.lower().replace(" ", ""): label for label in Label if label is not Label.NOTE}
_LABELS["option"] = Label.OPTIONS
# Real words that are one typo away from a label.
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
def match_label(typed: str) -> LabelMatch | None:
    words = re.findall(r"[^\W\d_]+", typed.lower())
    key = "".join(words)
    if key in ("note", "notes"):  # No typo of it is an Error, as "Node:" and "Not:" are words too.
        return LabelMatch(Label.NOTE)
    if "sql" in words or "query" in words:
        words = [{"src": "source", "tgt": "target"}.get(word, word) for word in words]
        key = "".join(words)
        loose = not _BESIDE_SQL.issuperset(words)
        named = [label for label in (*SIDES, *FIXTURES) if label.lower() in key]
        own = len(named) == 1 and (not loose or key.startswith(named[0].lower()))
        return LabelMatch(named[0] if own else Label.SQL, says_sql=True, loose=loose)
    if len(words) > 3 or any(map(str.isdigit, typed)):
        return None
    if key in _LABELS:
        return LabelMatch(_LABELS[key])
    if key in _WORDS or key.removesuffix("s") in _LABELS:
        return None
    if key == "conn":
        return LabelMatch(Label.CONNECTION, misspelt=True)
    known = (*_LABELS.items(), ("query", Label.SQL))
    return next((LabelMatch(label, misspelt=True) for name, label in known if is_typo(key, name)), None)


def is_typo(typed: str, word: str) -> bool:
    """Most short words are one letter from another, so for them a wrong letter does not count."""
    typos = 2 if len(word) > 8 else 1
    if abs(len(typed) - len(word)) > typos or len(set(typed) ^ set(word)) > 2 * typos:
        return False
    if len(word) < 5 and not (set(typed) == set(word) or (len(typed) == 3 < len(word) and set(typed) < set(word))):
        return False
    from rapidfuzz.distance import OSA

    return OSA.distance(typed, word) <= typos


class LineStart(Struct, frozen=True):
    """How a line starts. Offsets are into the cell."""

    start: int  # After its indent and its number or bullet.
    numbered: bool
    words: str = ""  # Before a colon.
    bracket: str = ""
    body: int = 0
    label: LabelMatch | None = None


def starts_with_label(text: str) -> bool:
    return ":" in text and line_start(text, 0).label is not None


def line_start(text: str, position: int) -> LineStart:
    line = text[position : position + 200].partition("\n")[0]
    if not line.isascii() or "\t" in line:
        line = line.translate(SPACES)
    start = len(line) - len(line.lstrip())
    step = None if line[start : start + 3].lower() in ("sel", "sql") else re.match(_STEP, line[start:])
    if step:
        start = len(line) - len(line[start + step.end() :].lstrip())
    head = re.match(_HEAD, line[start:]) if ":" in line or "：" in line else None
    if not head:
        return LineStart(position + start, bool(step))
    named = match_label(head[1])
    # `select sql from log limit :n` has no label.
    if named and named.loose and re.match(_KEYWORD, head[1]) and not head[0].endswith(": "):
        named = None
    return LineStart(
        position + start, bool(step), head[1], (head[2] or "").strip(), position + start + head.end(), named
    )


def starts_new_line(text: str, position: int, inside: bool = False) -> bool:
    """Whether a label or a numbered step starts here. `inside` a list or a bracket, only a label of ours does."""
    opening = line_start(text, position)
    if opening.label or inside:
        return opening.label is not None
    rest = text[opening.start : opening.start + 20]
    if opening.numbered:
        # A dash or a star that starts a line may as well be arithmetic.
        is_sign = text[position : opening.start].strip() in ("-", "*")
        return not is_sign or bool(re.match(r"(?i)(?:select|insert|update|delete) ", rest))
    if not opening.words[:1].isupper() or re.match(_KEYWORD, rest):
        return False
    return text[opening.body - 1 : opening.body + 1].strip(":")[:1] in ("", " ", "\n")


def end_of_line(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end
