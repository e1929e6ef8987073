"""Make a server compare values exactly as they would travel."""

from datetime import datetime
from decimal import Decimal

from msgspec import Struct

from xltest.databases.database import ServerSQL
from xltest.model.options import Options
from xltest.model.table import Column, Kind
from xltest.sql import text_literal
from xltest.sql.dialects import Dialect

TEXTS = frozenset({Kind.TEXT, Kind.JSON})
_EXACT_NUMBERS = frozenset({Kind.INTEGER, Kind.DECIMAL})
# Other types that hold numbers, such as MONEY and HUGEINT, are only held against their own.
_INTEGERS = frozenset({"TINYINT", "SMALLINT", "MEDIUMINT", "INT", "INTEGER", "BIGINT"})
_INTEGER_DIGITS = 20

Constant = Decimal | datetime | bool | str  # A datetime is in UTC against a zoned column, and else on its clock.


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


class ExactSQL(Struct, frozen=True):
    server: ServerSQL
    dialect: Dialect

    def token(self, value: str, column: Column) -> str:
        tokens = self.server.tokens
        return (tokens.get(_type_of(column)) or tokens.get(column.kind, "{0}")).format(value)

    def require_comparable(self, left: Column, right: Column) -> None:
        if left.kind in _EXACT_NUMBERS and right.kind in _EXACT_NUMBERS and left.declared != right.declared:
            self._require_room(_digits(left), _digits(right))
        else:
            require(left.kind is right.kind and left.kind is not Kind.MIXED)
            # A REAL 0.1 equals a DOUBLE that is not 0.1.
            require(left.kind in TEXTS or left.kind is Kind.BINARY or _type_of(left) == _type_of(right))

    def literal(self, value: Constant, column: Column) -> str:
        """To be held against the column's token, if that is text, and else against its value."""
        match value:
            case bool():
                return str(value).lower()
            case str():
                return self.token(text_literal(value, self.dialect), Column("", Kind.TEXT, "VARCHAR"))
            case datetime():
                template = self.server.instant if column.kind is Kind.INSTANT else "timestamp '{}'"
                return template.format(value.isoformat(" "))
            case Decimal():
                require(len(str(value)) < 28)
                whole, _, places = f"{abs(value):f}".partition(".")
                require(len(whole + places) <= 30)
                if column.kind is Kind.FLOAT:
                    return f"{value:f}e0"
                self._require_room(_digits(column), (len(whole), len(places)))
                return f"{value:f}"

    def _require_room(self, left: tuple[int, int], right: tuple[int, int]) -> None:
        require(sum(map(max, left, right)) <= self.server.most_digits)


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
