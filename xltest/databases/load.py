"""`Load:` a file's or a sheet's rows, written as the columns of a table take them.

What cannot be read as its column's type goes to the database as typed, since refusing it may be the test.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from itertools import islice
from zoneinfo import ZoneInfo

from xltest.databases.database import Database
from xltest.databases.find_table import column_named
from xltest.model.options import Options
from xltest.model.problems import CannotCheck
from xltest.model.table import MOMENTS, NUMBERS, Column, Kind, Row, Table, TableSchema, plain_name
from xltest.table.collect import every_row
from xltest.table.column import Values
from xltest.table.settle_format import tally_column
from xltest.values.canonical import HEX, TRUTH
from xltest.values.dates import ORDER_CLUES, SHORT_YEAR_CLUE, as_iso, date_order, no_order, order_shown
from xltest.values.numbers import DECIMAL_CLUES, decimal_mark, ungrouped
from xltest.values.text import PADDING, compiled
from xltest.workspace import Workspace

_BATCH_ROWS = 2_000
_BATCH_CHARACTERS = 2**20


class Load:
    def __init__(
        self, rows: Table, table: TableSchema, options: Options, database: Database, zone: str, space: Workspace
    ) -> None:
        self._rows, self._options, self._database, self._zone, self._space = rows, options, database, zone, space
        known = {plain_name(column.name) for column in table.columns}
        # A column such as `# Case` labels the rows for the tester.
        self._places = [
            at
            for at, each in enumerate(rows.columns)
            if not each.name.startswith("#") or plain_name(each.name) in known
        ]
        self.columns = [column_named(rows.columns[at].name, table.columns, table.name) for at in self._places]
        if not self.columns:
            raise CannotCheck(f"There is no column to load into '{table.name}'.")
        if twice := [column.name for at, column in enumerate(self.columns) if column in self.columns[:at]]:
            raise CannotCheck(f"Two columns would be loaded into '{twice[0]}'. Remove or rename one of them.")
        self._writers = [self._writer(at, column) for at, column in zip(self._places, self.columns, strict=True)]

    def batches(self) -> Iterator[Sequence[Sequence[object]]]:
        for texts in self._columns():
            values = (
                texts[at]
                if not write or _all_fit(plain, texts[at])
                else [None if text is None else write(text) for text in texts[at]]
                for at, write, plain in self._writers
            )
            yield list(zip(*values, strict=True))

    def _columns(self) -> Iterator[list[Row]]:
        """Batches of the rows, each as its columns."""
        rows = every_row(self._rows, self._space)
        longest = max((sum(map(len, filter(None, row))) for row in self._rows.head), default=0)
        size = max(min(_BATCH_ROWS, _BATCH_CHARACTERS // (longest + 1)), 1)
        while batch := list(islice(rows, size)):
            self._space.check()
            yield list(zip(*batch, strict=True))

    def _writer(self, at: int, target: Column) -> tuple[int, Callable[[str], object] | None, str]:
        """The column's position, what to do to each value, and a pattern for texts that this leaves as they are."""
        source, options = self._rows.columns[at], self._options
        if source.kind is target.kind is Kind.TEXT and target.declared and not (options.trim or options.empty_is_null):
            return at, None, ""
        read, plain = self._reader(Values(self._rows, at, self._space), target)
        typed = None if self._database.own_route else _AS_OBJECT.get(target.kind)

        def write(tagged: str) -> object:
            kind, text = source.untag(tagged)
            if kind is Kind.TEXT:
                text = text.strip(PADDING) if options.trim else text
                if not text and options.empty_is_null:
                    return None
                text = read(text)
            value = self._for_column(kind, text, target)
            if typed and isinstance(value, str):
                with suppress(ValueError, ArithmeticError):
                    return typed(value)
            return value

        return at, write, plain if target.declared and not typed and source.kind is not Kind.MIXED else ""

    def _for_column(self, kind: Kind, text: str, target: Column) -> object:
        if (
            target.kind is Kind.BOOLEAN
            or target.declared == "TINYINT(1)"
            or (kind is Kind.BOOLEAN and target.kind in NUMBERS)
        ):
            truth = TRUTH.get(text.lower())
            return text if truth is None else int(truth) if target.declared.startswith("BIT") else truth
        if target.kind is Kind.INTEGER and target.declared.startswith("BIT") and text.isdecimal():
            return int(text)  # MySQL would store the bits of its digits.
        if Kind.BINARY in (kind, target.kind) and compiled(HEX).fullmatch(text.lower()):
            return bytes.fromhex(text[2:])
        if target.kind in MOMENTS:
            return self._in_zone(text, target)
        if not (self._database.types.enforced or target.declared) and kind in (Kind.INTEGER, Kind.FLOAT, Kind.DECIMAL):
            return int(text) if kind is Kind.INTEGER and len(text) < 19 else float(text)
        return text

    def _in_zone(self, text: str, target: Column) -> str:
        """A database drops or assumes a zone in its own way. An unzoned time is in the connection's `timezone`."""
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            return text
        if target.kind is Kind.INSTANT:
            return text if moment.tzinfo else str(moment.replace(tzinfo=ZoneInfo(self._zone)))
        if moment.tzinfo and target.kind is Kind.TIMESTAMP:
            return str(moment.astimezone(ZoneInfo(self._zone)).replace(tzinfo=None))
        return text.removesuffix(" 00:00:00") if target.kind is Kind.DATE else text

    def _reader(self, values: Values, target: Column) -> tuple[Callable[[str], str], str]:
        """For the values that are text. With it, a pattern for texts that need no reading, or nothing."""
        if target.kind in NUMBERS:
            mark = self._options.decimal or decimal_mark(
                tally_column(values, DECIMAL_CLUES), self._rows.delimiter, values.name
            )
            plain = r"-?[0-9]+" + r"(?:\.[0-9]+)?" * (mark == ".")
            is_flag = target.declared.startswith(("BIT", "TINYINT(1)"))
            return lambda text: ungrouped(text.strip(PADDING), mark) or text, "" if is_flag else plain
        if target.kind in MOMENTS:
            order = self._date_order(values)
            plain = r"\d{4}-\d\d-\d\d" + r"(?: \d\d:\d\d:\d\d)?" * (target.kind is Kind.TIMESTAMP)
            return lambda text: as_iso(text, order), "" if order or target.kind is Kind.INSTANT else plain
        return str, ""

    def _date_order(self, values: Values) -> str:
        if self._options.date_format:
            return date_order(self._options.date_format)
        short_years, *counts = tally_column(values, (SHORT_YEAR_CLUE, *ORDER_CLUES))
        if short_years:
            raise no_order(values.name)  # The database would make its own guess.
        return order_shown(counts, values.name)


def _all_fit(pattern: str, texts: Row) -> bool:
    if not pattern or "" in texts:
        return False
    return bool(compiled(f"(?:{pattern}\n)*+").fullmatch("\n".join([*filter(None, texts), ""])))


# For drivers that would leave the reading of text to the language that the server is set to.
_AS_OBJECT: dict[Kind, Callable[[str], object]] = {
    Kind.INTEGER: int,
    Kind.DECIMAL: Decimal,
    Kind.FLOAT: float,
    Kind.BOOLEAN: lambda text: bool(int(text)),
    Kind.DATE: date.fromisoformat,
    Kind.TIMESTAMP: datetime.fromisoformat,
    Kind.INSTANT: datetime.fromisoformat,
    Kind.TIME: time.fromisoformat,
}
