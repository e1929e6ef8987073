"""What kind of rows a query returns: a count, totals, groups, plain rows, or two sides in one UNION ALL."""

from functools import lru_cache
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

from msgspec import Struct

from xltest.sql.dialects import Dialect
from xltest.sql.lexer import BRACKETS, QUERY_STARTS, SET_OPERATORS, Kind, Tokens, code, key_at, nested, words

if TYPE_CHECKING:
    from xltest.sql.filters import Filters

_LISTINGS = words("show describe desc explain pragma values summarize")
_NEEDS_THE_PARSER = words("select values table from distinct distinctrow unique top group having qualify over into")
# The usual functions. sqlglot lacks some, and with the rest listed it need not be loaded to know them.
NUMBERING = words("row_number rank dense_rank rownum rowid newid uuid gen_random_uuid")
AGGREGATES = words("""
    any_value approx_count_distinct approx_distinct array_agg avg bit_and bit_or bit_xor bool_and bool_or checksum_agg
    count count_big count_if count_star countif every group_concat hash_agg histogram json_agg json_arrayagg
    json_group_array json_group_object json_object_agg json_objectagg jsonb_agg jsonb_object_agg listagg max mean
    median min mode percentile_cont percentile_disc product std stddev stddev_pop stddev_samp stdev stdevp string_agg
    sum total var var_pop var_samp variance varp xmlagg
""")
SCALARS = words("""
    abs cast ceil ceiling char_length coalesce concat concat_ws convert date date_format date_part date_trunc dateadd
    datediff datepart datetime day decode extract floor format getdate greatest if ifnull iif initcap instr isnull
    julianday least left len length lower lpad ltrim md5 mod month now nullif nvl pg_sleep power printf regexp_replace
    replace right round rpad rtrim sleep split_part strftime substr substring to_char to_date to_number to_timestamp
    trim trunc try_cast typeof upper year
""")


class Shape(Struct, frozen=True):
    count_only: bool = False  # The only output is one ungrouped COUNT, perhaps handed up from a subquery.
    aggregate: bool = False  # Ungrouped aggregates, that count too: the number of rows says nothing of the data.
    grouped: bool = False
    group_by: tuple[int, ...] = ()  # Positions among the outputs, from 0. Empty unless all of them are output.
    having: bool = False
    distinct: bool = False  # Also when it joins to a subquery that groups or drops duplicates.
    numbered: bool = False
    subtracts: bool = False
    width: int | None = None  # How many columns it returns, unless a * hides that.


@lru_cache(maxsize=4096)
def shape(sql: str, dialect: Dialect) -> Shape | None:
    """None when it cannot be told."""
    if found := _simple_shape(sql, dialect):
        return found
    from xltest.sql.analyse import parsed_shape

    return parsed_shape(sql, dialect)


def filters_of(sql: str, dialect: Dialect) -> "Filters | None":
    """None if the query cannot be parsed."""
    from xltest.sql.analyse import parse
    from xltest.sql.filters import Filters

    return Filters(query) if (query := parse(sql, dialect)) else None


def _simple_shape(sql: str, dialect: Dialect) -> Shape | None:
    """A listing, or one SELECT of count(*) or of plain columns. Loading sqlglot would take longer than most runs."""
    outer, tokens = nested(sql, dialect), code(sql, dialect)
    keys = [token.key for token in tokens]
    if key_at(outer, 0) in _LISTINGS:
        return Shape(aggregate=outer[0].key == "values" and "select" in keys)
    keywords = [key for key in keys if key in _NEEDS_THE_PARSER or key in SET_OPERATORS or key in NUMBERING]
    if keywords != ["select", "from"] or key_at(outer, 0) != "select":
        return None
    outputs = tokens[1 : keys.index("from")]
    spelt = [token.key or token.text for token in outputs]
    alias = [token.kind for token in outputs[4:] if token.key != "as"]
    if spelt[:4] in (["count", "(", "*", ")"], ["count", "(", "1", ")"]) and alias in ([], [Kind.WORD], [Kind.NAME]):
        return Shape(count_only=True, aggregate=True, width=1)
    if spelt == ["*"]:
        return Shape()
    if not spelt or "*" in spelt or any(after == "(" and key not in SCALARS for key, after in pairwise(spelt)):
        return None
    return Shape(width=1 + sum(token.key == "," for token in outer if token.start < outputs[-1].end))


def union_branches(sql: str, dialect: Dialect) -> tuple[str, str] | None:
    """The two queries of `a UNION ALL b` as they were typed, each able to run alone."""
    _, body = common_tables(nested(sql, dialect))
    keys = [token.key for token in body]
    # `select * except (a)` leaves out a column.
    operators = [at for at, key in enumerate(keys) if key in SET_OPERATORS and keys[at - 1] not in ("*", ".", "as")]
    if len(operators) != 1 or keys[(at := operators[0]) : at + 2] != ["union", "all"]:
        return None
    if "limit" in keys[at:] or "fetch" in keys[at:]:  # It limits the two together.
        return None
    end = keys.index("order", at) if "order" in keys[at:] else len(keys)
    parts = [part[0].inside if len(part) == 1 else part for part in (body[:at], body[at + 2 : end])]
    if not all(key_at(part, 0) in QUERY_STARTS | {BRACKETS} for part in parts):
        return None
    source, target = (sql[: body[0].start] + sql[part[0].start : part[-1].end] for part in parts)
    # In `select 'source', count(*) … union all select 'target', count(*) …` the words only say which row is which.
    first, second = _without_label(source, dialect), _without_label(target, dialect)
    return (first[1], second[1]) if first and second and first[0] != second[0] else (source, target)


def _without_label(sql: str, dialect: Dialect) -> tuple[str, str] | None:
    """A text that is the first or last column of a query of totals, and the query without it."""
    _, tokens = common_tables(nested(sql, dialect))
    keys = [token.key for token in tokens]
    end = keys.index("from") if "from" in keys else len(keys)
    commas = [at for at in range(end) if keys[at] == ","]
    group_by = tokens[keys.index("group") :] if "group" in keys else ()
    group_by = tuple(takewhile(lambda token: token.key not in ("having", "order", "limit"), group_by))
    grouped_by = {token.key for token in group_by}
    if not commas or keys[0] != "select" or any(token.kind == Kind.NUMBER for token in group_by):
        return None
    if not (found := shape(sql, dialect)) or not (found.aggregate or found.grouped):
        return None
    for column, start, stop in (
        (tokens[1 : commas[0]], tokens[1].start, tokens[commas[0] + 1].start),
        (tokens[commas[-1] + 1 : end], tokens[commas[-1] - 1].end, tokens[end - 1].end),
    ):
        alias = [token.name.lower() for token in column[1:] if token.key != "as"]
        if column and column[0].kind == Kind.TEXT and len(alias) < 2 and grouped_by.isdisjoint(alias):
            return column[0].text, sql[:start] + sql[stop:]
    return None


def common_tables(tokens: Tokens) -> tuple[dict[str, Tokens], Tokens]:
    """The queries that a WITH names, by lower-case name, and the statement that follows them."""
    named: dict[str, Tokens] = {}
    if key_at(tokens, 0) != "with":
        return named, tokens
    name = 2 if key_at(tokens, 1) == "recursive" else 1
    for index, token in enumerate(tokens):
        if token.key == BRACKETS and tokens[index - 1].key in ("as", "materialized") and name < index:
            named[tokens[name].name.lower()] = token.inside
            if key_at(tokens, index + 1) != ",":
                return named, tokens[index + 1 :]
            name = index + 2
    return named, ()
