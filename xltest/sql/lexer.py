"""Cut SQL into tokens, as its database would, and nest them by their brackets."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from msgspec import Struct

from xltest.model.variables import VARIABLE
from xltest.sql.dialects import Dialect

SINGLE_CURLY = "‘’‚‛"
DOUBLE_CURLY = "“”„‟"
ODD_SPACES = "\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u2060\u3000\ufeff"
QUERY_STARTS = frozenset({"select", "with", "values", "table", "from"})
SET_OPERATORS = frozenset({"union", "except", "minus", "intersect"})
BRACKETS = "()"
_DEEPEST = 60


class Kind:
    """Of a token. Most are also the name of its group in the pattern."""

    WORD, NUMBER, TEXT, NAME, SYMBOL = "word", "number", "text", "name", "symbol"
    FILLED = "filled"  # A word with a variable in it: ${table}, orders_${year}.
    SPACE, COMMENT = "space", "comment"
    UNCLOSED = "unclosed"  # From a quote or comment that never ends, to the end of the text.


class Token(Struct, frozen=True):
    """A piece of the text. Once they are nested, it can also be a pair of parentheses with the tokens `inside` it."""

    kind: str
    text: str
    key: str  # A word in lower case, a symbol as it is, and empty for the rest.
    start: int
    end: int
    inside: "tuple[Token, ...]" = ()

    @property
    def name(self) -> str:
        """A word as typed, or what stands between plain quotes."""
        if self.kind in (Kind.NAME, Kind.TEXT):
            return self.text[1:-1].replace(self.text[-1] * 2, self.text[-1])
        return self.text


Tokens = tuple[Token, ...]


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def key_at(tokens: Sequence[Token], index: int) -> str:
    return tokens[index].key if 0 <= index < len(tokens) else ""


def scan(sql: str, dialect: Dialect, start: int = 0) -> Iterator[Token]:
    """Every token, with the spaces and comments, so that nothing of the text is left out."""
    for token in _tokens(sql, dialect, start):
        if start < token.start:
            yield Token(Kind.SPACE, sql[start : token.start], "", start, token.start)
        yield token
        start = token.end
    if start < len(sql):
        yield Token(Kind.SPACE, sql[start:], "", start, len(sql))


@lru_cache(maxsize=64)
def code(sql: str, dialect: Dialect) -> tuple[Token, ...]:
    """The tokens without spaces and comments."""
    return tuple([token for token in _tokens(sql, dialect, 0) if token.kind != Kind.COMMENT])


def _tokens(sql: str, dialect: Dialect, end: int) -> Iterator[Token]:
    match, keyed = _pattern(dialect).match, (Kind.WORD, Kind.SYMBOL)
    while found := match(sql, end):
        kind = found.lastgroup or Kind.SYMBOL
        start, end = found.span(kind)
        if kind == "block":
            kind, end = _end_of_comment(sql, end, dialect)
        text = sql[start:end]
        yield Token(kind, text, text.lower() if kind in keyed else "", start, end)


def without_final_semicolons(tokens: Tokens) -> Tokens:
    end = len(tokens)
    while end and tokens[end - 1].key == ";":
        end -= 1
    return tokens[:end]


def _end_of_comment(sql: str, start: int, dialect: Dialect) -> tuple[str, int]:
    depth = 1
    for mark in re.compile(r"\*/|/\*" if dialect.nested_comments else r"\*/").finditer(sql, start):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return Kind.COMMENT, mark.end()
    return Kind.UNCLOSED, len(sql)


def _quoted(quote: str, backslash: bool) -> str:
    plain = rf"[^{quote}\\]++|\\." if backslash else f"[^{quote}]++"
    return f"{quote}(?:{plain}|{quote}{quote})*+{quote}"


def _curly(curly: str, straight: str) -> str:
    """Either kind of quote closes it, but not an apostrophe inside a word."""
    either = curly + straight
    return rf"[{curly}](?:[^{either}]++|[{either}]{{2}}|(?<=\w)[{either}](?=\w))*+[{either}]"


@cache
def _pattern(dialect: Dialect) -> re.Pattern[str]:
    texts = [_quoted("'", "'" in dialect.backslash_in)]
    names = [_quoted('"', '"' in dialect.backslash_in)]
    openers = ["['\"]"]
    # To most databases every character past ASCII is a letter. As pasted, some are quotes and spaces.
    letter, space = r"[^\x00-@\[-^`{-\x7f]", r"[\x01-\x20]"
    if dialect.pasted:
        letter, space = rf"(?![{SINGLE_CURLY}{DOUBLE_CURLY}{ODD_SPACES}]){letter}", rf"[\x01-\x20{ODD_SPACES}]"
        texts.append(_curly(SINGLE_CURLY, "'"))
        names.append(_curly(DOUBLE_CURLY, '"'))
    if dialect.e_strings:
        # Such a string carries on, escapes and all, in a string on the next line.
        part = _quoted("'", True)
        texts.append(rf"[eE]{part}(?:(?:[ \t\f]|--[^\n\r]*+)*+[\n\r](?:\s|--[^\n\r]*+)*+{part})*+")
        openers.append("[eE]'")
    if dialect.q_strings:
        texts.append(r"[nN]?[qQ]'(?:\[.*?\]|\(.*?\)|\{.*?\}|<.*?>|(?P<mark>[^\s\[({<]).*?(?P=mark))'")
        openers.append("[nN]?[qQ]'")
    if dialect.dollar_tag is not None:
        tag = dialect.dollar_tag.replace("LETTER", letter)
        texts.append(rf"(?P<tag>\${tag}\$).*?(?P=tag)")
        openers.append(rf"\${tag}\$")
    if dialect.backticks:
        names.append(_quoted("`", False))
        openers.append("`")
    if dialect.brackets:
        names.append(rf"\[(?:{dialect.brackets})*+\]")
        openers.append(r"\[")
    variable = VARIABLE.pattern.replace("(", "(?:")
    groups = {
        Kind.COMMENT: rf"(?:{dialect.line_comment})[^\n]*+",
        "block": r"/\*",
        Kind.TEXT: "|".join(texts),
        Kind.NAME: "|".join(names),
        Kind.UNCLOSED: f"(?:{'|'.join(openers)}).*",
        Kind.FILLED: rf"(?:[0-9]++\.)?\w*+{variable}(?:\w|{variable})*+",
        Kind.NUMBER: r"(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?",
        Kind.WORD: rf"{letter}(?:{letter}|[0-9]|\$(?!\{{))*+",
        Kind.SYMBOL: ".",
    }
    choices = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in groups.items())
    return re.compile(f"(?:{space})*+(?:{choices})", re.DOTALL)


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


def same_query(first: str, second: str, dialect: Dialect) -> bool:
    """The same but for spacing, comments and the case of unquoted words."""
    one, other = (without_final_semicolons(code(sql, dialect)) for sql in (first, second))
    return [token.key or token.text for token in one] == [token.key or token.text for token in other]
