"""Oracle."""

from datetime import datetime
from decimal import Decimal
from typing import Any

from xltest.databases.connection import refusal
from xltest.databases.database import Database, Types
from xltest.databases.other import DATA_WORDS, Convert, SQLAlchemyConnection
from xltest.model.problems import CannotCheck, Constraint
from xltest.model.table import Column, Kind
from xltest.sql import first_word
from xltest.sql.dialects import Dialect
from xltest.table.row_file import shortest_float4, unpadded

_CONSTRAINTS = {
    1: Constraint.UNIQUE,
    **dict.fromkeys([2291, 2292], Constraint.FOREIGN_KEY),
    **dict.fromkeys([1400, 1407], Constraint.NOT_NULL),
    2290: Constraint.CHECK,
}
_HARMLESS_MEMBERS = r"""dbms_(?:lob\.(?:substr|instr|getlength|compare)|crypto\.hash|metadata\.get_ddl
    |(?:random|xplan)\.\w+)|utl_(?:raw|match|i18n|encode)\.\w+"""


class OracleConnection(SQLAlchemyConnection):
    # Besides the driver's IntegrityError: NULL in an update, too large, not a number, not a date, a division by zero.
    _BAD_DATA = frozenset({1407, 1438, 12899, 1722, 1476, 1830, 1839, 1840, 1841, 1843, 1847, 1858, 1861})

    def begin(self) -> None:
        if not self.writable:
            self.command("set transaction read only")

    def new_cursor(self) -> Any:
        cursor = self.native.cursor()
        cursor.outputtypehandler = self._exactly
        return cursor

    def _exactly(self, cursor: Any, name: str, kind: Any, size: int, precision: int, scale: int) -> Any:
        """Left alone, the driver makes a float of a NUMBER and a handle of a LOB."""
        driver = self._driver
        wanted = {
            driver.DB_TYPE_NUMBER: Decimal,
            driver.DB_TYPE_CLOB: driver.DB_TYPE_LONG,
            driver.DB_TYPE_NCLOB: driver.DB_TYPE_LONG_NVARCHAR,
            driver.DB_TYPE_BLOB: driver.DB_TYPE_LONG_RAW,
        }.get(kind)
        return wanted and cursor.var(wanted, arraysize=cursor.arraysize)

    def field(self, cursor: Any, at: int) -> tuple[Column | str, Convert | None]:
        name, kind = cursor.description[at][:2]

        def zoned(moment: datetime) -> datetime:
            if moment.tzinfo is None:
                raise CannotCheck(f"Oracle's driver drops the time zone of {name}. Select sys_extract_utc({name}).")
            return moment

        if kind is self._driver.DB_TYPE_BINARY_FLOAT:
            return Column(name, Kind.FLOAT, "BINARY_FLOAT"), shortest_float4
        if kind in (self._driver.DB_TYPE_TIMESTAMP_TZ, self._driver.DB_TYPE_TIMESTAMP_LTZ):
            return name, zoned
        return name, unpadded if kind in (self._driver.DB_TYPE_CHAR, self._driver.DB_TYPE_NCHAR) else None

    def verify(self, sql: str) -> None:
        # Parsing DDL runs it.
        if first_word(sql) in DATA_WORDS:
            with self.native.cursor() as cursor:
                cursor.parse(sql)

    def may_hide(self, schema: str | None, name: str) -> bool:
        return schema is not None and schema.upper() != (self.url.username or "").upper()

    def explain(self, error: Exception) -> CannotCheck:
        code = getattr(error.args[0], "code", 0) if error.args else 0
        rejected = isinstance(error, self._driver.IntegrityError) or code in self._BAD_DATA
        constraint = _CONSTRAINTS.get(code)
        return refusal(str(error), f"ORA-{code:05}", rejected=rejected, no_table=code == 942, constraint=constraint)


class Oracle(Database):
    dialect = Dialect(
        "oracle",
        q_strings=True,
        blocks=True,
        blocks_keep_semicolon=True,
        unsafe_functions=r"bfilename|\w*uritype|external",
        unsafe_members=rf"(?!(?:{_HARMLESS_MEMBERS})\Z)(?:dbms|utl|owa|apex|ctx)_\w+\..*",
        database_links=True,
    )
    driver, extra, transactional = "oracledb", "oracle", True
    types = Types(
        created={Kind.TEXT: "clob", Kind.INTEGER: "number(19)", Kind.BOOLEAN: "number(1)"},
        varchar="varchar2({} char)",
        float_states_bits=False,
        dates_have_times=True,
        integers_are_decimals=True,
    )
    place = """select sys_context('userenv', 'server_host') || '/' || sys_context('userenv', 'db_unique_name')
        || '/' || sys_context('userenv', 'con_name') from dual"""
    identity = "select coalesce({schema}, sys_context('userenv', 'current_schema')) || '.' || {name} from dual"
    fold = staticmethod(str.upper)
    connect = OracleConnection
