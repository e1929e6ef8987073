"""What a statement may touch: the tables that it writes, the functions that it calls, and its own connection."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from xltest.sql.dialects import Dialect
from xltest.sql.lexer import Kind, code, words
from xltest.sql.read_only import connects, writes
from xltest.sql.shapes import AGGREGATES, NUMBERING, SCALARS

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
        return (writable and dialect.stored_functions) and _calls_a_stored_function(sql, dialect)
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
