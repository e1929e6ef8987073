"""`For each:` runs a row once for every row of a sheet, and sums the verdicts up."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from xltest.model import limits
from xltest.model.problems import CannotCheck
from xltest.model.quoted_data import data, with_data
from xltest.model.results import EvidenceTable, Judgement
from xltest.model.table import Row
from xltest.model.verdicts import Verdict, worst
from xltest.parse import for_each_rows
from xltest.runner.masking import ANY_COLUMN
from xltest.runner.verdict import joint_digest
from xltest.sources.reader import Sources
from xltest.values.numbers import show_count

ROWS_IN_DETAIL = 5


class ForEach(Struct, frozen=True):
    sheet: str
    values: Sequence[dict[str, str | None]]

    def judgement(self, judgements: Sequence[Judgement]) -> Judgement:
        if not judgements:
            text = f"The sheet '{self.sheet}' has no rows, so nothing was checked."
            return Judgement(Verdict.REVIEW, text)
        verdict = worst(each.verdict for each in judgements)
        totals = Counter(each.verdict for each in judgements)
        tally = ", ".join(f"{totals[each]:,} {each}" for each in Verdict if totals[each])
        actual = f"{show_count(len(self.values))} of {self.sheet}: {tally}"
        # Rows that did not pass come first, since only the first hundred lines are shown.
        order = sorted(range(len(judgements)), key=lambda index: judgements[index].verdict.rank)
        if verdict is not Verdict.PASS:
            first = judgements[order[0]]
            actual += f". For {data(self._name(order[0]), f'its row {order[0] + 1}')}: {first.actual}"
        details = [
            replace(table, title=f"Row {index + 1} of {self.sheet}: {table.title}")
            for index in order[:ROWS_IN_DETAIL]
            if judgements[index].verdict is not Verdict.PASS
            for table in judgements[index].tables
        ]
        digest = joint_digest((repr(values), each) for values, each in zip(self.values, judgements, strict=False))
        sizes: dict[str, float] = {"rounds": totals[Verdict.FAIL]} if verdict is Verdict.FAIL else {}
        for name, size in (item for each in judgements for item in each.sizes.items()):
            sizes[name] = sizes.get(name, 0) + size
        tables = (self._table(judgements, order), *details)
        return Judgement(verdict, actual, tables, digest=digest, sizes=sizes)

    def _name(self, index: int) -> str:
        return ", ".join(f"{name} = {value or 'blank'}" for name, value in list(self.values[index].items())[:3])

    def _table(self, judgements: Sequence[Judgement], order: Sequence[int]) -> EvidenceTable:
        names = tuple(self.values[0])

        def line(index: int) -> Row:
            each = judgements[index]
            return (str(index + 1), *self.values[index].values(), each.verdict.value, with_data(each.actual))

        def every_row() -> Iterator[Row]:
            return map(line, order)

        shown = order[: limits.EVIDENCE_ROWS]
        return EvidenceTable(
            f"For each row of {self.sheet}",
            ("Row", *names, "Verdict", "Actual Results"),
            tuple(map(line, shown)),
            len(order),
            ((), *((name,) for name in names), (), (ANY_COLUMN,)),
            frozenset((at, len(names) + 1) for at, index in enumerate(shown) if judgements[index].verdict != "Pass"),
            frozenset({0}),
            every_row,
        )


def read_for_each(name: str, sources: Sources) -> ForEach:
    values = for_each_rows(sources.sheet(name))
    if len(values) > limits.FOR_EACH_ROWS:
        raise CannotCheck(
            f"The sheet '{name}' has {len(values):,} rows, and 'For each' takes at most {limits.FOR_EACH_ROWS:,}. "
            f"Compare with it in one go instead: 'Source: Sheet: {name}'."
        )
    return ForEach(name, values)
