"""Mock rows for `Load:`, from a table's columns: those that it should take, and those that it should refuse."""

import uuid
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from decimal import Decimal

from xltest.generator.cell_text import in_prose
from xltest.generator.known_tables import KnownTables, parts_of
from xltest.model import limits
from xltest.model.table import MOMENTS, NUMBERS, Column, Kind
from xltest.settings.secrets import Masks
from xltest.values.numbers import UNROUNDED, read_number

Values = Mapping[str, str]  # By column. Blank is NULL.
TestValue = tuple[str, str, str]  # A label, the column that it is about, and that column's value.

_VALID_ROWS = 3
_UNLIMITED_TEXT = 1000
_BITS = {"tinyint": 8, "utinyint": 8, "smallint": 16, "usmallint": 16, "int2": 16, "mediumint": 24}
_BITS |= {"bigint": 64, "ubigint": 64, "int8": 64, "hugeint": 128, "uhugeint": 128}
_AWKWARD_TEXT = 'O\'Né, "é" 100%'


class MockInput:
    def __init__(self, catalogue: KnownTables, name: str, masks: Masks, notices: list[str]) -> None:
        self.table = table = catalogue.get(parts_of(name))
        self._columns = table.schema.columns
        self._keys = {name for key in (table.schema.primary_key, *table.schema.unique) for name in key}
        self._made = 0
        self._parents = list(self._parent_rows(catalogue, masks, notices))
        self._referring = {name for rows in self._parents for name in rows[0]}
        self._highest = {
            column.name: 0 if masks.cover(column.name) else self._highest_of(catalogue, column)
            for column in self._columns
            if column.name in self._keys and column.kind in NUMBERS
        }

    def _parent_rows(self, catalogue: KnownTables, masks: Masks, notices: list[str]) -> Iterator[list[Values]]:
        """For each foreign key, values that its parent table really has."""
        for reference in self.table.schema.foreign_keys:
            parent = catalogue.find(self.table.parent(reference))
            rows = []
            if parent and not any(map(masks.cover, (*reference.columns, *reference.others))):
                query = f"select {', '.join(map(parent.quote, parent.spell(reference.others)))} from {parent.in_sql}"
                rows = [row for row in catalogue.first_rows(query, limits.EVIDENCE_ROWS) if all(row)]
            if rows:
                yield [dict(zip(reference.columns, map(str, row), strict=True)) for row in rows]
            else:
                columns = in_prose(reference.columns)
                notices.append(f"The values of {columns} are made up. Replace them with keys of {reference.table}.")

    def _highest_of(self, catalogue: KnownTables, column: Column) -> int:
        query = f"select max({self.table.quote(column.name)}) as highest from {self.table.in_sql}"
        return int(read_number(catalogue.first_rows(query, 1)[0][0] or "") or 0)

    def accepted(self) -> list[list[str]]:
        """Each row is valid but for the one value that its label names, so a failure points at its cause."""
        free = [column for column in self._columns if column.name not in self._referring]
        rows = [self._row(f"Valid row {number + 1}") for number in range(_VALID_ROWS)]
        required = self.table.required
        rows += [self._row(f"NULL in {each.name}", each.name) for each in self._columns if each.name not in required]
        rows += [self._row(*test) for column in free for test in _long_texts(column)]
        # A key at its limit could leave the table no room for its next row.
        unkeyed = (column for column in free if column.name not in self._keys)
        return rows + [self._row(*test) for column in unkeyed for test in self._boundaries(column)]

    def refused(self) -> list[list[str]]:
        rows = [self._row(f"NULL in {name}, which needs a value", name) for name in self.table.required]
        return rows + [self._row(*test) for column in self._columns for test in self._impossible(column)]

    def _row(self, label: str, name: str = "", value: str = "") -> list[str]:
        self._made += 1
        values = {column.name: self._ordinary(column) for column in self._columns}
        for rows in self._parents:
            values |= rows[(self._made - 1) % len(rows)]
        return [label, *(value if column == name else usual for column, usual in values.items())]

    def _ordinary(self, column: Column) -> str:
        """A value that differs from row to row if the column is part of a key."""
        number = self._made if column.name in self._keys else (self._made - 1) % 9 + 1
        day = date(2026, 1, 1) + timedelta(number)
        if column.name in self._highest:
            return str(self._highest[column.name] + number)
        if column.choices:
            return column.choices[(number - 1) % len(column.choices)]
        match column.kind:
            case Kind.INTEGER | Kind.MIXED:
                return str(number)
            case Kind.DECIMAL | Kind.FLOAT:
                fits_units = column.precision is None or column.precision > (column.scale or 0)
                return str(number) if column.scale == 0 else f"{number}.5" if fits_units else f"0.{number}"
            case Kind.BOOLEAN:
                return "true" if number % 2 else "false"
            case Kind.DATE:
                return str(day)
            case Kind.TIMESTAMP | Kind.INSTANT:
                return f"{day} 10:30:00"
            case Kind.TIME:
                return f"10:{number // 60 % 60:02}:{number % 60:02}"
            case Kind.UUID:
                return str(uuid.UUID(int=number, version=4))
            case Kind.JSON:
                return f'{{"test": {number}}}'
            case Kind.BINARY:
                return f"\\x{number % 256:02x}"
            case Kind.TEXT:
                text = f"Test {self._made}"
                return text[-(column.length or len(text)) :].strip() if _is_text(column) else ""

    def _boundaries(self, column: Column) -> Iterator[TestValue]:
        if span := self._span(column):
            early, late = ("Smallest", "Largest") if column.kind in NUMBERS else ("Earliest", "Latest")
            yield f"{early} {column.name}", column.name, span[0]
            yield f"{late} {column.name}", column.name, span[1]
        if column.kind in NUMBERS and (not span or span[0] != "0"):
            yield f"Zero in {column.name}", column.name, "0"
        if column.kind in MOMENTS:
            yield f"Leap day in {column.name}", column.name, "2024-02-29" + " 12:00:00" * (column.kind is not Kind.DATE)

    def _span(self, column: Column) -> tuple[str, str] | None:
        """The least and the greatest value that the column holds."""
        declared, types = column.declared.lower(), self.table.database.types
        word = declared.replace("(", " ").partition(" ")[0]
        unsigned = "unsigned" in declared or word.startswith("u")
        match column.kind:
            case Kind.INTEGER if word != "year":
                bits = _BITS.get(word, 32)
                if unsigned or word in types.unsigned:
                    return "0", str(2**bits - 1)
                return str(-(2 ** (bits - 1))), str(2 ** (bits - 1) - 1)
            case Kind.DECIMAL if column.precision:
                most = format(Decimal(10**column.precision - 1).scaleb(-(column.scale or 0), UNROUNDED), "f")
                return "0" if unsigned else f"-{most}", most
            case Kind.DATE:
                return "1900-01-01", "9999-12-31"
            case Kind.TIMESTAMP | Kind.INSTANT:
                return types.spans.get(word, ("1900-01-01 00:00:00", "9999-12-31 23:59:59"))
            case Kind.TIME:
                return "00:00:00", "23:59:59"
        return None

    def _impossible(self, column: Column) -> Iterator[TestValue]:
        name = column.name
        if column.choices:
            yield f"{name} is none of its choices", name, "no such choice"
        elif _is_text(column) and column.length and column.length < limits.CELL_CHARACTERS:
            yield f"{name} one character too long", name, _text_of(column.length + 1)
        if column.kind in NUMBERS:
            if span := self._span(column):
                yield f"{name} too large", name, str(int(Decimal(span[1])) + 1)
            yield f"Letters in {name}", name, "abc"
        if column.kind in MOMENTS:
            yield f"A day that does not exist in {name}", name, "2026-02-30"
            yield f"Letters in {name}", name, "abc"


def _is_text(column: Column) -> bool:
    """Arrays, intervals and other rare types travel as text, but do not take just any text."""
    declared = column.declared.lower()
    textual = not declared or any(word in declared for word in ("char", "text", "clob", "string"))
    return column.kind is Kind.TEXT and textual and not column.choices and not declared.endswith("]")


def _long_texts(column: Column) -> Iterator[TestValue]:
    if _is_text(column):
        # MySQL's TINYTEXT is the one text type that holds less than this without stating a length.
        length = column.length or (255 if "tiny" in column.declared.lower() else _UNLIMITED_TEXT)
        length = min(length, limits.CELL_CHARACTERS)
        label = "Longest" if length == column.length else "Long"
        yield f"{label} {column.name} ({length:,} characters)", column.name, _text_of(length)
        if length >= len(_AWKWARD_TEXT.encode()):
            yield f"Quotes and accents in {column.name}", column.name, _AWKWARD_TEXT


def _text_of(length: int) -> str:
    """It ends in Z, so a cut is easy to see."""
    return ("abcdefghi-" * (length // 10 + 1))[: length - 1] + "Z"
