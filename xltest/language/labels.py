"""Find the labelled lines and the bare SQL in a cell. The rest is prose."""

import re
from collections.abc import Callable, Iterator
from enum import StrEnum

from msgspec import Struct

from xltest import sql
from xltest.language.faults import Fault
from xltest.model.problems import Cell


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


class Line(Struct, frozen=True):
    """A labelled line, with the lines that its SQL runs on over."""

    label: Label
    text: str
    at: Cell
    typed: str  # With its label.
    connection: str = ""  # The crm of `Source (crm):`.
    misspelt: str = ""  # The label as typed, if it is only nearly one.
    is_sql: bool = False  # A side that is a query whatever it holds.


_LABELS = {label.lower().replace(" ", ""): label for label in Label} | {"option": Label.OPTIONS}
_RUN_ON = (Label.SQL, Label.SOURCE, Label.TARGET, Label.SETUP, Label.TEARDOWN)
# Real words that are one slip away from a label.
_NO_SLIPS = {
    *("stable", "cable", "tablet", "label", "fable", "track", "trade", "race", "grace", "brace", "tract", "sourced"),
    *("ignored", "correction", "collection", "connector", "connected", "connecting", "convention", "traced", "tabled"),
    *("forecast", "research", "outreach", "setuid", "getup", "stepup", "savedas", "timedout", "runtime", "runtimes"),
}
_SQL_LABEL_WORDS = {
    *("sql", "query", "test", "validation", "verification", "check", "count", "to", "run", "execute", "the", "this"),
    *("following", "below", "statement", "script", "file", "used", "db", "database", "first", "second", "select"),
}
_VERBS = (
    "select|with|insert|update|delete|merge|create|drop|alter|truncate|call|exec|execute|show|describe|desc|explain"
    "|values|pragma|grant|revoke|replace|begin|declare|set|use|commit|rollback|copy|vacuum|analyze|from|refresh"
)
_STEP = (
    r"(?:(?:step *)?\(?[0-9]{1,2}(?:\.[0-9]{1,2})*(?:[.):](?![0-9])| [-–:])|step *[0-9]{1,2}\b|[a-h]\) |[-*•·–] |•) *"
)
_START = re.compile(rf"(?i)[ \t\xa0]*(?:{_STEP})?")
_LABELLED = re.compile(r"([^\W\d][\w &,/#.-]{0,70}?) *(?:\( *([^()\n]{1,60}?) *\) *)?[:：](?![:=])[ \t]*")
_SQL_START = re.compile(rf"(?i)(?:\(\s*){{0,9}}(?:{_VERBS})\b|/\*")
_PROSE_OPENERS = (
    "verify|check|note|ensure|confirm|compare|observe|validate|record|make|the|this|it|then|expected|should"
)

DialectOf = Callable[[Label, str], str]


def labelled_lines(text: str, at: Cell, dialect_of: DialectOf, trusted: bool) -> Iterator[Line]:
    """In a cell that is `trusted` to hold instructions, what follows `SQL:` is SQL even if it does not look it."""
    position, effort = 0, 0
    while position < len(text):
        line_end = _line_end(text, position)
        start = _after(_START, text, position)
        line, end = None, line_end
        head = _LABELLED.match(text[start : start + 160].replace("\xa0", " "), 0, line_end - start)
        label, misspelt = _label(head[1]) if head else (None, "")
        if (
            head
            and label
            and (label is not Label.SQL or _is_plain_sql_label(head[1]) or not _SQL_START.match(text, start))
        ):
            body = start + head.end()
            dialect = dialect_of(label, head[2] or "")
            is_query = _mentions_sql(head[1])
            if (
                not text[body:line_end].strip()
                and (following := _next_line(text, line_end))
                and not _opens(text, following)
            ):
                body = following
            end = _line_end(text, body)
            if label in _RUN_ON or (label is Label.RUN and _SQL_START.match(text, body)):
                end = _extent(text, body, dialect, label, is_query)
            value = text[body:end].strip()
            if label is Label.RUN and _SQL_START.match(value) and sql.is_sql(value, dialect):
                label = Label.SQL
            elif label is Label.RUN:
                end = _line_end(text, body)
                value = text[body:end].strip()
            sure = trusted and (
                _is_plain_sql_label(head[1]) or bool(re.search(r"(?i)\bfrom\b.*[*=;]|[*(].*\bfrom\b", value[:300]))
            )
            if not is_query or sure or _is_query(value, dialect):
                line = Line(label, value, at, text[start:end], head[2] or "", misspelt, is_query)
        if line is None:
            line, end, scanned = _bare_sql(text, position, start, at, dialect_of(Label.SQL, ""))
            effort += scanned
        if effort > 20 * len(text) + 20_000:
            raise Fault("Too many lines of this cell look like the start of SQL.", "Put SQL: before the real one.")
        if line:
            yield line
        position = end + 1


def starts_with_label(text: str) -> bool:
    head = _LABELLED.match(text) if ":" in text[:140] else None
    return bool(head and _label(head[1])[0] and (_is_plain_sql_label(head[1]) or not _SQL_START.match(text)))


def _bare_sql(text: str, position: int, start: int, at: Cell, dialect: str) -> tuple[Line | None, int, int]:
    """The SQL that starts on this line, where it or the line ends, and how much text it took to find out."""
    line_end, scanned = _line_end(text, start), 0
    lead_in = re.match(
        r"(?i)[^\n'\"]{0,200}?(?::(?![:=])|\b(?:query|sql|statement) +[-–—])[ \xa0]*"
        r"|(?:then )?(?:run|execute|use)(?: (?:the|this|following|below|sql|query|statement))* +",
        text[start:line_end],
    ) if not text.startswith(("select ", "SELECT "), start) or ":" in text[start:line_end] else None  # fmt: skip
    starts = [start, start + lead_in.end()] if lead_in else [start]
    for begin in reversed(starts) if text[start : start + 7].lower() == "execute" else starts:
        if _SQL_START.match(text, begin):
            end = _sql_end(text, begin, dialect)
            scanned += end - begin
            # SQL with a typo or some prose further down is still SQL, and it runs whole.
            if sql.is_sql(text[begin:end], dialect) or (end > line_end and sql.is_sql(text[begin:line_end], dialect)):
                if re.search(
                    r"(?i)(?:\b(?:union|union all|minus|except|intersect)|\()\s*$",
                    text[max(position - 40, 0) : position],
                ):
                    hint = "Check the start of the statement, or put SQL: before it."
                    raise Fault(
                        "This is the second half of a statement whose first half is not SQL.", hint, text[begin:end]
                    )
                return Line(Label.SQL, text[begin:end].strip(), at, text[start:end], is_sql=True), end, scanned
    return None, line_end, scanned


def _is_query(value: str, dialect: str) -> bool:
    return value.lower().endswith(".sql") or value.startswith("${") or sql.is_sql(value, dialect)


def _extent(text: str, body: int, dialect: str, label: Label, is_query: bool) -> int:
    end = _line_end(text, body)
    first = text[body:end].strip()
    if label in (Label.SOURCE, Label.TARGET) and not is_query and not re.match(r"(?i)--|(?:sql|query) *:", first):
        if "|" in first and not _SQL_START.match(first):
            while "|" in text[end : (following := _line_end(text, end + 1))] and not _opens(text, end + 1):
                end = following
        if not _SQL_START.match(first):
            return end
    return end if not first or first.lower().endswith(".sql") else _sql_end(text, body, dialect)


def _sql_end(text: str, start: int, dialect: str) -> int:
    if text.find("\n", start) < 0:
        return len(text)
    depth, counted, last = 0, start, ""
    for end in sql.sql_end(text, start, dialect):
        piece = text[counted:end]
        depth += piece.count("(") - piece.count(")")
        counted, last = end, piece.strip()[-8:].lower() or last
        if _opens(text, end + 1, inside=depth > 0 or last.endswith((",", "select"))):
            return end
        if last.endswith(";") and re.match(rf"(?i)\s*(?:{_PROSE_OPENERS})\b", text[end : end + 40]):
            return end
    return len(text)


def _opens(text: str, position: int, inside: bool = False) -> bool:
    """Whether a label or a numbered step starts here. `inside` a list or a bracket, only a label of ours does."""
    line = text[position : position + 200].partition("\n")[0].replace("\xa0", " ").strip()
    start = _after(_START, line, 0)
    head = _LABELLED.match(line, start)
    keyword = re.match(
        rf"(?i)(?:{_VERBS}|where|and|or|on|join|limit|order|group|having|when|then|else|like)\b", line[start:]
    )
    if head and _label(head[1])[0] and (not keyword or _is_plain_sql_label(head[1])):
        return True
    if inside:
        return False
    # A dash or a star that starts a line is as likely to be arithmetic.
    if start and (line[0] not in "-*" or _SQL_START.match(line, start)):
        return True
    return bool(head and not keyword and line[0].isupper() and (head[0][-1] == " " or head.end() == len(line)))


def _label(typed: str) -> tuple[Label | None, str]:
    words = re.findall(r"[^\W_]+", typed.lower())
    key = "".join(words)
    if key in _LABELS:
        return _LABELS[key], ""
    if _mentions_sql(typed):
        sides = [label for label in _RUN_ON[1:] if label.lower() in key]
        return (sides[0] if len(sides) == 1 and len(words) < 5 else Label.SQL), ""
    if key in _NO_SLIPS or key.removesuffix("s") in _LABELS or key.rstrip("0123456789") in _LABELS or len(words) > 3:
        return None, ""
    return next(((label, typed) for name, label in _LABELS.items() if is_slip(key, name)), (None, ""))


def is_slip(typed: str, word: str) -> bool:
    """Whether one is the other mistyped. Most short words are one letter from another, so less counts for them."""
    if abs(len(typed) - len(word)) > 1 + (len(word) > 8) or len(set(typed) ^ set(word)) > 4:
        return False
    if len(word) < 5:
        return (
            sorted(typed) == sorted(word)
            and typed not in ("life", "urn", "amp", "pam")
            or re.sub(r"(.)\1", r"\1", typed) == word
        )
    from rapidfuzz.distance import OSA

    return OSA.distance(typed, word) <= 1 + (len(word) > 8)


def _mentions_sql(label: str) -> bool:
    return bool(re.search(r"(?i)(?<![a-z])(?:sql|query)(?![a-z])", label))


def _is_plain_sql_label(label: str) -> bool:
    words = set(re.findall(r"[a-z]+", label.lower()))
    return _mentions_sql(label) and words <= _SQL_LABEL_WORDS | {"source", "target", "setup", "teardown"}


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def _next_line(text: str, line_end: int) -> int:
    """Where the next line that is not blank starts, or 0."""
    start = len(text) - len(text[line_end:].lstrip())
    return start if start < len(text) else 0


def _after(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position
