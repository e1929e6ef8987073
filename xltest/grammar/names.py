"""Names of columns, tables and files, as testers type them."""

import re

from xltest.grammar.operands import without_quotes
from xltest.model.variables import ANY_VARIABLE

NAME = rf"""\[[^]]+\]|"(?:[^"]|"")+"|`[^`]+`|“[^”]+”|(?:[^\W\d]|{ANY_VARIABLE})(?:[\w#]|{ANY_VARIABLE}|\$(?!\{{))*"""
TABLE_NAME = rf"(?:{NAME}|#\w+)(?:\.\.?(?:{NAME}))*"


def bare_name(text: str) -> str:
    return text[1:-1] if text[:1] + text[-1:] in ("[]", "``") and len(text) > 2 else without_quotes(text)


def split_outside_quotes(text: str, separators: str) -> list[str]:
    parts = re.findall(rf'(?:"[^"]*"|\[[^][]*\]|`[^`]*`|“[^“”]*”|[^{separators}])+', text)
    return list(filter(None, map(str.strip, parts)))


def column_names(text: str) -> tuple[str, ...]:
    """`a, "b, c"` or `(a + b)`."""
    text = text.removesuffix(".")
    inside = text[1:-1] if text[:1] + text[-1:] == "()" else text
    return tuple(map(bare_name, split_outside_quotes(inside, ",;+\n")))


def table_name(text: str) -> str | None:
    """The text if it is one name, or the one [bracketed] name in a description: `Database table – [item]`."""
    text = text.removesuffix(";").removesuffix(".").translate({ord("“"): '"', ord("”"): '"'})
    if text.isidentifier() or re.fullmatch(TABLE_NAME, text):
        return text
    words = r"(?:[^\W\d]|[ :–—-]){0,60}"
    described = re.fullmatch(rf"({words}[ :–—-])?((?:\w+\.)*\[[^][]+\](?:\.\[[^][]+\])*)( {words})?", text)
    # `[orders] where open` is about some of its rows.
    part = r"(?i)\b(?:where|only|except|with|without|not|and|or|for|rows?|records?|columns?)\b"
    return described[2] if described and not re.search(part, f"{described[1]} {described[3]}") else None
