"""Cases from the tables' own definitions. The source says what should be, so what the target has lost still fails."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from xltest.generator.cell_text import Labels, in_cell, in_prose, listed, tagged
from xltest.generator.known_tables import KnownTable, KnownTables, parts_of
from xltest.generator.new_workbook import NewCase
from xltest.model.problems import CannotCheck
from xltest.model.table import NUMBERS, Column, Kind

# A sum of binary floats depends on the order of the rows.
_FLOAT_TOLERANCE = "0.0001%"
_MOST_EXACT_DECIMALS = 4


Pair = tuple[KnownTable | None, KnownTable]  # A source table, if there is one to compare with, and its target.


class SchemaCases:
    def __init__(
        self,
        source: KnownTables,
        target: KnownTables,
        labels: Labels,
        picks: Sequence[tuple[str, str]],
        notices: list[str],
    ) -> None:
        """With one connection, `source` is `target`. Each pick is a source table and its name in the target."""
        self._source, self._target, self._labels, self._notices = source, target, labels, notices
        self._pairs = [pair for pick in picks for pair in self._picked(*pick)] if picks else self._every_pair()
        if not self._pairs:
            raise CannotCheck(
                f"The connection '{source.name}' has no tables in its default schema. "
                "Check its URL, or name the tables: --tables sales.orders or --tables sales.*"
            )
        self._renamed = {old.parts: new for old, new in self._pairs if old}

    def by_table(self) -> list[tuple[str, list[NewCase]]]:
        return [(target.schema.name, list(self._cases(source, target))) for source, target in self._pairs]

    def _every_pair(self) -> list[Pair]:
        targets = self._target.tables()
        pairs = [self._paired(table, table.parts) for table in self._source.tables()]
        paired = {target.parts for _, target in pairs}
        if pairs and (others := [table for table in targets if table.parts not in paired]):
            self._notices.append(
                f"Only in the target, so compared with nothing: {in_prose(table.in_prose for table in others)}. "
                "To pair a table that was renamed, use --tables old=new."
            )
            pairs += [(None, table) for table in others]
        return pairs

    def _picked(self, name: str, renamed: str) -> list[Pair]:
        if not name.endswith(".*"):
            table = self._source.get(parts_of(name))
            return [self._paired(table, parts_of(renamed) if renamed else table.parts)]
        within = parts_of(name.removesuffix(".*"))
        there = () if renamed == "*" else parts_of(renamed.removesuffix(".*")) if renamed else within
        if not (tables := self._source.tables(within)):
            raise CannotCheck(f"The connection '{self._source.name}' has no tables in '{'.'.join(within)}'.")
        self._target.tables(there)  # One listing is quicker than a look-up for each table.
        return [self._paired(table, (*there, table.schema.name)) for table in tables]

    def _paired(self, source: KnownTable, parts: tuple[str, ...]) -> Pair:
        target = self._target.find(parts)
        if target is None:
            self._notices.append(f"The target has no table {'.'.join(parts)}. Its cases will not pass until it has.")
            schema = replace(source.schema, name=parts[-1], foreign_keys=())
            target = KnownTable(schema, self._target.database, parts[:-1])
        return None if self._source is self._target and target.parts == source.parts else source, target

    def _cases(self, source: KnownTable | None, target: KnownTable) -> Iterator[NewCase]:
        empty = self._source.is_empty(source) if source else self._target.is_empty(target)
        may_be_empty = "\nmay be empty" if empty else ""
        name, table = target.in_prose, self._labels.table(target.in_cell)
        columns = [column.name for column in target.schema.columns]
        if "\n" in target.in_cell or "${" in target.in_cell + listed(columns):
            self._notices.append(
                f"{name}: a cell cannot spell a name with ${{ or a table with a line break. Use a view."
            )
        yield tagged("structure", f"{name} exists", "Look for the table in the target.", table, "Exists")
        if source is None:
            expected = f"has columns {listed(columns)}"
            yield tagged("structure", f"{name} has its columns", "List its columns.", table, expected)
            if not empty:
                yield tagged("counts", f"{name} has rows", "Count its rows.", table, "not empty")
            yield from self._rules([target], target, may_be_empty)
            return

        sides = partial(self._labels.sides, source.in_cell, target.in_cell)
        kept = target.spell([column.name for column in source.schema.columns])
        if added := [column for column in columns if column not in kept]:
            self._notices.append(f"{name}: the source has no {in_prose(added)}, so the comparisons leave that out.")
        procedure = f"Compare the columns' names, types and lengths with those of {source.in_prose} in the source."
        yield tagged("structure", f"{name} has the source's columns", procedure, sides(ignore=added), "Columns match")
        purpose = f"{name} has as many rows as the source"
        yield tagged("counts", purpose, "Count the rows on each side.", sides(), "Counts match" + may_be_empty)
        yield from self._rules([source, target], target, may_be_empty)
        yield from _totals(source, target, self._labels, may_be_empty)

        key = target.spell(source.schema.primary_key) or target.schema.primary_key
        key = () if set(key) & set(added) else key
        pairing = f"Pair the rows by {in_prose(key)}" if key else "With no key, take the rows in any order"
        yield tagged(
            "data",
            f"{name} matches the source, field by field",
            f"{pairing} and compare every field of every row.",
            sides(key=key, ignore=added),
            "Source and target should match" + may_be_empty,
        )

    def _rules(self, tables: list[KnownTable], target: KnownTable, may_be_empty: str) -> Iterator[NewCase]:
        """What either side's constraints promise. A target is often loaded with its own switched off."""
        name, table = target.in_prose, self._labels.table(target.in_cell)
        required = target.spell([column for each in tables for column in each.required])
        keys = [target.spell(key) for each in tables for key in (each.schema.primary_key, *each.schema.unique)]
        for key in {frozenset(key): key for key in keys if key}.values():
            purpose = f"{name} has no repeated {in_prose(key)}"
            if set(key) <= set(required):
                expected = f"{listed(key)} {'is' if len(key) == 1 else 'are'} unique{may_be_empty}"
                yield tagged("keys", purpose, "Look for rows that share this key.", table, expected)
            else:
                procedure = "Look for rows that share this key, apart from those where it is NULL."
                yield tagged("keys", purpose, procedure, self._labels.query(_repeats(target, key)), "No duplicates")
        if required:
            expected = "\n".join(f"{listed([column])} is not null" for column in dict.fromkeys(required))
            procedure = "Look for NULL in each column that must have a value."
            yield tagged("nulls", f"{name} has its required values", procedure, table, expected + may_be_empty)
        yield from {case.input: case for each in tables for case in self._references(each, target)}.values()

    def _references(self, declaring: KnownTable, target: KnownTable) -> Iterator[NewCase]:
        for reference in declaring.schema.foreign_keys:
            parts = declaring.parent(reference)
            parent = (None if declaring is target else self._renamed.get(parts)) or self._target.find(parts)
            if parent is None:
                self._notices.append(
                    f"{target.in_prose}: no case checks {in_prose(reference.columns)}, "
                    f"since the target has no table {reference.table}."
                )
                continue
            columns = target.spell(reference.columns)
            yield tagged(
                "references",
                f"Each {in_prose(columns)} of {target.in_prose} is in {parent.in_prose}",
                f"Look for rows that point to no row of {parent.in_prose}.",
                self._labels.query(_orphans(target, columns, parent, parent.spell(reference.others))),
                "No orphan records",
            )


def _repeats(table: KnownTable, key: Sequence[str]) -> str:
    columns = ", ".join(map(table.quote, key))
    filled = " and ".join(f"{table.quote(column)} is not null" for column in key)
    return f"select {columns} from {table.in_sql}\nwhere {filled}\ngroup by {columns} having count(*) > 1"


def _orphans(child: KnownTable, columns: Sequence[str], parent: KnownTable, others: Sequence[str]) -> str:
    """As in a foreign key, a row with NULL in any of the columns points nowhere and is no orphan."""
    shown = ", ".join(f"c.{child.quote(name)}" for name in dict.fromkeys([*child.schema.primary_key, *columns]))
    filled = " and ".join(f"c.{child.quote(name)} is not null" for name in columns)
    joined = " and ".join(f"p.{parent.quote(b)} = c.{child.quote(a)}" for a, b in zip(columns, others, strict=True))
    return (
        f"select {shown} from {child.in_sql} c\nwhere {filled}\n"
        f"and not exists (select 1 from {parent.in_sql} p where {joined})"
    )


def _totals(source: KnownTable, target: KnownTable, labels: Labels, may_be_empty: str) -> list[NewCase]:
    """One case that adds up the figures on each side, or none if there are none. Keys are not figures."""
    keys = {*source.schema.primary_key, *(name for each in source.schema.foreign_keys for name in each.columns)}
    figures = [
        (column, other)
        for column in source.schema.columns
        if column.kind in NUMBERS and column.name not in keys
        if (other := target.column(column.name)) and other.kind in NUMBERS
    ]
    if not figures:
        return []
    # The count keeps a table whose figures are all 0 or NULL from reading as "nothing to compare".
    outputs = (["count(*) as row_count"], ["count(*) as row_count"])
    tolerances = []
    for columns in figures:
        alias = "_".join(["total", *columns[0].name.split()])
        exact = all(map(_adds_exactly, (source, target), columns))
        for own, table, column in zip(outputs, (source, target), columns, strict=True):
            own.append(f"{(_exact_sum if exact else _float_sum)(table, column)} as {table.quote(alias)}")
        if not exact:
            tolerances.append(f"{in_cell(alias)}: {_FLOAT_TOLERANCE}")
    sides = [
        f"select {', '.join(own)} from {table.in_sql}" for own, table in zip(outputs, (source, target), strict=True)
    ]
    procedure = f"Add up {in_prose(column.name for column, _ in figures)} on each side."
    if tolerances:
        procedure += " Floating-point figures are added without their signs, and may differ in the last digits."
    purpose = f"{target.in_prose} has the source's totals"
    return [tagged("totals", purpose, procedure, labels.sides(*sides), "Match" + may_be_empty, "; ".join(tolerances))]


def _adds_exactly(table: KnownTable, column: Column) -> bool:
    if table.database.types.enforced:
        return column.kind is not Kind.FLOAT
    if column.kind is Kind.INTEGER:
        return "big" not in column.declared.lower()  # SQLite's sum overflows at 64 bits.
    return column.kind is Kind.DECIMAL and column.scale is not None and column.scale <= _MOST_EXACT_DECIMALS


def _exact_sum(table: KnownTable, column: Column) -> str:
    name = table.quote(column.name)
    if not table.database.types.enforced and column.scale:
        # SQLite holds decimals as floats, which add up exactly only as whole cents.
        return f"sum(round({name} * {10**column.scale})) / {10**column.scale}"
    return f"sum({table.database.types.integer_to_add.format(name) if column.kind is Kind.INTEGER else name})"


def _float_sum(table: KnownTable, column: Column) -> str:
    """Without signs, since a percentage of a sum that cancels out would allow nothing."""
    return f"sum(abs({table.database.types.float_to_add.format(table.quote(column.name))}))"
