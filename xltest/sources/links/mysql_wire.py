"""The two parts of MySQL's protocol that PyMySQL lacks: describing a statement, and reading rows in bulk.

PyMySQL spends about 7 microseconds on a row of ten values, and this a fortieth of that on a row of one.
It is the only module that uses PyMySQL's private names.
"""

import socket
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pymysql import err
from pymysql.constants import COMMAND, CR
from pymysql.protocol import FieldDescriptorPacket, MysqlPacket

from xltest.sources.links.base import has_input

_FULL_PACKET = 0xFFFFFF
_END, _ERROR = 0xFE, 0xFF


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
    """The rest of a statement's only result, in batches: each row's bytes after the length of its first value."""
    if not connection._result.unbuffered_active:
        return
    connection._result.unbuffered_active = False
    data, carried, ended = b"", b"", False
    try:
        while not ended:
            data += _receive(connection, data)
            values: list[bytes] = []
            add, at, last = values.append, 0, len(data) - 4
            while at <= last:
                size = data[at]
                if data[at + 1] or data[at + 2] or not 5 < size < 251 or carried:
                    size = int.from_bytes(data[at : at + 3], "little")
                elif at + size <= last and data[at + 4] < 251:
                    add(data[at + 5 : (at := at + 4 + size)])
                    continue
                if at + size > last:
                    break
                packet, carried = carried + data[at + 4 : (at := at + 4 + size)], b""
                if size == _FULL_PACKET:
                    carried = packet
                elif packet[0] == _ERROR:
                    ended = True
                    MysqlPacket(packet, "utf8").raise_for_error()
                elif packet[0] == _END and len(packet) < 9:
                    ended = True
                else:
                    add(packet[{0xFC: 3, 0xFD: 4, 0xFE: 9}.get(packet[0], 1) :])
            data = data[at:]
            yield values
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
