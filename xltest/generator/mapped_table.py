"""A table that a mapping names. With a connection its names are spelt as the database has them, else as typed."""

import re
from collections.abc import Sequence

from msgspec import Struct

from xltest import sql
from xltest.databases import database_named
from xltest.databases.duckdb import DuckDB
from xltest.generator.cell_text import in_cell, in_prose
from xltest.generator.known_tables import Catalogue, parts_of
from xltest.sources.files import has_file_ending


class Expression(Struct, frozen=True):
    sql: str
    aggregate: bool


class MappedTable:
    def __init__(self, name: str, catalogue: Catalogue | None, columns: Sequence[str], notices: list[str]) -> None:
        self.is_file = has_file_ending(name)
        self.dialect = (
            DuckDB.dialect if self.is_file else (catalogue.database if catalogue else database_named("")).dialect
        )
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

    def expression(self, text: str) -> Expression | None:
        """The text as SQL over this table's columns. "Trim and uppercase" parses too, but names none of them."""
        from xltest.sql.analyse import formula

        text = sql.mend(text, self.dialect)
        found = formula(text, self.dialect)
        if not found or not self._known.issuperset(map(str.casefold, found.columns)):
            return None
        if not found.columns and not found.aggregate:  # Such as the time of the load, which no comparison can know.
            return None
        return Expression(f"{text}\n" if "--" in text else text, found.aggregate)

    def objection(self, query: str) -> str:
        return self._catalogue.objection(query) if self._catalogue and self._table else ""
