"""Two columns that are held against each other, and the SQL that says where they differ."""

from collections.abc import Sequence

from xltest.model.cases import Allowance, Unit
from xltest.model.table import Kind, plain_name
from xltest.table.column import Values
from xltest.table.settle_format import Formats, looks_like_dates
from xltest.values.canonical import (
    by_kind,
    canonical,
    canonical_sql,
    canonical_text_sql,
    normalized_sql,
    quick_test_sql,
    read_sql,
)
from xltest.values.column_format import Family
from xltest.values.dates import YEAR_LAST
from xltest.values.numbers import ANY_MARK
from xltest.values.text import compiled
from xltest.values.within import MEASURED, allowance_for, within_sql

SOURCE, TARGET = 0, 1
SIDES = (SOURCE, TARGET)
Sides = Sequence[str]  # A subquery for each side, with the cells of its pairs.


class Pair:
    """In SQL its cells are s0 and t0, s1 and t1 and so on, by `number`."""

    def __init__(
        self, number: int, source: Values, target: Values, formats: Formats, allowances: tuple[Allowance, ...] = ()
    ) -> None:
        self.number = number
        self.values, self.space = (source, target), source.space
        self.cells = (f"s{number}", f"t{number}")
        self.names = tuple(dict.fromkeys((source.name, target.name)))
        self.name = source.name if plain_name(source.name) == plain_name(target.name) else " / ".join(self.names)
        self.families = source.families | target.families
        also = self._text_is_read_as(formats, allowances) if self.families == {Family.TEXT} else set()
        self.families |= also
        self.formats = (formats.of(source, target, also=also), formats.of(target, source, also=also))
        fits = {family: allowance_for(allowances, family) for family in sorted(self.families & MEASURED)}
        self.allowances = {family: allowance for family, allowance in fits.items() if allowance}

    def _text_is_read_as(self, formats: Formats, allowances: tuple[Allowance, ...]) -> set[Family]:
        """Text against text is exact, unless the row says that it is numbers or dates."""
        units = {allowance.unit for allowance in allowances}
        if units - {Unit.SECONDS}:
            return {Family.NUMBER}
        if units:
            return {Family.MOMENT, Family.TIME}
        for own, other in (self.values, self.values[::-1]):
            stored_as_text = other.rows.from_file and not own.rows.from_file
            if (stored_as_text or formats.options.date_format) and looks_like_dates(own):
                return {Family.MOMENT}
        return set()

    def meets_mixed(self, side: int) -> bool:
        """Whether this side's text may meet both text and typed values, in a mixed column."""
        other = self.values[1 - side]
        return bool(self.formats[side].reads) and Kind.TEXT in other.kinds and len(other.families) > 1

    def text_sql(self, side: int) -> str:
        return self.values[side].untagged_sql(self.cells[side])

    def canonical(self, side: int, cell: str | None) -> str | None:
        return canonical(*self.values[side].split(cell), self.formats[side])

    def canonical_sql(self, side: int) -> str:
        values, fmt = self.values[side], self.formats[side]

        def of(kind: Kind, text: str) -> str:
            usual = canonical_sql(kind, text, fmt)
            if kind is not Kind.TEXT or not self.meets_mixed(side):
                return usual
            return f"if({self._stays_text_sql(side, text)}, {canonical_text_sql(text, fmt)}, {usual})"

        return by_kind(self.cells[side], values.kinds, of, mixed=values.mixed)

    def _stays_text_sql(self, side: int, text: str) -> str:
        """Text that may be meant for the other side's text is not read as a number: 007 is not 7 there."""
        fmt = self.formats[side]
        probe = read_sql if self.formats[1 - side].reads else normalized_sql
        return f"{probe(text, fmt)} in (select {probe('x', fmt)} from {self.values[1 - side].texts_sql()})"

    def same_text_sql(self) -> str | None:
        """A condition on a source cell under which the same text on both sides is the same value, if there is one."""
        source, target = self.values
        if any(fmt.bits for fmt in self.formats):
            return None
        if Family.MOMENT in self.families:
            swapped = any(fmt.order and fmt.order.startswith("Yd") for fmt in self.formats)
            if swapped or self.formats[SOURCE].zone != self.formats[TARGET].zone:
                return None
        only_text = {Family.TEXT} in (source.families, target.families)
        if not (only_text or len(self.families - {Family.TEXT}) == 1 or (source.mixed and target.mixed)):
            return None
        unlike = []
        if len({fmt.order for fmt in self.formats} - {""}) > 1:
            unlike.append(YEAR_LAST)
        if any(fmt.decimal == "," or fmt.doubtful == ANY_MARK for fmt in self.formats):
            unlike.append(ANY_MARK)
        return f"not regexp_matches(coalesce({self.cells[SOURCE]}, ''), '{'|'.join(unlike)}')" if unlike else "true"

    def written_alike(self) -> bool:
        """Whether the same text is always the same value, and the first rows suggest that the reverse is usual."""
        source, target = self.values
        if source.mixed != target.mixed or self.same_text_sql() != "true":
            return False
        if self.families == {Family.TEXT}:
            return True
        shapes = [
            {compiled(r"\d").sub("9", text.lstrip("-0123456789")) for _, text in each.head if text}
            for each in self.values
        ]
        return bool(shapes[SOURCE] & shapes[TARGET]) or not all(shapes)

    def suspect_sql(self) -> str:
        """False for most cells that are equal, and for none that differ. It costs far less than `differs_sql`."""
        source, target = self.values
        texts = self.cells if source.mixed == target.mixed else [self.text_sql(side) for side in SIDES]
        branches = f"when {self.cells[SOURCE]} is null and {self.cells[TARGET]} is null then false"
        if condition := self.same_text_sql():
            branches = f"when {texts[SOURCE]} is not distinct from {texts[TARGET]} and {condition} then false"
        typed = self.families - {Family.TEXT}
        if source.mixed or target.mixed or (len(typed) > 1 and typed != {Family.NUMBER, Family.BOOLEAN}):
            return f"case {branches} else true end"
        if not typed:
            return f"case {branches} else {' is distinct from '.join(map(self.canonical_sql, SIDES))} end"
        quick = [
            quick_test_sql(min(typed), self.values[side].column.kind, self.cells[side], self.formats[side])
            for side in SIDES
        ]
        return f"case {branches} else ({quick[SOURCE]} = {quick[TARGET]}) is not true end"

    def differs_sql(self) -> str:
        """Exactly and with the tolerance, over the columns that `canonical_name` names."""
        source, target = self.canonical_name(SOURCE), self.canonical_name(TARGET)
        within = [within_sql(source, target, allowance, family) for family, allowance in self.allowances.items()]
        return f"if({source} is not distinct from {target}, false, not ({' or '.join(within) or 'false'}))"

    def canonical_name(self, side: int) -> str:
        return f"{self.cells[side]}_canonical"


def cells_of(pairs: Sequence[Pair], side: int) -> str:
    return ", ".join(pair.cells[side] for pair in pairs)


def keyed(rows: str, expressions: Sequence[str]) -> str:
    """A subquery with the rows and these keys, as k0, k1 and so on. With none, all rows have the same k0."""
    named = ", ".join(f"{expression} k{position}" for position, expression in enumerate(expressions or ["0"]))
    return f"(select *, {named} from {rows})"


def keys(count: int) -> str:
    return ", ".join(f"k{position}" for position in range(count or 1))


def same_keys(count: int) -> str:
    """Of two `keyed` subqueries called s and t."""
    return " and ".join(f"s.k{position} is not distinct from t.k{position}" for position in range(count or 1))
