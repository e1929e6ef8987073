"""Pieces of SQL that are not whole statements: a condition, or a mapping sheet's rule."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from xltest.model.problems import CannotCheck
from xltest.sql.dialects import dialect_named
from xltest.sql.functions import sqlglot_dialect
from xltest.sql.lexer import NAME, TEXT, UNCLOSED, WORD, code, key_at
from xltest.sql.names import quote
from xltest.sql.shapes import shape
from xltest.sql.tree import tree

_ANY_QUOTES = replace(dialect_named("mssql"), backticks=True)


class Formula(Struct, frozen=True):
    columns: tuple[str, ...]  # Those outside subqueries, as typed but without their tables.
    aggregate: bool


def rename(condition: str, new_name: Callable[[str], str | None], dialect: str) -> str:
    """The condition with other names for its columns, ready to stand in parentheses. Comments are dropped."""
    tokens = code(condition, _ANY_QUOTES)
    pieces = []
    for index, token in enumerate(tokens):
        text = token.text
        # The `date` of date '2026-03-01' is a type.
        typed = token.kind == WORD and index + 1 < len(tokens) and tokens[index + 1].kind == TEXT
        if token.kind in (WORD, NAME) and key_at(tokens, index + 1) != "(" and not typed:
            name = new_name(token.name) or (token.name if token.kind == NAME else None)
            text = quote(name, dialect) if name else text
        pieces.append(" " + text if index and tokens[index - 1].end < token.start else text)
    renamed = "".join(pieces)
    whole = all(token.key != ";" and token.kind != UNCLOSED for token in tokens)
    if not (whole and tree(renamed, dialect) and len(tree(f"({renamed})", dialect)) == 1):
        raise CannotCheck(
            "The record must be one condition, such as name = 'Desk', with its quotes and brackets closed.",
        )
    return renamed


def formula(text: str, dialect: str) -> Formula | None:
    """None unless the text is one expression with no alias, which "Trim spaces" is not."""
    from sqlglot import exp
    from sqlglot.errors import SqlglotError

    if not tree(text, dialect) or ";" in (token.key for token in code(text, dialect_named(dialect))):
        return None
    try:
        [parsed] = sqlglot_dialect(dialect).parse_into(exp.Condition, text)
    except (SqlglotError, ValueError, RecursionError):
        return None
    if parsed is None or isinstance(parsed, exp.Alias | exp.Tuple | exp.Star):
        return None
    own = parsed.dfs(prune=lambda node: isinstance(node, exp.Query))
    # Beside a plain column, a subquery's total is not taken for this rule's.
    found = shape(f"select {text}\n, a from t", dialect)
    columns = dict.fromkeys(node.name for node in own if isinstance(node, exp.Column))
    return Formula(tuple(columns), bool(found and found.aggregate))
