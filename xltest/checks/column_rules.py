"""Rules that every row of a result must meet: their base, and those on references, age and numbering."""

from collections.abc import Sequence
from datetime import UTC, timedelta
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from xltest.checks.check import Check, ForReview, Need, RowInput, combined, for_review, phrase, proves_nothing, topic
from xltest.compare.column_pair import SOURCE, TARGET, Pair
from xltest.compare.evaluate import literal, null_sql, shown
from xltest.compare.tolerance_limits import excused
from xltest.grammar.conditions import operand_in_words
from xltest.model import LOCAL
from xltest.model.cases import Case
from xltest.model.observations import Fetched, Observation
from xltest.model.predicates import Operand
from xltest.model.problems import CannotCheck
from xltest.model.quoted_data import data
from xltest.model.results import EvidenceTable, Judgement
from xltest.model.table import Kind, Table
from xltest.model.verdicts import Verdict
from xltest.pushdown import Filter
from xltest.pushdown.column_rules import Misnumbered, Newest, Orphans
from xltest.sources.db_table import TableName
from xltest.sources.source import Source
from xltest.table.column import Values, fetch, relation, store
from xltest.table.settle_format import Formats, with_formats
from xltest.values.canonical import amount, by_kind, canonical, canonical_sql
from xltest.values.column_format import ColumnFormat, Family
from xltest.values.literals import fits, let
from xltest.values.numbers import WHOLE_NUMBER, show_count
from xltest.values.times import show_duration
from xltest.workspace import Workspace

ONLY_A_COUNT = ForReview("The query gives only a count, not the column.", "0")


class RuleTest:
    """One rule held against one result: counting the rows that break it, and showing them."""

    def __init__(self, rule: "ColumnRule", seen: Fetched, case: Case, formats: Formats, space: Workspace) -> None:
        self.rule, self.seen, self.case, self.formats, self.space = rule, seen, case, formats, space
        rows = seen.by_rule.get(rule, seen.rows)
        self.rows, self.total = rows.rest, rows.count
        self.everything = [Values(rows, index, space) for index in range(len(rows.columns))]
        self.columns = rule.columns_in(rows, space)
        self.could_offend = self.total

    def offenders(self, rows: str, faults: Sequence[str], how: str) -> Judgement:
        """`faults` has a condition for each of the rule's columns."""
        flags = ", ".join(f"{fault} f{position}" for position, fault in enumerate(faults))
        names = [f"f{position}" for position in range(len(faults))]
        table, count = store(self.space, f"from (select *, {flags} from ({rows})) where {' or '.join(names)}")
        finding = self.verdict(count, how)
        return replace(finding, tables=(self.table(table, names, count),)) if count else finding

    def verdict(self, offenders: int, how: str) -> Judgement:
        line, total = self.rule.line, show_count(self.total)
        if not offenders:
            return Judgement(Verdict.PASS, data(f"{line}: true of ", "A rule held for ") + total)
        names = ", ".join(each.name for each in self.columns) if self.rule.columns else ""
        said = f"{offenders:,} of {total} {how or ('breaks' if offenders == 1 else 'break') + ' the rule'}"
        return self.allowed(offenders, f"{names}: {said}" if names else said)

    def allowed(self, offenders: int, said: str) -> Judgement:
        allowance = self.case.tolerance.rows
        said += f", {allowance.text} allowed" if allowance else ""
        held = excused(offenders, allowance, self.total, self.could_offend, self.space)
        return replace(self.rule.decided(held, said), sizes={": rows": offenders})

    def table(self, rows: str, flags: Sequence[str], total: int, grouped: bool = False) -> EvidenceTable:
        from xltest.compare.offending_rows import ShownRow, heading_of, in_order, table_of

        cells = [each.untagged_sql(f"c{each.index}") for each in self.everything]
        first = [cells[each.index] for each in self.columns] if grouped else []
        sql = f"select {', '.join([*cells, *flags])} from {rows} order by {in_order([*first, *cells])}"
        width = len(cells)

        def show(row: tuple[Any, ...]) -> ShownRow:
            flagged = zip(self.columns, row[width:], strict=True)
            return ShownRow(row[:width], [each.index for each, flag in flagged if flag])

        title = f"Rows that break the rule on {', '.join(each.name for each in self.columns[:5])}"
        return table_of(title, [heading_of(each) for each in self.everything], sql, total, self.space, show)

    @staticmethod
    def value_sql(values: Values, fmt: ColumnFormat) -> str:
        return by_kind(
            f"c{values.index}", values.kinds, lambda kind, text: canonical_sql(kind, text, fmt), mixed=values.mixed
        )


class ColumnRule(Check, frozen=True):
    needs = Need.BAD_ROWS

    def resolve(self, runs: RowInput) -> Check:
        return ONLY_A_COUNT if runs.only_counts else super().resolve(runs)

    @property
    def columns(self) -> tuple[str, ...]:
        return (column,) if (column := getattr(self, "column", None)) else ()

    def columns_in(self, rows: Table, space: Workspace) -> list[Values]:
        """Those that it names, or else all."""
        named = [Values.named(rows, name, space) for name in self.columns]
        return named or [Values(rows, index, space) for index in range(len(rows.columns))]

    def server_filter(self, seen: Observation, case: Case, space: Workspace) -> Filter | None:
        return self.filter_on(self.columns_in(seen.rows, space)) if isinstance(seen, Fetched) else None

    def filter_on(self, columns: list[Values]) -> Filter | None:
        return None

    def judge_rows(self, seen: Fetched, case: Case, space: Workspace) -> Judgement:
        return with_formats(case.options, lambda formats: self.judge_with(RuleTest(self, seen, case, formats, space)))

    def judge_with(self, test: RuleTest) -> Judgement:
        if test.rows.count:
            return self.judge_values(test)
        if test.total:
            return test.verdict(0, "")  # The server found none that could offend.
        return self.decided(True, "No rows") if test.case.may_be_empty else proves_nothing("There are no rows")

    def judge_values(self, test: RuleTest) -> Judgement:
        """There is at least one row."""
        raise NotImplementedError


class ExistsIn(ColumnRule, frozen=True):
    column: str
    table: TableName
    other: str

    ignores_empty_record = True
    wording = "every {column} is in {other} of {table}"

    def resolve(self, runs: RowInput) -> Check:
        if self.column.casefold() == self.other.casefold() and runs.is_table(self.table.table):
            return ForReview("It looks for a column's values in that same column.", "the other table's name")
        return super().resolve(runs)

    def look_up(self, runs: RowInput) -> Check:
        own = runs.case.sides[-1].connection
        connection = runs.table_connection("" if own == LOCAL else own)
        return replace(self, table=TableName.named(self.table.table, connection))

    @property
    def other_source(self) -> Source:
        return self.table

    def filter_on(self, columns: list[Values]) -> Filter | None:
        return Orphans(columns[0], self.table, self.other)

    def judge_values(self, test: RuleTest) -> Judgement:
        other = Values.named(test.seen.others[self.table], self.other, test.space, f" in {self.table.table}")
        [own] = test.columns
        filled = f"not {null_sql(own, test.formats)}"
        if test.rows.count == test.total:
            [(test.could_offend,)] = fetch(test.space, f"select count(*) from {relation(test.rows)} where {filled}")
        if not test.could_offend and not test.case.may_be_empty:
            return proves_nothing(f"{own.name} is NULL in every row")
        pair = Pair(0, own, other, test.formats)
        known = f"select {pair.canonical_sql(TARGET)} k from (select c{other.index} t0 from {relation(other.rows)})"
        keyed = f"select *, {pair.canonical_sql(SOURCE)} k from (select *, c{own.index} s0 from {relation(test.rows)})"
        orphans = f"from ({keyed}) a anti join ({known}) b on a.k = b.k"
        return test.offenders(orphans, [filled], "with no match")


class Latest(ColumnRule, frozen=True):
    column: str
    within: timedelta

    def describe(self) -> str:
        return f"the latest {self.column} is no older than {str(self.within).removesuffix(', 0:00:00')}"

    def filter_on(self, columns: list[Values]) -> Filter | None:
        return Newest(columns[0])

    def judge_values(self, test: RuleTest) -> Judgement:
        [own] = test.columns
        now = Values.single(Kind.INSTANT, test.seen.now.astimezone(UTC).isoformat(" "), test.space, test.rows.timezone)
        dated = f"select *, {test.value_sql(own, test.formats.of(own, now))} k from {relation(test.rows)}"
        undated = f"starts_with(k, '{Family.MOMENT}') is not true"
        text = own.untagged_sql(f"c{own.index}")
        sql = f"select max((k, {text})) filter (not ({undated})), count(*) filter ({undated}) from ({dated})"
        [(latest, faults)] = fetch(test.space, sql)
        findings = [test.offenders(dated, [undated], "with no date")] if faults else []
        if not latest:
            return combined([*findings, self.decided(False, f"No date in {own.name}")])
        age = amount(canonical(*now.head[0], test.formats.of(now, own)) or "") - amount(latest[0])
        fresh = abs(age) <= Decimal(str(self.within.total_seconds()))
        when = f"{shown(latest[1])}, {show_duration(abs(age), roughly=True)} {'ago' if age >= 0 else 'ahead'}"
        said = f"Latest {own.name} is " + data(when, "recent enough" if fresh else "not recent enough")
        return combined([*findings, self.decided(fresh, said)])


class ValuesFrom(ColumnRule, frozen=True):
    """Each whole number from `low` to `high` once, and nothing else."""

    column: str  # Empty for the result's only column.
    low: Operand
    high: Operand

    operand_type = Decimal

    def describe(self) -> str:
        span = f"{operand_in_words(self.low)} to {operand_in_words(self.high)}"
        return f"{self.column or 'the only column'} holds each of {span} once, and nothing else"

    def filter_on(self, columns: list[Values]) -> Filter | None:
        return Misnumbered(columns[0], _whole_number(self.low), _whole_number(self.high)) if len(columns) == 1 else None

    def judge_values(self, test: RuleTest) -> Judgement:
        from xltest.compare.offending_rows import Heading, ShownRow, in_order, table_of

        if len(test.columns) > 1:
            return for_review(f"'{self.line}' does not say which column it is about.")
        [own] = test.columns
        low, high = _whole_number(self.low), _whole_number(self.high)
        if low > high:
            raise CannotCheck(f"In '{self.line}' the first number is larger than the last.")
        fmt = test.formats.of(own, Values.single(Kind.INTEGER, "0", test.space))
        number = let("f", test.value_sql(own, fmt), f"if({fits('f', WHOLE_NUMBER)}, try_cast(f as hugeint), null)")
        numbered = f"(select *, {number} n from {relation(test.rows)})"
        numbered = f"(select *, if(n between {low} and {high}, n, null) k from {numbered})"
        [(inside, distinct)] = fetch(test.space, f"select count(k), count(distinct k) from {numbered}")
        counts = {
            "missing": high - low + 1 - distinct,
            "repeated": inside - distinct,
            "outside the range": test.rows.count - inside,
        }
        if not any(counts.values()):
            return test.verdict(0, "")
        tables = []
        if strays := test.rows.count - distinct:
            order = in_order([f"c{each.index}" for each in test.everything])
            extra = f"(from {numbered} qualify k is null or row_number() over (partition by k order by {order}) > 1)"
            tables.append(test.table(extra, ["true"], strays))
        if counts["missing"]:
            marks = f"select k from {numbered} where k is not null union select {low - 1} union select {high + 1}"
            gaps, total = store(
                test.space, f"select lag(k) over (order by k) + 1 low, k - 1 high from ({marks}) qualify low <= high"
            )
            headings = [Heading(f"{word} {own.name}", (own.name,), numeric=True) for word in ("From", "To")]
            sql = f"select low::varchar, high::varchar from {gaps} g order by g.low"
            tables.append(
                table_of("Missing values", headings, sql, total, test.space, lambda row: ShownRow(row, (0, 1)))
            )
        said = f"{own.name}: " + ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        return replace(test.allowed(sum(counts.values()), said), tables=tuple(tables))


def _whole_number(operand: Operand) -> int:
    value = literal(operand).value
    if not isinstance(value, Decimal) or value != int(value) or abs(value) >= 10**38:
        raise CannotCheck(f"'Values from' needs whole numbers of up to 38 digits, and '{operand.text}' is not one.")
    return int(value)


PHRASES = topic(
    "A column",
    phrase(
        "{every} {column} {field} ([{should}] exists? in|{is} [present|found] in|[{should}] references?) {reference}",
        lambda column, reference: ExistsIn(column, TableName(reference[0], ""), reference[1]),
        "Every value but NULL is in that column of that table", "customer_id exists in customers.id",
        "customer_id does not exist in customers.id · customer_id exists in customers",
    ),
    phrase(
        "[the] (latest|newest|most recent|max|maximum|last) {column} {field} ([{is}] (within|in) [the] [last|past]"
        "|([{is}] no|{isnt}) older than) {age} [of (now|today)]",
        lambda column, age: Latest(column, age), "The newest value is no older than that",
        "latest loaded_at within 1 day",
        "latest loaded_at not within 1 day · latest loaded_at within 1 day of the order",
    ),
    phrase(
        "[{column} [{has}]] [all] [the] values [{should} (be|run|range)|are|run|range] from {low:number} (to|through)"
        " {high:number} [[{is}] (populated|present)] [(against|for|in) (every|each) (row|record)]"
        " [(in|of|for) [the] [column] {column} [column|field]]|{column} [values] [{should}] runs? from {low:number}"
        " to {high:number}",
        lambda low, high, column="": ValuesFrom(column, low, high),
        "Each of those whole numbers occurs once, and nothing else does",
        "Values from 1001 to 1003 in the id column"
        " · Values from 1001 to 1003 populated against every row in the Prod_ID column",
        "Values from 1001 to 1003 in the id column, with gaps · No values from 1001 to 1003 in the id column",
    ),
)  # fmt: skip
