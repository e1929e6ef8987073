"""What a result seems to hold, by its names and first rows: counts, times, or nothing at all."""

import re

from xltest.model.cases import Case
from xltest.model.problems import CannotCheck
from xltest.model.table import MOMENTS, Kind, Table, plain_name
from xltest.values.canonical import canonical
from xltest.values.column_format import ColumnFormat
from xltest.values.dates import LOOKS_LIKE_A_DATE
from xltest.values.numbers import show_count

_COUNTED = "rows?|records?|recs?|total|source|src|target|tgt"
_ROW_COUNT = rf"(?:{_COUNTED})*(?:count|cnt)(?:\W.*|star.*)?|(?:n|num|noof|numberof|total)?(?:rows|records)"
_ANY_COUNT = r"count|cnt|rows|records|recs|loaded|inserted|rejected|written"
_OF_TIME = (
    "ms|(?:milli)?sec(?:ond)?s|minutes|mins|hours|hrs|days|duration|elapsed|runtime|lag|latency|delay|time"
    "|(?:date|time|timestamp)diff|epoch|julianday|took|taken|spent"
)
_A_LENGTH = r"-?\d+:\d\d|-?[\d.]+ (?:year|mon|day|hour|min|sec)"
_A_DATE = LOOKS_LIKE_A_DATE + r"(?!\.?\d)|0000-00-00"  # Not the start of 10.1.10.5.
_A_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
NARROW = 3  # Columns. A wider result lists records, and its stock_count is one of their fields.


def is_single(rows: Table) -> bool:
    return rows.count == 1 and len(rows.columns) == 1


def size_of(rows: Table) -> str:
    return f"{show_count(rows.count)} of {show_count(len(rows.columns), 'column')}"


def single_value(rows: Table) -> str | None:
    """The value that `Save as:` keeps."""
    if not is_single(rows):
        raise CannotCheck(f"'Save as:' needs one value, but the result has {size_of(rows)}.")
    return column_texts(rows, 0)[0]


def counted(rows: Table) -> int | None:
    """The value of a result that is one whole number."""
    text = single_value(rows) if is_single(rows) else None
    digits = text and canonical(Kind.DECIMAL, text, ColumnFormat())
    return int(digits) if digits and digits.isdigit() and len(digits) < 40 else None


def column_texts(rows: Table, index: int) -> list[str | None]:
    return [text and rows.columns[index].untag(text)[1] for text in (row[index] for row in rows.head)]


def _has_word(name: str, words: str) -> bool:
    return any(re.fullmatch(words, word.lower()) for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name))


def count_columns(rows: Table, query: str) -> list[int]:
    """Those that hold counts. Without a query, only a name such as row_count shows that."""
    counting = re.search(r"(?i)\bcount(?:_big|_if)?\s*\(|\bthen\s+1\b", query)

    def is_count(name: str) -> bool:
        if re.fullmatch(_ROW_COUNT, plain_name(name)):
            return True
        if counting and re.search(rf"(?i)(?:\)|\bas\s)\s*[\"`\[]?{re.escape(name)}(?![\w.])", query):
            return True
        unnamed = counting and name in ("coalesce", "?column?", "sum", "")
        return bool(unnamed or (query and len(rows.columns) <= NARROW and (name == "n" or _has_word(name, _ANY_COUNT))))

    return [
        index
        for index, column in enumerate(rows.columns)
        if is_count(column.name)
        and all(re.fullmatch(r"\d+(?:\.0*)?", each or "0") for each in column_texts(rows, index))
    ]


def shared_counts(case: Case, source: Table, target: Table) -> bool:
    """Whether both sides of a comparison hold counts, and a query returns them."""
    either = " ".join(queries_of(case)).strip()
    return bool(either and count_columns(source, either) and count_columns(target, either))


def queries_of(case: Case) -> list[str]:
    return [side.sql for side in case.sides]


def is_one_number(rows: Table) -> bool:
    """Or NULL, which may stand for one."""
    return is_single(rows) and _holds_numbers(rows, 0)


def _holds_numbers(rows: Table, index: int) -> bool:
    return all(text is None or re.fullmatch(_A_NUMBER, text) for text in column_texts(rows, index))


def measure_column(rows: Table) -> str | None:
    """The only value if it is a number, or else the only column, if that holds numbers which are not IDs."""
    name = rows.columns[0].name
    listed = len(rows.columns) == 1 and rows.count and _holds_numbers(rows, 0) and not _has_word(name, "id|key|no|code")
    return name if listed or is_one_number(rows) else None


def length_column(rows: Table, query: str) -> str | None:
    """The first that holds lengths of time."""
    for index, column in enumerate(rows.columns):
        named = _has_word(f"{column.name} {query if is_one_number(rows) else ''}", _OF_TIME)
        if named or column.kind is Kind.TIME or _has_text(rows, index, _A_LENGTH):
            return column.name
    return None


def moment_column(rows: Table) -> str | None:
    columns = enumerate(rows.columns)
    return next((each.name for at, each in columns if each.kind in MOMENTS or _has_text(rows, at, _A_DATE)), None)


def _has_text(rows: Table, index: int, pattern: str) -> bool:
    return any(re.match(pattern, text or "") for text in column_texts(rows, index))


def starts_blank(rows: Table) -> bool:
    return bool(rows.head) and not any(text and text.strip() for row in rows.head for text in rows.untagged(row))


def is_nothing(rows: Table, totals: str = "") -> bool:
    """No rows, or what totals of no rows give. `totals` is their query, whose own labels are no data."""
    if not rows.in_memory or (rows.count > 1 and not totals):
        return False
    texts = [text for row in rows.head for text in rows.untagged(row)]
    others = [text for text in texts if text is not None and not re.fullmatch(r"-?0+(?:\.0*)?", text)]
    return not others or (len(others) < len(texts) and all(f"'{text}'" in totals for text in others))


def counts_nothing(rows: Table, query: str) -> bool:
    """Whether it has counts, and every one is 0."""
    texts = [text for index in count_columns(rows, query) for text in column_texts(rows, index)]
    return rows.in_memory and bool(texts) and not any(text and text.strip("0.") for text in texts)
