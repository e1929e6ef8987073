"""Tables and their keys, as SQLAlchemy reads them."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.reflection import ObjectKind, ObjectScope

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
    "YEAR": Kind.INTEGER,
    "DATETIMEOFFSET": Kind.INSTANT,
}

# A type that SQLAlchemy does not know is text here, which is nothing to warn a tester of.
warnings.filterwarnings("ignore", category=sa.exc.SAWarning, module=r"(xltest|sqlalchemy)\.")


class Reflection:
    """It uses the case's own connection, so it sees temporary tables and what is not committed."""

    def __init__(self, url: sa.URL | str, connection: Any, done: Callable[[], None] = lambda: None) -> None:
        self._engine = sa.create_engine(
            url, creator=lambda: connection, poolclass=sa.StaticPool, pool_reset_on_return=None
        )
        self._done = done
        # The transaction is the link's to end, and so is the connection.
        for ending in ("do_rollback", "do_close", "do_terminate"):
            setattr(self._engine.dialect, ending, lambda connection: None)

    @contextmanager
    def _inspector(self) -> Iterator[sa.Inspector]:
        try:
            with self._engine.connect() as connection:
                yield sa.inspect(connection)
        except sa.exc.SQLAlchemyError as error:
            raise CannotCheck(
                f"The database's list of tables cannot be read: {getattr(error, 'orig', error)}"
            ) from error
        finally:
            self._done()

    def _spelt(self, name: str) -> str:
        """SQLAlchemy writes Oracle's and Snowflake's upper-case names in lower case."""
        dialect = self._engine.dialect
        if dialect.name == "mysql":
            return name.replace("``", "`")  # It leaves a column's name as SHOW CREATE TABLE quotes it.
        return str(dialect.denormalize_name(name) if dialect.requires_name_normalize else name)

    def _for_sqlalchemy(self, name: str | None) -> str | None:
        dialect = self._engine.dialect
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
            _mark_json(inspector, schema, columns)
            if inspector.dialect.name == "postgresql":
                _name_types(inspector, schema, columns)
            if schema and inspector.dialect.name == "postgresql":
                _name_schemas(inspector, foreign)
        return [
            TableSchema(
                self._spelt(table[1]),
                tuple(map(self._column, columns[table])),
                self._names(primary.get(table, {}).get("constrained_columns") or ()),
                self._unique(
                    [*unique.get(table, ()), *filter(_is_plainly_unique, indexes.get(table, ()))],
                    primary.get(table, {}),
                ),
                tuple(self._foreign_key(key, which["schema"]) for key in foreign.get(table, ())),
            )
            for table in sorted(columns, key=lambda table: table[1])
        ]

    def _names(self, names: Any) -> tuple[str, ...]:
        return tuple(map(self._spelt, names))

    def _unique(self, keys: list[Any], primary: Any) -> tuple[tuple[str, ...], ...]:
        others = (key["column_names"] for key in keys if key["column_names"] != primary.get("constrained_columns"))
        return tuple(dict.fromkeys(map(self._names, others)))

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
        if type(sql_type).__name__ == "BIT" and self._engine.dialect.name == "mysql":
            kind = Kind.INTEGER
        declared = ""
        with suppress(sa.exc.CompileError):
            declared = sql_type.compile(self._engine.dialect).partition(" CHARACTER SET ")[0].partition(" COLLATE ")[0]
        element = getattr(sql_type, "item_type", sql_type)
        members = element.enums if isinstance(element, sa.Enum) else getattr(element, "values", ())
        return Column(
            self._spelt(column["name"]),
            kind,
            declared if members else column.get("words") or declared.replace(", ", ","),
            length=getattr(sql_type, "length", None) if kind in (Kind.TEXT, Kind.BINARY) else None,
            precision=getattr(sql_type, "precision", None) if kind is Kind.DECIMAL else None,
            scale=getattr(sql_type, "scale", None) if kind is Kind.DECIMAL else None,
            nullable=bool(column["nullable"]),
            choices=tuple(members),
        )


def _mark_json(inspector: Any, schema: str | None, columns: Any) -> None:
    """MariaDB's JSON is LONGTEXT with a check."""
    texts = [
        (table, each)
        for (_, table), own in columns.items()
        for each in own
        if type(each["type"]).__name__ == "LONGTEXT"
    ]
    if texts and getattr(inspector.dialect, "is_mariadb", False):
        query = "select table_name, check_clause from information_schema.check_constraints where constraint_schema = %s"
        checks = {*map(tuple, inspector.bind.exec_driver_sql(query, (schema or inspector.default_schema_name,)))}
        for table, column in texts:
            if (table, f"json_valid(`{column['name']}`)") in checks:
                column["type"] = sa.JSON()


def _name_types(inspector: Any, schema: str | None, columns: Any) -> None:
    """PostgreSQL's own words for a type that SQLAlchemy does not know, and for a domain, whose size it drops."""
    query = """select upper(format_type(coalesce(nullif(typbasetype, 0), atttypid), greatest(atttypmod, typtypmod)))
        from pg_attribute join pg_type t on t.oid = atttypid
        where attrelid = concat_ws('.', quote_ident(%s), quote_ident(%s))::regclass and attname = %s"""
    for (_, table), own in columns.items():
        for column in own:
            inner = getattr(column["type"], "data_type", None)
            if inner is not None or isinstance(column["type"], sa.types.NullType):
                column["words"] = inspector.bind.exec_driver_sql(query, (schema, table, column["name"])).scalar()
                sizes = [*map(int, re.findall(r"-?\d+", column["words"]))]
                if sizes and isinstance(inner, sa.String) and not isinstance(inner, sa.Enum):
                    inner.length = sizes[0]
                elif sizes and isinstance(inner, sa.Numeric):
                    inner.precision, inner.scale = sizes


def _name_schemas(inspector: Any, foreign: Any) -> None:
    """PostgreSQL leaves out the schema of a table that is on the search path."""
    query = "select nspname from pg_class join pg_namespace n on n.oid = relnamespace"
    query += " where relname = %s and pg_table_is_visible(pg_class.oid)"
    for key in (key for keys in foreign.values() for key in keys if not key["referred_schema"]):
        key["referred_schema"] = inspector.bind.exec_driver_sql(query, (key["referred_table"],)).scalar()


def _if_known(ask: Callable[..., Any], which: dict[str, Any]) -> Any:
    try:
        return ask(**which)
    except NotImplementedError:
        return {}


def _is_plainly_unique(index: Any) -> bool:
    """An index on an expression, or on some of the rows, says nothing of a column's values."""
    partial = any(key.endswith("_where") for key in index.get("dialect_options", {}))
    return bool(index["unique"]) and all(index["column_names"]) and not partial
