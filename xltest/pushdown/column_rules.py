"""Filters for the rows of a table that may break a column rule."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal

from msgspec.structs import replace

from xltest.compare.evaluate import canonical_operand, operands
from xltest.model.cases import Case, Unit
from xltest.model.predicates import Between, Compare, IsNull, Literal, OneOf, Predicate, Sign
from xltest.model.table import MOMENTS, NUMBERS, Filtered, Kind, Table
from xltest.pushdown import Filter
from xltest.pushdown.server import CannotPushDown, Sample, Server, TaggedRows, is_exact, require, statement, unless
from xltest.sources.source import Source
from xltest.table.column import Values
from xltest.table.settle_format import Formats
from xltest.values.canonical import family_of
from xltest.values.column_format import Family, Unsettled
from xltest.values.dates import EPOCH_SHIFT

# A float counts as its shortest decimal, to 15 digits. Even a 4-byte one is nearer to that than this share.
_FLOAT_MARGIN = Decimal("1e-6")


class Scan:
    """The pieces of a select that gives rows of the table, as `r`, under one tag."""

    def __init__(self, server: Server, sample: Sample, case: Case, tag: int) -> None:
        self.server, self.sample, self.case = server, sample, case
        self.cells = [f"r.{cell}" for cell in sample.cells]
        self.tokens = [server.token(*each) for each in zip(self.cells, sample.rows.columns, strict=True)]
        self.table = f"{sample.name} r"
        self.select = f"select {tag} tag, " + ", ".join(f"{cell} v{at}" for at, cell in enumerate(self.cells))
        self.every_row = f"{self.select} from {self.table}"

    def select_from(self, subquery: str) -> str:
        return f"select tag, {', '.join(f'v{at}' for at in range(len(self.cells)))} from ({subquery}) w"


class RuleFilter(Filter, frozen=True):
    def selects(self, scan: Scan) -> list[str]:
        raise NotImplementedError


class Failing(RuleFilter, frozen=True):
    """The rows in which a column may not meet its predicate."""

    tests: Sequence[tuple[Values, Predicate]]

    def selects(self, scan: Scan) -> list[str]:
        conditions = (_condition(predicate, values, scan) for values, predicate in self.tests)
        return [f"{scan.every_row} where {unless(' and '.join(conditions))}"]


class Repeated(RuleFilter, frozen=True):
    columns: Sequence[Values]

    def selects(self, scan: Scan) -> list[str]:
        require(all(is_exact(each.column, scan.case.options) for each in self.columns))
        if (key := scan.server.primary_key(scan.sample)) and set(key) <= {each.index for each in self.columns}:
            return []
        require(scan.server.sql.sorts)
        tokens = ", ".join(scan.tokens[each.index] for each in self.columns)
        # Grouping the key alone is quick, and only a table that has repeats is sorted whole.
        repeats = f"where exists (select 1 from {scan.table} group by {tokens} having count(*) > 1)"
        counted = f"{scan.select}, count(*) over (partition by {tokens}) n from {scan.table} {repeats}"
        return [f"{scan.select_from(counted)} where n > 1"]


class Orphans(RuleFilter, frozen=True):
    """The rows whose value is neither NULL nor in the other table."""

    values: Values
    table: Source
    other: str

    def selects(self, scan: Scan) -> list[str]:
        server, own, token = scan.server, self.values.column, scan.tokens[self.values.index]
        require(self.table.connection == server.session.name)
        require(own.kind is not Kind.FLOAT and is_exact(own, scan.case.options))
        # The server holds back NULLs uncounted, so the first rows must show more values than may offend.
        spare, filled = scan.case.tolerance.rows, sum(text is not None for _, text in self.values.head)
        require(filled > spare.amount and spare.unit is Unit.AMOUNT if spare else filled > 0)
        table = server.find(self.table)
        other = table.column(self.other)
        server.require_comparable(own, other)
        cell = f"o.{server.quote(other.name)}"
        known = server.token(cell, other)
        if server.sql.sorts:
            # A full join is never a nested loop, however wrong the server's statistics are.
            orphan = unless(f"o.k is not null or {server.sql.same.format(token, 'null')}")
            listed = f"select distinct {known} k from {table.sql} o where {known} is not null"
            return [f"{scan.every_row} full join ({listed}) o on {token} = o.k where {orphan}"]
        # Only a number can be looked up in an index whatever its collation.
        require(own.kind in NUMBERS and known == cell)
        require(server.session.enforced_key(table, server.space) == (other.name,))
        orphan = f"{token} is not null and {known} is null"
        return [f"{scan.every_row} left join {table.sql} o on {known} = {token} where {orphan}"]


class Newest(RuleFilter, frozen=True):
    """One row with the latest date, and those that have no real date."""

    values: Values

    def selects(self, scan: Scan) -> list[str]:
        kind, cell = self.values.column.kind, scan.cells[self.values.index]
        # Where the clocks skip an hour, a later time can be an earlier instant.
        require(kind in MOMENTS and (kind is not Kind.TIMESTAMP or self.values.rows.timezone == "UTC"))
        dated = scan.server.sql.real_date.format(cell)
        latest = f"{scan.every_row} where {dated} order by {cell} desc limit 1"
        return [f"{scan.every_row} where {unless(dated)}", scan.select_from(latest)]


class Misnumbered(RuleFilter, frozen=True):
    """All the rows, unless they have each whole number from `low` to `high` once and nothing else."""

    values: Values
    low: int
    high: int

    def selects(self, scan: Scan) -> list[str]:
        require(self.values.column.kind is Kind.INTEGER)
        value, size = scan.tokens[self.values.index], self.high - self.low + 1
        whole = f"count(*) = {size} and count(distinct {value}) = {size}"
        whole += f" and min({value}) = {self.low} and max({value}) = {self.high}"
        return [f"{scan.every_row} where (select case when {whole} then 0 else 1 end from {scan.table}) = 1"]


def filter_table(filters: Sequence[RuleFilter], sample: Sample, server: Server, case: Case) -> list[Table]:
    """For each filter the table, counted, with the `rest` that it lets through."""
    require(all(column.kind is not Kind.MIXED for column in sample.rows.columns))
    # One scan serves all the rules that look at one row at a time.
    together = Failing([test for each in filters if isinstance(each, Failing) for test in each.tests])
    filters = [together if isinstance(each, Failing) else each for each in filters]
    tags = [filters.index(each) + 1 for each in filters]
    by_tag, width = dict(zip(tags, filters, strict=True)), len(sample.cells)
    selects = [sql for tag, each in by_tag.items() for sql in each.selects(Scan(server, sample, case, tag))]
    found = TaggedRows(server, statement(selects, width, sample))
    rests = {tag: found.rows((tag,), range(width), sample.rows) for tag in by_tag}
    return [replace(sample.rows, count=found.total, storage=Filtered(rests[tag])) for tag in tags]


def _condition(predicate: Predicate, values: Values, scan: Scan) -> str:
    """SQL that is true only of values that certainly meet the predicate."""
    server, options, column, kind = scan.server, scan.case.options, values.column, values.column.kind
    token = scan.tokens[values.index]
    value = scan.cells[values.index] if kind in MOMENTS else token
    match predicate:
        case IsNull(negated=False):
            # PostgreSQL's `is null` is also true of a composite value, and MariaDB's of a zero date.
            return server.sql.same.format(token, "null")
        case IsNull() if kind is Kind.TEXT and options.empty_is_null:
            require(not options.trim)
            return f"{value} <> {server.text('')}"
        case IsNull():
            return f"{value} is not null"
        case Between():
            signs = [Sign.AT_LEAST, Sign.AT_MOST]
        case Compare():
            signs = [predicate.sign]
        case OneOf():
            signs = [Sign.UNEQUAL if predicate.negated else Sign.EQUAL] * len(operands(predicate))
        case _:
            raise CannotPushDown
    ordered = signs[0] not in (Sign.EQUAL, Sign.UNEQUAL)
    require(kind not in ((Kind.TEXT, Kind.BOOLEAN) if ordered else (Kind.FLOAT,)))
    literals = [_literal(each, sign, values, scan) for sign, each in zip(signs, operands(predicate), strict=True)]
    if signs[0] is Sign.EQUAL:
        conditions = [f"{value} in ({', '.join(literals)})"]
    else:
        require(is_exact(column, options))
        conditions = [f"{value} {sign} {literal}" for sign, literal in zip(signs, literals, strict=True)]
    if kind in MOMENTS:
        conditions.append(server.sql.real_date.format(value))
    elif server.sql.not_nan and (kind is Kind.FLOAT or column.declared.startswith("NUMERIC")):
        conditions.append(server.sql.not_nan.format(value))
    return " and ".join(conditions)


def _literal(operand: Literal, sign: Sign, values: Values, scan: Scan) -> str:
    """An operand as it is read against this column, which must be as the column's own kind."""
    server, kind = scan.server, values.column.kind
    try:
        fmt, canonical = canonical_operand(operand, values, kind, Formats(scan.case.options))
    except Unsettled:
        raise CannotPushDown from None
    if kind is Kind.TEXT:
        require(not fmt.reads and operand.text.strip())
        return server.text(operand.text)
    if kind is Kind.BOOLEAN:
        require(canonical in ("0", "1"))
        return "true" if canonical == "1" else "false"
    family = family_of(canonical)
    require({family} == values.families)
    if family is Family.NUMBER:
        number = Decimal(canonical)
        require(number.is_finite())
        if kind is Kind.FLOAT:
            margin = abs(number) * _FLOAT_MARGIN
            number += margin if sign in (Sign.MORE, Sign.AT_LEAST) else -margin
        return server.number(number, values.column)
    require(family is Family.MOMENT and (kind is Kind.INSTANT or fmt.zone == fmt.clock) and canonical.endswith("000"))
    since, epoch = timedelta(microseconds=int(canonical[1:-3]) - EPOCH_SHIFT), datetime(1970, 1, 1)
    require(datetime.min - epoch <= since <= datetime.max - epoch)
    # It is in UTC against a zoned column, and else on the column's clock.
    return (server.sql.instant if kind is Kind.INSTANT else "timestamp '{}'").format(epoch + since)
