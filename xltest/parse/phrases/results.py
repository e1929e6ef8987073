"""Phrases about one result: its value, how many rows it has, and which."""

import re
from decimal import Decimal

from xltest.grammar.conditions import NONE, SOME
from xltest.grammar.operands import is_about, is_duration
from xltest.model import expected as x
from xltest.model.predicates import Compare, Contains, Literal, Predicate, Sign
from xltest.parse.meanings import Count
from xltest.parse.phrases.table import Built, row, topic
from xltest.sources.file import FileName
from xltest.sources.sheet import SheetName

_ONE = Compare(Sign.EQUAL, Literal("1", Decimal(1)))

_FILE = r"\S.*\.\w{1,8}"


def _value(predicate: Predicate) -> Built:
    return x.Takes(predicate) if is_about(predicate, is_duration) else x.Value(predicate)


VALUES = topic(
    "One value",
    row(
        "{predicate}", _value, "The one value meets the condition",
        '> 0 · at least 3 · between 1 and 5 · NULL · not null · Should be 107 · one of (A, B) · contains x'
        " · starts with ABC"
        " · matches ^[A-Z]{3}$ · = ${loaded} + ${rejected}",
        "about 107 · at least 3 per day · between 5 and 1 · not correct · does not contain spaces · matches the design",
    ),
    row(
        "({gives} [(a|the) value [of]]|it|[the] ([query] output|(query|expected) result|value returned"
        "|(returned|single|expected) value) [:]) {comparison}|{comparison:amount}",
        lambda comparison: x.Value(comparison) if not isinstance(comparison, Contains) else None,
        "The same, said of the query", "Query should return 0 · Returns NULL · Output is 12.50",
        "Query should not return 0 · Returns 0 or an error",
    ),
)  # fmt: skip

ROWS = topic(
    "How many rows",
    row(
        "[{returns}] ([a] single|[a total of|total|all [the]] {amount}) [matching|data] {rows} [{found} [successfully]]"
        " [{here}] [[in] total|only]",
        lambda amount=_ONE: x.RowCount(amount), "That many rows, or that COUNT",
        "3 rows selected · at least 1 row · 0 records · Query should return exactly 3 records · between 1 and 5 rows",
        "3 rows per customer · about 3 rows · 3 rows are missing · 3 rows and all of them discounted",
    ),
    row(
        "[{returns}|{should} be] no [matching] ({rows}|data|output|values returned) [{found}] [{here}]"
        "|[{returns}] nothing [{found}]"
        "|[{result}] {not} (return|have|contain|fetch|show|give) ([any] ({rows}|data)|anything)"
        "|there {isnt} any {rows} [{here}]|{rows} ({not} exist|{isnt} (found|returned|present)) [{here}]",
        lambda: x.RowCount(NONE), "No rows, or a COUNT of 0",
        "No rows selected · No records should be returned · Query should not return any rows · No data found",
        "No rows are missing from the report · No rows except test data · No rows should be altered",
    ),
    row(
        "[{result}] [{is}] empty|[{returns}] [an] empty (set|results? [set]|resultset|table|file|output) [{found}]",
        lambda: x.RowCount(NONE), "The same", "Empty · Set is empty · Empty result set",
        "Empty string · Almost empty",
    ),
    row(
        "[{result}] ({isnt}|[{is}] non [-]) empty [results? [set]]|{returns} [some] ({rows}|data)"
        "|some {rows}|[some|a] ({rows}|data) ([{is}] (returned|found|present)|[{should}] exists?) [{here}]",
        lambda: x.RowCount(SOME), "At least one row, or a COUNT above 0",
        "not empty · Table should not be empty · Returns rows · Records exist",
        "not empty on weekdays · Returns rows in order",
    ),
    row(
        "[the] [expected|total] ((row|record|rows|records) count|rowcount|(number|no.|no|count) of {rows}|rows|records)"
        " [returned|selected] [{here}] [:] {amount}",
        lambda amount: x.RowCount(amount), "That many rows, or that COUNT",
        "Row count = 3 · Number of records should be at least 1 · Rows: 3",
        "Row count = 3 per file · Row count is correct",
    ),
    row(
        "[{returns}] [the|a] [expected|total] count [of|{star}] [:] {amount}",
        lambda amount, star="": Count(amount), "The same, unless the query counts by group",
        "Count should be 0 · count > 0", "Count should be 0 or null · Count is high",
    ),
)  # fmt: skip


_SAME_AS = "[[{result}|{data}] {agrees_with} [the]]"
EXACT = topic(
    "Exact rows",
    row(
        f"{_SAME_AS} sheet : {{name}}", lambda name: x.ExactRows(SheetName(name)),
        "The rows are those of that sheet, in any order", "Sheet: Golden", "Not Sheet: Golden",
    ),
    row(
        f"{_SAME_AS} file : {{name}}", lambda name: x.ExactRows(FileName(name)) if re.fullmatch(_FILE, name) else None,
        "The rows are those of that file, in any order", "File: golden/orders.csv", "File: is created",
    ),
)  # fmt: skip
