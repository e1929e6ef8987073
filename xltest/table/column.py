"""Rows as DuckDB sees them, and one column of them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from xltest.model.problems import CannotCheck, QuotesData, did_you_mean
from xltest.model.quoted_data import data
from xltest.model.table import Column, Kind, OnDisk, Table, plain_name
from xltest.values.column_format import FAMILY, Family
from xltest.values.literals import text_sql
from xltest.values.text import PADDING
from xltest.workspace import Workspace

SPELLINGS = (str, str.casefold, plain_name)  # From the strictest way to match names to the loosest.
_FRUGAL_MEMORY = "300MB"
COLUMNS_THAT_SPILL = 40
CELLS_IN_MEMORY = 8_000_000
_MOST_SLICES = 64


def relation(rows: Table) -> str:
    """A subquery with every row, as the columns c0, c1 and so on."""
    if isinstance(rows.storage, OnDisk):
        return rows.storage.sql
    if not rows.in_memory:
        raise CannotCheck("The rows were only counted, and this check needs all of them.")
    values = ", ".join(f"({', '.join(map(text_sql, row))})" for row in rows.head or [(None,) * len(rows.columns)])
    names = ", ".join(f"c{index}" for index in range(len(rows.columns)))
    return f"(from (values {values}) v({names}){'' if rows.head else ' where false'})"


class QueryFailed(QuotesData):
    pass


class OutOfMemory(CannotCheck):
    pass


def fetch(space: Workspace, sql: str, *, frugal: bool = False) -> list[tuple[Any, ...]]:
    import duckdb

    space.check()
    try:
        return space.duckdb().execute(sql).fetchall()
    except duckdb.OutOfMemoryException:
        if frugal:
            raise OutOfMemory("The rows are too wide to check in the memory allowed. Ignore some columns.") from None
    except duckdb.Error as error:
        space.check()
        cause = str(error).partition("\n")[0]
        raise QueryFailed("The rows could not be checked" + data(f": {cause}", ".")) from error
    # DuckDB can start to spill too late. This makes it start sooner, which would slow a result that just fits.
    space.duckdb().execute(f"set operator_memory_limit = '{_FRUGAL_MEMORY}'")
    return fetch(space, sql, frugal=True)


def store(space: Workspace, sql: str) -> tuple[str, int]:
    """Keep a query's rows. Gives the table's name and their number."""
    name = space.new_table()
    return name, fetch(space, f"create table {name} as {sql}")[0][0]


def store_sliced(space: Workspace, query: Callable[[str], str], keys: str, rows: int, columns: int) -> tuple[str, int]:
    """`store` for a join or grouping on `keys` that holds this many rows. `query` is given a filter for its inputs.

    DuckDB cannot spill very wide rows within its limit, so they are taken a slice of the keys at a time.
    """
    name = space.new_table()
    slices = 1 + rows * columns // CELLS_IN_MEMORY if columns > COLUMNS_THAT_SPILL else 1
    while True:
        try:
            count = 0
            for number in range(slices):
                start = f"insert into {name}" if number else f"create or replace table {name} as"
                in_slice = f"hash({keys}) % {slices} = {number}" if slices > 1 else "true"
                count += fetch(space, f"{start} {query(in_slice)}")[0][0]
            return name, count
        except OutOfMemory:
            if slices >= _MOST_SLICES:
                raise
            slices *= 4


def stream(space: Workspace, sql: str) -> Iterator[tuple[Any, ...]]:
    cursor = space.duckdb().execute(sql)
    while batch := cursor.fetchmany(10_000):
        space.check()
        yield from batch


def find_column(names: Sequence[str], name: str) -> list[int]:
    """The positions that a name may mean. The exact spelling wins over a loose one."""
    for spelling in SPELLINGS:
        wanted = spelling(name)
        if found := [index for index, each in enumerate(names) if spelling(each) == wanted]:
            return found
    return []


def unknown_column(name: str, names: Sequence[str], where: str = "") -> CannotCheck:
    return CannotCheck(f"There is no column '{name}'{where}. {did_you_mean(name, names)}".rstrip())


class Values:
    """One column of some rows, or of those that their server did not discard."""

    def __init__(self, rows: Table, index: int, space: Workspace) -> None:
        self.rows, self.index, self.space = rows.rest, index, space
        self._first_rows = rows.head
        self.column = rows.columns[index]
        if self.column.timezone:
            self.rows = replace(self.rows, timezone=self.column.timezone)
        self.name = self.column.name
        self.mixed = self.column.kind is Kind.MIXED

    @classmethod
    def named(cls, rows: Table, name: str, space: Workspace, where: str = "") -> "Values":
        found = find_column(rows.names, name)
        if not found:
            raise unknown_column(name, rows.names, where)
        if len(found) > 1:
            raise CannotCheck(f"{len(found)} columns are called '{name}'{where}. Give them different names.")
        return cls(rows, found[0], space)

    @classmethod
    def single(cls, kind: Kind, text: str | None, space: Workspace, zone: str = "UTC", name: str = "") -> "Values":
        return cls(Table((Column(name, kind),), 1, ((text,),), timezone=zone), 0, space)

    def split(self, text: str | None) -> tuple[Kind, str | None]:
        return (Kind.TEXT, None) if text is None else self.column.untag(text)

    @cached_property
    def head(self) -> list[tuple[Kind, str | None]]:
        return [self.split(row[self.index]) for row in self.rows.head]

    @cached_property
    def kinds(self) -> frozenset[Kind]:
        if not self.mixed:
            return frozenset({self.column.kind})
        if not self.rows.on_disk:
            return frozenset(kind for kind, text in self.head if text is not None) or frozenset({Kind.TEXT})
        letters = fetch(self.space, f"select distinct c{self.index}[1] from {relation(self.rows)}")
        return frozenset(Kind(letter) for (letter,) in letters if letter) or frozenset({Kind.TEXT})

    @property
    def families(self) -> set[Family]:
        return {FAMILY[kind] for kind in self.kinds}

    @property
    def first_texts(self) -> list[str]:
        cells = (self.split(row[self.index]) for row in self._first_rows)
        return [text.strip(PADDING) for kind, text in cells if text and kind is Kind.TEXT]

    def texts_sql(self) -> str:
        """A subquery with its text values, as `x`."""
        cell = f"c{self.index}"
        if self.mixed:
            return f"(select substr({cell}, 2) x from {relation(self.rows)} where starts_with({cell}, 't'))"
        return f"(select {cell} x from {relation(self.rows)} where {cell} is not null)"

    def untagged_sql(self, cell: str) -> str:
        return f"substr({cell}, 2)" if self.mixed else cell
