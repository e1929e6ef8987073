"""A DuckDB of its own, which can reach nothing but the tables that are laid out for it."""

import hashlib
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from xltest.databases.duckdb import DuckDB
from xltest.model import LOCAL
from xltest.model.options import Options
from xltest.model.problems import CannotCheck, QuotesData
from xltest.model.quoted_data import data
from xltest.model.table import Column, Counted, Doubt, Kind, Table, plain_name
from xltest.settings import Settings
from xltest.sources.files import read_files
from xltest.sources.local.types import refuse_as_text, stays_text, typed
from xltest.sources.source import Request
from xltest.sql import quote, table_names, writes
from xltest.sql.uses import Uses
from xltest.table.collect import from_duckdb
from xltest.table.column import relation
from xltest.table.row_file import exact_path
from xltest.values.literals import text_sql
from xltest.workspace import Scratch, Workspace

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MEMORY_LIMIT = "400MB"
_FILE_NAME = r".*[/\\].*|.*\.[A-Za-z*][\w*]*|.*\*"
_HOW_TO_READ = "Name a file in quotes, as in from 'in/orders.csv', or an earlier case by its ID."


class _Stored(Struct, frozen=True):
    rows: Table  # For their columns and head. Their relation is gone with the row that read them.
    path: Path
    # What reading them brought to light, which holds for each row that reads them again.
    renamed: set[tuple[str, str]]
    unused: dict[str, None]
    types: dict[Options, list[str]] = {}


class Local:
    """Safe to share between threads."""

    def __init__(self, settings: Settings, scratch: Scratch) -> None:
        self._folders = settings.folders
        self._scratch = scratch
        self._tables = scratch.new_path()
        self._tables.mkdir()
        self._lock = threading.Lock()
        self._duckdb: DuckDBPyConnection | None = None
        self._results: dict[str, _Stored] = {}
        self._files: dict[tuple[object, ...], _Stored] = {}

    def keep(self, case_id: str, rows: Table, space: Workspace) -> None:
        """Hold a case's whole result for later rows."""
        self._results[case_id] = self._store(rows, space)

    def fetch(self, sql: str, request: Request) -> Table:
        options, space = request.options, request.space
        if writes(sql, DuckDB.dialect):
            raise CannotCheck(
                f"'{LOCAL}' runs one query that only reads, and no function that opens files. {_HOW_TO_READ}"
            )
        tables = {name.casefold(): (name, self._result(case_id)) for name, case_id in request.results}
        for name in table_names(sql, DuckDB.dialect):
            if name.casefold() in tables and (name == tables[name.casefold()][0] or not re.fullmatch(_FILE_NAME, name)):
                continue
            if name.casefold() in tables:
                raise CannotCheck(f"'{name}' is also typed in another letter case. Type it the same way each time.")
            if re.fullmatch(_FILE_NAME, name) and any(f"{mark}{name}{mark}" in sql for mark in "'\""):
                tables[name.casefold()] = name, self._file(name, options, space)
        for _, table in tables.values():
            space.renamed |= table.renamed
            space.unused |= table.unused
        uses, digits = Uses(sql, DuckDB.dialect), set[str]()
        with self._cursor(space) as cursor:
            for name, table in tables.values():
                digits |= _create_view(cursor, name, table, options, uses, space)
            cursor.execute("begin transaction read only")
            rows = from_duckdb(cursor, sql, space, whole=request.whole)
        # A file's 420 was only lent a type. Handed back as a number it would equal a database's text 00420.
        digits = _with_aliases(digits, sql)
        columns = tuple(
            Column(each.name) if each.name.casefold() in digits and each.declared == "BIGINT" else each
            for each in rows.columns
        )
        read = [table.rows for _, table in tables.values()]
        doubts = tuple(doubt for each in read for doubt in _doubts(each, sql))
        from_file = bool(read) and all(each.from_file for each in read)
        return replace(rows, columns=columns, from_file=from_file, doubts=doubts)

    def close(self) -> None:
        if self._duckdb:
            self._duckdb.close()

    def _result(self, case_id: str) -> _Stored:
        if case_id not in self._results:
            raise CannotCheck(f"{case_id} returned no result in this run, so '{LOCAL}' has nothing to read.")
        return self._results[case_id]

    def _file(self, pattern: str, options: Options, space: Workspace) -> _Stored:
        paths = self._folders.find(pattern, space.stop_pass)
        # By content, since a job can rewrite a file within one tick of its clock.
        key = (options, *((path, _digest(path)) for path in paths))
        if key not in self._files or self._files[key].unused:
            self._files[key] = self._store(read_files(paths, options, space), space)
        return self._files[key]

    def _store(self, rows: Table, space: Workspace) -> _Stored:
        path = self._tables / f"{self._scratch.new_name()}.parquet"
        if rows.columns:
            with _explained(space):
                space.duckdb().execute(f"copy (from {relation(rows)}) to {text_sql(path)} (format parquet)")
        return _Stored(replace(rows, storage=Counted()), path, set(space.renamed), dict(space.unused))

    @contextmanager
    def _cursor(self, space: Workspace) -> Iterator["DuckDBPyConnection"]:
        """What is created on it is its own, and goes with it."""
        with self._lock:
            if self._duckdb is None:
                connection = self._scratch.new_duckdb(
                    memory_limit=MEMORY_LIMIT, autoload_known_extensions=False, allow_persistent_secrets=False
                )
                # An allowed folder can also be written to and listed, so the tester's folders are never among them.
                self._duckdb = connection.execute(
                    f"set allowed_directories = [{text_sql(self._tables)}];"
                    " set enable_external_access = false; set lock_configuration = true"
                )
            cursor = self._duckdb.cursor()
        with cursor, space.cancelling(cursor.interrupt), _explained(space):
            yield cursor


def _create_view(
    cursor: "DuckDBPyConnection", name: str, table: _Stored, options: Options, uses: Uses, space: Workspace
) -> set[str]:
    """Make the table a view of that name. Gives the columns of text that it shows as whole numbers."""
    columns = table.rows.columns
    if not columns:
        raise CannotCheck(f"'{name}' is empty and has no column names, so it cannot be queried.")
    source = f"read_parquet({exact_path(table.path)}, hive_partitioning = false)"

    def ask(outputs: str) -> Sequence[object]:
        return cursor.execute(f"select {outputs} from {source}").fetchall()[0]

    if options not in table.types:
        table.types[options] = [typed(at, table.rows, options, ask) for at in range(len(columns))]
    pairs = list(zip(columns, table.types[options], strict=True))
    for column, value in pairs:
        # A database's or a Parquet file's text is text by its own word.
        if stays_text(value) and not (column.kind is Kind.TEXT and column.declared and not table.rows.from_file):
            refuse_as_text(uses, name, column.name, value, ask, space, from_file=table.rows.from_file)
    outputs = (f"{value} as {quote(column.name or '?column?', DuckDB.dialect)}" for column, value in pairs)
    cursor.execute(f"create temp view {quote(name, DuckDB.dialect)} as select {', '.join(outputs)} from {source}")
    return {column.name.casefold() for column, value in pairs if column.kind is Kind.TEXT and value.endswith("bigint")}


def _doubts(rows: Table, sql: str) -> Iterator[tuple[Doubt, str]]:
    """Those of a file that the query leaves open."""
    words = {plain_name(each) for found in re.findall(r"""'[^']*'|"([^"]+)"|(\w+)""", sql) for each in found if each}
    for doubt, why in rows.doubts:
        if doubt is Doubt.EMPTY_END and words & {"null", "isnull", "coalesce", "ifnull"}:
            yield Doubt.EMPTY_RECORD, why
        elif doubt not in (Doubt.NAMES, Doubt.WORDS):
            yield doubt, why
        elif words.isdisjoint(map(plain_name, rows.names)):
            yield Doubt.NAMES, why


def _with_aliases(names: set[str], sql: str) -> set[str]:
    """These columns' names, and those that the SQL gives them: the zip of `code as zip`, or of `max(code) zip`."""
    name = r'(?:"([^"]+)"|(\w+))'
    aliases = re.findall(rf"(?<!\w){name}(?=[\s)]+(?:as\s+)?{name}\s*(?:,|from\b|$))", sql.casefold()) if names else []
    for _ in aliases:
        names = names | {quoted or bare for *old, quoted, bare in aliases if "".join(old) in names}
    return names


def _digest(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError:
        return b""  # Reading it will say why.


@contextmanager
def _explained(space: Workspace) -> Iterator[None]:
    import duckdb

    try:
        yield
    except duckdb.Error as error:
        space.check()
        if isinstance(error, duckdb.PermissionException):
            raise CannotCheck(f"'{LOCAL}' may not open that. {_HOW_TO_READ}") from None
        message = str(error).partition("\n\nLINE ")[0].strip()
        if missing := re.match(r"Catalog Error: Table with name (.*?) does not exist", message):
            raise CannotCheck(f"'{LOCAL}' has no table {missing[1]}. {_HOW_TO_READ}") from None
        if isinstance(error, duckdb.ParserException | duckdb.BinderException | duckdb.CatalogException):
            raise CannotCheck(message) from None
        raise QuotesData(data(message, f"{message.partition(':')[0]} in '{LOCAL}'.")) from None
