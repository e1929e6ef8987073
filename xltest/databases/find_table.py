"""From a table's name as a tester types it to the table that the database has."""

import re
from collections.abc import Callable, Iterable

from msgspec import Struct
from msgspec.structs import replace

from xltest.databases.connection import Connection
from xltest.model.problems import CannotCheck, NotFound, did_you_mean
from xltest.model.table import Column, TableSchema, plain_name
from xltest.sql import name_parts
from xltest.table.column import find_column


class FoundTable(Struct, frozen=True):
    parts: tuple[str, ...]
    sql: str
    columns: tuple[Column, ...]

    def column(self, name: str) -> Column:
        return column_named(name, self.columns, self.parts[-1])

    def described(self, connection: Connection) -> TableSchema:
        """With its keys and declared types. A database may answer to a spelling that its catalog does not."""
        schema, name = ".".join(self.parts[:-1]) or None, self.parts[-1]
        name = _only(name, connection.catalog.names(schema)) or name
        found = connection.catalog.tables(schema, name)
        table = found[0] if found else TableSchema(name, ())
        listed = {column.name: column for column in table.columns}
        if all(column.name in listed for column in self.columns):
            return table
        # SQLAlchemy passes over a MySQL column that has a line break in its name.
        return replace(table, columns=tuple(listed.get(column.name, column) for column in self.columns))


def parts_of(typed: str) -> tuple[tuple[str, bool], ...]:
    """Each part, and whether it was quoted. `dbo.Order Lines` needs no brackets, as nothing else can be meant."""
    if re.fullmatch(r"\w+(?:[ .]\w+)*", typed):
        return tuple((part, " " in part) for part in typed.split("."))
    return name_parts(typed)


def column_named(name: str, columns: Iterable[Column], table: str) -> Column:
    by_name = {column.name: column for column in columns}
    names = list(by_name)
    if found := _only(name, [names[at] for at in find_column(names, name)], plain_name):
        return by_name[found]
    raise CannotCheck(f"The table '{table}' has no column '{name}'. {did_you_mean(name, by_name)}")


def find_schema(typed: str, connection: Connection) -> str:
    names = connection.catalog.schema_names()
    if found := _only(parts_of(typed)[-1][0], names):
        return found
    raise NotFound(f"There is no schema '{typed}'. {did_you_mean(typed, names)}")


def in_catalog(typed: str, connection: Connection, stop_pass: Callable[[str], None]) -> tuple[str, ...]:
    """The parts of its name, as the catalog spells them."""
    *place, name = parts = [part for part, _ in parts_of(typed)]
    names: list[str] = []
    if len(place) != 1:
        names = connection.catalog.names(".".join(place) or None)
    elif schema := _only(place[0], connection.catalog.schema_names()):
        place, names = [schema], connection.catalog.names(schema)
    if found := _only(name, names):
        return (*place, found)
    doubt = _doubt(typed, place, names, connection)
    names = [".".join([*place, each]) for each in names] or connection.catalog.names(None)
    hint = did_you_mean(".".join(parts), names)
    if connection.may_hide(".".join(place) or None, name):
        raise CannotCheck(f"There is no table '{typed}' that this account may see. {hint}".rstrip())
    if doubt:
        stop_pass(doubt)
    raise NotFound(f"There is no table or view '{typed}'. {hint}".rstrip())


def _doubt(typed: str, place: list[str], names: list[str], connection: Connection) -> str:
    """Why no table could have been found under this name, even if the one that is meant is there."""
    if place and not names and (place[1:] or place[0] not in connection.catalog.schema_names()):
        return f"xltest found no schema '{'.'.join(place)}' to look in. A connection goes in brackets: Table (name):"
    name, quoted = parts_of(typed)[-1]
    if re.fullmatch(r"\w+", name) or (quoted and typed[-1] in '"`]' and "." not in name):
        return ""
    pieces = {plain_name(each) for each in [name, *re.findall(r"\w+", name)]}
    if re.search(r"[^\w $#-]", name) or pieces & {*map(plain_name, names)}:
        return f"'{name}' was taken for one table's exact name. If it is that, put it in [brackets]."
    return ""


def _only(typed: str, names: Iterable[str], loosely: Callable[[str], str] = str.casefold) -> str | None:
    alike = {name for name in names if loosely(name) == loosely(typed)}
    if typed in alike:
        return typed
    if len(alike) > 1:
        raise CannotCheck(f"'{typed}' could be {' or '.join(map(repr, sorted(alike)))}. Type the name exactly.")
    return next(iter(alike), None)
