"""Formulas that count the verdicts in the tester's sheets, and go on doing so as people type, sort and insert rows.

They compare with `=`, since COUNTIF and MATCH take `?` and `*` for wildcards and `1.10` for `1.1`.
An empty formula means that none would be right, and the count stays as it was when the copy was written.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from xlsxwriter.utility import xl_cell_to_rowcol

from xltest.model.sheets import CaseTable, Field, Stored, Suite
from xltest.model.verdicts import Verdict
from xltest.reports.copy.items import Item
from xltest.reports.copy.page import reference
from xltest.workbook import read_verdict

_FORMULA_LENGTH = 8000
_TEXT_LENGTH = 250  # Of text inside a formula.
_LIKELY_WORDS = {
    Verdict.PASS: ("Passed", "OK"),
    Verdict.FAIL: ("Failed", "NOK", "KO"),
    Verdict.SKIPPED: ("Skip", "N/A"),
}


def _trimmed(text: str) -> str:
    """As Excel's TRIM does it."""
    return " ".join(filter(None, text.split(" ")))


def _literal(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _can_quote(text: str) -> bool:
    return len(text) < _TEXT_LENGTH and "(" not in text and text.replace("\n", "").replace("\xa0", "").isprintable()


def _spans(rows: Iterable[int]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for row in rows:
        first = spans.pop()[0] if spans and spans[-1][1] == row - 1 else row
        spans.append((first, row))
    return spans


class _Table:
    def __init__(self, table: CaseTable, suite: Suite, items: Sequence[Item]) -> None:
        self.table = table
        self.items = items
        self._column = table.result_columns[Field.VERDICT]
        self._spans = self._counted_rows(suite)
        self._words = self._spellings()
        self._ids = Counter(item.row.text(Field.ID).casefold() for item in items)

    def _counted_rows(self, suite: Suite) -> list[tuple[int, int]]:
        """From the first case to the last, less any repeated header or subtotal with something in the verdict column."""
        rows = [item.row.row for item in self.items]
        between = [row for above, below in pairwise(rows) for row in range(above + 1, below)]
        sheet = suite.sheet(self.table.sheet) if between and Field.VERDICT in self.table.columns else None
        column = xl_cell_to_rowcol(f"{self._column}1")[1] + 1
        others = {row for row in between if column in sheet.rows.get(row, ())} if sheet else set()
        return _spans(row for row in range(rows[0], rows[-1] + 1) if row not in others)

    def _spellings(self) -> dict[Verdict, str]:
        found: dict[Verdict, dict[str, str]] = {verdict: {verdict.casefold(): verdict} for verdict in Verdict}
        likely = [word for words in _LIKELY_WORDS.values() for word in words]
        seen = {item.word: item.verdict for item in self.items} | {
            word: each for each, word in self.table.words.items()
        }
        for word, verdict in ({word: read_verdict(word) for word in likely} | seen).items():
            if verdict and _can_quote(word):
                found[verdict].setdefault(_trimmed(word).casefold(), _trimmed(word))
        return {verdict: "{" + ",".join(map(_literal, words.values())) + "}" for verdict, words in found.items()}

    def _cells(self, column: str, span: tuple[int, int]) -> str:
        return reference(self.table.sheet, f"${column}${span[0]}:${column}${span[1]}")

    def terms(self, verdict: Verdict, spans: Iterable[tuple[int, int]] | None = None) -> list[str]:
        return [
            f"SUMPRODUCT(--(TRIM({self._cells(self._column, span)})={self._words[verdict]}))"
            for span in (self._spans if spans is None else spans)
        ]

    def terms_for(self, verdict: Verdict, members: Sequence[Item], field: Field) -> list[str]:
        """Members are found by what their cell says, which follows a sort. Where that cannot tell them, by position."""
        column = self.table.columns.get(field)
        texts: dict[str, str] = {}
        placed = []
        for item in members:
            entry = item.row.entries.get(field)
            plain = entry and entry.stored in (Stored.TEXT, Stored.NUMBER) and _can_quote(entry.text)
            if entry and plain and entry.at.ref == f"{column}{item.row.row}":
                texts.setdefault(_trimmed(entry.text).casefold(), _trimmed(entry.text))
            else:
                placed.append(item.row.row)
        terms = self.terms(verdict, _spans(placed))
        for span in self._spans if column and texts else ():
            named = "+".join(f"(TRIM({self._cells(column or '', span)})={_literal(text)})" for text in texts.values())
            terms.append(f"SUMPRODUCT((TRIM({self._cells(self._column, span)})={self._words[verdict]})*({named}))")
        return terms

    def word_on(self, item: Item) -> str:
        cell = reference(self.table.sheet, f"${self._column}${item.row.row}")
        column, entry = self.table.columns.get(Field.ID), item.row.entries.get(Field.ID)
        if column and entry and item.row.id == item.row.case and self._ids[entry.text.casefold()] == 1:
            wanted = entry.text if entry.stored is Stored.NUMBER else _literal(entry.text)
            if _can_quote(entry.text) and not set(entry.text) & set("*?~"):
                span = (self._spans[0][0], self._spans[-1][1])
                found = f"INDEX({self._cells(self._column, span)},MATCH({wanted},{self._cells(column, span)},0))"
                cell = f'IFERROR({found}&"",{cell})'
        return f'={cell}&""'


class Counting:
    def __init__(self, suite: Suite, items: Sequence[Item]) -> None:
        self._tables = {key: _Table(each[0].table, suite, each) for key, each in _by_table(items).items()}

    def count(self, verdict: Verdict, members: Sequence[Item] | None = None, field: Field | None = None) -> str:
        """Of every case, of whole tables' cases, or of the cases that share a name in one column."""
        tables = self._tables
        chosen = {key: table.items for key, table in tables.items()} if members is None else _by_table(members)
        formula = "+".join(
            term
            for key, each in chosen.items()
            for term in (tables[key].terms_for(verdict, each, field) if field else tables[key].terms(verdict))
        )
        return f"={formula}" if 0 < len(formula) < _FORMULA_LENGTH else ""

    def word_on(self, item: Item) -> str:
        """What the case's verdict cell says."""
        return self._tables[id(item.table)].word_on(item)


def _by_table(items: Iterable[Item]) -> dict[int, list[Item]]:
    tables: dict[int, list[Item]] = {}
    for item in items:
        tables.setdefault(id(item.table), []).append(item)
    return tables
