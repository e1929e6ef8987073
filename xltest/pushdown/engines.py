"""How each server is made to compare values exactly as they would travel."""

from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal

from msgspec import Struct

from xltest.model.table import Column, Kind
from xltest.pushdown.filters import Bound
from xltest.sql import text_literal

TEXTS = frozenset({Kind.TEXT, Kind.JSON})
_EXACT_NUMBERS = frozenset({Kind.INTEGER, Kind.DECIMAL})
# Other types that hold numbers, such as MONEY and HUGEINT, are only held against their own.
_INTEGERS = frozenset({"TINYINT", "SMALLINT", "MEDIUMINT", "INT", "INTEGER", "BIGINT"})
_INTEGER_DIGITS = 20
_REAL_DATE = "{0} between date '0001-01-01' and timestamp '9999-12-31 23:59:59'"
_NOT_NAN = "{0} <> 'NaN'"


class Unsiftable(Exception):
    """The server cannot be certain, or would take longer than the rows take to travel."""


class Engine(Struct, frozen=True):
    name: str
    # A value's token is equal to another only if the values are, whatever the collation. These are by declared type,
    # else by kind. A value that has none is its own token.
    tokens: Mapping[str, str]
    text_of_token: str = "{}"
    same: str = "{} is not distinct from {}"
    instant: str = "timestamptz '{}+00'"
    real_date: str = _REAL_DATE
    not_nan: str = ""  # Where NaN is greater than every number.
    most_digits: int = 38  # Past this, two decimals are rounded to be compared.
    first_rows: str = "with xltest_rows as ({query}\n) select * from xltest_rows limit {count}"
    sorts: bool = True  # It has full joins, and windows that are quick and exact.
    compares: bool = True
    distant: bool = False  # Its results can be so large that a second run of any query costs less than they do.

    def token(self, value: str, column: Column) -> str:
        template = self.tokens.get(_type_of(column)) or self.tokens.get(column.kind, "{0}")
        return template.format(value)

    def need_comparable(self, left: Column, right: Column) -> None:
        if left.kind in _EXACT_NUMBERS and right.kind in _EXACT_NUMBERS and left.declared != right.declared:
            self._need_room(self._digits(left), self._digits(right))
        elif left.kind is not right.kind or left.kind is Kind.MIXED:
            raise Unsiftable
        elif left.kind not in TEXTS and _type_of(left) != _type_of(right) and left.kind is not Kind.BINARY:
            raise Unsiftable  # A REAL 0.1 equals a DOUBLE that is not 0.1.

    def literal(self, bound: Bound, column: Column) -> str:
        """To be held against the column's token, if that is text, and else against its value."""
        match bound:
            case bool():
                return str(bound).lower()
            case str():
                return self.token(text_literal(bound, self.name), Column("", Kind.TEXT, "VARCHAR"))
            case datetime():
                return (self.instant if column.kind is Kind.INSTANT else "timestamp '{}'").format(bound.isoformat(" "))
            case Decimal():
                whole, _, places = f"{abs(bound):f}".partition(".") if len(str(bound)) < 28 else ("", "", "")
                if not whole or len(whole + places) > 30:
                    raise Unsiftable
                if column.kind is Kind.FLOAT:
                    return f"{bound:f}e0"
                self._need_room(self._digits(column), (len(whole), len(places)))
                return f"{bound:f}"

    def _digits(self, column: Column) -> tuple[int, int]:
        """Before and after the point."""
        if _type_of(column) in _INTEGERS:
            return _INTEGER_DIGITS, 0
        if column.precision is not None and column.scale is not None:
            return column.precision - column.scale, column.scale
        if column.declared == "NUMERIC":
            return 0, 0  # PostgreSQL's, which never rounds to compare.
        raise Unsiftable

    def _need_room(self, left: tuple[int, int], right: tuple[int, int]) -> None:
        if sum(map(max, left, right)) > self.most_digits:
            raise Unsiftable


def _type_of(column: Column) -> str:
    return column.declared.partition("(")[0].removesuffix(" UNSIGNED")


_POSTGRES_TEXT = '{0}::text collate "C"'
# A cast to text is not always what is sent, as with inet, and `is null` looks inside a composite value.
_POSTGRES_OUTPUT = '(case when num_nulls({0}) = 0 then concat({0}) end) collate "C"'
_MYSQL_TEXT = "cast(convert({0} using utf8mb4) as binary)"
_ENGINES = (
    Engine(
        "postgresql",
        {
            **dict.fromkeys(["TEXT", "VARCHAR", "CHAR", Kind.JSON], _POSTGRES_TEXT),
            Kind.TEXT: _POSTGRES_OUTPUT,
        },
        not_nan=_NOT_NAN,
        most_digits=2000,
        # Otherwise the limit would tempt the planner into a plan that is only quick to start.
        first_rows="with xltest_rows as materialized ({query}\n) select * from xltest_rows limit {count}",
    ),
    Engine(
        "mysql",
        {
            **dict.fromkeys(TEXTS, _MYSQL_TEXT),
            # A zero date equals only the same text.
            **dict.fromkeys([Kind.BINARY, Kind.TIMESTAMP], "cast({0} as binary)"),
            **dict.fromkeys(["YEAR", "BIT"], "({0} + 0)"),
            Kind.FLOAT: "({0} + 0e0)",
        },
        same="{} <=> {}",
        real_date=f"{_REAL_DATE} and {{0}} + interval 0 day is not null",
        most_digits=65,
        sorts=False,  # It sorts slowly, and by a value's first 1,024 bytes only.
    ),
    Engine(
        "trino",
        {
            # As bytes, text is also never handed to a connector's own collation.
            Kind.TEXT: "to_utf8(cast({0} as varchar))",
            "CHAR": "to_utf8(trim(trailing ' ' from cast({0} as varchar)))",
            Kind.JSON: "to_utf8(json_format({0}))",
        },
        text_of_token="from_utf8({})",
        instant="timestamp '{} UTC'",
        distant=True,
    ),
    # It would hold both sides of a comparison in xltest's own memory, and be no quicker than the judge.
    Engine("duckdb", dict.fromkeys(TEXTS, "encode({0}::varchar)"), not_nan=_NOT_NAN, compares=False),
)
ENGINES = {engine.name: engine for engine in _ENGINES}
