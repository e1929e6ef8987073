"""One server: how it compares values exactly as they would travel, its first rows, and the statement that filters."""

from collections import Counter
from collections.abc import Collection, Sequence
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from xltest import sql
from xltest.databases.find_table import FoundTable
from xltest.databases.session import Session
from xltest.model.limits import EVIDENCE_ROWS
from xltest.model.options import Options
from xltest.model.table import Column, InMemory, Kind, OnDisk, Table
from xltest.sources.source import Source
from xltest.table.column import fetch, relation
from xltest.workspace import Workspace

TEXTS = frozenset({Kind.TEXT, Kind.JSON})
_EXACT_NUMBERS = frozenset({Kind.INTEGER, Kind.DECIMAL})
# Other types that hold numbers, such as MONEY and HUGEINT, are only held against their own.
_INTEGERS = frozenset({"TINYINT", "SMALLINT", "MEDIUMINT", "INT", "INTEGER", "BIGINT"})
_INTEGER_DIGITS = 20

# A filter runs a query again, which a result shorter than this does not repay.
QUERY_ROWS = 20_000


class CannotPushDown(Exception):
    """The server cannot be certain, or would take longer than the rows take to travel."""


def require(condition: object) -> None:
    if not condition:
        raise CannotPushDown


def is_exact(column: Column, options: Options) -> bool:
    """Whether two of its values that a server tells apart are also two to xltest."""
    loose = options.ignore_case or options.trim or options.empty_is_null
    return column.kind is not Kind.JSON and not (column.kind is Kind.TEXT and loose)


def unless(condition: str) -> str:
    """True also where the condition is NULL. PostgreSQL takes `= 1` to be rare, and so plans for few rows."""
    return f"case when {condition} then 0 else 1 end = 1"


class Sample(Struct, frozen=True):
    """The first rows of a table or a query, and how a statement refers to it."""

    rows: Table
    is_whole: bool
    name: str
    cells: Sequence[str]  # The columns' names in SQL.
    table: FoundTable | None = None
    definition: str = ""  # For the WITH clause, if it is a query.


class Server:
    """Every method may raise `CannotPushDown`, or the server's refusal. The rows can then still be fetched whole."""

    def __init__(self, session: Session, space: Workspace) -> None:
        # A statement that fails could end the transaction that holds what the case has written.
        if session.database.server_sql is None or session.has_changes:
            raise CannotPushDown
        self.session, self.space = session, space
        self.sql = session.database.server_sql

    def query(self, query: str) -> Table:
        return self.session.query(query, self.space, whole=True)

    def quote(self, name: str) -> str:
        return sql.quote(name, self.session.dialect)

    def find(self, source: Source) -> FoundTable:
        table = self.session.find(source.table, self.space)
        # A view may do much work for its first row, and each rule would have it done again.
        require(not self.session.is_view(table, self.space))
        return table

    def sample(self, source: Source, alias: str) -> Sample:
        if source.table:
            table = self.find(source)
            rows = self.session.first_rows(table.sql, EVIDENCE_ROWS + 1, self.space)
            return Sample(rows, rows.count <= EVIDENCE_ROWS, table.sql, [*map(self.quote, rows.names)], table)
        require(self.sql.sorts and self._may_run_twice(source.sql))
        rows = self.query(self.sql.first_rows.format(query=source.sql, count=QUERY_ROWS + 1))
        cells = [f"c{at}" for at in range(len(rows.columns))]
        definition = f"{alias} ({', '.join(cells)}) as ({source.sql}\n)"
        return Sample(rows, rows.count <= QUERY_ROWS, alias, cells, definition=definition)

    def _may_run_twice(self, query: str) -> bool:
        shape = sql.shape(query, self.session.dialect)
        if shape is None or shape.aggregate or sql.writes(query, self.session.dialect):
            return False
        # These do all their work before their first row.
        return self.sql.distant or not (shape.grouped or shape.distinct or shape.numbered or shape.subtracts)

    def primary_key(self, sample: Sample) -> tuple[int, ...]:
        """Its columns' positions, and only if it certainly holds."""
        names = sample.rows.names
        named = self.session.enforced_key(sample.table, self.space) if sample.table else ()
        key = tuple(map(names.index, named)) if set(named) <= set(names) else ()  # A column can be invisible.
        # Such a value travels on the session's clock, where an hour comes twice in a year.
        return () if any(sample.rows.columns[at].declared in self.sql.zoned_types for at in key) else key

    def token(self, value: str, column: Column) -> str:
        tokens = self.sql.tokens
        return (tokens.get(_type_of(column)) or tokens.get(column.kind, "{0}")).format(value)

    def require_comparable(self, left: Column, right: Column) -> None:
        if left.kind in _EXACT_NUMBERS and right.kind in _EXACT_NUMBERS and left.declared != right.declared:
            self._require_room(_digits(left), _digits(right))
        else:
            require(left.kind is right.kind and left.kind is not Kind.MIXED)
            # A REAL 0.1 equals a DOUBLE that is not 0.1.
            require(left.kind in TEXTS or left.kind is Kind.BINARY or _type_of(left) == _type_of(right))

    def text(self, value: str) -> str:
        """To be held against a column's token."""
        return self.token(sql.text_literal(value, self.session.dialect), Column("", Kind.TEXT, "VARCHAR"))

    def number(self, value: Decimal, column: Column) -> str:
        require(len(str(value)) < 28)
        whole, _, places = f"{abs(value):f}".partition(".")
        require(len(whole + places) <= 30)
        if column.kind is Kind.FLOAT:
            return f"{value:f}e0"
        self._require_room(_digits(column), (len(whole), len(places)))
        return f"{value:f}"

    def _require_room(self, left: tuple[int, int], right: tuple[int, int]) -> None:
        require(sum(map(max, left, right)) <= self.sql.most_digits)


def _digits(column: Column) -> tuple[int, int]:
    """Before and after the point."""
    if _type_of(column) in _INTEGERS:
        return _INTEGER_DIGITS, 0
    if column.precision is not None and column.scale is not None:
        return column.precision - column.scale, column.scale
    require(column.declared == "NUMERIC")  # PostgreSQL's, which never rounds to compare.
    return 0, 0


def _type_of(column: Column) -> str:
    return column.declared.partition("(")[0].removesuffix(" UNSIGNED")


def statement(selects: Sequence[str], width: int, *samples: Sample) -> str:
    """Each select gives a positive tag and `width` values. One more row's tag is the first table's count, negated."""
    definitions = ", ".join(sample.definition for sample in samples if sample.definition)
    count = f"select -count(*){', null' * width} from {samples[0].name}"
    return (f"with {definitions} " if definitions else "") + " union all ".join([*selects, count])


class TaggedRows:
    """The result of a `statement`."""

    def __init__(self, server: Server, statement: str) -> None:
        self._result, self._space = server.query(statement), server.space
        if self._result.in_memory:
            self._counts = Counter(int(row[0] or 0) for row in self._result.head)
        else:
            tally = f"select c0::bigint, count(*) from {relation(self._result)} group by all"
            self._counts = Counter(dict(fetch(self._space, tally)))
        self.total = -min(self._counts)
        require(self.total > EVIDENCE_ROWS)  # Or it has shrunk since its first rows were read.

    def rows(self, tags: Collection[int], positions: Sequence[int | None], like: Table) -> Table:
        """The rows with these tags. Each column of `like` is among the values at its position, or else is left NULL."""
        result, count = self._result, sum(self._counts[tag] for tag in tags)
        if result.in_memory or not count:
            kept = (row for row in result.head if int(row[0] or 0) in tags)
            head = tuple(tuple(None if at is None else row[at + 1] for at in positions) for row in kept)
            return replace(like, count=count, head=head, storage=InMemory())
        cells = ("null::varchar" if at is None else f"r.c{at + 1}" for at in positions)
        outputs = ", ".join(f"{cell} c{index}" for index, cell in enumerate(cells))
        rows = f"(select {outputs} from {relation(result)} r where r.c0::bigint in ({', '.join(map(str, tags))}))"
        head = tuple(fetch(self._space, f"from {rows} limit {EVIDENCE_ROWS}"))
        return replace(like, count=count, head=head, storage=OnDisk(rows) if count > EVIDENCE_ROWS else InMemory())
