"""How a database's SQL differs from the usual. Each `Database` has one of these."""

from functools import cache

from msgspec import Struct
from msgspec.structs import replace

DOLLAR_TAG = "(?:LETTER(?:LETTER|[0-9])*+)?"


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
