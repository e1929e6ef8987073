"""Tell the names of columns from the values of a record."""

import re
from collections.abc import Sequence

Records = Sequence[Sequence[str]]

# What a column's name ends with, more often than a value does.
_USUAL = re.compile(
    "(?:id|no|nr|num|number|key|code|ref|reference|sku|uuid|name|title|label|description|desc|text|note|comment|message"
    "|msg|reason|status|state|type|kind|category|class|group|level|flag|date|day|month|year|time|timestamp|at|dt|ts"
    "|amount|amt|price|cost|total|balance|value|val|qty|quantity|count|rate|score|size|age|currency|unit|customer"
    "|client|account|user|product|item|order|invoice|employee|department|dept|address|street|city|town|region|country"
    "|zip|postcode|email|phone|source|target|file|line|row|record|column|col|field|table|colou?r)s?"
)
_COMPLAINT = re.compile(
    r"(?i)^(?:missing|invalid|bad|unknown|wrong|duplicate|no(?! of)|failed|empty|null) |\b(?:not|cannot) "
)
# A figure, an address, a time, a log's `LEVEL: text`, an error's number or a sentence. Years can head columns.
_VALUE = re.compile(r"^(?!(?:19|20)\d\d$)[-+]?[\d.,]*\d$|\w@\w|\d:\d\d|\w: \S|[A-Z]-?\d{4}|(?:\S+ ){6}")


def usual_names(fields: Sequence[str]) -> bool:
    """Whether the first, or most of them, are words that columns are called by."""
    usual = []
    for field in filter(None, fields):
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", field)
        known = bool(words and _USUAL.fullmatch(words[-1].lower())) or bool(re.fullmatch("[a-z]", field))
        usual.append(known and len(words) < 5 and not re.search(r"[ #-]\d|\d\d", field))
    return (any(usual[:1]) or sum(usual) * 2 > len(usual)) and not any(map(_COMPLAINT.search, fields))


def holds_values(line: Sequence[str], records: Records) -> bool:
    """Whether a field of the line is a value by its look, comes again below, or is a code like those below it."""
    if usual_names(line) and _heads_figures(line, records):
        return False
    for at, field in enumerate(map(str.strip, line)):
        below = [record[at] for record in records if record[at : at + 1] and record[at]]
        alike = re.search(r"\d", field) and sum(_shape(value) == _shape(field) for value in below) * 2 > len(below)
        if alike or field in below or (_VALUE.search(field) and not _heads_figures(line, records)):
            return True
    return False


def are_names(line: Sequence[str], records: Records, *, typed: bool = False) -> bool:
    """Whether something shows it. With `typed`, only words above a column of figures do."""
    if holds_values(line, records):
        return False
    if typed or _heads_figures(line, records):
        return _heads_figures(line, records)
    if not records:
        # Several words alone in a file are more likely a message.
        if len(line) == 1 and not re.fullmatch(r"(?i)\S+(?: (?:id|no|number|name|code))?", line[0]):
            return False
        return usual_names(line) or all(re.fullmatch(r"[^\W\d]\w*_\w+", field) for field in line)
    return any(
        usual_names([field]) or (field and _style(field) not in {_style(record[at]) for record in records})
        for at, field in enumerate(line)
    )


def _heads_figures(line: Sequence[str], records: Records) -> bool:
    columns = ([value for value in column if value] for column in zip(*records, strict=True))
    return any(
        field.strip() and not re.search(r"\d", field) and below and all(re.match(r"\W?\d", value) for value in below)
        for field, below in zip(line, columns, strict=False)
    )


def _shape(text: str) -> str:
    if re.fullmatch(r"(?:19|20)\d\d", text):
        return "year"
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]", "a", text))


def _style(text: str) -> tuple[bool, ...]:
    return text.islower(), text.isupper(), "_" in text
