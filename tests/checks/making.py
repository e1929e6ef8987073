"""Hand-made observations, so that the judge can be tested without a database or a workbook."""

from datetime import UTC, datetime

from xltest.checks.judging import judge
from xltest.checks.match import SidesMatch
from xltest.model.cases import Case, Comparison, Pairing, Statements
from xltest.model.observations import Fetched, Reading, TwoSides
from xltest.model.predicates import Compare, Literal, Sign
from xltest.model.sheets import CaseRow
from xltest.model.table import Column, Kind, OnDisk, Table
from xltest.model.tolerance import Allowance, Tolerance, Unit
from xltest.sources.query import Query
from xltest.table.column import relation
from xltest.values import numbers

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)
QUERY = Query("select 1", "db")


def rows(header, *data, **more):
    """rows("id:i name", ("1", "a")): a column is its name and its kind's letter, and is text without one."""
    columns = tuple(
        Column(name, Kind(kind or "t")) for name, _, kind in (each.partition(":") for each in header.split())
    )
    head = tuple(row if isinstance(row, tuple) else (row,) for row in data)
    return Table(columns, len(head), head, **more)


def long(short, head=0):
    """The same rows as a long result has them: in DuckDB, with only the first few at hand."""
    whole = OnDisk(relation(short))
    return Table(short.columns, short.count, short.head[:head], whole, short.timezone, short.from_file, short.delimiter)


def typed(text):
    """An operand, as it would be read from a cell."""
    if text.startswith('"'):
        return Literal(text[1:-1], text[1:-1], quoted=True)
    if text in ("TRUE", "FALSE"):
        return Literal(text, text == "TRUE")
    found = (read(text) for read in (numbers.read_number, numbers.read_moment, numbers.read_duration))
    return Literal(text, next((each for each in found if each is not None), text))


def be(text):
    """be("> 5"), or be("5") for equality."""
    sign, _, rest = text.partition(" ")
    return Compare(Sign(sign), typed(rest)) if sign in list(Sign) else Compare(Sign.EQUAL, typed(text))


def allowance(text):
    amount = text.removesuffix(" above").removesuffix(" below")
    unit = Unit.PERCENT if amount.endswith("%") else Unit.SECONDS if amount.endswith(" s") else Unit.AMOUNT
    number = numbers.read_number(amount.rstrip("% s"))
    return Allowance(text, number, unit, not text.endswith("below"), not text.endswith("above"))


def tolerance(*plain, rows=None, **columns):
    named = tuple((name, allowance(text)) for name, text in columns.items())
    return Tolerance(tuple(map(allowance, plain)), named, rows and allowance(rows))


def case(*expected, **more):
    more.setdefault("subject", Statements((QUERY,)))
    return Case(CaseRow("Cases", 2, "T1", "T1", {}), expected=expected, **more)


def judged(space, result, *expected, seen=None, **more):
    return judge(case(*expected, **more), Fetched(result, 0.5, NOW, **seen or {}), space)


def compared(space, source, target, key="", agreement=SidesMatch, sides=(QUERY, QUERY), **more):
    more.setdefault("pairing", Pairing(tuple(key.split())))
    readings = [side if isinstance(side, Reading) else Reading(side) for side in (source, target)]
    return judge(case(agreement(), subject=Comparison(*sides), **more), TwoSides(*readings, 0.5), space)


def counts(judgement):
    return judgement.comparison.missing, judgement.comparison.extra, judgement.comparison.different
