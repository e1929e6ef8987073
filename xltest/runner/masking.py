"""The one place where masks are applied and secrets scrubbed: as a row's `Result` is built."""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime

from msgspec.structs import replace

from xltest import sql
from xltest.model.cases import Case, Trace
from xltest.model.problems import CannotCheck, QuotesData
from xltest.model.quoted_data import with_data, without_data
from xltest.model.results import DISTANCE, EvidenceTable, Judgement, Result, Run
from xltest.model.table import Row, Table, plain_name
from xltest.runner.context import Context
from xltest.settings.secrets import HIDDEN, Secrets
from xltest.sources.reader import Reader
from xltest.sources.source import Source
from xltest.workspace import Workspace

# The origin of an evidence column that may quote any column of the row's data.
ANY_COLUMN = "*"
STATEMENTS_SHOWN = 20
_NESTED = re.compile(r"\w?\s*[\[{<]")


class Masking:
    """Notes what a row touches as it runs, and so knows how much of its outcome may be shown.

    The two sides of a comparison report from different threads, so a flag is only ever set, never written back.
    """

    def __init__(self, case: Case, context: Context, reader: Reader, renamed: Collection[tuple[str, str]] = ()) -> None:
        """`renamed` comes to hold each column's name in its file, with the one that Options gave it."""
        self.output = ""
        self._case = case
        self._context = context
        self._reader = reader
        self._masks = context.settings.masks
        self._renamed_in_files = renamed
        self._statements: dict[str, None] = {}
        self._renamed: set[str] = set()  # Columns that a Map pairs with a masked one.
        # With a masked column in the SQL, any output column may hold its values under another name.
        self._counts_only = False
        self._hides_data = False  # A masked column is among the data, so words that quote values are not shown.
        if self._masks:
            self._counts_only = not context.masked.isdisjoint(case.depends_on) or any(
                map(self._masks.named_in, _sql_of(case))
            )
            self.note_pairs(case.pairing.map)

    @property
    def sensitive(self) -> bool:
        return self.hides_names() or self._hides_data

    def note_statement(self, query: Source, space: Workspace) -> None:
        if query.sql and len(self._statements) < STATEMENTS_SHOWN:
            self._statements[query.sql] = None
        self.note_query(query, space)

    def note_query(self, query: Source, space: Workspace) -> None:
        is_open = self._masks and query.sql and not self._counts_only
        if is_open and (self._masks.named_in(query.sql) or self._may_rename_masked(query, space)):
            self._counts_only = True

    def note_table(self, rows: Table) -> None:
        if self._masks:
            self.note_columns(column.name for column in rows.columns)
            if any(self._nests_masked(value) for row in rows.head for value in row):
                self._hides_data = True

    def note_error(self, error: Exception | None) -> None:
        if self._masks and _quotes_data(error):
            self._hides_data = True

    def note_columns(self, columns: Iterable[str]) -> None:
        if any(map(self._masks.cover, columns)):
            self._hides_data = True

    def note_pairs(self, pairs: Iterable[tuple[str, str]]) -> None:
        for pair in pairs:
            if any(map(self._hides, pair)):
                self._renamed.update(map(plain_name, pair))

    def hides_names(self) -> bool:
        """Whether masked values may be in this row's result under other names."""
        return self._counts_only or bool(self._stand_ins())

    def shown(self, message: str, error: Exception | None = None) -> str:
        self.note_error(error)
        return self._scrub(without_data(message) if self.sensitive else with_data(message))

    def tables(self, tables: Iterable[EvidenceTable], space: Workspace) -> tuple[EvidenceTable, ...]:
        return () if self.hides_names() else tuple(self._table(table, space) for table in tables)

    def result(self, judgement: Judgement, executed_at: datetime, seconds: float, space: Workspace) -> Result:
        # Once its variables are filled in, a statement may hold the very values that are masked.
        statements = _sql_of(self._case) if self._counts_only else self._statements
        return Result(
            self._case,
            judgement.verdict,
            "\n".join([self.shown(judgement.actual), *map(self._scrub, space.remarks)]),
            executed_at,
            seconds,
            judgement.comparison,
            tuple(map(self._scrub, statements)),
            judgement.tables and self.tables(judgement.tables, space),
            "" if self._counts_only else self.output and self._scrub(self.output),
            _stretched(judgement.digest, self._case) if self.sensitive else judgement.digest,
            sizes=self._sizes(judgement.sizes) if judgement.sizes else {},
        )

    def _sizes(self, sizes: Mapping[str, float]) -> dict[str, float]:
        """How far off a masked value is would give it away, so only a change in that can be told."""
        hidden = {name: size for name, size in sizes.items() if self.sensitive and name.endswith(DISTANCE)}
        shown = {self._scrub(name): size for name, size in sizes.items() if name not in hidden}
        return shown | ({f"masked {_stretched(repr(hidden), self._case)}": 1} if hidden else {})

    def _stand_ins(self) -> list[str]:
        """What Options call a file's masked columns. Below a skipped header, that is the first record's value."""
        if not (pairs := list(self._renamed_in_files)):
            return []
        return [new for own, new in pairs if self._masks.cover(own) and not self._masks.cover(new)]

    def _scrub(self, text: str) -> str:
        text = self._context.settings.secrets.scrub(text)
        return Secrets(names).scrub(text) if (names := self._stand_ins()) else text

    def _may_rename_masked(self, query: Source, space: Workspace) -> bool:
        from xltest.sql.uses import hides_names

        dialect = self._context.settings.dialect(query.connection)
        if not hides_names(query.sql, dialect):
            return False
        try:
            session = self._reader.session(query.connection)
            tables = [session.schema(name, space) for name in sql.table_names(query.sql, dialect)]
        except CannotCheck:
            return True
        return not tables or any(self._masks.cover(column.name) for table in tables for column in table.columns)

    def _nests_masked(self, value: str | None) -> bool:
        """Whether it is JSON or XML with a masked field inside. A value of a mixed column starts with a letter."""
        return bool(value and _NESTED.match(value) and self._masks.named_in(value))

    def _hides(self, column: str) -> bool:
        if column == ANY_COLUMN:
            return self._hides_data
        return self._masks.cover(column) or plain_name(column) in self._renamed

    def _table(self, table: EvidenceTable, space: Workspace) -> EvidenceTable:
        hidden = {index for index, origins in enumerate(table.origins) if any(map(self._hides, origins))}
        untouched = not self._masks and not self._context.settings.secrets

        def shown(row: Row) -> Row:
            if untouched:
                return row
            return tuple(
                HIDDEN if at in hidden or self._nests_masked(value) else value and self._scrub(value)
                for at, value in enumerate(row)
            )

        def all_shown() -> Iterable[Row]:
            for row in table.every_row() if table.every_row else table.rows:
                space.check()
                yield shown(row)

        title, header = self._scrub(table.title), tuple(map(self._scrub, table.header))
        if self._context.evidence:
            self._context.evidence(self._case.id, title, header, all_shown())
        rows = tuple(map(shown, table.rows))
        # An engine names a column after its expression, with the variables filled in.
        origins = tuple(tuple(map(self._scrub, names)) for names in table.origins)
        numeric = table.numeric - hidden
        return replace(table, title=title, header=header, rows=rows, origins=origins, numeric=numeric, every_row=None)


def with_cells_scrubbed(run: Run, secrets: Secrets) -> Run:
    """For reports that travel without the workbook: a manual step may say which password to log in with."""

    def scrubbed(case: Case) -> Case:
        entries = {field: replace(entry, text=secrets.scrub(entry.text)) for field, entry in case.row.entries.items()}
        return replace(case, row=replace(case.row, entries=entries))

    if not secrets:
        return run
    return replace(run, results=tuple(replace(result, case=scrubbed(result.case)) for result in run.results))


def _stretched(digest: str, case: Case) -> str:
    """The copy stores a result's digest, and a quick one of a short masked value could be undone by trying each."""
    salt = case.row.fingerprint().encode()
    return digest and hashlib.scrypt(digest.encode(), salt=salt, n=2**14, r=8, p=1, dklen=32).hex()


def _quotes_data(error: BaseException | None) -> bool:
    return error is not None and (isinstance(error, QuotesData) or _quotes_data(error.__cause__))


def _sql_of(case: Case) -> list[str]:
    """A row's SQL as typed."""
    queries = [side.sql for side in (*case.setup, *case.sides, *case.teardown) if side.sql]
    return [case.subject.condition, *queries] if isinstance(case.subject, Trace) else queries
