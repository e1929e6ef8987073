"""Whether a table's first and last lines are what they were taken for: its names, a header or a trailer."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from xltest.model.options import Options
from xltest.model.table import Doubt, Table, plain_name
from xltest.sources.files.header_or_record import are_names, holds_values, usual_names
from xltest.workspace import Workspace

Lines = Sequence[Sequence[str]]

_RECORD_TYPE = re.compile(
    r"[\W_]*(h|hd|hdr|head|header|t|tr|trl|trlr|tlr|trail|trailer|z+|ftr|footer|eof|end|sum|count|ctl|control"
    r"|(?:grand |sub)?totals?|rows?|records?|(?:row|record)_?count)(?![^\W\d_])|[#*=-]{2}|#",
    re.IGNORECASE,
)


def vetted(rows: Table, file: str, above: Lines, below: Lines, options: Options, space: Workspace) -> Table:
    """`above` and `below` are the fields of the lines that were skipped."""
    names = [column.name for column in rows.columns]
    records = [
        [column.untag(text)[1].strip() if text else "" for column, text in zip(rows.columns, row, strict=True)]
        for row in rows.head
    ]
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
    if options.columns and any(_is_a_record(line, names, records) and holds_values(line, records) for line in above):
        space.stop_pass(
            f"{file}: a line that 'skip header=' leaves out reads as a record. "
            "If the file has no such header, lower that number or remove the option."
        )
    if records and all(re.fullmatch(r"[-=]{2,}[-= ]*", field) for field in records[0]):
        space.stop_pass(f"{file}: the first record only underlines the names. Use 'columns=' with 'skip header=2'.")
    if (
        records
        and sum(map(usual_names, zip(records[0]))) * 2 > len(names)
        and are_names(records[0], records[1:], typed=True)
    ):
        space.stop_pass(
            f"{file}: the first record reads as column names. Set 'Options: skip header=' to what is not data."
        )
    if sorted(map(plain_name, names)) in (sorted(map(plain_name, record)) for record in records):
        repeats_header(file, space)
    if options.columns or options.skip_header == 0:
        return rows
    if holds_values(names, records) if options.skip_header else not are_names(names, records):
        why = (
            f"{file}: the line that was taken for the column names may be a record. If it is, give the names: "
            "'Options: columns=id, name'. If not, "
            + ("name a column in Expected." if options.skip_header else "add 'Options: skip header=0'.")
        )
        return replace(rows, doubts=(*rows.doubts, (Doubt.NAMES, why)))
    return rows


def note_trailer(rows: Table, file: str, last: Sequence[str | None], space: Workspace) -> None:
    """A last record that starts with a word such as Total, where the others start with a number, may be none."""
    firsts = [rows.columns[0].untag(row[0] or "t")[1] for row in rows.head[: rows.count - 1]]
    word = _RECORD_TYPE.fullmatch((last[0] or "").strip(" :")) if len(last) > 1 else None
    if word and (firsts or len(word[0]) > 1) and all(map(str.isdigit, firsts)):
        space.stop_pass(f"{file}: the last record reads as a trailer or a total. Count it in 'Options: skip trailer='.")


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
