"""Settle how two columns are read when they are held against each other."""

from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from xltest.model.options import Options
from xltest.model.table import Kind
from xltest.table.column import QueryFailed, Values, fetch
from xltest.values.column_format import FAMILY, ColumnFormat, Family, Unsettled
from xltest.values.dates import ISO_MOMENT, ORDER_CLUES, date_order, order_shown
from xltest.values.literals import fits
from xltest.values.numbers import ANY_MARK, ANY_NUMBER, DECIMAL_CLUES, decimal_mark
from xltest.values.text import compiled, trim_sql

T = TypeVar("T")
Clue = tuple[str, str]  # Text that fits the first pattern and not the second.


class Formats:
    """A row's options, and whether to look past a column's first rows for its decimal mark and date order."""

    def __init__(self, options: Options, thorough: bool = False) -> None:
        self.options, self.thorough = options, thorough

    def of(
        self,
        own: Values,
        other: Values,
        *,
        kind: Kind | None = None,
        other_kind: Kind | None = None,
        also: Collection[Family] = (),
    ) -> ColumnFormat:
        """For `own` against `other`. A kind narrows a mixed column to those of its values.

        `also` is what text is read as even against text.
        """
        kinds, other_kinds = {kind} if kind else own.kinds, {other_kind} if other_kind else other.kinds
        wanted = {FAMILY[each] for each in other_kinds}.union(also) - {Family.TEXT} if Kind.TEXT in kinds else set()
        decimal, doubtful = self._decimal(own) if Family.NUMBER in wanted else (".", "")
        zone, other_zone = _zone(own, kinds, other, other_kinds), _zone(other, other_kinds, own, kinds)
        return ColumnFormat(
            reads=tuple(family for family in Family if family in wanted) if wanted else (),
            decimal=decimal,
            doubtful=doubtful,
            order=self._order(own) if Family.MOMENT in wanted else "",
            zone=zone,
            # Within one zone the wall clock is kept, as converting would merge a skipped hour with the next.
            clock=zone if zone == other_zone and Kind.INSTANT not in kinds | other_kinds else "UTC",
            has_floats=Kind.FLOAT in kinds or Kind.FLOAT in other_kinds,
            bits=Family.NUMBER in wanted and _is_binary(own, other),
            packed=Kind.INTEGER in kinds and {FAMILY[each] for each in other_kinds} == {Family.MOMENT},
            ignore_case=self.options.ignore_case,
            trim=self.options.trim,
            empty_is_null=self.options.empty_is_null or own.rows.from_file or other.rows.from_file,
        )

    def as_text(self, values: Values) -> ColumnFormat:
        """For a column's text as it stands."""
        options = self.options
        empty_is_null = options.empty_is_null or values.rows.from_file
        return ColumnFormat(ignore_case=options.ignore_case, trim=options.trim, empty_is_null=empty_is_null)

    def _decimal(self, values: Values) -> tuple[str, str]:
        if self.options.decimal:
            return self.options.decimal, ""
        counts, complete = self._tally(values, DECIMAL_CLUES)
        if complete or counts[0] or counts[1]:
            return decimal_mark(counts, values.rows.delimiter, values.name), ""
        return ".", ANY_MARK if values.rows.delimiter == ";" else r",|\..*\."

    def _order(self, values: Values) -> str | None:
        if self.options.date_format:
            return date_order(self.options.date_format)
        counts, complete = self._tally(values, ORDER_CLUES)
        return order_shown(counts, values.name) if complete or counts[0] or counts[1] else None

    def _tally(self, values: Values, clues: Sequence[Clue]) -> tuple[list[int], bool]:
        """How many texts show each clue, and whether that is of the whole column."""
        counts = tally(values.first_texts, clues)
        if values.rows.in_memory or not self.thorough or counts[0] or counts[1]:
            return counts, values.rows.in_memory
        return tally_column(values, clues), True


def tally(texts: Collection[str], clues: Sequence[Clue]) -> list[int]:
    """How many of the texts show each clue."""
    matches = {pattern: compiled(pattern).fullmatch for clue in clues for pattern in clue}
    having = {has: list(filter(matches[has], texts)) for has in dict(clues)}
    return [len(having[has]) - len(list(filter(matches[lacks], having[has]))) for has, lacks in clues]


def tally_column(values: Values, clues: Sequence[Clue]) -> list[int]:
    """How many of all its texts show each clue."""
    if values.rows.in_memory or Kind.TEXT not in values.kinds:
        return tally(values.first_texts, clues)
    trimmed = f"select {trim_sql('x')} y from {values.texts_sql()}"
    counts = ", ".join(f"count(*) filter ({fits('y', has)} and not {fits('y', lacks)})" for has, lacks in clues)
    return list(fetch(values.space, f"select {counts} from ({trimmed})")[0])


def with_formats(options: Options, work: Callable[[Formats], T]) -> T:
    """Do the work on what the first rows show, and again on the whole columns if that proves too little."""
    try:
        return work(Formats(options))
    except (Unsettled, QueryFailed):  # A query that failed for another reason fails again.
        return work(Formats(options, thorough=True))


def _is_binary(own: Values, other: Values) -> bool:
    """A database's number meets a bit string's value. One that a tester typed may as well mean its digits."""
    if not own.column.declared.startswith("BIT"):
        return False
    if other.column.declared or not (other.rows.from_file or not other.name):
        return True
    typed = {text for _, text in other.head}
    if any(text.lstrip("0") not in ("", "1") and text not in typed for text in own.first_texts):
        own.space.stop_pass(
            f"{own.name} is a bit string, so a number could mean its digits or its value."
            " Put the digits in quotes, or cast it to a number."
        )
    return False


def _zone(own: Values, kinds: Collection[Kind], other: Values, other_kinds: Collection[Kind]) -> str:
    """A file has no zone of its own, and nor has a calendar date unless it meets an instant."""
    dated, other_dated = set(kinds) == {Kind.DATE}, set(other_kinds) == {Kind.DATE}
    if dated and other_dated:
        return "UTC"
    if own.rows.from_file or (dated and Kind.INSTANT not in other_kinds and not other.rows.from_file):
        return other.rows.timezone
    return own.rows.timezone


def looks_like_dates(values: Values) -> bool:
    """SQLite has no other way to hold a date than as ISO text."""
    texts = values.first_texts
    return bool(texts) and all(compiled(ISO_MOMENT).fullmatch(text) for text in texts)


def looks_like_amounts(values: Values) -> bool:
    """Text that is all numbers, some with decimals. Codes and IDs have none."""
    texts = values.first_texts
    numbers = compiled(ANY_NUMBER)
    return all(map(numbers.fullmatch, texts)) and any(map(compiled(ANY_MARK).search, texts))
