"""Spot cells that may hold something to run. Reading them is the job of `parse`."""

import re
from itertools import islice

_STATEMENT = (
    r"select\b|with\s+\S+\s+as\b|insert\s+into\b|update\s+\S+\s+set\b|delete\s+from\b|merge\s+into\b|truncate\s"
    r"|(?:create|alter|drop)\s+(?:or\s+replace\s+)?(?:table|view|index|procedure)\b|call\s+[\w.]+\s*\("
)
_LINE_START = (
    r"(?:show|desc|describe|exec|execute|explain|pragma|call|values|with)\s"
    r"|(?:table|file|source|target|run|runtime of|trace|setup|load|teardown)\b[^:\n]{0,40}:"
)
# Left for `re` to compile on first use: a plain table never needs them.
_SQL = rf"(?i)\b(?:{_STATEMENT})"
_LEAD = rf"(?im)\b(?:{_STATEMENT}|(?:sql|query)\b[^:\n]{{0,40}}:)|\.sql\b|^[\W\d]{{0,9}}(?:{_LINE_START})"
_LABELLED = r"(?im)\A\W*(?:(?:table|file): *[\w./\\*-]+ *$|source *:.+\n\s*target *: *\S+ *$|sql: *\S+\.sql *$)"
_OTHER_SQL = r"(?i)(?:show|desc|describe|exec|pragma|call) "
_NOTE = r"(?i)\W*(?:notes?|comments?|e\.g\.|example|old|was|todo)\b"
_TRIES = 4


def may_run(text: str) -> bool:
    """Errs towards yes: it only keeps a row from being taken for a heading or a footer."""
    return re.search(_LEAD, text) is not None


def is_check(text: str, alone: bool = False) -> bool:
    """Whether it was meant to run, which a note that mentions SQL was not. With `alone`, no words may lead up to it."""
    if len(text) < 8:
        return False
    if re.match(_OTHER_SQL, text):
        from xltest.sql import is_sql

        return is_sql(text)
    if not (start := re.search(_SQL, text)):
        return ":" in text and not alone and re.search(_LABELLED, text) is not None
    lead = text[: start.start()].strip(" ")
    leads_in = not lead or (not alone and (len(lead.split()) < 5 or lead[-1] in ":\n") and not re.match(_NOTE, lead))
    return leads_in and holds_sql(text)


def holds_sql(text: str) -> bool:
    """Errs towards no: a statement runs from somewhere in the text to its end, or to the end of that line."""
    for start in islice(re.finditer(_SQL, text), _TRIES):
        from xltest.sql import is_sql

        rest = text[start.start() :]
        if is_sql(rest) or ("\n" in rest and is_sql(rest.partition("\n")[0])):
            return True
    return False
