"""Names and text, read from a tester and written for a database."""

import re

from xltest.model.problems import CannotCheck
from xltest.sql.dialects import dialect_named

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


def quote(name: str, dialect: str) -> str:
    left, right = tuple(dialect_named(dialect).quotes)
    return left + name.replace(right, right * 2) + right


def text_literal(value: str, dialect: str) -> str:
    """One literal, whether or not the server is set to take a backslash for an escape."""
    spelt = dialect_named(dialect)
    prefix = "N" if dialect == "mssql" and not value.isascii() else ""
    if "\\" in value and (spelt.backslash_in or spelt.other_modes):
        prefix, value = "E" if spelt.e_strings else "", value.replace("\\", "\\\\")
    elif "\\" in value and not spelt.name:
        raise CannotCheck(f"xltest does not know how {dialect or 'this database'} reads a backslash inside quotes.")
    return prefix + "'" + value.replace("'", "''") + "'"
