"""SQL for the rows of a table that may break a column rule."""

from collections.abc import Callable
from typing import assert_never

from xltest.model.table import MOMENTS, NUMBERS, Kind
from xltest.pushdown.common_sql import Place
from xltest.pushdown.engines import Engine, Unsiftable
from xltest.pushdown.filters import Numbered, Older, Passing, Referring, RuleSieve, Test, Unrepeated


class Suspects:
    def __init__(self, engine: Engine, table: Place, referred: Callable[[Referring], Place]) -> None:
        """`referred` gives the table that a rule refers to, with only the column that it names."""
        self._engine, self._table, self._referred = engine, table, referred
        self._values = [f"r.{cell}" for cell in table.cells]
        self._tokens = [engine.token(*each) for each in zip(self._values, table.columns, strict=True)]
        self._rows = f"{table.name} r"

    def branches(self, tag: int, sieve: RuleSieve) -> list[str]:
        outputs = f"{tag} tag, " + ", ".join(f"{value} v{at}" for at, value in enumerate(self._values))
        names = "tag, " + ", ".join(f"v{at}" for at in range(len(self._values)))
        every_row = f"select {outputs} from {self._rows}"
        match sieve:
            case Passing(tests):
                return [f"{every_row} where {_unless(' and '.join(map(self._passes, tests)))}"]
            case Unrepeated(columns):
                if (key := self._table.primary_key) and set(key) <= set(columns):
                    return []
                if not self._engine.sorts:
                    raise Unsiftable
                tokens = ", ".join(self._tokens[at] for at in columns)
                # Grouping the key alone is quick, and only a table that has repeats is sorted whole.
                repeats = f"where exists (select 1 from {self._rows} group by {tokens} having count(*) > 1)"
                counted = f"select {outputs}, count(*) over (partition by {tokens}) n from {self._rows} {repeats}"
                return [f"select {names} from ({counted}) w where n > 1"]
            case Referring():
                return [f"{every_row} {self._orphans(sieve)}"]
            case Older(column):
                dated = self._engine.real_date.format(self._values[column])
                latest = f"{every_row} where {dated} order by {self._values[column]} desc limit 1"
                return [f"{every_row} where {_unless(dated)}", f"select {names} from ({latest}) w"]
            case Numbered(column, low, high):
                value, size = self._tokens[column], high - low + 1
                whole = f"count(*) = {size} and count(distinct {value}) = {size}"
                whole += f" and min({value}) = {low} and max({value}) = {high}"
                return [f"{every_row} where (select case when {whole} then 0 else 1 end from {self._rows}) = 1"]
            case _:
                assert_never(sieve)

    def _passes(self, test: Test) -> str:
        engine, column = self._engine, self._table.columns[test.column]
        value = (self._values if column.kind in MOMENTS else self._tokens)[test.column]
        if not (test.limits or test.among):
            # PostgreSQL's `is null` is also true of a composite value, and MariaDB's of a zero date.
            return engine.same.format(self._tokens[test.column], "null") if test.null else f"{value} is not null"
        conditions = [f"{value} {sign} {engine.literal(bound, column)}" for sign, bound in test.limits]
        if test.among:
            conditions.append(f"{value} in ({', '.join(engine.literal(bound, column) for bound in test.among)})")
        if column.kind in MOMENTS:
            conditions.append(engine.real_date.format(value))
        elif engine.not_nan and (column.kind is Kind.FLOAT or column.declared.startswith("NUMERIC")):
            conditions.append(engine.not_nan.format(value))
        return " and ".join(conditions)

    def _orphans(self, sieve: Referring) -> str:
        other, own, token = self._referred(sieve), self._table.columns[sieve.column], self._tokens[sieve.column]
        self._engine.need_comparable(own, other.columns[0])
        known = self._engine.token(f"o.{other.cells[0]}", other.columns[0])
        if self._engine.sorts:
            # A full join is never a nested loop, however wrong the server's statistics are.
            found = _unless(f"o.k is not null or {self._engine.same.format(token, 'null')}")
            listed = f"select distinct {known} k from {other.name} o where {known} is not null"
            return f"full join ({listed}) o on {token} = o.k where {found}"
        # Only a number can be looked up in an index whatever its collation.
        if not other.primary_key or own.kind not in NUMBERS or known != f"o.{other.cells[0]}":
            raise Unsiftable
        return f"left join {other.name} o on {known} = {token} where {token} is not null and {known} is null"


def _unless(condition: str) -> str:
    """True also where the condition is NULL."""
    return f"case when {condition} then 0 else 1 end = 1"
