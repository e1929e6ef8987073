"""Rules that every row of a result must meet."""

from collections.abc import Sequence
from datetime import UTC
from decimal import Decimal
from typing import Any, assert_never

from msgspec.structs import replace

from xltest.checks.findings import combined, decided, for_review, proves_nothing, with_tables
from xltest.compare.column_pair import SOURCE, TARGET, Pair
from xltest.compare.evaluate import holds, literal, operands
from xltest.compare.evaluate_sql import holds_sql, null_sql
from xltest.compare.negatives import check_negative
from xltest.compare.offending_rows import Heading, Line, heading_of, in_order, table_of
from xltest.compare.size_of_failure import with_distance
from xltest.compare.tolerance import allowances_on, excused
from xltest.compare.wording import shown, shown_length, shown_value
from xltest.model.cases import Case
from xltest.model.expected import ColumnRule, EveryValue, ExistsIn, Latest, Unique, ValuesFrom
from xltest.model.observations import Fetched
from xltest.model.predicates import Between, Compare, IsNull, Operand
from xltest.model.problems import CannotCheck
from xltest.model.results import EvidenceTable, Judgement
from xltest.model.table import Kind, Table
from xltest.model.verdicts import Verdict
from xltest.table.column import Values, fetch, find_column, relation, store, store_sliced
from xltest.table.column_format import Formats, with_formats
from xltest.values.canonical import ColumnFormat, Family, amount, canonical
from xltest.values.canonical_sql import WHOLE_NUMBER, by_kind, canonical_sql, fits, let
from xltest.values.numbers import show_count
from xltest.workspace import Workspace


def judge_rule(rule: ColumnRule, seen: Fetched, case: Case, space: Workspace) -> Judgement:
    def judge(formats: Formats) -> Judgement:
        check = _Rule(rule, seen, case, formats, space)
        finding = check.judge()
        if isinstance(rule, EveryValue) and finding.verdict is Verdict.PASS and check.total:
            check_negative(rule.line, rule.predicate, check.columns[0], formats)
        return finding

    return with_formats(case.options, judge)


def columns_of(rule: ColumnRule, rows: Table, space: Workspace) -> list[Values]:
    """Those that it names, or else all."""
    named = [Values.named(rows, name, space) for name in _names(rule)]
    return named or [Values(rows, index, space) for index in range(len(rows.columns))]


def _names(rule: ColumnRule) -> tuple[str, ...]:
    return rule.columns if isinstance(rule, Unique) else (rule.column,) if rule.column else ()


def misread(rule: EveryValue, values: Values) -> str:
    """Why a person must judge it, if it may not mean what it was read as."""
    for each in operands(rule.predicate) if isinstance(rule.predicate, Compare | Between) else ():
        if isinstance(each.value, str) and not each.quoted and find_column(values.rows.names, each.text):
            return f"'{each.text}' could be a column or a value. Quote a value, or compare the columns in the query."
    return ""


class _Rule:
    def __init__(self, rule: ColumnRule, seen: Fetched, case: Case, formats: Formats, space: Workspace) -> None:
        self.rule, self.seen, self.case, self.formats, self.space = rule, seen, case, formats, space
        rows = seen.by_rule.get(rule, seen.rows)
        self.rows, self.total = rows.rest, rows.count
        self.everything = [Values(rows, index, space) for index in range(len(rows.columns))]
        self.columns = columns_of(rule, rows, space)
        self.could_offend = self.total - isinstance(rule, Unique)

    def judge(self) -> Judgement:
        rule = self.rule
        if self.total and not self.rows.count:
            return self._verdict(0, "")
        if isinstance(rule, ExistsIn):
            other = Values.named(self.seen.others[rule.table], rule.other, self.space, f" in {rule.table.table}")
        if not self.rows.count:
            return decided(True, rule, "No rows") if self.case.may_be_empty else proves_nothing("There are no rows")
        match rule:
            case EveryValue():
                return self._every_value(rule)
            case Unique():
                return self._unique(rule)
            case ExistsIn():
                return self._exists_in(other)
            case Latest():
                return self._latest(rule)
            case ValuesFrom():
                return self._values_from(rule)
            case _:
                assert_never(rule)

    def _every_value(self, rule: EveryValue) -> Judgement:
        if why := misread(rule, self.columns[0]):
            return for_review(why)
        allowed = [(each, allowances_on(each, rule.predicate, self.case.tolerance)) for each in self.columns]
        # A short result that passes needs no DuckDB, which takes longer to start than this does.
        if self.rows.in_memory and all(
            holds(rule.predicate, each, row, self.formats, room)
            for each, room in allowed
            for row in range(self.rows.count)
        ):
            return self._verdict(0, "")
        faults = [f"not {holds_sql(rule.predicate, each, self.formats, room)}" for each, room in allowed]
        null = isinstance(rule.predicate, IsNull) and rule.predicate.negated
        return self._offenders(f"from {relation(self.rows)}", faults, "with NULL" if null else "")

    def _unique(self, rule: Unique) -> Judgement:
        formats = [(each, self.formats.as_text(each)) for each in self.columns]
        if self.rows.in_memory:
            forms = [[canonical(*cell, fmt) for cell in each.head] for each, fmt in formats]
            if len(set(zip(*forms, strict=True))) == self.rows.count:
                return self._verdict(0, "")
        keys = [f"k{each.index}" for each in self.columns]
        formed = ", ".join(f"{_form_sql(each, fmt)} k{each.index}" for each, fmt in formats)
        # NULL is no value, so it repeats nothing. A row that is NULL throughout is still a row.
        keyed = f"select *, {formed} from {relation(self.rows)}"
        keyed = f"(from ({keyed}) where coalesce({', '.join(keys)}) is not null or {not rule.columns})"
        listed = ", ".join(keys)

        def repeats(within: str) -> str:
            return f"select {listed}, count(*) n from {keyed} where {within} group by all having n > 1"

        table, count = store_sliced(self.space, repeats, listed, self.rows.count, len(keys))
        if not count:
            return self._verdict(0, "")
        [(involved,)] = fetch(self.space, f"select sum(n) from {table}")
        same = " and ".join(f"a.{key} is not distinct from b.{key}" for key in keys)
        rows = f"select a.* from {keyed} a semi join {table} b on {same}"
        finding = self._verdict(involved - count, "repeating another")
        return with_tables(finding, self._table(f"({rows})", ["true"] * len(self.columns), involved))

    def _exists_in(self, other: Values) -> Judgement:
        [own] = self.columns
        filled = f"not {null_sql(own, self.formats)}"
        if self.rows.count == self.total:
            [(self.could_offend,)] = fetch(self.space, f"select count(*) from {relation(self.rows)} where {filled}")
        if not self.could_offend and not self.case.may_be_empty:
            return proves_nothing(f"{own.name} is NULL in every row")
        pair = Pair(0, own, other, self.formats)
        known = f"select {pair.canonical_sql(TARGET)} k from (select c{other.index} t0 from {relation(other.rows)})"
        formed = f"select *, {pair.canonical_sql(SOURCE)} k from (select *, c{own.index} s0 from {relation(self.rows)})"
        orphans = f"from ({formed}) a anti join ({known}) b on a.k = b.k"
        return self._offenders(orphans, [filled], "with no match")

    def _latest(self, rule: Latest) -> Judgement:
        [own] = self.columns
        now = Values.single(Kind.INSTANT, self.seen.now.astimezone(UTC).isoformat(" "), self.space, self.rows.timezone)
        dated = f"select *, {_form_sql(own, self.formats.of(own, now))} k from {relation(self.rows)}"
        undated = f"starts_with(k, '{Family.MOMENT}') is not true"
        text = own.untagged_sql(f"c{own.index}")
        sql = f"select max((k, {text})) filter (not ({undated})), count(*) filter ({undated}) from ({dated})"
        [(latest, faults)] = fetch(self.space, sql)
        findings = [self._offenders(dated, [undated], "with no date")] if faults else []
        if latest:
            age = amount(canonical(*now.head[0], self.formats.of(now, own)) or "") - amount(latest[0])
            said = f"Latest {own.name} is {shown(latest[1])}, {_roughly(abs(age))} {'ago' if age >= 0 else 'ahead'}"
            fresh = abs(age) <= Decimal(str(rule.within.total_seconds()))
            findings.append(decided(fresh, rule, said, f"Latest {own.name} is {'' if fresh else 'not '}recent enough"))
        else:
            findings.append(decided(False, rule, f"No date in {own.name}"))
        return combined(findings)

    def _values_from(self, rule: ValuesFrom) -> Judgement:
        if len(self.columns) > 1:
            return for_review(f"'{rule.line}' does not say which column it is about.")
        [own] = self.columns
        low, high = whole_number(rule.low), whole_number(rule.high)
        if low > high:
            raise CannotCheck(f"In '{rule.line}' the first number is larger than the last.")
        fmt = self.formats.of(own, Values.single(Kind.INTEGER, "0", self.space))
        number = let("f", _form_sql(own, fmt), f"if({fits('f', WHOLE_NUMBER)}, try_cast(f as hugeint), null)")
        numbered = f"(select *, {number} n from {relation(self.rows)})"
        numbered = f"(select *, if(n between {low} and {high}, n, null) k from {numbered})"
        [(inside, distinct)] = fetch(self.space, f"select count(k), count(distinct k) from {numbered}")
        counts = {
            "missing": high - low + 1 - distinct,
            "repeated": inside - distinct,
            "outside the range": self.rows.count - inside,
        }
        if not any(counts.values()):
            return self._verdict(0, "")
        tables = []
        if strays := self.rows.count - distinct:
            order = in_order([f"c{each.index}" for each in self.everything])
            extra = f"(from {numbered} qualify k is null or row_number() over (partition by k order by {order}) > 1)"
            tables.append(self._table(extra, ["true"], strays))
        if counts["missing"]:
            marks = f"select k from {numbered} where k is not null union select {low - 1} union select {high + 1}"
            gaps, total = store(
                self.space, f"select lag(k) over (order by k) + 1 low, k - 1 high from ({marks}) qualify low <= high"
            )
            headings = [Heading(f"{word} {own.name}", (own.name,), numeric=True) for word in ("From", "To")]
            sql = f"select low::varchar, high::varchar from {gaps} g order by g.low"
            tables.append(table_of("Missing values", headings, sql, total, self.space, lambda row: Line(row, (0, 1))))
        said = f"{own.name}: " + ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        return with_tables(self._allowed(sum(counts.values()), said), *tables)

    def _offenders(self, rows: str, faults: Sequence[str], how: str) -> Judgement:
        """`faults` has a condition for each of the rule's columns."""
        flags = ", ".join(f"{fault} f{position}" for position, fault in enumerate(faults))
        names = [f"f{position}" for position in range(len(faults))]
        table, count = store(self.space, f"from (select *, {flags} from ({rows})) where {' or '.join(names)}")
        finding = self._verdict(count, how)
        return with_tables(finding, self._table(table, names, count)) if count else finding

    def _verdict(self, offenders: int, how: str) -> Judgement:
        line, total = self.rule.line, show_count(self.total)
        if not offenders:
            return Judgement(Verdict.PASS, f"{line}: true of {total}", f"A rule held for {total}")
        names = ", ".join(each.name for each in self.columns) if _names(self.rule) else ""
        said = f"{offenders:,} of {total} {how or ('breaks' if offenders == 1 else 'break') + ' the rule'}"
        return self._allowed(offenders, f"{names}: {said}" if names else said)

    def _allowed(self, offenders: int, said: str) -> Judgement:
        allowance = self.case.tolerance.rows
        said += f", {allowance.text} allowed" if allowance else ""
        discreet = said
        held = excused(offenders, allowance, self.total, self.could_offend, self.space)
        if self.total == 1 and len(self.columns) == 1 and isinstance(self.rule, EveryValue) and not allowance:
            [own] = self.columns
            finding = decided(held, self.rule, f"{own.name} = {shown_value(own)}", discreet)
            return with_distance(finding, self.rule.predicate, own.head[0][1])
        return replace(decided(held, self.rule, said, discreet), sizes={": rows": offenders})

    def _table(self, rows: str, flags: Sequence[str], total: int) -> EvidenceTable:
        cells = [each.untagged_sql(f"c{each.index}") for each in self.everything]
        first = [cells[each.index] for each in self.columns] if isinstance(self.rule, Unique) else []
        sql = f"select {', '.join([*cells, *flags])} from {rows} order by {in_order([*first, *cells])}"
        width = len(cells)

        def show(row: tuple[Any, ...]) -> Line:
            flagged = zip(self.columns, row[width:], strict=True)
            return Line(row[:width], [each.index for each, flag in flagged if flag])

        title = f"Rows that break the rule on {', '.join(each.name for each in self.columns[:5])}"
        return table_of(title, [heading_of(each) for each in self.everything], sql, total, self.space, show)


def _form_sql(values: Values, fmt: ColumnFormat) -> str:
    return by_kind(
        f"c{values.index}", values.kinds, lambda kind, text: canonical_sql(kind, text, fmt), mixed=values.mixed
    )


def whole_number(operand: Operand) -> int:
    value = literal(operand).value
    if not isinstance(value, Decimal) or value != int(value) or abs(value) >= 10**38:
        raise CannotCheck(f"'Values from' needs whole numbers of up to 38 digits, and '{operand.text}' is not one.")
    return int(value)


def _roughly(seconds: Decimal) -> str:
    unit = next((size for size in (86400, 3600, 60) if seconds >= 2 * size), 1)
    return shown_length(seconds // unit * unit)
