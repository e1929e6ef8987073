"""What a statement may touch: the tables that it reads or writes, the functions that it calls, and its own connection.

It goes by the tokens, so it holds for any SQL that a database runs, as sqlglot may not.
"""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from xltest.sql.dialects import Dialect
from xltest.sql.lexer import BRACKETS, QUERY_STARTS, SET_OPERATORS, Kind, Tokens, code, key_at, nested, words
from xltest.sql.read_only import connects, writes
from xltest.sql.shapes import AGGREGATES, NUMBERING, SCALARS, common_tables

_RUNS_TEXT = words("exec execute prepare")
_LASTING = words("""
    insert update delete merge replace truncate with create drop alter rename comment grant revoke refresh analyze
    vacuum optimize reindex checkpoint begin start commit end rollback savepoint release
""")
_TEMPORARY = words("temp temporary pg_temp volatile session")
_BEFORE_BRACKETS = words("""
    all and any array as between by case distinct else except exists filter from group having in intersect is join like
    not on or over select then union using values when where
""")
_MODIFIERS = words("into ignore low_priority high_priority delayed quick table only")
_BEFORE_A_TABLE = words("from table describe summarize pivot unpivot")
_AFTER_THE_TABLES = SET_OPERATORS | words("select where group having window qualify order connect limit fetch into")
_CHANGES = {
    **dict.fromkeys(["insert", "create", "select", "copy", "load", "bulk"], ("inserted",)),
    **dict.fromkeys(["replace", "upsert"], ("inserted", "updated")),
    **dict.fromkeys(["delete", "truncate"], ("deleted",)),
    "update": ("updated",),
}


def names_in(sql: str, dialect: Dialect) -> list[str]:
    """Its words, names and signs as typed, with those of any text that it runs as SQL."""
    tokens = code(sql, dialect)
    runs_text = any(token.key in _RUNS_TEXT or (token is tokens[0] and token.key == "do") for token in tokens)
    found: list[str] = []
    for token in tokens:
        if token.kind != Kind.TEXT or (token.text[0] == '"' and not runs_text):
            found.append(token.name)
        elif runs_text:
            found += re.findall(r"\w+|[.,;(]", token.text)
    return found


def called(sql: str, dialect: Dialect) -> set[str]:
    """In lower case. It may hold other names too, such as the table in `insert into t (a)`."""
    pairs = pairwise(name.lower() for name in ["", *names_in(sql, dialect), ""])
    return {after if name == "call" else name for name, after in pairs if name == "call" or after == "("}


def opens_a_connection(sql: str, dialect: Dialect) -> bool:
    return any(connects(name, dialect) for name in called(sql, dialect))


def written(sql: str, dialect: Dialect) -> Iterator[tuple[str, str]]:
    """Each schema, if given, and name that may be a table that it changes. In a joined UPDATE or DELETE any may be."""
    names = names_in(sql, dialect)
    keys = [name.lower() for name in names]
    for at, key in enumerate(keys):
        if key in ("insert", "replace", "merge", "truncate"):
            ends = {"(", "values", "value", "select", "with", "set", "using", ";"}
        elif key in ("update", "delete") and keys[at - 1 : at] not in (["key"], ["for"]):
            ends = {"set", "where", ";"}
        else:
            continue
        count = len([*takewhile(lambda each: each not in ends, keys[at + 1 :])])  # noqa: B023
        for each in range(at + 1, at + 1 + count):
            if re.search(r"\w", keys[each]) and keys[each] not in _MODIFIERS:
                yield names[each - 2] if keys[each - 1] == "." else "", names[each]


def leaves_state(sql: str, dialect: Dialect, *, writable: bool) -> bool:
    """Whether it may leave a temporary table, a setting or a variable, which another connection would lack."""
    keys = [name.lower() for name in names_in(sql, dialect)]
    if "@" in sql and ":=" in sql:
        return True
    if not writes(sql, dialect):
        return writable and dialect.stored_functions and _calls_a_stored_function(sql, dialect)
    if not keys or keys[0] not in _LASTING:
        return True
    if keys[0] in ("create", "alter"):
        starts = [*takewhile(lambda key: key not in ("(", "as", "add", "drop"), keys)]
    else:
        starts = [after for key, after in pairwise(keys) if key == "into"]
    return any(key in _TEMPORARY or key.startswith(("#", "@")) for key in starts)


def _calls_a_stored_function(sql: str, dialect: Dialect) -> bool:
    for name in called(sql, dialect) - _BEFORE_BRACKETS - AGGREGATES - SCALARS - NUMBERING:
        if name.isidentifier():
            from xltest.sql.analyse import is_built_in

            if not is_built_in(name, dialect):
                return True
    return False


def changes_made(sql: str, dialect: Dialect) -> set[str]:
    """Which of inserted, updated and deleted its rows may be. Empty if that is not known, as for a procedure."""
    _, tokens = common_tables(nested(sql, dialect))
    verbs = [key_at(tokens, 0)]
    for at, token in enumerate(tokens[1:], 1):
        # MERGE's THEN DELETE, ON CONFLICT DO UPDATE, ON DUPLICATE KEY UPDATE and INSERT OR REPLACE.
        clause = tokens[at - 1].key in ("then", "do", "key") and token.key in ("insert", "update", "delete")
        if clause or (at, verbs[0], token.key) == (2, "insert", "replace"):
            verbs.append(token.key)
    return {change for verb in verbs for change in _CHANGES.get(verb, ())}


def table_names(sql: str, dialect: Dialect) -> list[str]:
    """The tables that a query reads, without their quotes. A file in `from 'in/orders.csv'` is one too."""
    return list(dict.fromkeys(_tables(nested(sql, dialect), frozenset())))


def _tables(tokens: Tokens, defined: frozenset[str], in_from: bool = False) -> Iterator[str]:
    """`defined` are the names that a WITH has given to its queries."""
    named, body = common_tables(tokens)
    if key_at(tokens, 1) == "recursive":
        defined |= set(named)
    for name, query in named.items():
        yield from _tables(query, defined)
        defined |= {name}
    # The FROM of extract(year from day) names no table.
    is_query = key_at(body, 0) in QUERY_STARTS | _BEFORE_A_TABLE | {BRACKETS}
    table_next = in_from
    for at, token in enumerate(body):
        key = "" if key_at(body, at - 1) in (".", "as", "distinct") else token.key
        if token.inside:
            yield from _tables(token.inside, defined, table_next)
        elif key in _AFTER_THE_TABLES | {"values"}:
            in_from = False
        elif is_query and key in _BEFORE_A_TABLE and (table_next or not in_from):
            in_from = table_next = True
            continue
        elif table_next and key != "lateral" and token.kind in (Kind.WORD, Kind.NAME, Kind.FILLED, Kind.TEXT):
            end = at + 1
            while key_at(body, end) == ".":
                end += 2
            name = "".join(part.name for part in body[at:end])
            if key_at(body, at + 1) != BRACKETS and name.lower() not in defined:
                yield name
        table_next = in_from and key in (",", "join", "apply", "lateral")
