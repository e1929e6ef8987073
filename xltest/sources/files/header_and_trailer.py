"""Whether a table's first and last lines are what they were taken for: its names, a header or a trailer."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from xltest.model.options import Options
from xltest.model.table import Doubt, Table, plain_name
from xltest.sources.files.columns import WORD, named
from xltest.workspace import Workspace

Lines = Sequence[Sequence[str]]

_RECORD_TYPE = re.compile(
    r"[\W_]*(h|hd|hdr|head|header|t|tr|trl|trlr|tlr|trail|trailer|z+|ftr|footer|eof|end|sum|count|ctl|control"
    r"|(?:grand |sub)?totals?|rows?|records?|(?:row|record)_?count)(?![^\W\d_])|[#*=-]{2}|#",
    re.IGNORECASE,
)
# What a column's name ends with, more often than a value does.
_USUAL = re.compile(
    "(?:id|no|nr|num|number|key|code|ref|reference|sku|uuid|name|title|label|description|desc|text|note|comment|message"
    "|msg|reason|status|state|type|kind|category|class|group|level|flag|date|day|month|year|time|timestamp|at|dt|ts"
    "|amount|amt|price|cost|total|balance|value|val|qty|quantity|count|rate|score|size|age|currency|unit|customer"
    "|client|account|user|product|item|order|invoice|employee|department|dept|address|street|city|town|region|country"
    "|zip|postcode|email|phone|source|target|file|line|row|record|column|col|field|table|colou?r"
    "|url|role|gender|[a-z]+name|(?:emp|dept|cust|acct|order)(?:no|id))s?"
)
_COMPLAINT = re.compile(
    r"(?i)^(?:missing|invalid|bad|unknown|wrong|duplicate|no(?! of)|failed|empty|null) |\b(?:not|cannot) "
)
# A figure, an address, a time, a log's `LEVEL: text`, an error's number, a sentence or NULL. Years can head columns.
_VALUE = re.compile(r"^(?!(?:19|20)\d\d$)[-+]?[\d.,]*\d$|\w@\w|\d:\d\d|\w: \S|[A-Z]-?\d{4}|(?:\S+ ){6}|^(?:NULL|\\N)$")


def check_ends(
    rows: Table, file: str, above: Lines, last: Sequence[str | None], below: Lines, options: Options, space: Workspace
) -> Table:
    """The rows with their columns named and any doubt noted. `above` and `below` are the lines that were skipped."""
    # A last record that starts with a word such as Total, where the others start with a number, may be none.
    firsts = [rows.columns[0].untag(row[0] or "t")[1] for row in rows.head[: rows.count - 1]]
    word = _RECORD_TYPE.fullmatch((last[0] or "").strip(" :")) if len(last) > 1 else None
    if word and (firsts or len(word[0]) > 1) and all(map(str.isdigit, firsts)):
        space.stop_pass(f"{file}: the last record reads as a trailer or a total. Count it in 'Options: skip trailer='.")
    names = rows.names
    records = [[(text or "").strip() for text in rows.untagged(row)] for row in rows.head]
    # Any skipped line may hold the file's own names, and with `columns=` so may the first record.
    for line in [*above, *(records[:1] if options.columns else ())]:
        for at, (own, name) in enumerate(zip(line, names, strict=False), 1):
            if own.strip():
                space.renamed.add((own.strip(), name or f"column {at}"))
    if any(_is_a_record(line, names, records) for line in below):
        space.stop_pass(
            f"{file}: a line that 'skip trailer={options.skip_trailer}' leaves out reads as a record. "
            "If the file has no such trailer, lower that number or remove the option."
        )
    if options.columns and any(_is_a_record(line, names, records) and _holds_values(line, records) for line in above):
        space.stop_pass(
            f"{file}: a line that 'skip header=' leaves out reads as a record. "
            "If the file has no such header, lower that number or remove the option."
        )
    if records and all(re.fullmatch(r"[-=]{2,}[-= ]*", field) for field in records[0]):
        space.stop_pass(f"{file}: the first record only underlines the names. Use 'columns=' with 'skip header=2'.")
    mostly_names = records and sum(map(_usual_names, zip(records[0]))) * 2 > len(names)
    if mostly_names and _heads_figures(records[0], records[1:]) and not _holds_values(records[0], records[1:]):
        space.stop_pass(
            f"{file}: the first record reads as column names. Set 'Options: skip header=' to what is not data."
        )
    if sorted(map(plain_name, names)) in (sorted(map(plain_name, record)) for record in records):
        repeats_header(file, space)
    told = options.columns or options.skip_header == 0
    if not told and (_holds_values(names, records) if options.skip_header else not _are_names(names, records)):
        why = (
            f"{file}: the line that was taken for the column names may be a record. If it is, give the names: "
            "'Options: columns=id, name'. If not, "
            + ("name a column in Expected." if options.skip_header else "add 'Options: skip header=0'.")
        )
        words = records and all(names) and not _holds_values(names, records)
        rows = replace(rows, doubts=(*rows.doubts, (Doubt.WORDS if words else Doubt.NAMES, why)))
    return named(rows, file, space)


def repeats_header(file: str, space: Workspace) -> None:
    space.stop_pass(
        f"{file}: its first line comes again further down, as the names do where files were joined. Remove that line, "
        "or read the files apart with a wildcard. If the file has no names, give them: 'Options: columns=id, name'."
    )


def _is_a_record(line: Sequence[str], names: Sequence[str], records: Lines) -> bool:
    """Whether it has a record's fields, and does not start as a header or trailer does and the records do not."""
    fields = [field.strip() for field in line]
    if len(fields) < len(names) or any(fields[len(names) :]) or not any(fields):
        return False
    firsts = {record[0] for record in records}
    if word := _RECORD_TYPE.match(next(filter(None, fields))):
        return any(re.match(rf"{re.escape(word[0])}(?![^\W\d_])", first, re.IGNORECASE) for first in firsts)
    if len(records) > 1 and len(firsts) == 1 and re.fullmatch(r"9+|0+", fields[0]):
        return fields[0] in firsts
    # Words where every record has a number, and blanks where none has, are a total in another language.
    labelled = fields[0] and not re.search(r"\d", fields[0]) and firsts and all(map(str.isdigit, firsts))
    return not (labelled and (len(names) < 3 or not all(fields[: len(names)])))


def _usual_names(fields: Sequence[str]) -> bool:
    """Whether the first, or most of them, are words that columns are called by."""
    usual = []
    for field in filter(None, fields):
        words = WORD.findall(field)
        known = bool(words and _USUAL.fullmatch(words[-1].lower())) or bool(re.fullmatch("[a-z]", field))
        usual.append(known and len(words) < 5 and not re.search(r"[ #-]\d|\d\d", field))
    return (any(usual[:1]) or sum(usual) * 2 > len(usual)) and not any(map(_COMPLAINT.search, fields))


def _holds_values(line: Sequence[str], records: Lines) -> bool:
    """Whether a field of the line is a value by its look, comes again below, or is a code like those below it."""
    if _usual_names(line) and _heads_figures(line, records):
        return False
    for at, field in enumerate(map(str.strip, line)):
        below = [record[at] for record in records if record[at : at + 1] and record[at]]
        alike = re.search(r"\d", field) and sum(_shape(value) == _shape(field) for value in below) * 2 > len(below)
        if alike or field in below or (_VALUE.search(field) and not _heads_figures(line, records)):
            return True
    return False


def _are_names(line: Sequence[str], records: Lines) -> bool:
    """Whether something shows it."""
    if _holds_values(line, records):
        return False
    if _heads_figures(line, records):
        return True
    if not records:
        # Several words alone in a file are more likely a message.
        if len(line) == 1 and not re.fullmatch(r"(?i)\S+(?: (?:id|no|number|name|code))?", line[0]):
            return False
        codes = all(re.fullmatch(r"[^\W\d]\w*_\w+", field) for field in line)
        return _usual_names(line) or (codes and (len(line) > 1 or line[0].islower()))
    # Names are in one letter case. In `USA,Texas`, the capitals only make an odd value.
    alike = len({_style(field)[:2] for field in line if field}) == 1
    return any(
        _usual_names([field]) or (alike and field and _style(field) not in {_style(record[at]) for record in records})
        for at, field in enumerate(line)
    )


def _heads_figures(line: Sequence[str], records: Lines) -> bool:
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
