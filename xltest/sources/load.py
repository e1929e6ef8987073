"""`Load:` a file's or a sheet's rows, written as the columns of a table take them.

What cannot be read as its column's type goes to the database as typed, since refusing it may be the test.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from itertools import islice, repeat
from operator import add
from zoneinfo import ZoneInfo

from xltest.databases.database import dialect_of
from xltest.databases.find_table import column_named
from xltest.model.options import Options
from xltest.model.problems import CannotCheck
from xltest.model.table import MOMENTS, NUMBERS, Column, Kind, Row, Table, TableSchema, plain_name
from xltest.table.collect import every_row
from xltest.values import patterns
from xltest.workspace import Workspace

_BATCH_ROWS = 2_000
_BATCH_CHARACTERS = 2**20
_DAY_OR_MONTH_FIRST = r"\d\d?[-/.]\d\d?[-/.]\d.*"
_ORDER_SIGNS = ((".*", ""), (".*", patterns.YEAR_LAST), *patterns.ORDER_SIGNS)


class Load:
    def __init__(
        self, rows: Table, table: TableSchema, options: Options, dialect: str, zone: str, space: Workspace
    ) -> None:
        self._rows, self._options, self._dialect, self._zone, self._space = rows, options, dialect, zone, space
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
        targets = dict(zip(self._places, self.columns, strict=True))
        self._signs = self._survey(targets)
        self._writers = [(at, self._writer(at, column), self._plain(at, column)) for at, column in targets.items()]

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

    def _plain(self, at: int, target: Column) -> str:
        """A pattern for texts that the column's writer would leave as they are, or nothing."""
        if self._rows.columns[at].kind is Kind.MIXED or not (target.declared and dialect_of(self._dialect).native):
            return ""
        if target.kind in NUMBERS and not target.declared.startswith(("BIT", "TINYINT(1)")):
            return r"-?[0-9]+" + r"(?:\.[0-9]+)?" * (self._decimal_mark(at) == ".")
        if target.kind in (Kind.DATE, Kind.TIMESTAMP) and not self._date_order(at):
            return r"\d{4}-\d\d-\d\d" + r"(?: \d\d:\d\d:\d\d)?" * (target.kind is Kind.TIMESTAMP)
        return ""

    def _writer(self, at: int, target: Column) -> Callable[[str], object] | None:
        source, options = self._rows.columns[at], self._options
        if source.kind is target.kind is Kind.TEXT and target.declared and not (options.trim or options.empty_is_null):
            return None
        read = self._reader(at, target)
        typed = None if dialect_of(self._dialect).native else _AS_OBJECT.get(target.kind)

        def write(tagged: str) -> object:
            kind, text = source.untag(tagged)
            if kind is Kind.TEXT:
                text = text.strip(patterns.PADDING) if options.trim else text
                if not text and options.empty_is_null:
                    return None
                text = read(text)
            value = self._for_column(kind, text, target)
            if typed and isinstance(value, str):
                with suppress(ValueError, ArithmeticError):
                    return typed(value)
            return value

        return write

    def _for_column(self, kind: Kind, text: str, target: Column) -> object:
        if (
            target.kind is Kind.BOOLEAN
            or target.declared == "TINYINT(1)"
            or (kind is Kind.BOOLEAN and target.kind in NUMBERS)
        ):
            truth = patterns.TRUTH.get(text.lower())
            return text if truth is None else int(truth) if target.declared.startswith("BIT") else truth
        if target.kind is Kind.INTEGER and target.declared.startswith("BIT") and text.isdecimal():
            return int(text)  # MySQL would store the bits of its digits.
        if Kind.BINARY in (kind, target.kind) and patterns.compiled(patterns.HEX).fullmatch(text.lower()):
            return bytes.fromhex(text[2:])
        if target.kind in MOMENTS:
            return self._in_zone(text, target)
        if self._dialect == "sqlite" and not target.declared and kind in (Kind.INTEGER, Kind.FLOAT, Kind.DECIMAL):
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

    def _reader(self, at: int, target: Column) -> Callable[[str], str]:
        """For the values that are text."""
        if target.kind in NUMBERS:
            mark = self._decimal_mark(at)
            return lambda text: _number(text, mark)
        if target.kind in MOMENTS:
            order = self._date_order(at)
            return lambda text: _moment(text, order)
        return str

    def _survey(self, targets: dict[int, Column]) -> dict[int, list[int]]:
        """For each column of numbers or dates, how many of its texts show each sign of how they are written."""
        ways = {
            **dict.fromkeys(() if self._options.decimal else NUMBERS, (".*[.,].*", patterns.DECIMAL_SIGNS)),
            **dict.fromkeys(() if self._options.date_format else MOMENTS, (_DAY_OR_MONTH_FIRST, _ORDER_SIGNS)),
        }
        asked = {at: ways[target.kind] for at, target in targets.items() if target.kind in ways}
        counts = {at: [0] * len(signs) for at, (_, signs) in asked.items()}
        asked = {at: way for at, way in asked.items() if self._rows.columns[at].kind in (Kind.TEXT, Kind.MIXED)}
        for columns in self._columns() if asked else ():
            for at, (pattern, signs) in asked.items():
                source, texts = self._rows.columns[at], set(filter(None, columns[at]))
                if source.kind is Kind.MIXED:
                    texts = {text for kind, text in map(source.untag, texts) if kind is Kind.TEXT}
                bare = map(str.strip, texts, repeat(patterns.PADDING))
                more = patterns.tally(list(filter(patterns.compiled(pattern).fullmatch, bare)), signs)
                counts[at] = list(map(add, counts[at], more))
        return counts

    def _decimal_mark(self, at: int) -> str:
        name = self._rows.columns[at].name
        return self._options.decimal or patterns.decimal_mark(self._signs[at], self._rows.delimiter, name)

    def _date_order(self, at: int) -> str:
        if self._options.date_format:
            return patterns.date_order(self._options.date_format)
        name, (dates, without_a_year_last, *counts) = self._rows.columns[at].name, self._signs[at]
        if without_a_year_last:
            raise patterns.no_order(name)  # The database would make its own guess.
        return patterns.order_shown(counts, name) if dates else ""


def _all_fit(pattern: str, texts: Row) -> bool:
    if not pattern or "" in texts:
        return False
    return bool(patterns.compiled(f"(?:{pattern}\n)*+").fullmatch("\n".join([*filter(None, texts), ""])))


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


def _number(text: str, mark: str) -> str:
    if text.replace(".", "", mark == ".").isdecimal():
        return text
    number = text.strip(patterns.PADDING)
    if not patterns.compiled(patterns.NUMBER[mark]).fullmatch(number):
        return text
    return patterns.compiled(f"[{',.'.replace(mark, '')}{patterns.GROUPING}]").sub("", number).replace(",", ".")


def _moment(text: str, order: str) -> str:
    if not order and patterns.compiled(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?").fullmatch(text):
        return text
    moment = text.strip(patterns.PADDING).lower()
    if order or not patterns.compiled(patterns.MOMENT).fullmatch(moment):
        for pattern, replacement in patterns.date_rewrites(order):
            moment = patterns.compiled(pattern).sub(replacement, moment, count=1)
    if not (found := patterns.compiled(patterns.MOMENT).fullmatch(moment.rstrip(" "))):
        return text
    year, month, day, hour, minute, second, fraction, half, sign, zone_hours, zone_minutes, _ = found.groups("")
    day = f"{year}-{str(patterns.MONTHS.get(month, month)).zfill(2)}-{day.zfill(2)}"
    if not hour:
        return day
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    offset = sign and f"{'-' if sign == '-' else '+'}{zone_hours or '00'}:{zone_minutes or '00'}"
    return f"{day} {hours:02}:{minute}:{second or '00'}{fraction and '.'}{fraction}{offset}"
