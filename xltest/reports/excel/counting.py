"""Formulas that count the verdicts in the tester's sheets, and go on doing so as people type, sort and insert rows.

They compare with `=`, since COUNTIF and MATCH take `?` and `*` for wildcards and `1.10` for `1.1`.
An empty formula means that none would be right, and the count stays as it was when the copy was written.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from xltest.model.sheets import Field, Stored, Suite
from xltest.model.verdicts import Verdict
from xltest.reports.excel.shown_rows import ShownRow
from xltest.workbook import read_verdict
from xltest.xlsx.areas import column_number, on_sheet

Span = tuple[int, int]  # First and last row.

_FORMULA_LENGTH = 8000
_TEXT_LENGTH = 250  # Of text inside a formula.
_LIKELY_WORDS = ("Passed", "OK", "Failed", "Not OK", "NOK", "Skip")


def _trimmed(text: str) -> str:
    """As Excel's TRIM does it."""
    return " ".join(filter(None, text.split(" ")))


def literal(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _can_quote(text: str) -> bool:
    printable = text.replace("\n", "").replace("\xa0", "").isprintable()
    return len(text) < _TEXT_LENGTH and printable and "_x" not in text  # Which may start an escape.


def _spans(rows: Iterable[int]) -> list[Span]:
    spans: list[Span] = []
    for row in rows:
        first = spans.pop()[0] if spans and spans[-1][1] == row - 1 else row
        spans.append((first, row))
    return spans


class _Table:
    def __init__(self, suite: Suite, items: Sequence[ShownRow]) -> None:
        self._table = items[0].table
        self._items = items
        self._column = self._table.result_columns[Field.VERDICT]
        # One #N/A in a range would make every count of that range #N/A.
        self._errors = {
            entry.at.ref: field
            for item in items
            for field, entry in item.row.entries.items()
            if entry.stored is Stored.ERROR
        }
        self._spans = self._counted_rows(suite)
        self._words = self._spellings()

    def _counted_rows(self, suite: Suite) -> list[Span]:
        """From the first case to the last, less each repeated header or subtotal in the verdict column."""
        rows = [item.row.row for item in self._items]
        between = [row for above, below in pairwise(rows) for row in range(above + 1, below)]
        sheet = suite.sheet(self._table.sheet) if between and Field.VERDICT in self._table.columns else None
        column = column_number(self._column)
        others = {row for row in between if column in sheet.rows.get(row, ())} if sheet else set()
        if self._errors:
            others.update(item.row.row for item in self._items if not item.verdict and item.at.ref in self._errors)
        return _spans(row for row in range(rows[0], rows[-1] + 1) if row not in others)

    def _spellings(self) -> dict[Verdict, str]:
        found: dict[Verdict, dict[str, str]] = {verdict: {} for verdict in Verdict}
        for word in dict.fromkeys(
            [*Verdict, *self._table.words.values(), *_LIKELY_WORDS, *(item.word for item in self._items)]
        ):
            if (verdict := read_verdict(word)) and _can_quote(word):
                found[verdict].setdefault(_trimmed(word).casefold(), _trimmed(word))
        return {verdict: "{" + ",".join(map(literal, words.values())) + "}" for verdict, words in found.items()}

    def _cells(self, column: str, span: Span) -> str:
        return on_sheet(self._table.sheet, f"${column}${span[0]}:${column}${span[1]}")

    def factors(self, members: Sequence[ShownRow], field: Field | None) -> list[tuple[Span, str]]:
        """Stretches of the verdict column, each with what picks the members out of it.

        Members are picked by what their cell says, which follows a sort. Where that cannot tell them, by position.
        """
        if field is None:
            # A cell that is merged over steps counts once more for each step after the first.
            again = [(item.verdict_row, item.verdict_row) for item in members if item.verdict_row != item.row.row]
            return [(span, "") for span in (*self._spans, *again)]
        column = "" if field in self._errors.values() else self._table.columns.get(field, "")
        texts: set[str] = set()
        placed = []
        for item in members:
            entry = item.row.entries.get(field)
            own = entry and entry.at.ref == f"{column}{item.row.row}" and item.verdict_row == item.row.row
            # How a fraction or a date reads as text depends on the reader's language.
            plain = entry and own and (entry.stored is Stored.TEXT or entry.text.isdigit())
            if entry and plain and (entry.text in texts or _can_quote(entry.text)):
                texts.add(entry.text)
            else:
                placed.append(item.verdict_row)
        literals = {text.casefold(): literal(text) for text in map(_trimmed, sorted(texts))}.values()
        return [(span, "") for span in _spans(placed)] + [
            (span, "+".join(f"(TRIM({self._cells(column, span)})={text})" for text in literals))
            for span in (self._spans if texts else ())
        ]

    def term(self, verdict: Verdict, span: Span, factor: str) -> str:
        says = f"(TRIM({self._cells(self._column, span)})={self._words[verdict]})"
        return f"SUMPRODUCT({says}*({factor}))" if factor else f"SUMPRODUCT(--{says})"

    @cached_property
    def _ids(self) -> Counter[str]:
        return Counter(item.row.text(Field.ID).casefold() for item in self._items)

    def word_on(self, item: ShownRow) -> str:
        """Looked up by ID where it can be, so that a sort does not put another row's verdict in its place."""
        cell = on_sheet(self._table.sheet, f"${self._column}${item.verdict_row}") + '&""'
        column, entry = self._table.columns.get(Field.ID), item.row.entries.get(Field.ID)
        own = column and entry and entry.at.ref == f"{column}{item.verdict_row}"
        if column and entry and own and self._ids[entry.text.casefold()] == 1:
            wanted = entry.text if entry.stored is Stored.NUMBER else literal(entry.text)
            if _can_quote(entry.text) and not set(entry.text) & set("*?~"):
                span = (self._items[0].row.row, self._items[-1].row.row)
                found = f"INDEX({self._cells(self._column, span)},MATCH({wanted},{self._cells(column, span)},0))"
                return f'=IFERROR({found}&"",{cell})'
        return f"={cell}"


class Counting:
    def __init__(self, suite: Suite, items: Sequence[ShownRow]) -> None:
        self._tables = {key: _Table(suite, each) for key, each in _by_table(items).items()}

    def counts(self, verdicts: Sequence[Verdict], members: Sequence[ShownRow], field: Field | None = None) -> list[str]:
        """A formula for each verdict: of whole tables' cases, or of those that share a name in one column."""
        parts = [
            (self._tables[key], span, factor)
            for key, each in _by_table(members).items()
            for span, factor in self._tables[key].factors(each, field)
        ]
        formulas = [
            "=" + "+".join(table.term(verdict, span, factor) for table, span, factor in parts) for verdict in verdicts
        ]
        return formulas if parts and max(map(len, formulas)) < _FORMULA_LENGTH else [""] * len(verdicts)

    def word_on(self, item: ShownRow) -> str:
        """What the case's verdict cell says."""
        return self._tables[id(item.table)].word_on(item)


def _by_table(items: Iterable[ShownRow]) -> dict[int, list[ShownRow]]:
    tables: dict[int, list[ShownRow]] = {}
    for item in items:
        tables.setdefault(id(item.table), []).append(item)
    return tables
