"""Read the first rows of a side, and have its server sift it if there are many more."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from xltest import sql
from xltest.databases.find_table import FoundTable
from xltest.databases.session import Session
from xltest.model.limits import EVIDENCE_ROWS
from xltest.model.table import Filtered, Kind, Table
from xltest.pushdown.common_sql import Place, Sifted, statement
from xltest.pushdown.comparisons_sql import BOTH, ONLY_SOURCE, ONLY_TARGET, Plan, Sides
from xltest.pushdown.engines import ENGINES, Unsiftable
from xltest.pushdown.filters import Identical, Passing, Referring, RuleSieve, Unrepeated
from xltest.pushdown.rules_sql import Suspects
from xltest.sources.source import Source
from xltest.workspace import Workspace

# Sifting runs a query again, which a result shorter than this does not repay.
QUERY_ROWS = 20_000
# A join on keys that span more than this is cut in parts: PostgreSQL gives a statement three processes by default.
SPAN, _PARTS = 100_000, 3


class Sample(Struct, frozen=True):
    """A side's first rows. If it `is_whole` there are no others."""

    rows: Table
    is_whole: bool
    origin: FoundTable | Source


class Sifter:
    """Every method may raise `Unsiftable`, or the server's refusal. The rows can then still be fetched whole."""

    def __init__(self, session: Session, space: Workspace, *, comparing: bool) -> None:
        # A statement that fails could end the transaction that holds what the case has written.
        if session.dialect not in ENGINES or session.has_changes:
            raise Unsiftable
        self._session, self._space, self._engine = session, space, ENGINES[session.dialect]
        if comparing and not self._engine.compares:
            raise Unsiftable

    def sample(self, side: Source) -> Sample:
        if side.table:
            table = self._table(side)
            rows = self._session.first_rows(table.sql, EVIDENCE_ROWS + 1, self._space)
            return Sample(rows, rows.count <= EVIDENCE_ROWS, table)
        self._need_repeatable(side)
        rows = self._fetch(self._engine.first_rows.format(query=side.sql, count=QUERY_ROWS + 1))
        return Sample(rows, rows.count <= QUERY_ROWS, side)

    def compared(self, source: Sample, target: Sample, sieve: Identical) -> tuple[Table, Table]:
        """Both sides, counted, each with the `rest` that is not certainly on the other side too."""
        places = self._place(source, "xltest_source", keyed=True), self._place(target, "xltest_target", keyed=True)
        plan = self._plan(*places, sieve)
        sifted = Sifted(self._fetch(plan.sql), self._space)
        rests = []
        for side, (sample, tag) in enumerate(((source, ONLY_SOURCE), (target, ONLY_TARGET))):
            where = {pair[side]: at for pair, at in zip(sieve.pairs, plan.positions[side], strict=True)}
            rests.append(sifted.rows((tag, BOTH), [*map(where.get, range(len(sample.rows.columns)))], sample.rows))
        discarded = sifted.total - rests[0].count
        if discarded < 0 or discarded + rests[1].count <= EVIDENCE_ROWS:
            raise Unsiftable  # A query gave other rows each time, or the target has shrunk.
        left, right = (
            replace(sample.rows, count=discarded + rest.count, storage=Filtered(rest))
            for sample, rest in zip((source, target), rests, strict=True)
        )
        return left, right

    def suspects(self, sample: Sample, sieves: Sequence[RuleSieve]) -> list[Table]:
        """For each sieve the table, counted, with the `rest` that it lets through."""
        table = self._place(sample, keyed=any(isinstance(sieve, Unrepeated) for sieve in sieves))
        # One scan serves all the rules that look at one row at a time.
        together = Passing(tuple(test for sieve in sieves if isinstance(sieve, Passing) for test in sieve.tests))
        sieves = [together if isinstance(sieve, Passing) else sieve for sieve in sieves]
        tags = {sieve: tag for tag, sieve in enumerate(dict.fromkeys(sieves), 1)}
        suspects = Suspects(self._engine, table, self._referred)
        branches = [branch for sieve, tag in tags.items() for branch in suspects.branches(tag, sieve)]
        sifted = Sifted(self._fetch(statement(branches, len(table.cells), table)), self._space)
        rests = {sieve: sifted.rows((tag,), range(len(table.cells)), sample.rows) for sieve, tag in tags.items()}
        return [replace(sample.rows, count=sifted.total, storage=Filtered(rests[sieve])) for sieve in sieves]

    def _plan(self, source: Place, target: Place, sieve: Identical) -> Plan:
        sides = Sides(self._engine, source, target, sieve)
        if self._engine.sorts:
            return sides.joined(self._cuts(source, target, sieve)) if sides.are_indexed() else sides.sorted()
        if sides.are_indexed():
            plan = sides.joined()
            # Keys with different collations, say, cannot use each other's index.
            if sum("eq_ref" in step for step in self._fetch(f"explain {plan.sql}").head) == 2:
                return plan
        raise Unsiftable

    def _cuts(self, source: Place, target: Place, sieve: Identical) -> list[int]:
        first = source.primary_key[0]
        if (first, target.primary_key[0]) not in sieve.pairs or source.columns[first].kind is not Kind.INTEGER:
            return []
        [ends] = self._fetch(f"select min({source.cells[first]}), max({source.cells[first]}) from {source.name}").head
        low, high = (int(end or 0) for end in ends)
        return [low + (high - low) * part // _PARTS for part in range(1, _PARTS)] if high - low > SPAN else []

    def _table(self, side: Source) -> FoundTable:
        table = self._session.find(side.table, self._space)
        # A view may do much work for its first row, and each rule would have it done again.
        if self._session.is_view(table, self._space):
            raise Unsiftable
        return table

    def _need_repeatable(self, query: Source) -> None:
        engine = self._engine
        shape = sql.shape(query.sql, engine.name)
        if not engine.sorts or shape is None or shape.aggregate or sql.writes(query.sql, engine.name):
            raise Unsiftable
        # These do all their work before their first row.
        if (shape.grouped or shape.distinct or shape.numbered or shape.subtracts) and not engine.distant:
            raise Unsiftable

    def _place(self, sample: Sample, alias: str = "", *, keyed: bool = False) -> Place:
        origin, columns = sample.origin, sample.rows.columns
        if isinstance(origin, Source):
            cells = tuple(f"c{at}" for at in range(len(columns)))
            return Place(alias, cells, columns, f"{alias} ({', '.join(cells)}) as ({origin.sql}\n)")
        names = [column.name for column in columns]
        named = self._session.enforced_key(origin, self._space) if keyed else ()
        key = tuple(map(names.index, named)) if set(named) <= set(names) else ()  # A column can be invisible.
        # MariaDB's TIMESTAMP travels on the session's clock, where an hour comes twice in a year.
        if self._engine.name == "mysql" and any(columns[at].declared == "TIMESTAMP" for at in key):
            key = ()
        cells = tuple(sql.quote(name, self._engine.name) for name in names)
        return Place(origin.sql, cells, columns, primary_key=key)

    def _referred(self, sieve: Referring) -> Place:
        table = self._table(sieve.table)
        column = table.column(sieve.other)
        key = (0,) if self._session.enforced_key(table, self._space) == (column.name,) else ()
        return Place(table.sql, (sql.quote(column.name, self._engine.name),), (column,), primary_key=key)

    def _fetch(self, query: str) -> Table:
        return self._session.query(query, self._space, whole=True)
