"""Names and text, read from a tester and written for a database."""

import re

from xltest.model.problems import CannotCheck
from xltest.sql.dialects import Dialect

_PART = r"""\s*+(?:"((?:[^"]|"")++)"|`((?:[^`]|``)++)`|\[((?:[^\]]|\]\])++)\]|([^\x00-\x20."`\[\]';(),*/\\=]++))\s*+"""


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
