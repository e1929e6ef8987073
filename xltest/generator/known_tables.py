"""What one connection holds, looked up by names that may be spelt another way there or in a mapping."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from msgspec import Struct

from xltest import sql
from xltest.databases import database_named
from xltest.databases.database import Database
from xltest.databases.duckdb import DuckDB
from xltest.databases.session import Session
from xltest.generator.cell_text import in_cell, in_prose
from xltest.model.problems import CannotCheck, NotFound, did_you_mean
from xltest.model.table import Column, ForeignKey, Row, TableSchema
from xltest.sources.files import has_file_ending
from xltest.table.column import find_column
from xltest.workspace import Workspace

Named = TypeVar("Named")


def nearest(name: str, among: Iterable[Named], name_of: Callable[[Named], str]) -> Named | None:
    """The one that is spelt the same, or else the only one that differs just by case, spaces and underscores."""
    among = list(among)
    found = find_column([*map(name_of, among)], name)
    return among[found[0]] if len(found) == 1 else None


class KnownTable(Struct, frozen=True):
    schema: TableSchema
    database: Database
    within: tuple[str, ...] = ()  # The parts of its name before the last.

    @property
    def parts(self) -> tuple[str, ...]:
        return (*self.within, self.schema.name)

    @property
    def in_cell(self) -> str:
        return ".".join(map(in_cell, self.parts))

    @property
    def in_sql(self) -> str:
        return ".".join(map(self.quote, self.parts))

    @property
    def in_prose(self) -> str:
        return in_prose([".".join(self.parts)])

    @property
    def required(self) -> list[str]:
        """The columns that must have a value."""
        return [each.name for each in self.schema.columns if not each.nullable or each.name in self.schema.primary_key]

    def quote(self, name: str) -> str:
        return sql.quote(name, self.database.dialect)

    def parent(self, reference: ForeignKey) -> tuple[str, ...]:
        return (reference.schema, reference.table) if reference.schema else (*self.within, reference.table)

    def column(self, name: str) -> Column | None:
        return nearest(name, self.schema.columns, lambda column: column.name)

    def spell(self, names: Sequence[str]) -> tuple[str, ...]:
        """These columns' names as this table has them. One that it lacks stays as it is, so that its case fails."""
        return tuple(found.name if (found := self.column(name)) else name for name in names)


def parts_of(name: str) -> tuple[str, ...]:
    """A table's name as a person types it at the prompt or in a mapping sheet, where spaces need no quotes."""
    try:
        return tuple(part for part, _ in sql.name_parts(name))
    except CannotCheck:
        return (name.strip(),)


class KnownTables:
    def __init__(self, session: Session, space: Workspace) -> None:
        self.name, self.database = session.name, session.database
        self._session, self._space = session, space
        self._listed: dict[tuple[str, ...], dict[str, KnownTable]] = {}

    def tables(self, within: tuple[str, ...] = ()) -> list[KnownTable]:
        if within not in self._listed:
            schemas = self._session.schemas(self._space, ".".join(map(in_cell, within)) or None)
            self._listed[within] = {each.name: KnownTable(each, self.database, within) for each in schemas}
        return list(self._listed[within].values())

    def find(self, parts: tuple[str, ...]) -> KnownTable | None:
        within, name = parts[:-1], parts[-1]
        if found := self._listed.get(within, {}).get(name):
            return found
        try:
            return KnownTable(self._session.schema(".".join(map(in_cell, parts)), self._space), self.database, within)
        except NotFound:
            pass
        try:
            return nearest(name, self.tables(within), lambda table: table.schema.name)
        except NotFound:  # Not even the schema is there.
            return None

    def get(self, parts: tuple[str, ...]) -> KnownTable:
        if found := self.find(parts):
            return found
        hint = did_you_mean(parts[-1], [table.schema.name for table in self.tables(parts[:-1])])
        raise NotFound(f"The connection '{self.name}' has no table '{'.'.join(parts)}'. {hint}".rstrip())

    def is_empty(self, table: KnownTable) -> bool:
        """Without counting, which can take minutes."""
        return not self.first_rows(f"select 1 as one from {table.in_sql}", 1)

    def first_rows(self, query: str, count: int) -> tuple[Row, ...]:
        rows = self._session.first_rows(f"({query}) first_rows", count, self._space)
        return tuple(rows.untagged(row) for row in rows.head)

    def why_refused(self, query: str) -> str:
        """Why the database would refuse a query, or nothing. The query is not run."""
        try:
            self._session.verify(query, self._space)
        except CannotCheck as refusal:
            return str(refusal)
        return ""


class MappedTable:
    """A table that a mapping names. With a connection its names are spelt as the database has them, else as typed."""

    def __init__(self, name: str, catalogue: KnownTables | None, columns: Sequence[str], notices: list[str]) -> None:
        self.is_file = has_file_ending(name)
        database = catalogue.database if catalogue else database_named("")
        self.dialect = DuckDB.dialect if self.is_file else database.dialect
        self._catalogue = None if self.is_file else catalogue
        parts = parts_of(name)
        self._table = self._catalogue and self._catalogue.find(parts)
        if self._catalogue and not self._table:
            notices.append(
                f"The connection '{self._catalogue.name}' has no table {name}. Its cases will not pass until it has."
            )
        known = [column.name for column in self._table.schema.columns] if self._table else columns
        self._known = {column.casefold() for column in known}
        self.is_known = self._table is not None
        self.key = self._table.schema.primary_key if self._table else ()
        parts = self._table.parts if self._table else parts
        self.in_cell = ".".join(map(in_cell, parts))
        self.in_sql = sql.text_literal(name, self.dialect) if self.is_file else ".".join(map(self.quote, parts))
        self.in_prose = in_prose([name])

    def has(self, column: str) -> bool:
        return self.is_known and self.spell(column).casefold() in self._known

    def spell(self, column: str) -> str:
        column = column[1:-1] if re.fullmatch(r'\[.+\]|".+"|`.+`', column) else column
        return self._table.spell([column])[0] if self._table else column

    def quote(self, name: str) -> str:
        """Quotes make letter case matter, so a name that could not be looked up goes without them where it can."""
        from sqlalchemy.sql.compiler import RESERVED_WORDS

        if not self._table and re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) and name.lower() not in RESERVED_WORDS:
            return name
        return sql.quote(name, self.dialect)

    def in_sql_column(self, column: str) -> str:
        return self.quote(self.spell(column))

    def expression(self, text: str) -> tuple[str, bool]:
        """The text as SQL over this table's columns, or nothing, and whether it aggregates.

        "Trim and uppercase" parses too, but names none of them.
        """
        from xltest.sql.analyse import formula

        text = sql.clean_up(text, self.dialect)
        found = formula(text, self.dialect)
        if not found or not self._known.issuperset(map(str.casefold, found.columns)):
            return "", False
        if not found.columns and not found.aggregate:  # Such as the time of the load, which no comparison can know.
            return "", False
        return f"{text}\n" if "--" in text else text, found.aggregate

    def why_refused(self, query: str) -> str:
        return self._catalogue.why_refused(query) if self._catalogue and self._table else ""
