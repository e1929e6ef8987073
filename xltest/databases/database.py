"""All that is known of one kind of database. A subclass states only how it differs from the usual."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from xltest.model.table import Column, Kind
from xltest.sql.dialects import Dialect

if TYPE_CHECKING:
    from xltest.databases.connection import Connection
    from xltest.databases.connection_settings import ConnectionSettings
    from xltest.databases.pool import Pool
    from xltest.workspace import Workspace

REAL_DATE = "{0} between date '0001-01-01' and timestamp '9999-12-31 23:59:59'"
_CREATED = {
    Kind.INTEGER: "bigint",
    Kind.DECIMAL: "decimal",
    Kind.FLOAT: "double precision",
    Kind.BOOLEAN: "boolean",
    Kind.DATE: "date",
    Kind.TIMESTAMP: "timestamp",
    Kind.TEXT: "text",
}


class Types(Struct, frozen=True):
    """What its column types hold, by their first word in lower case."""

    created: Mapping[Kind, str] = {}  # For the tables that xltest creates.
    varchar: str = "varchar({})"
    enforced: bool = True  # If not, a column takes any value, and a number is a 64-bit integer or a float.
    unsigned: tuple[str, ...] = ()  # Though they do not say so.
    single_floats: tuple[str, ...] = ("real", "binary_float")
    float_states_bits: bool = True  # FLOAT(24) is a single float.
    second_digits: int = 6  # Where a time states none.
    second_digits_of: Mapping[str, float] = {}
    byte_limits: Mapping[str, int] = {}
    spans: Mapping[str, tuple[str, str]] = {}  # Of times that cannot reach from 1900 to 9999.
    dates_have_times: bool = False
    integers_are_decimals: bool = False
    vague: tuple[str, ...] = ()  # As a query reports them, these leave out an enum's members.
    integer_to_add: str = "{}"  # So that a sum does not overflow.
    float_to_add: str = "{}"  # So that a sum is in double precision.

    def for_new(self, column: Column) -> str:
        if column.kind is Kind.TEXT and column.length:
            return self.varchar.format(column.length)
        name = self.created.get(column.kind) or _CREATED[column.kind]
        return f"{name}({column.precision or 38}, {column.scale or 0})" if column.kind is Kind.DECIMAL else name


class ServerSQL(Struct, frozen=True):
    """How the server is made to compare values exactly as they would travel."""

    # A value's token is equal to another only if the values are, whatever the collation. These are by declared type,
    # else by kind. A value that has none is its own token.
    tokens: Mapping[str, str]
    text_of_token: str = "{}"
    same: str = "{} is not distinct from {}"
    instant: str = "timestamptz '{}+00'"
    real_date: str = REAL_DATE
    not_nan: str = ""  # Where NaN is greater than every number.
    most_digits: int = 38  # Past this, two decimals are rounded to be compared.
    first_rows: str = "with xltest_rows as ({query}\n) select * from xltest_rows limit {count}"
    zoned_types: tuple[str, ...] = ()  # Instants that it shows with no zone, so that two can look alike.
    sorts: bool = True  # It has full joins, and windows that are quick and exact.
    compares: bool = True
    distant: bool = False  # Its results can be so large that a second run of any query costs less than they do.


class Database:
    dialect: Dialect  # Its name is SQLAlchemy's, with which a URL starts.
    other_names: tuple[str, ...] = ()  # What else a tester calls it.
    driver = ""  # SQLAlchemy's name for the one that is used where the URL names none.
    extra = ""  # The extra of xltest that installs the driver.
    own_route = False  # SQLAlchemy does not run its statements, so `driver` is used whatever the URL says.
    transactional = False  # Any other has to show that it rolls back.
    types = Types()
    server_sql: ServerSQL | None = None  # Without it, all the rows travel.
    count = "count(*)"
    table_options = ""
    fold: Callable[[str], str] = staticmethod(str)  # What it makes of a name without quotes.
    has_keys = True
    hides_temporary_tables = False  # Its catalog does not say which they are.

    # Queries about a table, with {quoted} for its whole name, and {catalog}, {schema} and {name} for the parts.
    primary_key = ""  # Quicker than reflection. Each row has a column of the key, and whether the key certainly holds.
    is_view = ""  # It returns a row for a view.
    place = ""  # One value that tells which server or file a connection has reached, by whatever address.
    identity = ""  # One value that tells which table of that place is meant. NULL for one of the connection's alone.
    elsewhere = ""  # The schemas that have a table of this name, where a bare name searches only some.

    def connect(self, settings: "ConnectionSettings", pool: "Pool", space: "Workspace", /) -> "Connection":
        """No driver is imported before this."""
        from xltest.databases.other import SQLAlchemyConnection

        return SQLAlchemyConnection(settings)

    def amend_reflection(self, inspector: Any, schema: str | None, columns: Any, foreign_keys: Any) -> None:
        """Add what SQLAlchemy leaves out. A column can be given its `declared` type and its `kind`."""

    def reflected_name(self, name: str) -> str:
        return name
