"""The outline of a query: its parentheses, common table expressions, branches and clauses."""

from collections.abc import Container
from functools import lru_cache

from xltest.sql.dialects import dialect_named
from xltest.sql.lexer import (
    FILLED,
    NAME,
    QUERY_STARTS,
    SET_OPERATORS,
    UNCLOSED,
    WORD,
    Token,
    Tokens,
    code,
    key_at,
    without_final_semicolons,
)

GROUP = "()"
NAMES = (WORD, NAME, FILLED)
_CLAUSES = frozenset({"select", "from", "where", "having", "qualify", "limit", "fetch", "into"})
_DEEPEST = 60


@lru_cache(maxsize=64)
def tree(sql: str, dialect: str) -> Tokens:
    """Empty unless the text is one statement whose quotes and brackets all close."""
    levels: list[list[Token]] = [[]]
    for token in without_final_semicolons(code(sql, dialect_named(dialect))):
        if token.key == ";" and levels == [[]]:  # ;WITH is a habit on SQL Server.
            continue
        if token.kind == UNCLOSED or token.key == ";" or len(levels) > _DEEPEST:
            return ()
        if token.key in ("(", "[", "{"):
            levels.append([token])
        elif token.key in (")", "]", "}"):
            if len(levels) == 1:
                return ()
            first, *inside = levels.pop()
            key = first.key + token.key
            levels[-1].append(Token(GROUP, key, key, first.start, token.end, tuple(inside)))
        else:
            levels[-1].append(token)
    return tuple(levels[0]) if len(levels) == 1 else ()


def is_query(tokens: Tokens) -> bool:
    while tokens and tokens[0].key == GROUP and (len(tokens) == 1 or tokens[1].key in SET_OPERATORS):
        tokens = tokens[0].inside
    return key_at(tokens, 0) in QUERY_STARTS


def cut(tokens: Tokens, separators: Container[str] = (",",)) -> list[Tokens]:
    marks = [-1, *(index for index, token in enumerate(tokens) if token.key in separators), len(tokens)]
    return [tokens[marks[n] + 1 : marks[n + 1]] for n in range(len(marks) - 1)]


def common_tables(tokens: Tokens) -> tuple[dict[str, Tokens], Tokens]:
    """The queries that a WITH names, by lower-case name, and the statement that follows them."""
    named: dict[str, Tokens] = {}
    if key_at(tokens, 0) != "with":
        return named, tokens
    name = 2 if key_at(tokens, 1) == "recursive" else 1
    for index, token in enumerate(tokens):
        if token.key == GROUP and tokens[index - 1].key in ("as", "materialized") and name < index:
            named[tokens[name].name.lower()] = token.inside
            if key_at(tokens, index + 1) != ",":
                return named, tokens[index + 1 :]
            name = index + 2
    return named, ()


def branches(tokens: Tokens) -> tuple[list[Tokens], list[str]]:
    """The queries on either side of each set operator, and the operators, such as `union all`."""
    parts, operators, start = [], [], 0
    for index, token in enumerate(tokens):
        # `select * except (a)` leaves out a column.
        if token.key in SET_OPERATORS and key_at(tokens, index - 1) not in ("*", ".", "as") and index >= start:
            parts.append(tokens[start:index])
            start = index + 1
            while key_at(tokens, start) in ("all", "distinct", "by", "name"):
                start += 1
            operators.append(" ".join(each.key for each in tokens[index:start]))
    return [*parts, tokens[start:]], operators


def clauses(tokens: Tokens) -> dict[str, Tokens]:
    """What follows each of `select`, `from`, `group by` and so on, by its first word."""
    found: dict[str, Tokens] = {}
    clause, start = "", 0
    for index, token in enumerate(tokens):
        double = token.key in ("group", "order", "connect") and key_at(tokens, index + 1) == "by"
        if double or token.key in _CLAUSES or (token.key == "window" and key_at(tokens, index + 2) == "as"):
            before = key_at(tokens, index - 1)
            if before in (".", "as") or (token.key, before) == ("from", "distinct"):
                continue
            found.setdefault(clause, tokens[start:index])
            clause, start = token.key, index + 1 + double
    found.setdefault(clause, tokens[start:])
    return found


def sources(from_clause: Tokens) -> list[Tokens]:
    """Each table, function or subquery of a FROM clause, with whatever follows it."""
    parts = (part[1:] if key_at(part, 0) == "lateral" else part for part in cut(from_clause, (",", "join", "apply")))
    return [part for part in parts if part]


def spelling(tokens: Tokens) -> str:
    """The same for two texts that differ only in spacing, comments and the case of unquoted words."""
    return " ".join(
        f"{each.key} {spelling(each.inside)} )" if each.inside else each.key or each.text for each in tokens
    )
