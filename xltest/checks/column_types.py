"""Whether two columns have the same type or, between kinds of database, the target can hold every source value."""

import re
from math import inf

from msgspec import Struct

from xltest.databases import database_named
from xltest.databases.database import Types
from xltest.model.table import MOMENTS, NUMBERS, Column, Kind

_SYNONYMS = {
    "integer": "int",
    "numeric": "decimal",
    "double precision": "double",
    "character varying": "varchar",
    "character": "char",
}
_BITS = {"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "bigint": 64, "hugeint": 128, "year": 16}
_MONEY = {"money": (19, 2), "smallmoney": (10, 4)}
_LONGEST = 2**24  # What Snowflake calls a text with no limit.
_FLOAT_DIGITS = 15
# Digits of a second, where a type's name tells.
_FRACTIONS = {"timestamp_s": 0, "timestamp_ms": 3, "timestamp_ns": 9, "time_ns": 9, "date": 0, "smalldatetime": -1}
# SQLite has only these three for every other type.
_IN_SQLITE = {Kind.FLOAT: {Kind.DECIMAL}, Kind.INTEGER: {Kind.BOOLEAN}, Kind.TEXT: {*MOMENTS, Kind.TIME}}
_ELEMENT_KINDS = {
    **dict.fromkeys(_BITS, Kind.INTEGER),
    **dict.fromkeys(["real", "float", "double"], Kind.FLOAT),
    **dict.fromkeys(["timestamp", "time"], Kind.TIMESTAMP),
    "decimal": Kind.DECIMAL,
}


class Type(Struct, frozen=True):
    column: Column
    dialect: str  # Empty for a file or a sheet, whose types are DuckDB's.

    @property
    def types(self) -> Types:
        return database_named(self.dialect or "duckdb").types

    @property
    def kind(self) -> Kind:
        return self.column.kind

    @property
    def words(self) -> str:
        """Without what only says how it is shown, and with one word for each synonym."""
        words = re.sub(r" without time zone| zerofill|(?<=,) ", "", self.column.declared.lower())
        words = re.sub(rf"^({'|'.join(_SYNONYMS)})\b", lambda found: _SYNONYMS[found[0]], words)
        return re.sub(r"(?:(?<=int)|(?<=year))\(\d+\)", "", words)

    @property
    def name(self) -> str:
        return re.split(r"[ (\[]", self.words)[0]

    @property
    def numbers(self) -> list[int]:
        found = re.match(r"[\w ]+\(([\d, ]+)\)", self.column.declared)
        return [*map(int, re.findall(r"\d+", found[1]))] if found else []

    @property
    def element(self) -> "Type | None":
        if not (found := re.fullmatch(r"(?i)(.+)\[\d*\]|array\((.+)\)", self.column.declared)):
            return None
        bare = Type(Column("", declared=found[1] or found[2]), self.dialect)
        first, second = [*bare.numbers, None, None][:2]
        kind = Kind.TEXT if "[" in bare.words else _ELEMENT_KINDS.get(bare.name, Kind.TEXT)
        return Type(
            Column("", kind, bare.column.declared, first, first, second, choices=self.column.choices), self.dialect
        )

    @property
    def is_plain_text(self) -> bool:
        """Intervals, arrays and the like travel as text, but cannot hold just any."""
        plain = not self.words or re.search(r"char|text|clob|string", self.name)
        return self.kind is Kind.TEXT and bool(plain) and not self.element and not self.column.choices

    @property
    def stated_size(self) -> tuple[int, int] | None:
        column = self.column
        if self.kind is Kind.DECIMAL:
            return (column.precision, column.scale or 0) if column.precision else None
        limited = not self.name.endswith(("text", "lob")) and not column.choices
        return (column.length, 0) if limited and column.length and column.length < _LONGEST else None

    def room(self, per_character: int = 1) -> float:
        """The longest value. MySQL's TEXT counts bytes, of which one character may need several."""
        if most := self.types.byte_limits.get(self.name):
            return most // (per_character if self.name.endswith("text") else 1)
        if labels := [*map(len, self.column.choices)]:
            return sum(labels) + len(labels) - 1 if self.name == "set" else max(labels)
        return (self.stated_size or (inf,))[0]

    @property
    def span(self) -> tuple[float, float]:
        """The least and the greatest whole number."""
        if self.kind is Kind.DECIMAL:
            digits, places = self.stated_size or _MONEY.get(self.name) or (inf, 0)
            most = 10 ** (digits - places) - 1
            return 0 if "unsigned" in self.words else -most, most
        if self.name == "bit":
            return 0, 2 ** (self.numbers or [64])[0] - 1
        bits = _BITS.get(self.name.removeprefix("u").replace("integer", "int"), 64)
        unsigned = "unsigned" in self.words or self.name[:1] == "u" or self.name in self.types.unsigned
        return (0, 2**bits - 1) if unsigned else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)

    @property
    def places(self) -> float:
        if self.kind is Kind.DECIMAL:
            return (self.stated_size or _MONEY.get(self.name) or (0, inf))[1]
        if self.kind is Kind.INTEGER:
            return 0
        unstated = _FRACTIONS.get(self.name, self.types.second_digits)
        return self.types.second_digits_of.get(self.name, (self.numbers or [unstated])[0])

    @property
    def float_bytes(self) -> int:
        if self.name == "float" and len(self.numbers) == 1 and self.types.float_states_bits:
            return 4 if self.numbers[0] <= 24 else 8
        return 4 if self.name in self.types.single_floats else 8


def alike(source: Type, target: Type) -> bool:
    if source.dialect == target.dialect and source.words and target.words:
        return source.kind is target.kind and _spelling(source) == _spelling(target)
    if source.kind is Kind.MIXED or target.kind is Kind.MIXED:
        return any(
            one.kind is Kind.MIXED and (not one.words or other.kind in NUMBERS) for one, other in _both(source, target)
        )
    if source.kind is not target.kind:
        return _stands_in(source, target)
    if not source.words or not target.words:
        return True  # Known only by its values.
    if source.stated_size and target.stated_size and source.stated_size != target.stated_size:
        return False
    return _holds(source, target)


def _both(source: Type, target: Type) -> list[tuple[Type, Type]]:
    return [(source, target), (target, source)]


def _spelling(each: Type) -> object:
    if each.column.choices:
        return each.column.choices, each.name == "set", bool(each.element)
    if each.kind in (Kind.TIMESTAMP, Kind.INSTANT, Kind.TIME):
        return re.sub(r"\(\d+\)", "", each.words), each.places
    if each.kind is Kind.DECIMAL:
        return re.sub(r"\(.*\)", "", each.words), each.stated_size
    return each.words


def _holds(source: Type, target: Type) -> bool:
    """Of two types of one family."""
    if source.kind in (Kind.INTEGER, Kind.DECIMAL):
        if not target.types.enforced:
            if source.places:
                return source.span[1] * 10**source.places < 10**_FLOAT_DIGITS or not source.stated_size
            return source.span[1] < 2**63
        (low, high), (least, most) = source.span, target.span
        return least <= low and high <= most and source.places <= target.places
    if source.kind is Kind.FLOAT:
        rounded = len(target.numbers) == 2 or "unsigned" in target.words
        return source.float_bytes <= target.float_bytes and not rounded
    if source.kind in (*MOMENTS, Kind.TIME):
        return source.places <= target.places or not target.types.enforced
    if source.kind is Kind.BINARY or target.is_plain_text:
        # SQLite holds a text of any length, whatever its type says.
        return not target.types.enforced or (inf if source.element else source.room()) <= target.room(4)
    if target.element:
        return bool(source.element and alike(source.element, target.element))
    if target.column.choices:
        members = set(source.column.choices)
        return bool(members) and members <= {*target.column.choices} and (source.name != "set" or target.name == "set")
    return source.kind is not Kind.TEXT or source.name == target.name


def _stands_in(source: Type, target: Type) -> bool:
    """Where one database lacks a type, what a faithful migration uses for it."""
    kinds = {source.kind, target.kind}
    if any(
        not one.types.enforced and other.kind in _IN_SQLITE.get(one.kind, ()) for one, other in _both(source, target)
    ):
        return source.kind is not Kind.DECIMAL or _holds(source, target)
    if source.kind is Kind.BOOLEAN:
        return target.name in ("tinyint", "bit") or (target.stated_size == (1, 0) and target.kind is Kind.DECIMAL)
    if target.kind is Kind.BOOLEAN:
        flag = source.name in ("tinyint", "bit") or source.kind is Kind.DECIMAL
        return flag and (source.numbers in ([1], [1, 0]) or source.words == "bit")
    if kinds == {Kind.INTEGER, Kind.DECIMAL}:
        return not (source.places or (target.places and not target.types.integers_are_decimals)) and _holds(
            source, target
        )
    if Kind.TIMESTAMP in kinds and kinds <= MOMENTS:
        timed = any(each.kind is Kind.DATE and each.types.dates_have_times for each in (source, target))
        return (Kind.INSTANT in kinds or timed) and _holds(source, target)
    own, other = (source, target) if source.kind in (Kind.UUID, Kind.JSON) else (target, source)
    if own.kind is Kind.UUID and (other.is_plain_text or other.kind is Kind.BINARY):
        least, most = (16, 16) if other.kind is Kind.BINARY else (32, 38)
        return least <= other.room() and (own is source or other.room() <= most or not other.types.enforced)
    return own.kind is Kind.JSON and other.is_plain_text and other.room() >= (inf if own is source else 32)
