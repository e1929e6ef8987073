"""What the statements that sift have in common, and how their result is taken apart."""

from collections.abc import Collection, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from xltest.model.limits import EVIDENCE_ROWS
from xltest.model.table import Column, InMemory, OnDisk, Table
from xltest.pushdown.engines import Unsiftable
from xltest.table.column import relation
from xltest.workspace import Workspace


class Place(Struct, frozen=True):
    """A table or a query, as a statement refers to it."""

    name: str
    cells: tuple[str, ...]  # The columns' names in SQL.
    columns: tuple[Column, ...]
    definition: str = ""  # For the WITH clause, if it is a query.
    primary_key: tuple[int, ...] = ()  # Only if it certainly holds.


def statement(branches: Sequence[str], width: int, counted: Place, others: Sequence[Place] = ()) -> str:
    """Each branch selects a positive tag and `width` values. One more row has the count, negated, for its tag."""
    definitions = ", ".join(place.definition for place in (counted, *others) if place.definition)
    count = f"select -count(*){', null' * width} from {counted.name}"
    return (f"with {definitions} " if definitions else "") + " union all ".join([*branches, count])


class Sifted:
    """The result of a `statement`."""

    def __init__(self, result: Table, space: Workspace) -> None:
        self._result, self._space = result, space
        if result.on_disk:
            tally = f"select c0::bigint, count(*) from {relation(result)} group by all"
            self._counts: dict[int, int] = dict(self._ask(tally))
        else:
            tags = [int(row[0] or 0) for row in result.head]
            self._counts = {tag: tags.count(tag) for tag in set(tags)}
        self.total = -min(self._counts)
        if self.total <= EVIDENCE_ROWS:
            raise Unsiftable  # It has shrunk since its first rows were read.

    def rows(self, tags: Collection[int], positions: Sequence[int | None], like: Table) -> Table:
        """The rows with these tags. Each column of `like` is among the values at its position, or else is left NULL."""
        result, count = self._result, sum(self._counts.get(tag, 0) for tag in tags)
        if not (result.on_disk and count):
            kept = (row for row in result.head if int(row[0] or 0) in tags)
            head = tuple(tuple(None if at is None else row[at + 1] for at in positions) for row in kept)
            return replace(like, count=count, head=head, storage=InMemory())
        cells = ("null::varchar" if at is None else f"r.c{at + 1}" for at in positions)
        outputs = ", ".join(f"{cell} c{index}" for index, cell in enumerate(cells))
        rows = f"(select {outputs} from {relation(result)} r where r.c0::bigint in ({', '.join(map(str, tags))}))"
        head = tuple(self._ask(f"from {rows} limit {EVIDENCE_ROWS}"))
        return replace(like, count=count, head=head, storage=OnDisk(rows) if count > EVIDENCE_ROWS else InMemory())

    def _ask(self, sql: str) -> list[Any]:
        cursor = self._space.duckdb()
        with self._space.cancelling(cursor.interrupt):
            return cursor.execute(sql).fetchall()
