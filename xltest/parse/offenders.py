"""Whether a query looks for the rows that a phrase such as `No duplicates` speaks of."""

import re

from xltest import sql
from xltest.model.expected import ForReview
from xltest.model.table import plain_name
from xltest.parse.meanings import Offenders

_ON_THE_TABLE = "the same line, with Table: NAME in Input"
_MAY_FIND_REPEATS = r"\b(?:count|row_number|(?:dense_)?rank|join|select|rowid|ctid)\b|dup|> (?:1|= 2)\b|(?:< >|! =) 1\b"
_MAY_KEEP_NOTHING = re.compile(r"(?i)(?:limit|top|first|next|,) *\(?0|(?:where|and)[\s(]+(?:\d|false)|count *\( *[^*1]")


def doubt_about_nothing(line: str, query: str, dialect: str) -> ForReview | None:
    """None if no rows, or a count of 0, says something about the data."""
    if not _MAY_KEEP_NOTHING.search(query):
        return None
    if sql.keeps_no_rows(query, dialect):
        return ForReview("The query keeps no rows whatever the data.", "the query without its LIMIT 0 or 1 = 0")
    # As in `0 rows (no nulls)`.
    of_nulls = re.search(r"(?i)\bnulls?\b", line) and re.match(r"(?i)select\s+count\s*\(\s*[^*1\s]", query)
    if sql.counts_past_nulls(query, dialect) or (of_nulls and not sql.filters_of(query, dialect)):
        return ForReview("The query counts a column, and COUNT skips NULLs.", "COUNT(*) with WHERE COLUMN IS NULL")
    return None


def doubt_about(offenders: Offenders, query: str, dialect: str) -> ForReview | None:
    """None if a result of no rows shows that there are no such offenders."""
    if any(plain_name(name) not in plain_name(query) for name in offenders.where):
        return ForReview("It names something that the query does not.", "No rows")
    if not (filters := sql.filters_of(query, dialect).lower()):
        why = "The query filters nothing, so its rows may be the offenders or the data to check."
        return ForReview(why, f"No rows, or {_ON_THE_TABLE}" if offenders.on_data else "No rows")
    tables = {plain_name(name.rpartition(".")[2]) for name in sql.table_names(query, dialect)}
    columns = tuple(name for name in offenders.where if plain_name(name.rpartition(".")[2]) not in tables)
    if re.match(r"dup|repeated", offenders.fault):
        if columns and re.search(r"(?i)\bhaving\b", query):
            return doubt_about_having(columns, query, dialect)
        if (shape := sql.shape(query, dialect)) and shape.having:
            return doubt_about_having((), query, dialect)
        if not re.search(_MAY_FIND_REPEATS, filters) and not re.search(r"(?i)\bfrom +\w+( as)? \w+ *,", query):
            return ForReview("The query does not look for repeated values.", f"No rows, or {_ON_THE_TABLE}")
    elif offenders.fault.startswith("null"):
        # `= null` is never true, and `is not null` finds the good rows.
        sought = re.search(r"(?<!not )(?<![=>] )null|\b(?:coalesce|nvl|count)\b", filters)
        if not sought or any(plain_name(name.rpartition(".")[2]) not in plain_name(filters) for name in columns):
            return ForReview("The query does not look for those NULLs.", f"No rows, or {_ON_THE_TABLE}")
    return None


def doubt_about_having(columns: tuple[str, ...], query: str, dialect: str) -> ForReview | None:
    """None if the query returns each value of these columns that occurs twice."""
    # `Employee IDs` is employee_id, or id.
    spellings = {plain_name(each) for name in columns for each in (name, re.split(r"[ .]", name)[-1])}
    spellings |= {each.removesuffix("s") for each in spellings}
    for terms in sql.repeats_found(query, dialect):
        if not columns or (terms and all(spellings.intersection(map(plain_name, names)) for names in terms)):
            return None
    named = f"GROUP BY {', '.join(columns)} " if columns else ""
    why = f"The query may miss repeated values, because it does not say {named}HAVING COUNT(*) > 1."
    return ForReview(why, f"No rows, or {_ON_THE_TABLE}")
