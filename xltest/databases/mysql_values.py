"""MySQL's types and zones, and SQL that has the server write each row as one value."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from xltest.model.table import Column, Kind
from xltest.table.row_file import PACKED_NULL, PACKED_TAB, Conversion, shortest_float4

_FLOAT, _BIT, _DECIMAL = 4, 16, 246
_UNSIGNED, _ZEROFILL, _ENUM_OR_SET = 32, 64, 256 | 2048
_BINARY_CHARSET, _UTF8MB4_BYTES = 63, 4
_TYPES = {
    0: (Kind.DECIMAL, "DECIMAL"),
    1: (Kind.INTEGER, "TINYINT"),
    2: (Kind.INTEGER, "SMALLINT"),
    3: (Kind.INTEGER, "INT"),
    _FLOAT: (Kind.FLOAT, "FLOAT"),
    5: (Kind.FLOAT, "DOUBLE"),
    6: (Kind.TEXT, ""),
    7: (Kind.TIMESTAMP, "TIMESTAMP"),
    8: (Kind.INTEGER, "BIGINT"),
    9: (Kind.INTEGER, "MEDIUMINT"),
    10: (Kind.DATE, "DATE"),
    11: (Kind.TIME, "TIME"),
    12: (Kind.TIMESTAMP, "DATETIME"),
    13: (Kind.INTEGER, "YEAR"),
    _BIT: (Kind.INTEGER, "BIT"),
    245: (Kind.JSON, "JSON"),
    _DECIMAL: (Kind.DECIMAL, "DECIMAL"),
}
_TEXT_TYPES = {253: "VARCHAR", 254: "CHAR"}
_INSTANTS = range(2**31 - 10**6, 10**6, -1_999_000)  # About every 23 days of a TIMESTAMP's range.


def column_of(field: Any) -> Column:
    unsigned = " UNSIGNED" if field.flags & _UNSIGNED else ""
    if field.type_code == _DECIMAL:
        precision = field.length - bool(field.scale) - (not field.flags & _UNSIGNED)
        declared = f"DECIMAL({precision},{field.scale}){unsigned}"
        return Column(field.name, Kind.DECIMAL, declared, None, precision, field.scale)
    if field.type_code in _TYPES:
        kind, declared = _TYPES[field.type_code]
        if kind in (Kind.TIMESTAMP, Kind.TIME) and field.scale:
            declared += f"({min(field.scale, 6)})"
        elif declared == "BIT" or (declared, field.length) == ("TINYINT", 1):
            declared += f"({field.length})"
        return Column(field.name, kind, declared + unsigned * ("INT" in declared or kind is Kind.FLOAT))
    binary = field.charsetnr == _BINARY_CHARSET
    kind, length = (Kind.BINARY, field.length) if binary else (Kind.TEXT, field.length // _UTF8MB4_BYTES)
    if field.flags & _ENUM_OR_SET:
        return Column(field.name, kind, "ENUM", length)
    if name := _TEXT_TYPES.get(field.type_code):
        return Column(field.name, kind, f"{name.replace('CHAR', 'BINARY') if binary else name}({length})", length)
    size = "TINY" if length < 2**8 else "" if length < 2**16 else "MEDIUM" if length < 2**24 else "LONG"
    return Column(field.name, kind, size + ("BLOB" if binary else "TEXT"))


def text_of(value: bytes | None, field: Any, column: Column) -> str | None:
    if value is None:
        return None
    if field.type_code == _BIT:
        return str(int.from_bytes(value))
    return "\\x" + value.hex() if column.kind is Kind.BINARY else value.decode()


def is_shown_inexactly(field: Any) -> bool:
    """The server prints a FLOAT with six digits, pads a ZEROFILL, and sends a BIT as bytes or as digits."""
    return field.type_code in (_FLOAT, _BIT) or _is_zero_filled(field)


def _is_zero_filled(field: Any) -> bool:
    return bool(field.flags & _ZEROFILL) and column_of(field).kind in (Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT)


def packing(sql: str, fields: Sequence[Any]) -> str:
    """A query for the rows of `sql`, each as one value. Escaping them here instead would double the server's time."""
    names = [f"c{at}" for at in range(len(fields))]
    null, tab = (f"cast(x'{byte.hex()}' as binary)" for byte in (PACKED_NULL, PACKED_TAB))
    texts = (f"ifnull({_text(name, field)}, {null})" for name, field in zip(names, fields, strict=True))
    line = f"concat_ws({tab}, {', '.join(texts)})"
    return f"with xltest_rows ({', '.join(names)}) as ({sql}\n) select {line} from xltest_rows"


def _text(name: str, field: Any) -> str:
    kind = column_of(field).kind
    if field.type_code == _FLOAT:
        return f"{name} + 0e0"
    if kind is Kind.BINARY:
        return f"concat(char(92), 'x', lower(hex({name})))"
    if kind in (Kind.TEXT, Kind.JSON):
        return f"convert({name} using utf8mb4)"
    return f"{name} + 0" if is_shown_inexactly(field) else name


def conversions_of(fields: Sequence[Any]) -> dict[int, Conversion]:
    shortest = Conversion(shortest_float4, "{}::double::float::varchar")
    return {at: shortest for at, field in enumerate(fields) if field.type_code == _FLOAT}


def zone_shown(ask: Callable[[str], list[Any]], *likely: str) -> str:
    """The zone in which the server shows a TIMESTAMP, or nothing if it is like none that has a name.

    The server may call it only SYSTEM, so it is known by the times that it shows.
    """
    from zoneinfo import ZoneInfo, available_timezones

    [shown] = ask(f"select {', '.join(f'from_unixtime({each})' for each in _INSTANTS)}")

    def fits(name: str) -> bool:
        try:
            zone = ZoneInfo(name)
        except (KeyError, ValueError):
            return False
        clocks = (datetime.fromtimestamp(each, zone).replace(tzinfo=None) for each in _INSTANTS)
        return all(clock == theirs for clock, theirs in zip(clocks, shown, strict=True))

    return next(filter(fits, [*likely, "UTC"]), "") or next(filter(fits, sorted(available_timezones())), "")
