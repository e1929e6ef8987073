"""How a database spells SQL, and names and text written in its way."""

import re
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from xltest.model.problems import CannotCheck

DOLLAR_TAG = "(?:LETTER(?:LETTER|[0-9])*+)?"
_PART = r"""\s*+(?:"((?:[^"]|"")++)"|`((?:[^`]|``)++)`|\[((?:[^\]]|\]\])++)\]|([^\x00-\x20."`\[\]';(),*/\\=]++))\s*+"""


class Dialect(Struct, frozen=True, cache_hash=True):
    name: str = ""
    sqlglot: str = ""  # Its name there, if that is another.
    might_be: "tuple[Dialect, ...]" = ()  # For a database that is not known, all those that are.

    # Quotes and comments.
    quotes: str = '""'  # What xltest itself puts around a name.
    backslash_in: str = ""  # The quotes inside which a backslash escapes the next character.
    other_modes: tuple[str, ...] = ()  # What a server's settings can turn `backslash_in` into.
    brackets: str = ""  # A pattern for the inside of a [name].
    backticks: bool = False
    dollar_tag: str | None = None  # A pattern for the tag of a $tag$ string.
    e_strings: bool = False
    q_strings: bool = False
    unicode_prefix: str = ""  # Before a text that is not ASCII.
    nested_comments: bool = False
    line_comment: str = "--"
    pasted: bool = False  # The text is as the tester pasted it, so curly quotes are quotes.

    # Statements.
    begin_starts_transaction: bool = False  # Outside a routine it never starts a block.
    blocks: bool = False  # DECLARE, IF and WHILE start a block too, and a block takes the rest of the text.
    blocks_keep_semicolon: bool = False
    batches: bool = False  # Statements need no semicolon between them, though MERGE needs one after it.
    pipes: bool = False  # ->> leads from one statement to the next.
    bracketed_branches: bool = True  # A branch of a UNION may stand in parentheses.
    idle_set_local: bool = False  # Outside a transaction it only warns of SET LOCAL.
    insert_function: bool = False
    stored_functions: bool = True  # A query can call one that changes something.

    # What makes a query more than a read. The patterns are verbose, and match names in lower case.
    unsafe_functions: str = "(?!)"  # They change something, run SQL that is handed to them as text, or reach files.
    connecting_functions: str = "(?!)"  # They use another connection, out of reach of read-only mode and of a rollback.
    unsafe_members: str = "(?!)"  # As package.member.
    unsafe_comments: str = "(?!)"
    dot_calls: bool = False  # (x).f stands for f(x).
    database_links: bool = False  # f@link() runs at the other end.


PLAIN = Dialect(backticks=True)  # For finding words in a text whose database does not matter.


@cache
def as_pasted(dialect: Dialect, pasted: bool = True) -> Dialect:
    return replace(dialect, pasted=pasted)


@cache
def _other_readings(dialect: Dialect) -> tuple[Dialect, ...]:
    modes = (replace(each, backslash_in=mode) for each in (dialect, *dialect.might_be) for mode in each.other_modes)
    return *dialect.might_be, *modes


def readings_of(sql: str, dialect: Dialect) -> tuple[Dialect, ...]:
    """The other ways in which the server might read this text."""
    return _other_readings(dialect) if "\\" in sql or dialect.might_be else ()


def name_parts(name: str) -> tuple[tuple[str, bool], ...]:
    """The parts of `dbo.[Order Lines]`, each with whether it was quoted. A bare part is safe to put into SQL."""
    parts, start = [], 0
    while found := re.compile(_PART).match(name, start):
        text = found[found.lastindex or 0]
        if found[4]:
            # A name such as order-lines can only be meant as one name. To MySQL, # starts a comment.
            parts.append((text, not re.fullmatch(r"#{0,2}\w[\w$]*", text)))
        else:
            closer = '"`]'[(found.lastindex or 1) - 1]
            parts.append((text.replace(closer * 2, closer), True))
        if found.end() == len(name):
            return tuple(parts)
        if name[found.end()] != ".":
            break
        start = found.end() + 1
    raise CannotCheck(f"'{name}' is not the name of a table. Put a name with spaces or signs in [brackets].")


def quote(name: str, dialect: Dialect) -> str:
    left, right = tuple(dialect.quotes)
    return left + name.replace(right, right * 2) + right


def text_literal(value: str, dialect: Dialect) -> str:
    """One literal, whether or not the server is set to take a backslash for an escape."""
    prefix = "" if value.isascii() else dialect.unicode_prefix
    if "\\" in value and (dialect.backslash_in or dialect.other_modes):
        prefix, value = "E" if dialect.e_strings else "", value.replace("\\", "\\\\")
    elif "\\" in value and dialect.might_be:
        raise CannotCheck(
            f"xltest does not know how {dialect.name or 'this database'} reads a backslash inside quotes."
        )
    return prefix + "'" + value.replace("'", "''") + "'"
