"""What a statement's tokens tell without a parser. It holds for any SQL that a database runs, as sqlglot may not."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from xltest.model.problems import CannotCheck
from xltest.sql.dialects import Dialect, quote
from xltest.sql.lexer import (
    QUERY_STARTS,
    SET_OPERATORS,
    Kind,
    Token,
    Tokens,
    code,
    key_at,
    without_final_semicolons,
    words,
)

BRACKETS = "()"
_DEEPEST = 60
_ANY_QUOTES = Dialect(brackets=r"[^\]]|\]\]", backticks=True, nested_comments=True)
_BEFORE_A_TABLE = words("from table describe summarize pivot unpivot")
_AFTER_THE_TABLES = SET_OPERATORS | words("select where group having window qualify order connect limit fetch into")
_CHANGES = {
    **dict.fromkeys(["insert", "create", "select", "copy", "load", "bulk"], ("inserted",)),
    **dict.fromkeys(["replace", "upsert"], ("inserted", "updated")),
    **dict.fromkeys(["delete", "truncate"], ("deleted",)),
    "update": ("updated",),
}


@lru_cache(maxsize=64)
def nested(sql: str, dialect: Dialect) -> Tokens:
    """The tokens, with a pair of brackets as one. Empty unless it is one statement whose quotes and brackets close."""
    levels: list[list[Token]] = [[]]
    for token in without_final_semicolons(code(sql, dialect)):
        if token.key == ";" and levels == [[]]:  # ;WITH is a habit on SQL Server.
            continue
        if token.kind == Kind.UNCLOSED or token.key == ";" or len(levels) > _DEEPEST:
            return ()
        if token.key in ("(", "[", "{"):
            levels.append([token])
        elif token.key in (")", "]", "}"):
            if len(levels) == 1:
                return ()
            first, *inside = levels.pop()
            key = first.key + token.key
            levels[-1].append(Token(BRACKETS, key, key, first.start, token.end, tuple(inside)))
        else:
            levels[-1].append(token)
    return tuple(levels[0]) if len(levels) == 1 else ()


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


def same_query(first: str, second: str, dialect: Dialect) -> bool:
    """The same but for spacing, comments and the case of unquoted words."""
    one, other = (without_final_semicolons(code(sql, dialect)) for sql in (first, second))
    return [token.key or token.text for token in one] == [token.key or token.text for token in other]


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


def rename(condition: str, new_name: Callable[[str], str | None], dialect: Dialect) -> str:
    """The condition with other names for its columns, ready to stand in parentheses. Comments are dropped."""
    tokens = code(condition, _ANY_QUOTES)
    pieces = []
    for index, token in enumerate(tokens):
        text = token.text
        # The `date` of date '2026-03-01' is a type.
        typed = token.kind == Kind.WORD and index + 1 < len(tokens) and tokens[index + 1].kind == Kind.TEXT
        if token.kind in (Kind.WORD, Kind.NAME) and key_at(tokens, index + 1) != "(" and not typed:
            name = new_name(token.name) or (token.name if token.kind == Kind.NAME else None)
            text = quote(name, dialect) if name else text
        pieces.append(" " + text if index and tokens[index - 1].end < token.start else text)
    renamed = "".join(pieces)
    whole = all(token.key != ";" and token.kind != Kind.UNCLOSED for token in tokens)
    if not (whole and nested(renamed, dialect) and len(nested(f"({renamed})", dialect)) == 1):
        raise CannotCheck(
            "The record must be one condition, such as name = 'Desk', with its quotes and brackets closed."
        )
    return renamed
