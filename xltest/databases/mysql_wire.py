"""The two parts of MySQL's protocol that PyMySQL lacks: describing a statement, and reading rows in bulk.

It is the only module that uses PyMySQL's private names.
"""

import socket
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from pymysql import err
from pymysql.constants import COMMAND, CR
from pymysql.protocol import FieldDescriptorPacket, MysqlPacket

from xltest.databases.connection import GATHER_SECONDS, has_input
from xltest.model.problems import CannotCheck

_BATCH_BYTES = 2**18
_FULL_PACKET = 0xFFFFFF
_SHORT = 251  # The length of a value that is shorter takes one byte.
_NULL, _END, _ERROR = 0xFB, 0xFE, 0xFF


def describe(connection: Any, sql: str) -> list[Any]:
    """Prepare a statement without running it. Gives the fields of its result."""
    connection._execute_command(COMMAND.COM_STMT_PREPARE, sql)
    _, statement, fields, parameters = connection._read_packet().read_struct("<BIHH")
    for _ in range(parameters + bool(parameters)):
        connection._read_packet()
    described = [connection._read_packet(FieldDescriptorPacket) for _ in range(fields)]
    if fields:
        connection._read_packet()
    connection._execute_command(COMMAND.COM_STMT_CLOSE, struct.pack("<I", statement))
    return described


def open_result(connection: Any) -> list[Any]:
    """The fields of the unbuffered result in hand. Its values will come as the server's bytes."""
    result = connection._result
    result.converters = [(None, None)] * result.field_count
    return list(result.fields)


def remaining_values(connection: Any) -> Iterator[list[bytes]]:
    """The rest of a statement's only result, which has one column, in batches."""

    def take_short(data: bytes, at: int, values: list[bytes]) -> int:
        add, last = values.append, len(data) - 5 - _SHORT
        while at < last and (size := data[at + 4]) < _SHORT:
            at += 5
            add(data[at : (at := at + size)])
        return at

    def value_of(packet: bytes) -> bytes:
        if packet[0] == _NULL:
            raise CannotCheck("A row is longer than the server's max_allowed_packet. Leave its largest columns out.")
        return packet[{0xFC: 3, 0xFD: 4, 0xFE: 9}.get(packet[0], 1) :]

    return _remaining(connection, take_short, value_of)


def remaining_counts(connection: Any) -> Iterator[int]:
    """Pass over the rest of a statement's only result, and say how many rows each batch had."""

    def take_short(data: bytes, at: int, rows: list[bytes]) -> int:
        add, last = rows.append, len(data) - 4 - 256
        while at < last and data[at + 4] < _END and not (data[at + 1] or data[at + 2]):
            add(b"")
            at += 4 + data[at]
        return at

    return map(len, _remaining(connection, take_short, lambda packet: b""))


def _remaining(
    connection: Any, take_short: Callable[[bytes, int, list[bytes]], int], take: Callable[[bytes], bytes]
) -> Iterator[list[bytes]]:
    """`take_short` takes rows for as long as they are short and plain, and `take` is given each of the others.

    A packet is three bytes of length, one of sequence, and its content. A full one goes on in the next.
    """
    if not connection._result.unbuffered_active:
        return
    connection._result.unbuffered_active = False
    data, carried, ended, long = b"", b"", False, False
    rows, size_of_rows = list[bytes](), 0
    try:
        while not ended:
            if long and not has_input(connection._sock):
                time.sleep(GATHER_SECONDS)
            data += _receive(connection, data)
            at = 0
            while not ended:
                at = at if carried else take_short(data, at, rows)
                size = int.from_bytes(data[at : at + 3], "little")
                if at + 4 + size > len(data):
                    break
                packet, carried = carried + data[at + 4 : at + 4 + size], b""
                at += 4 + size
                if size == _FULL_PACKET:
                    carried = packet
                elif packet[0] == _ERROR:
                    ended = True
                    MysqlPacket(packet, "utf8").raise_for_error()
                elif packet[0] == _END and len(packet) < 9:
                    ended = True
                    connection._result.warning_count = int.from_bytes(packet[1:3], "little")
                else:
                    rows.append(take(packet))
            data, size_of_rows = data[at:], size_of_rows + at
            if ended or size_of_rows > _BATCH_BYTES:
                yield rows
                rows, size_of_rows, long = [], 0, True
    finally:
        if not ended:
            drop(connection)


def _receive(connection: Any, pending: bytes) -> bytes:
    missing = int.from_bytes(pending[:3], "little") + 4 - len(pending)
    try:
        received: bytes = connection._rfile.read(missing) if missing > 2**16 else connection._rfile.read1(2**18)
    except OSError:
        received = b""
    if not received:
        raise err.OperationalError(CR.CR_SERVER_LOST, "Lost connection to the server in the middle of a result")
    return received


def warning_count(connection: Any) -> int:
    return int(connection._result.warning_count)


def wait_without_limit(connection: Any) -> None:
    connection._read_timeout = None


def is_idle(connection: Any) -> bool:
    busy = connection._result is not None and connection._result.unbuffered_active
    return connection.open and not busy and not has_input(connection._sock)


def hang_up(connection: Any) -> None:
    """Wake a thread that waits for the server."""
    with suppress(OSError, AttributeError):
        connection._sock.shutdown(socket.SHUT_RDWR)


def drop(connection: Any) -> None:
    """Close without reading the rest of a result first."""
    if connection._result is not None:
        connection._result.unbuffered_active = False
    connection._force_close()
