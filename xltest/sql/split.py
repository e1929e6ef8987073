"""From the text of a cell to statements: undo what pasting did, and find where each one ends."""

import re
from collections.abc import Iterator, Sequence

from xltest.sql.dialects import Dialect, as_pasted
from xltest.sql.lexer import (
    DOUBLE_CURLY,
    ODD_SPACES,
    SINGLE_CURLY,
    Kind,
    Token,
    code,
    key_at,
    scan,
    without_final_semicolons,
    words,
)
from xltest.sql.sql_or_prose import is_statement

_ROUTINES = words("procedure proc function trigger package event")
_NOT_ROUTINES = words("table view index as on (")
_TRANSACTION = words("; transaction tran work deferred immediate exclusive isolation read distributed")
# A statement goes on after one of these, whatever the next line starts with.
_UNFINISHED = words("""
    union except minus intersect all distinct as for key do then else on of or and not in exists by
    select from join where
""")
_WHOLE_AT_ONCE = words("""
    select delete update show describe desc drop truncate call exec commit rollback use pragma
    set begin start savepoint execute reset refresh lock attach
""")
_NEEDS_A_BODY = words("with insert replace create")
_NEW_STATEMENT = (
    r"select |insert into |delete from |update (\S+ ){1,6}set |merge into |with (recursive )?\S+ as \( "
    r"|(create|drop|alter|truncate) (or replace |temp |temporary |unique )?(table|view|index) "
    r"|call (\S+ \. )*\S+ \( |show (tables|columns|create|index) |describe \S+ "
)
# Left on the statement above, ROLLBACK would be an alias of its table, and the rows would be gone for good.
_NEW_LINE = r"(begin|commit|rollback|abort|start transaction|savepoint|call|exec|alter session) |use (?!index |key )"


def clean_up(text: str, dialect: Dialect) -> str:
    """Only what pasting did is undone, and the final semicolon dropped. Text inside quotes stays as it is."""
    sql = _unpaste(text, dialect).strip()
    if ";" not in sql:
        return sql
    tokens = code(sql, dialect)
    kept = without_final_semicolons(tokens)
    if len(kept) == len(tokens) or _needs_its_semicolon(kept, dialect):
        return sql
    return sql[: tokens[len(kept)].start].rstrip()


def split(text: str, dialect: Dialect) -> list[str]:
    """The statements, cleaned up: parted by semicolons, or by a line break where a new statement clearly starts."""
    sql = _unpaste(text, dialect)
    if sql[:1].isalpha() and ";" not in sql and "\n" not in sql:
        return [sql.rstrip()]
    tokens = code(sql, dialect)
    statements, first, start = [], 0, 0
    while first < len(tokens):
        after = _end_of_statement(sql, tokens, first, dialect)
        end = tokens[after - 1].end if after < len(tokens) else len(sql)
        if tokens[first].key != ";":
            statements.append(clean_up(sql[start:end], dialect))
        first, start = after, end
    # MySQL runs what is inside /*! */, so a cell that holds only that is not empty.
    return statements or ([sql.strip()] if re.search(r"/\*M?!", sql) else [])


def sql_end(text: str, start: int, dialect: Dialect) -> Iterator[int]:
    """The offsets of the line breaks after `start` that are outside quotes and comments."""
    for token in scan(text, as_pasted(dialect, not text.isascii()), start):
        if token.kind == Kind.SPACE and "\n" in token.text:
            yield from (token.start + offset for offset, character in enumerate(token.text) if character == "\n")


def _unpaste(text: str, dialect: Dialect) -> str:
    text = text.replace("_x000D_\n", "\n").replace("_x000D_", "\n")
    if text.isascii() and "\r" not in text:
        return text
    tokens = list(scan(text, as_pasted(dialect)))
    if any(
        token.kind == Kind.UNCLOSED or (token.kind == Kind.SYMBOL and token.text in SINGLE_CURLY) for token in tokens
    ):
        # Typing over half of a pasted literal leaves 'C’.
        retyped = re.sub(rf"(?<![\w'])'(?=[^'{SINGLE_CURLY}\n]*+[{SINGLE_CURLY}](?!\w))", "‘", text)
        tokens = list(scan(retyped, as_pasted(dialect)))
    return "".join(map(_straighten, tokens))


def _straighten(token: Token) -> str:
    if token.kind in (Kind.SPACE, Kind.COMMENT):
        return re.sub(f"[{ODD_SPACES}]", " ", re.sub("\r\n?", "\n", token.text))
    for kind, curly, quote in ((Kind.TEXT, SINGLE_CURLY, "'"), (Kind.NAME, DOUBLE_CURLY, '"')):
        if token.kind == kind and token.text[0] in curly:
            return quote + re.sub(f"[{curly}{quote}]{{2}}|{quote}", quote * 2, token.text[1:-1]) + quote
    return token.text


def _needs_its_semicolon(tokens: Sequence[Token], dialect: Dialect) -> bool:
    if dialect.blocks_keep_semicolon:
        return _is_program(tokens, 0, dialect)
    return dialect.batches and any(token.key == "matched" for token in tokens)  # MERGE insists on it.


def _is_program(tokens: Sequence[Token], first: int, dialect: Dialect) -> bool:
    """Whether a block or a routine starts here, whose semicolons do not end it."""
    head = key_at(tokens, first)
    if head == "begin":
        if dialect.begin_starts_transaction:
            return key_at(tokens, first + 1) == "not"
        return first + 1 < len(tokens) and key_at(tokens, first + 1) not in _TRANSACTION
    if head in ("create", "alter"):
        kinds = (token.key for token in tokens[first : first + 12] if token.key in _ROUTINES | _NOT_ROUTINES)
        return next(kinds, "") in _ROUTINES
    return head in ("declare", "if", "while") and dialect.blocks


def _end_of_statement(sql: str, tokens: Sequence[Token], first: int, dialect: Dialect) -> int:
    """The index after the last token of the statement that starts at `first`, its semicolon included."""
    if _is_program(tokens, first, dialect):
        return len(tokens) if dialect.blocks else _end_of_program(tokens, first)
    head, depth = tokens[first].key, 0
    whole = head in _WHOLE_AT_ONCE or (head, key_at(tokens, first + 1)) == ("alter", "session")
    for index in range(first, len(tokens)):
        token, before = tokens[index], tokens[index - 1]
        if token.key == ";":
            return index + 1
        if not depth and index > first + (head in ("describe", "desc")):
            # Only a query can be the body of an INSERT or a CREATE, but any statement that of a WITH.
            may_end = whole or (head in ("create", "alter") and token.key not in ("select", "with", "drop"))
            if may_end and "\n" in sql[before.end : token.start] and _starts_anew(sql, tokens, index, head):
                return index
            whole = whole or (head in _NEEDS_A_BODY and token.key in ("select", "values", "set", "delete"))
        depth += (token.key == "(") - (token.key == ")")
    return len(tokens)


def _starts_anew(sql: str, tokens: Sequence[Token], index: int, head: str) -> bool:
    before = tokens[index - 1]
    unfinished = before.key in _UNFINISHED and (head, before.key) != ("set", "on")
    if unfinished or (before.kind == Kind.SYMBOL and before.key not in ")*]"):
        return False
    if (key_at(tokens, index - 2), before.key) == ("by", "name"):
        return False
    start = "".join(f"{token.key or '?'} " for token in tokens[index : index + 9])
    if re.match(_NEW_STATEMENT, start):
        return True
    own = re.match(_NEW_LINE, start) or (start.startswith("set ") and head not in (*_NEEDS_A_BODY, "update", "alter"))
    return bool(own) and is_statement(sql[tokens[index].start :][:300].partition("\n")[0])


def _end_of_program(tokens: Sequence[Token], first: int) -> int:
    depth = 0
    for index in range(first, len(tokens)):
        key = tokens[index].key
        if key in ("begin", "case") and key_at(tokens, index - 1) != "end":
            depth += 1
        elif key == "end" and key_at(tokens, index + 1) not in ("if", "loop", "while", "repeat", "for"):
            depth -= 1
        elif key == ";" and depth <= 0:
            return index + 1
    return len(tokens)
