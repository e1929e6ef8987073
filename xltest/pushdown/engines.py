"""How each server is made to compare values exactly as they would travel."""

from collections.abc import Mapping

from msgspec import Struct

from xltest.model.table import Kind

TEXTS = frozenset({Kind.TEXT, Kind.JSON})
_REAL_DATE = "{0} between date '0001-01-01' and timestamp '9999-12-31 23:59:59'"
_NOT_NAN = "{0} <> 'NaN'"


class ServerSQL(Struct, frozen=True):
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

    zoned_types: tuple[str, ...] = ()


_POSTGRES_TEXT = '{0}::text collate "C"'
# A cast to text is not always what is sent, as with inet, and `is null` looks inside a composite value.
_POSTGRES_OUTPUT = '(case when num_nulls({0}) = 0 then concat({0}) end) collate "C"'
_MYSQL_TEXT = "cast(convert({0} using utf8mb4) as binary)"
_ENGINES = (
    ServerSQL(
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
    ServerSQL(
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
        zoned_types=("TIMESTAMP",),
        sorts=False,  # It sorts slowly, and by a value's first 1,024 bytes only.
    ),
    ServerSQL(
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
    ServerSQL("duckdb", dict.fromkeys(TEXTS, "encode({0}::varchar)"), not_nan=_NOT_NAN, compares=False),
)
ENGINES = {engine.name: engine for engine in _ENGINES}
