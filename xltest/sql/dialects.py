"""How each database spells quotes and comments. A dialect lists only its differences."""

from functools import cache

from msgspec import Struct
from msgspec.structs import replace


class Dialect(Struct, frozen=True, cache_hash=True):
    name: str = ""
    quotes: str = '""'  # What xltest itself puts around a name.
    backslash_in: str = ""  # The quotes inside which a backslash escapes the next character.
    other_modes: tuple[str, ...] = ()  # What a server's settings can turn `backslash_in` into.
    brackets: str = ""  # A pattern for the inside of a [name].
    backticks: bool = False
    dollar_tag: str | None = None  # A pattern for the tag of a $tag$ string.
    e_strings: bool = False
    q_strings: bool = False
    nested_comments: bool = False
    line_comment: str = "--"
    pasted: bool = False  # The text is not yet mended, so curly quotes are quotes.


_POSTGRES = Dialect(dollar_tag="(?:LETTER(?:LETTER|[0-9])*+)?", e_strings=True, nested_comments=True)
_OTHER = Dialect(backticks=True)
_DIALECTS = {
    each.name: each
    for each in (
        replace(_POSTGRES, name="postgresql", other_modes=("'",)),
        replace(_POSTGRES, name="duckdb"),
        Dialect("mysql", "``", "'\"", ("", "'"), backticks=True, line_comment=r"#|--(?![!-~]|[^\x00-\x7f])"),
        Dialect("sqlite", brackets=r"[^\]]", backticks=True),
        Dialect("mssql", "[]", brackets=r"[^\]]|\]\]", nested_comments=True),
        Dialect("oracle", q_strings=True),
        Dialect("snowflake", backslash_in="'", dollar_tag="", line_comment="--|//"),
        Dialect("trino"),
    )
}


@cache
def dialect_named(name: str, *, pasted: bool = False) -> Dialect:
    return replace(_DIALECTS.get(name, _OTHER), pasted=pasted)


@cache
def other_readings(name: str) -> tuple[Dialect, ...]:
    """The other ways in which the server might read a text. A database that is not listed might read it as any."""
    dialects = [_DIALECTS[name]] if name in _DIALECTS else _DIALECTS.values()
    modes = tuple(replace(each, backslash_in=mode) for each in dialects for mode in each.other_modes)
    return modes if name in _DIALECTS else (*dialects, *modes)


def readings_of(sql: str, name: str) -> tuple[Dialect, ...]:
    """Those of `other_readings` that could make a difference to this text."""
    return other_readings(name) if "\\" in sql or name not in _DIALECTS else ()
