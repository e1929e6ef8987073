"""Python values as the text that their kind has in `Table`."""

import json
import struct
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from xltest.model.table import Kind
from xltest.values.times import show_clock


def _binary(value: bytes) -> str:
    return "\\x" + value.hex()


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


# A subclass comes before its base.
FORMS: dict[type, tuple[Kind, Callable[[Any], str]]] = {
    str: (Kind.TEXT, str),
    bool: (Kind.BOOLEAN, lambda value: "true" if value else "false"),
    int: (Kind.INTEGER, str),
    float: (Kind.FLOAT, str),
    Decimal: (Kind.DECIMAL, "{:f}".format),
    datetime: (Kind.TIMESTAMP, str),
    date: (Kind.DATE, str),
    time: (Kind.TIME, str),
    timedelta: (Kind.TIME, show_clock),
    bytes: (Kind.BINARY, _binary),
    bytearray: (Kind.BINARY, _binary),
    memoryview: (Kind.BINARY, _binary),
    dict: (Kind.JSON, _json),
    list: (Kind.JSON, _json),
}


def kind_and_text(value: object) -> tuple[Kind, str]:
    """For any value but None."""
    form = FORMS.get(type(value)) or next((form for base, form in FORMS.items() if isinstance(value, base)), None)
    if form is None:
        return Kind.UUID if type(value).__name__ == "UUID" else Kind.TEXT, str(value)
    kind, show = form
    if isinstance(value, datetime | time) and value.tzinfo:
        kind = Kind.INSTANT if kind is Kind.TIMESTAMP else Kind.TEXT
    return kind, show(value)


def unpadded(text: str) -> str:
    return text.rstrip(" ")


def shortest_float4(widened: float | str) -> str:
    """0.1 for the 0.10000000149011612 that a four-byte float becomes as a double."""
    exact = float(widened)
    for digits in range(1, 10):
        short = float(f"{exact:.{digits}g}")
        with suppress(OverflowError):
            if struct.pack("<f", short) == struct.pack("<f", exact):
                break
    return repr(short)
