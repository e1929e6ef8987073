"""The case that adds up a table's figures on each side, in a way that two kinds of database agree on."""

from xltest.generator.cell_text import Labels, in_cell, in_prose, tagged
from xltest.generator.known_tables import KnownTable
from xltest.generator.new_workbook import NewCase
from xltest.model.table import NUMBERS, Column, Kind

# A sum of binary floats depends on the order of the rows.
_FLOAT_TOLERANCE = "0.0001%"
_MOST_EXACT_DECIMALS = 4


def totals(source: KnownTable, target: KnownTable, labels: Labels, proviso: str) -> list[NewCase]:
    """One case, or none if the table has no figures. Keys are not figures."""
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
    return [tagged("totals", purpose, procedure, labels.sides(*sides), "Match" + proviso, "; ".join(tolerances))]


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
