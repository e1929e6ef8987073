"""MySQL and MariaDB, through PyMySQL."""

import re
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import pymysql
from msgspec.structs import replace

from xltest.databases import mysql_values as values
from xltest.databases import mysql_wire as wire
from xltest.databases.connection import (
    QUERY_WORDS,
    SHOW_WORDS,
    Batches,
    Connection,
    cut_short,
    not_undone,
    read_only,
    refusal,
    several_results,
)
from xltest.databases.connection_settings import ConnectionSettings
from xltest.databases.mysql import lasting_change
from xltest.model.limits import CANCEL_SECONDS, CONNECT_SECONDS, EVIDENCE_ROWS
from xltest.model.problems import CannotCheck, Constraint
from xltest.model.table import Column, Table
from xltest.sql import first_word
from xltest.table.collect import batches_of, collect
from xltest.table.row_file import PACKED_END, Lines, unpacked
from xltest.workspace import Workspace

# By number, because the SQLSTATE for constraints also covers typing mistakes such as an ambiguous column.
_CONSTRAINTS = {
    **dict.fromkeys([1062, 1169, 1557, 1586], Constraint.UNIQUE),
    **dict.fromkeys([1216, 1217, 1451, 1452], Constraint.FOREIGN_KEY),
    **dict.fromkeys([1048, 1138, 1263, 1364], Constraint.NOT_NULL),
    **dict.fromkeys([3819, 4025], Constraint.CHECK),
}
_BAD_DATA = {1264, 1265, 1292, 1365, 1366, 1367, 1369, 1406, 1411, 1526, 1644, 1690, 3140}
_NO_TABLE = {1049, 1146}
_WOULD_COMMIT, _NOT_ROLLED_BACK, _CANNOT_PREPARE = 1399, 1196, 1295
# By GROUP_CONCAT's limit, a cast's range, the packet's size, an overflow, and the limit on rows or on recursion.
_CUT_SHORT = {1260, 1264, 1301, 1916, 1931}
_MAY_BE_CUT = r"(?i)group_concat|agg\b|recursive|examined|repeat"
_EXACT_TEXT = (
    "set character_set_client = utf8mb4, character_set_results = utf8mb4, sql_select_limit = 18446744073709551615,"
    " sql_mode = replace(replace(@@sql_mode, 'NO_BACKSLASH_ESCAPES', ''), 'PAD_CHAR_TO_FULL_LENGTH', '')"
)


class MySQLConnection(Connection):
    errors = (pymysql.Error,)

    def __init__(self, settings: ConnectionSettings, given: dict[str, Any]) -> None:
        super().__init__(settings)
        needed = {"autocommit": True, "charset": "utf8mb4", "local_infile": False}
        self._keywords: dict[str, Any] = {**given, **settings.connect_args, **needed}
        flags = pymysql.constants.CLIENT
        self._keywords["client_flag"] = (
            self._keywords.get("client_flag", 0) | flags.FOUND_ROWS
        ) & ~flags.MULTI_STATEMENTS
        self.native = self._connect(self._keywords.get("connect_timeout", CONNECT_SECONDS))
        wire.wait_without_limit(self.native)
        self._cursor = self.native.cursor(pymysql.cursors.SSCursor)
        self._statements = 0
        self._zones: dict[str, str] = {}  # By the server's own name for each.
        self._transaction = f"'xltest-{uuid.uuid4().hex}'"
        for statement in (*settings.init_statements(), _EXACT_TEXT):
            self.command(statement)
        if not self.writable:
            self.command("set session transaction read only")

    def _connect(self, seconds: float) -> Any:
        # connect_timeout does not cover a server that accepts the connection and then says nothing.
        keywords: dict[str, Any] = {**self._keywords, "connect_timeout": seconds, "read_timeout": seconds}
        return pymysql.connect(**keywords)

    def command(self, sql: str) -> None:
        self.native.query(sql)

    def hold(self) -> None:
        # Inside an XA transaction the server itself refuses whatever would commit, in a procedure too.
        self.command(f"xa start {self._transaction}")
        self.held = True

    def roll_back(self) -> None:
        self.held = False
        self.command(f"xa end {self._transaction}")
        self.command(f"xa rollback {self._transaction}")
        if any(code == _NOT_ROLLED_BACK for _, code, _ in self.native.show_warnings()):
            raise CannotCheck(
                "Some changes were not rolled back: their table's engine, such as MyISAM, cannot do that."
            )

    def in_transaction(self) -> bool:
        self.command("do 0")  # Only a reply without rows tells PyMySQL.
        return bool(self.native.server_status & 1)

    def cannot_undo(self, sql: str, *, writes: bool) -> str:
        return lasting_change(sql, self._ask)

    def _ask(self, sql: str, *values: object) -> list[Any]:
        with self.native.cursor() as cursor:
            cursor.execute(sql, values or None)
            return list(cursor)

    def run(self, sql: str, space: Workspace, *, whole: bool, writes: bool) -> Table | int | None:
        try:
            word = first_word(sql)
            fields = wire.describe(self.native, sql) if word in QUERY_WORDS and not writes else []
            # A read-only session still allows INTO OUTFILE, which has no fields, and SET STATEMENT.
            if not self.writable and not fields and word not in SHOW_WORDS:
                raise read_only()
            wanted = fields and (whole or any(map(values.is_shown_inexactly, fields)))
            if wanted and (packing := self._packing(sql, fields)):
                outcome: Table | int | None = self._unpack(packing, fields, space, whole=whole)
            else:
                outcome = self._fetch(sql, space, whole=whole, only_result=bool(fields))
            self._heed_warnings(sql, space, writes=writes)
            if isinstance(outcome, Table) and any(map(_is_zoned, outcome.columns)):
                return self._with_zone(outcome, space)
            return outcome
        finally:
            self._statements += 1
            if not wire.is_idle(self.native):
                self.close()

    def _with_zone(self, rows: Table, space: Workspace) -> Table:
        """A TIMESTAMP is an instant that is shown in the session's zone, whatever `timezone` says of other times."""
        [(name,)] = self._ask("select @@time_zone")
        if name not in self._zones:
            self._zones[name] = values.zone_shown(self._ask, self.settings.timezone, name)
        if not (zone := self._zones[name]):
            space.stop_pass(
                f"The server shows TIMESTAMP columns in a zone that xltest does not know ({name})."
                """ Add init_sql = "set time_zone = '+00:00'" to the connection."""
            )
        if zone == self.settings.timezone:
            return rows
        return replace(
            rows, columns=tuple(replace(each, timezone=zone) if _is_zoned(each) else each for each in rows.columns)
        )

    def _heed_warnings(self, sql: str, space: Workspace, *, writes: bool) -> None:
        if not (count := wire.warning_count(self.native)):
            return
        kept = self._ask("show warnings")
        # A write that is out of range stores what the server is set to store, which is for the case to judge.
        cuts = [message for _, code, message in kept if code in _CUT_SHORT and not (writes and code == 1264)]
        if cuts:
            cut_short(cuts[0], space)
        elif count > len(kept) and re.search(_MAY_BE_CUT, sql):
            space.stop_pass(
                "The server gave more warnings than it keeps, and one may say that it cut the result short."
                " Run the query by hand, and mend what SHOW WARNINGS lists."
            )

    def _packing(self, sql: str, fields: list[Any]) -> str:
        """Empty if the server cannot use this query inside another, as before MySQL 8."""
        # The server ignores an inner ORDER BY that has no LIMIT.
        ordered = re.search(r"(?i)\border\s+by\b", sql) and not re.search(r"(?i)\b(limit|fetch|offset)\b", sql)
        for inner in [f"{sql}\nlimit 18446744073709551615", sql] if ordered else [sql]:
            with suppress(*self.errors):
                if wire.describe(self.native, packing := values.packing(inner, fields)):
                    return packing
        return ""

    def _unpack(self, packing: str, fields: list[Any], space: Workspace, *, whole: bool) -> Table:
        self._cursor.execute(packing)
        lines = Lines(space, whole=whole)
        for batch in wire.remaining_values(self.native):
            lines.add(unpacked(PACKED_END.join([*batch, b""])), len(batch))
        return lines.rows(tuple(map(values.column_of, fields)), values.conversions_of(fields))

    def _fetch(self, sql: str, space: Workspace, *, whole: bool, only_result: bool) -> Table | int | None:
        changed: int = self._cursor.execute(sql)
        if not self._cursor.description:
            return changed
        fields = wire.open_result(self.native)
        columns = tuple(map(values.column_of, fields))
        counting = only_result and not whole

        def batches() -> Iterator[list[list[str | None]]]:
            for batch in [self._cursor.fetchmany(EVIDENCE_ROWS)] if counting else batches_of(self._cursor):
                yield [[*map(values.text_of, row, fields, columns)] for row in batch]

        rows = collect(columns, batches(), space, whole=whole)
        count = rows.count
        for passed_over in wire.remaining_counts(self.native):
            count += passed_over
            space.advance(passed_over)
            space.check()
        # A procedure can fail after its first result.
        while not only_result and self._cursor.nextset():
            if self._cursor.description:
                raise several_results()
        return rows.counted(count)

    def verify(self, sql: str) -> None:
        try:
            wire.describe(self.native, sql)
        except self.errors as error:
            if error.args[0] != _CANNOT_PREPARE:
                raise

    def append(self, table: str, columns: Sequence[str], batches: Batches) -> None:
        into = f"insert into {table} ({', '.join(columns)}) values "
        with self.atomically():
            for batch in batches:
                self.command(into + ", ".join(f"({', '.join(map(self.native.escape, row))})" for row in batch))

    def cancel(self) -> None:
        statement = self._statements

        def give_up() -> None:
            if self._statements == statement:
                wire.hang_up(self.native)

        timer = threading.Timer(CANCEL_SECONDS, give_up)
        timer.daemon = True
        timer.start()
        with self._connect(CANCEL_SECONDS) as other:
            other.query(f"kill query {self.native.thread_id()}")

    def is_alive(self) -> bool:
        self._statements += 1  # So that an earlier cancel does not hang up on the next statement.
        return wire.is_idle(self.native)

    def close(self) -> None:
        if self.is_alive():
            super().close()
        wire.drop(self.native)

    def explain(self, error: Exception) -> CannotCheck:
        code, message = error.args if len(error.args) == 2 else (0, str(error))
        if code == _WOULD_COMMIT and self.held:
            return not_undone()
        rejected = code in _CONSTRAINTS or code in _BAD_DATA
        said, constraint = message or "The connection was lost.", _CONSTRAINTS.get(code)
        return refusal(said, code, rejected=rejected, no_table=code in _NO_TABLE, constraint=constraint)


def _is_zoned(column: Column) -> bool:
    return column.declared.startswith("TIMESTAMP")
