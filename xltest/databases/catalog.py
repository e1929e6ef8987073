"""Tables and their keys, as SQLAlchemy reads them."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.reflection import ObjectKind, ObjectScope

from xltest.databases.connection_settings import ConnectionSettings
from xltest.databases.database import Database
from xltest.model.problems import CannotCheck
from xltest.model.table import Column, ForeignKey, Kind, TableSchema

# A subclass comes before its base.
_KINDS = (
    (sa.Boolean, Kind.BOOLEAN),
    (sa.Integer, Kind.INTEGER),
    (sa.Float, Kind.FLOAT),
    (sa.Numeric, Kind.DECIMAL),
    (sa.DateTime, Kind.TIMESTAMP),
    (sa.Date, Kind.DATE),
    (sa.Time, Kind.TIME),
    (sa.Uuid, Kind.UUID),
    (sa.JSON, Kind.JSON),
    ((sa.LargeBinary, sa.BINARY, sa.VARBINARY), Kind.BINARY),
)
_KINDS_BY_NAME = {
    **dict.fromkeys(["MONEY", "SMALLMONEY"], Kind.DECIMAL),
    **dict.fromkeys(["TINYBLOB", "MEDIUMBLOB", "LONGBLOB", "RAW"], Kind.BINARY),
    "NUMBER": Kind.DECIMAL,  # Oracle's, which to SQLAlchemy is an Integer too, whatever its scale.
    "YEAR": Kind.INTEGER,
    "DATETIMEOFFSET": Kind.INSTANT,
}


def silence_sqlalchemy() -> None:
    """Its warnings are not for a tester: a type that it does not know is text here.

    This is called before each use, as any `catch_warnings` in the process takes back the filters set inside it.
    """
    warnings.filterwarnings("ignore", category=sa.exc.SAWarning, module=r".*(xltest|sqlalchemy)")


def borrow(settings: ConnectionSettings, native: Any) -> sa.Connection:
    """SQLAlchemy's way into a connection that it did not open."""
    on_loan = _OnLoan(native)
    url = settings.sqlalchemy_url() if settings.database.driver else f"{settings.database.dialect.name}://"
    # Looking up hstore is of no use here, and psycopg would refuse a stand-in for its connection.
    options = {"use_native_hstore": False} if settings.database.driver == "psycopg" else {}
    return sa.create_engine(url, creator=lambda: on_loan, poolclass=sa.StaticPool, **options).connect()


class _OnLoan:
    """A driver's connection, whose transaction and whose life only its owner may end."""

    def __init__(self, native: Any) -> None:
        self._native = native

    def __getattr__(self, name: str) -> Any:
        return (lambda: None) if name in ("rollback", "close") else getattr(self._native, name)


class Reflection:
    """It uses the case's own connection, so it sees temporary tables and what is not committed."""

    def __init__(
        self, database: Database, connect: Callable[[], sa.Connection], done: Callable[[], None] = lambda: None
    ) -> None:
        self._database, self._connect, self._done = database, cache(connect), done

    @contextmanager
    def _inspector(self) -> Iterator[sa.Inspector]:
        silence_sqlalchemy()
        try:
            yield sa.inspect(self._connect())
        except sa.exc.SQLAlchemyError as error:
            raise CannotCheck(
                f"The database's list of tables cannot be read: {getattr(error, 'orig', error)}"
            ) from error
        finally:
            self._done()

    def _spelt(self, name: str) -> str:
        """SQLAlchemy writes Oracle's and Snowflake's upper-case names in lower case."""
        dialect = self._connect().dialect
        name = self._database.reflected_name(name)
        return str(dialect.denormalize_name(name) if dialect.requires_name_normalize else name)

    def _for_sqlalchemy(self, name: str | None) -> str | None:
        dialect = self._connect().dialect
        return dialect.normalize_name(name) if name and dialect.requires_name_normalize else name

    def names(self, schema: str | None) -> list[str]:
        with self._inspector() as inspector:
            schema = self._for_sqlalchemy(schema)
            names = inspector.get_table_names(schema) + inspector.get_view_names(schema)
            with suppress(NotImplementedError):
                names += inspector.get_materialized_view_names(schema)
            with suppress(NotImplementedError):
                names += [] if schema else inspector.get_temp_table_names()
        return [*map(self._spelt, names)]

    def schema_names(self) -> list[str]:
        with self._inspector() as inspector:
            return [*map(self._spelt, inspector.get_schema_names())]

    def tables(self, schema: str | None, name: str | None) -> list[TableSchema]:
        with self._inspector() as inspector:
            which: dict[str, Any] = {"schema": self._for_sqlalchemy(schema)}
            if name:
                which |= {
                    "filter_names": [self._for_sqlalchemy(name)],
                    "kind": ObjectKind.ANY,
                    "scope": ObjectScope.ANY,
                }
            columns = inspector.get_multi_columns(**which)
            primary = _if_known(inspector.get_multi_pk_constraint, which)
            foreign = _if_known(inspector.get_multi_foreign_keys, which)
            unique = _if_known(inspector.get_multi_unique_constraints, which)
            indexes = _if_known(inspector.get_multi_indexes, which | {"include_auto_indexes": True})
            self._database.amend_reflection(inspector, schema, columns, foreign)
        tables = []
        for table in sorted(columns, key=lambda table: table[1]):
            key = self._names(primary.get(table, {}).get("constrained_columns") or ())
            uniques = [*unique.get(table, ()), *filter(_is_plainly_unique, indexes.get(table, ()))]
            others = dict.fromkeys(self._names(each["column_names"]) for each in uniques)
            others.pop(key, None)
            references = tuple(self._foreign_key(each, which["schema"]) for each in foreign.get(table, ()))
            described = tuple(map(self._column, columns[table]))
            tables.append(TableSchema(self._spelt(table[1]), described, key, tuple(others), references))
        return tables

    def _names(self, names: Any) -> tuple[str, ...]:
        return tuple(map(self._spelt, names))

    def _foreign_key(self, key: Any, schema: str | None) -> ForeignKey:
        other = key["referred_schema"]
        return ForeignKey(
            self._names(key["constrained_columns"]),
            self._spelt(key["referred_table"]),
            self._names(key["referred_columns"]),
            self._spelt(other) if other and other != schema else "",
        )

    def _column(self, column: Any) -> Column:
        sql_type = getattr(column["type"], "data_type", column["type"])  # A domain is its base type.
        kind = _KINDS_BY_NAME.get(type(sql_type).__name__) or next(
            (kind for base, kind in _KINDS if isinstance(sql_type, base)), Kind.TEXT
        )
        if kind is Kind.TIMESTAMP and sql_type.timezone:
            kind = Kind.INSTANT
        kind = column.get("kind", kind)
        declared = ""
        with suppress(sa.exc.CompileError):
            declared = (
                sql_type.compile(self._connect().dialect).partition(" CHARACTER SET ")[0].partition(" COLLATE ")[0]
            )
        element = getattr(sql_type, "item_type", sql_type)
        members = element.enums if isinstance(element, sa.Enum) else getattr(element, "values", ())
        return Column(
            self._spelt(column["name"]),
            kind,
            declared if members else column.get("declared") or declared.replace(", ", ","),
            length=getattr(sql_type, "length", None) if kind in (Kind.TEXT, Kind.BINARY) else None,
            precision=getattr(sql_type, "precision", None) if kind is Kind.DECIMAL else None,
            scale=getattr(sql_type, "scale", None) if kind is Kind.DECIMAL else None,
            nullable=bool(column["nullable"]),
            choices=tuple(members),
        )


def _if_known(ask: Callable[..., Any], which: dict[str, Any]) -> Any:
    try:
        return ask(**which)
    except NotImplementedError:
        return {}


def _is_plainly_unique(index: Any) -> bool:
    """An index on an expression, or on some of the rows, says nothing of a column's values."""
    partial = any(key.endswith("_where") for key in index.get("dialect_options", {}))
    return bool(index["unique"]) and all(index["column_names"]) and not partial
