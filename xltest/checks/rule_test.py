"""One column rule held against one result: counting the rows that break it, and showing them."""

from collections.abc import Sequence
from typing import Any

from xltest.checks.column_rules import ColumnRule
from xltest.checks.findings import with_tables
from xltest.compare.offending_rows import ShownRow, heading_of, in_order, table_of
from xltest.compare.tolerance_limits import excused
from xltest.model.cases import Case
from xltest.model.observations import Fetched
from xltest.model.results import EvidenceTable, Judgement
from xltest.model.verdicts import Verdict
from xltest.table.column import Values, store
from xltest.table.settle_format import Formats
from xltest.values.canonical import by_kind, canonical_sql
from xltest.values.column_format import ColumnFormat
from xltest.values.numbers import show_count
from xltest.workspace import Workspace


class RuleTest:
    def __init__(self, rule: ColumnRule, seen: Fetched, case: Case, formats: Formats, space: Workspace) -> None:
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
        return with_tables(finding, self.table(table, names, count)) if count else finding

    def verdict(self, offenders: int, how: str) -> Judgement:
        line, total = self.rule.line, show_count(self.total)
        if not offenders:
            return Judgement(Verdict.PASS, f"{line}: true of {total}", f"A rule held for {total}")
        names = ", ".join(each.name for each in self.columns) if self.rule.named_columns else ""
        said = f"{offenders:,} of {total} {how or ('breaks' if offenders == 1 else 'break') + ' the rule'}"
        return self.allowed(offenders, f"{names}: {said}" if names else said)

    def allowed(self, offenders: int, said: str) -> Judgement:
        allowance = self.case.tolerance.rows
        said += f", {allowance.text} allowed" if allowance else ""
        held = excused(offenders, allowance, self.total, self.could_offend, self.space)
        return self.rule.failure(self, held, said, offenders)

    def table(self, rows: str, flags: Sequence[str], total: int, grouped: bool = False) -> EvidenceTable:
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
