"""Put reusable queries, variables' values and other column names into SQL. A value never changes the structure."""

import re
from collections.abc import Callable

from xltest.model import limits
from xltest.model.problems import CannotCheck
from xltest.model.variables import VARIABLE, fill_in, only_variable, variable_key, variable_names
from xltest.sql.dialects import Dialect, name_parts, quote, readings_of
from xltest.sql.lexer import SET_OPERATORS, Kind, Token, code, key_at, nested, scan, words
from xltest.sql.split import clean_up

ValueOf = Callable[[str], str | None]

_LONGEST_QUERY = 1_000_000
_ANY_QUOTES = Dialect(brackets=r"[^\]]|\]\]", backticks=True, nested_comments=True)
_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_KEYWORDS = SET_OPERATORS | words("""
    all alter and any as begin between by call case commit create cross declare delete distinct drop else end exec
    execute exists fetch for from full grant group having ilike in inner insert into is join lateral left like limit
    merge natural not offset on or order outer over qualify regexp returning revoke right rlike rollback select set
    shutdown some table then top truncate update using values when where with xor
""")
_CONDITIONS = words("where on having when qualify limit")


def in_conditions(sql: str, dialect: Dialect) -> list[str]:
    """The variables that a condition compares, unless the statement says what a NULL in them is to mean."""
    tokens = code(sql, dialect)
    compared, handled, clauses = [], set(), [""]
    for index, token in enumerate(tokens):
        if token.key == "(":
            clauses.append(clauses[-1])
        elif token.key == ")" and clauses[1:]:
            clauses.pop()
        elif token.key in _CONDITIONS | {"select", "set", "values"}:
            clauses[-1] = token.key
        elif names := variable_names(token.text):
            before, after = " ".join(each.key for each in tokens[max(index - 3, 0) : index]), key_at(tokens, index + 1)
            if after == "is" or re.search(r"(?:(?:coalesce|ifnull|isnull|nvl) \(|\bis|distinct from|< = >)$", before):
                handled.update(names)
            elif clauses[-1] in _CONDITIONS or (clauses[-1] == "select" and {before[-1:], after} & set("=<>")):
                compared += names
    return [name for name in compared if name not in handled]


def splice(sql: str, query_named: ValueOf, dialect: Dialect) -> str:
    """Replace each `${name}` of a reusable query by that query, in parentheses where it needs them."""
    if "${" not in sql:
        return sql
    spliced: dict[tuple[str, int], str] = {}

    def expand(text: str, trail: tuple[str, ...]) -> str:
        tokens = code(text, dialect)
        result, done = "", 0
        for index, token in enumerate(tokens):
            name = variable_key(only_variable(token.text) or "")
            if not name or (query := query_named(name)) is None:
                continue
            if name in trail:
                raise CannotCheck(f"The query '{name}' uses itself: {' → '.join((*trail, name))}.")
            if len(trail) >= limits.QUERY_NESTING:
                raise CannotCheck(f"Queries are nested more than {limits.QUERY_NESTING} deep, from '{trail[0]}'.")
            if (name, len(trail)) not in spliced:
                spliced[name, len(trail)] = expand(clean_up(query, dialect), (*trail, name))
            result += text[done : token.start] + _enclose(spliced[name, len(trail)], tokens, index, dialect)
            done = token.end
            if len(result) > _LONGEST_QUERY:
                raise CannotCheck(f"With '{name}' put in, the query is over {_LONGEST_QUERY:,} characters long.")
        return result + text[done:]

    return expand(sql, ())


def _enclose(query: str, tokens: tuple[Token, ...], index: int, dialect: Dialect) -> str:
    if re.search(r"--|#|//", query.rpartition("\n")[2]):
        query += "\n"
    before, after = key_at(tokens, index - 1), key_at(tokens, index + 1)
    # A second pair would turn `in (…)` into a comparison with one value.
    if len(tokens) == 1 or (before, after) == ("(", ")"):
        return query
    if not dialect.bracketed_branches and (
        before in SET_OPERATORS or before == "all" or (after in SET_OPERATORS and before in "(")
    ):
        return f"select * from ({query})"  # SQLite takes no parentheses around a branch.
    return f"({query})"


def fill(sql: str, value_of: ValueOf, dialect: Dialect) -> str:
    """Inside quotes a value is escaped. Outside them it must be a number or a name. Comments are left alone."""
    if "${" not in sql:
        return sql
    tokens = code(sql, dialect)
    # `blank` is the same statement with nothing in place of each quoted value.
    filled, blank, done = "", "", 0
    for index, token in enumerate(tokens):
        if "${" not in token.text or token.kind == Kind.UNCLOSED:
            continue
        if token.kind == Kind.FILLED:
            text = empty = _unquoted(token, value_of, dialect)
        elif token.text[0] == "$" and tokens[0].key in ("do", "create", "execute"):
            tag = token.text[: token.text.index("$", 1) + 1]  # The body of a routine is SQL too.
            text, empty = tag + fill(token.text[len(tag) : -len(tag)], value_of, dialect) + tag, tag * 2
        else:
            text, empty = _quoted(token, tokens[index - 1], value_of, dialect)
        left, right = _gaps(tokens, index, text)
        between = sql[done : token.start] + left
        if text == "NULL":
            between = re.sub(r"\b[nN] $", "", between) if left else between  # N'…' is one literal.
        filled, blank, done = filled + between + text + right, blank + between + empty + right, token.end
    filled, blank = filled + sql[done:], blank + sql[done:]
    if filled != blank:
        for reading in (dialect, *readings_of(filled, dialect)):
            outline = _outline(filled, reading)
            refused = reading is not dialect and Kind.UNCLOSED in outline and ";" not in outline
            if not refused and outline != _outline(blank, reading):
                raise _unsafe(sql, "would end its quotes early")
    return filled


def _outline(sql: str, dialect: Dialect) -> list[str]:
    return [
        token.kind if token.kind in (Kind.TEXT, Kind.NAME, Kind.UNCLOSED, Kind.COMMENT) else token.text
        for token in scan(sql, dialect)
    ]


def _gaps(tokens: tuple[Token, ...], index: int, text: str) -> tuple[str, str]:
    """Spaces that keep a value from joining its neighbours: 5-${n} must not become the comment 5--3."""
    token = tokens[index]
    if text[0] == token.text[0] and token.kind != Kind.FILLED:
        return "", ""
    before = tokens[index - 1] if index and tokens[index - 1].end == token.start else None
    after = tokens[index + 1] if index + 1 < len(tokens) and tokens[index + 1].start == token.end else None
    left = before is not None and (before.kind != Kind.SYMBOL or (text[0] in "+-" and before.key not in "(,"))
    right = after is not None and (after.kind != Kind.SYMBOL or after.key in "&$")
    return " " * left, " " * right


def _unquoted(token: Token, value_of: ValueOf, dialect: Dialect) -> str:
    values = {name: value_of(name) for name in variable_names(token.text)}
    whole = only_variable(token.text)
    if None in values.values():
        if whole:
            return "NULL"
        raise _unsafe(token.text, "is empty, so it cannot be part of a name")
    text = fill_in(token.text, lambda name: values[name] or "").strip()
    if re.fullmatch(_NUMBER, text):
        return text
    if re.fullmatch(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*", text) and text.partition(".")[0].lower() not in _KEYWORDS:
        return text
    part = r'(?:[^\W\d]\w*|"[\w -]+"|`[\w -]+`|\[[\w -]+\])'
    if whole and re.fullmatch(rf"{part}(?:\.{part})*", text) and text.partition(".")[0].lower() not in _KEYWORDS:
        return ".".join(quote(name, dialect) if quoted else name for name, quoted in name_parts(text))
    raise _unsafe(token.text, f"is not a number or a name. For text or a date, write it in quotes: '{token.text}'")


def _quoted(token: Token, before: Token, value_of: ValueOf, dialect: Dialect) -> tuple[str, str]:
    """The token with its values, and with none."""
    size = token.text.index("$", 1) + 1 if token.text[0] == "$" else 1
    opener, closer = token.text[:size], token.text[-size:]
    pieces = VARIABLE.split(token.text[size:-size])
    typed, values = pieces[::2], [value_of(name.strip()) for name in pieces[1::2]]
    if None in values:
        if typed == ["", ""] and opener == "'":
            return "NULL", "NULL"
        raise _unsafe(token.text, "is empty, so it cannot be part of a longer text")
    texts = [value or "" for value in values]
    if any("\0" in text for text in texts):
        raise _unsafe(token.text, "holds a NUL character")
    escapes = opener in "eE" or opener in dialect.backslash_in
    if escapes and any((len(piece) - len(piece.rstrip("\\"))) % 2 for piece in typed[:-1]):
        raise _unsafe(token.text, "follows a backslash, which this database takes for an escape. Type it twice")
    if not escapes and (any("\\" in text for text in texts) or any(piece.endswith("\\") for piece in typed[:-1])):
        prefixed = before.end == token.start and (
            before.key == "&" or (before.kind == Kind.WORD and len(before.key) == 1)
        )
        if dialect.might_be or (dialect.e_strings and prefixed):
            raise _unsafe(token.text, "holds or follows a backslash, which cannot be escaped here")
        if opener == "'" and dialect.e_strings and dialect.other_modes:
            # E'…' means the same however standard_conforming_strings is set.
            opener, escapes, typed = "E'", True, [piece.replace("\\", "\\\\") for piece in typed]
    if dialect.might_be and token.text[:3] == opener * 3 and any(closer in text for text in texts):
        raise _unsafe(token.text, "would end its quotes early")
    if escapes:
        texts = [text.replace("\\", "\\\\") for text in texts]
    if opener[0] not in "$nNqQ":
        texts = [text.replace(closer, closer * 2) for text in texts]
    body = "".join(piece + text for piece, text in zip(typed, [*texts, ""], strict=True))
    return opener + body + closer, opener + "x".join(typed) + closer


def _unsafe(text: str, why: str) -> CannotCheck:
    """The value is left out, as it may be masked or secret."""
    return CannotCheck(f"The value of {' or '.join(f'${{{name}}}' for name in variable_names(text))} {why}.")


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
