"""Settle how two columns are read when they are held against each other."""

from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from xltest import notation
from xltest.checks.forms import FAMILY, Family, Lens, Unsettled
from xltest.checks.tables import Values, all_in_head, fetch, text_sql
from xltest.model.problems import CannotCheck
from xltest.model.rows import Kind
from xltest.model.sides import Options
from xltest.notation import compiled

T = TypeVar("T")
Sign = tuple[str, str]  # Text that matches the first pattern and not the second.

_POINT, _COMMA, _UNMARKED = notation.NUMBER["."], notation.NUMBER[","], "[^.,]*"
_DECIMAL_SIGNS = ((_POINT, _COMMA), (_COMMA, _POINT), (_POINT, "[^,]*"), (_POINT, _UNMARKED))
_ORDER_SIGNS = ((notation.DAY_FIRST, ""), (notation.MONTH_FIRST, ""), (notation.EITHER_FIRST, notation.DAY_IS_MONTH))


class Reader:
    """A row's options, and whether to look past a column's first rows for its decimal mark and date order."""

    def __init__(self, options: Options, thorough: bool = False) -> None:
        self.options, self.thorough = options, thorough

    def lens(
        self,
        own: Values,
        other: Values,
        *,
        kind: Kind | None = None,
        other_kind: Kind | None = None,
        also: Collection[Family] = (),
    ) -> Lens:
        """For `own` against `other`. A kind narrows a mixed column to those of its values.

        `also` is what text is read as even against text.
        """
        kinds, other_kinds = {kind} if kind else own.kinds, {other_kind} if other_kind else other.kinds
        wanted = {FAMILY[each] for each in other_kinds}.union(also) - {Family.TEXT} if Kind.TEXT in kinds else set()
        decimal, doubtful = self._decimal(own) if Family.NUMBER in wanted else (".", "")
        zone, other_zone = _zone(own, kinds, other, other_kinds), _zone(other, other_kinds, own, kinds)
        return Lens(
            reads=tuple(family for family in Family if family in wanted) if wanted else (),
            decimal=decimal,
            doubtful=doubtful,
            order=self._order(own) if Family.MOMENT in wanted else "",
            zone=zone,
            # Within one zone the wall clock is kept, as converting would merge a skipped hour with the next.
            clock=zone if zone == other_zone and Kind.INSTANT not in kinds | other_kinds else "UTC",
            rounds=Kind.FLOAT in kinds or Kind.FLOAT in other_kinds,
            ignore_case=self.options.ignore_case,
            trim=self.options.trim,
            empty_is_null=self.options.empty_is_null or own.rows.from_file or other.rows.from_file,
        )

    def text_lens(self, values: Values) -> Lens:
        """For a column's text as it stands."""
        options = self.options
        empty_is_null = options.empty_is_null or values.rows.from_file
        return Lens(ignore_case=options.ignore_case, trim=options.trim, empty_is_null=empty_is_null)

    def _decimal(self, values: Values) -> tuple[str, str]:
        if self.options.decimal:
            return self.options.decimal, ""
        (points, commas, like_1_500, marked), complete = self._tally(values, _DECIMAL_SIGNS)
        delimiter = values.rows.delimiter
        if points or commas:
            # The fewer cannot be read, and so are differences.
            return "," if commas > points else ".", ""
        if not complete:
            return ".", notation.ANY_MARK if delimiter == ";" else r",|\..*\."
        if delimiter == ";" and marked == like_1_500:
            return ",", ""
        if delimiter == "," or not (marked if delimiter == ";" else like_1_500):
            return ".", ""
        raise CannotCheck(
            f"The numbers{_place(values)} could have a decimal mark or a thousands separator. "
            "Add `Options: decimal=comma` or `Options: decimal=point`."
        )

    def _order(self, values: Values) -> str | None:
        if self.options.date_format:
            return notation.date_order(self.options.date_format)
        (day_first, month_first, either), complete = self._tally(values, _ORDER_SIGNS)
        if bool(day_first) != bool(month_first):
            return "dmY" if day_first else "mdY"
        if day_first or (complete and either):
            raise CannotCheck(
                f"The dates{_place(values)} do not show whether the day or the month comes first. "
                "Add `Options: date format=DD/MM/YYYY` or `Options: date format=MM/DD/YYYY`."
            )
        return "dmY" if complete else None

    def _tally(self, values: Values, signs: Sequence[Sign]) -> tuple[list[int], bool]:
        """How many texts show each sign, and whether that is of the whole column."""
        texts = values.first_texts
        counts = [
            sum(1 for text in texts if compiled(has).fullmatch(text) and not compiled(lacks).fullmatch(text))
            for has, lacks in signs
        ]
        if all_in_head(values.rows) or not self.thorough or counts[0] or counts[1]:
            return counts, all_in_head(values.rows)
        sums = ", ".join(
            f"count(*) filter (regexp_full_match(y, {text_sql(has)}) and not regexp_full_match(y, {text_sql(lacks)}))"
            for has, lacks in signs
        )
        trimmed = f"select trim(x, {text_sql(notation.PADDING)}) y from {values.texts_sql()}"
        return list(fetch(values.space, f"select {sums} from ({trimmed})")[0]), True


def reading(options: Options, work: Callable[[Reader], T]) -> T:
    """Do the work on what the first rows show, and again on the whole columns if that proves too little."""
    try:
        return work(Reader(options))
    except Unsettled:
        return work(Reader(options, thorough=True))


def _zone(own: Values, kinds: Collection[Kind], other: Values, other_kinds: Collection[Kind]) -> str:
    """A file has no zone of its own, and nor has a calendar date unless it meets an instant."""
    dated, other_dated = set(kinds) == {Kind.DATE}, set(other_kinds) == {Kind.DATE}
    if dated and other_dated:
        return "UTC"
    if own.rows.from_file or (dated and Kind.INSTANT not in other_kinds and not other.rows.from_file):
        return other.rows.timezone
    return own.rows.timezone


def _place(values: Values) -> str:
    return f" in {values.name}" if values.name else ""
