"""The lists and tables below the Summary's totals."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from heapq import nlargest

from xltest.model.problems import Cell
from xltest.model.results import Change, Shift
from xltest.model.sheets import Field
from xltest.model.verdicts import Verdict
from xltest.reports.excel.counting import Counting, literal
from xltest.reports.excel.page import Page, brief
from xltest.reports.excel.shown_rows import ShownRow, grouped
from xltest.values.text import natural_order
from xltest.values.times import show_seconds

WIDTHS = (1.5, 17, 11.5, *[10.5] * 7, 12)
FIRST, LAST = 1, len(WIDTHS) - 1
_BAR = "█"
_LISTED = 50
_GROUPS = 2000
# Cells that a table's formulas may read, beyond which Excel would lag at every verdict typed.
_RECALCULATED = 500_000
_FAILED = (Verdict.FAIL, Verdict.ERROR, Verdict.BLOCKED)
_TASKS = {
    Verdict.REVIEW: "Read its result, then type Pass or Fail.",
    Verdict.MANUAL: "Test it by hand, then type Pass or Fail.",
}
_SHIFT_COLOURS = {Shift.BROKE: Verdict.FAIL, Shift.FIXED: Verdict.PASS, Shift.SLOWED: Verdict.REVIEW}
_COUNTED = (Verdict.PASS, Verdict.FAIL, Verdict.SKIPPED)


def heading(page: Page, title: str, rows: int) -> None:
    """On paper it stays with its rows, or with the first few."""
    page.keep(50 + min(rows, 8) * 19)
    page.text(FIRST, title, "heading")
    page.down(30)


class Sections:
    def __init__(self, page: Page, counting: Counting, items: Sequence[ShownRow], links: Mapping[str, Cell]) -> None:
        self._page = page
        self._counting = counting
        self._items = items
        self._links = links

    def write(self, changes: Sequence[Change] | None) -> None:
        items = self._items
        failed = [item for verdict in _FAILED for item in items if item.verdict is verdict]
        self._cases("What failed or could not run", "What happened", [(item, item.actual) for item in failed])
        waiting = [item for item in items if item.verdict is None or item.verdict in _TASKS]
        waiting.sort(key=lambda item: item.verdict is not Verdict.REVIEW)
        self._cases("Left for people to do", "What to do", [(item, _task(item)) for item in waiting])
        if changes is not None:
            self._changes(changes)
        if any(Field.REQUIREMENT in item.table.columns for item in items):
            self._coverage("Requirement", Field.REQUIREMENT, grouped(items, _requirements))
        if any(item.case.tags for item in items):
            self._coverage("Tag", Field.TAGS, grouped(items, lambda item: item.case.tags))
        self._coverage("Sheet", None, grouped(items, lambda item: (item.row.sheet,)))
        self._slowest()

    def _cases(self, title: str, about: str, cases: Sequence[tuple[ShownRow, str]]) -> None:
        if not cases:
            return
        page = self._page
        self._list_header(f"{title} ({len(cases):,})", "Verdict now", about, len(cases))
        top = page.row
        for item, text in cases[:_LISTED]:
            page.link(FIRST, item.row.id, item.at, "ruled wrap indent")
            page.formula(FIRST + 1, self._counting.word_on(item), item.word, "ruled centre bold")
            self._list_row(item.row.id, item.purpose, text, self._links.get(item.row.id))
        words = {item.word: item.verdict for item, _ in cases[:_LISTED] if item.verdict and item.word.isprintable()}
        for verdict in (Verdict.PASS, Verdict.FAIL):
            words |= {item.table.words.get(verdict, verdict): verdict for item, _ in cases[:_LISTED]}
        for word, verdict in words.items():
            page.colour_if((top, FIRST + 1, page.row - 1, FIRST + 1), verdict, {"value": literal(word)})
        self._more(len(cases) - _LISTED, "on the case sheets")

    def _changes(self, changes: Sequence[Change]) -> None:
        page = self._page
        if not changes:
            heading(page, "Since the baseline", 1)
            page.text(FIRST, "Nothing changed.", "grey")
            page.down(18)
            return
        counts = Counter(change.shift.lower() for change in changes)
        title = f"Since the baseline ({', '.join(f'{count:,} {shift}' for shift, count in counts.items())})"
        self._list_header(title, "Change", "Before and after", len(changes))
        items = {item.row.id: item for item in self._items}
        for change in changes[:_LISTED]:
            item = items.get(change.id) if change.after else None
            page.link(FIRST, change.id, item.at if item else None, "ruled wrap indent")
            page.text(FIRST + 1, change.shift, f"ruled centre bold {_SHIFT_COLOURS.get(change.shift, 'grey')}")
            text = f"{change.before or 'Not there'} → {change.after or 'not there'}"
            self._list_row(change.id, change.purpose, text, self._links.get(change.id) if item else None)
        self._more(len(changes) - _LISTED, "in xltest diff")

    def _slowest(self) -> None:
        timed = [(item.result.seconds or 0, item) for item in self._items if item.result]
        timed = [each for each in timed if each[0] >= 0.001]
        if len(timed) < 2:
            return
        page = self._page
        heading(page, "Slowest cases", 5)
        page.text(FIRST, "Case", "header indent")
        page.text(FIRST + 1, "Time", "header right")
        page.text(FIRST + 2, "Purpose", "header indent", LAST)
        page.down(19)
        for seconds, item in nlargest(5, timed, key=lambda each: each[0]):
            page.link(FIRST, item.row.id, item.at, "ruled indent")
            page.text(FIRST + 1, show_seconds(seconds), "ruled right")
            page.text(FIRST + 2, brief(item.purpose, 90), "ruled indent", LAST)
            page.down(18)

    def _coverage(self, what: str, field: Field | None, groups: Mapping[str, Sequence[ShownRow]]) -> None:
        if not groups:
            return
        page = self._page
        names = sorted(groups, key=natural_order) if field else list(groups)
        live = not field or len(groups) * len(self._items) <= _RECALCULATED
        formulas = {
            name: self._counting.counts(_COUNTED, groups[name], field) if live else [""] * len(_COUNTED)
            for name in names[:_GROUPS]
        }
        fixed = not all(map(all, formulas.values()))
        heading(page, f"By {what.lower()}" + " (as when it ran)" * fixed, len(names))
        page.text(FIRST, what, "header indent", FIRST + 2)
        for column, title in enumerate(("Cases", "Passed", "Failed", "Skipped", "Open"), FIRST + 3):
            page.text(column, title, "header right")
        page.text(LAST - 1, "Share passed", "header indent", LAST)
        page.down(19)
        top = page.row
        for name, counts in formulas.items():
            self._coverage_row(name, groups[name], [""] * len(counts) if fixed else counts)
        page.colour_if((top, FIRST + 5, page.row - 1, FIRST + 5), Verdict.FAIL, {"criteria": ">", "value": 0})
        self._more(len(names) - _GROUPS, "on the case sheets")

    def _coverage_row(self, name: str, members: Sequence[ShownRow], formulas: Sequence[str]) -> None:
        page, row = self._page, self._page.row + 1
        totals = Counter(item.verdict for item in members)
        page.keep(18)
        page.text(FIRST, brief(name, 42), "ruled indent", FIRST + 2)
        page.number(FIRST + 3, len(members), "ruled count")
        for column, (verdict, formula) in enumerate(zip(_COUNTED, formulas, strict=True), FIRST + 4):
            page.formula(column, formula, totals[verdict], "ruled count")
        waiting = len(members) - sum(totals[verdict] for verdict in _COUNTED)
        page.formula(FIRST + 7, f"=MAX(0,E{row}-SUM(F{row}:H{row}))", waiting, "ruled count")
        # Rounded down, so that one failure in a thousand is not 100%.
        percent = totals[Verdict.PASS] * 100 // len(members)
        page.formula(LAST - 1, f"=INT(F{row}*100/E{row})/100", percent / 100, "ruled 0%_N")
        page.formula(LAST, f'=REPT("{_BAR}",INT(F{row}*10/E{row}))', _BAR * (percent // 10), "ruled bar")
        page.down(18)

    def _list_header(self, title: str, second: str, about: str, rows: int) -> None:
        page = self._page
        heading(page, title, rows)
        page.text(FIRST, "Case", "header indent")
        page.text(FIRST + 1, second, "header centre")
        page.text(FIRST + 2, "Purpose", "header indent", FIRST + 4)
        page.text(FIRST + 5, about, "header indent", LAST)
        page.down(19)

    def _list_row(self, id: str, purpose: str, text: str, evidence: Cell | None) -> None:
        page = self._page
        page.keep(32)
        purpose, text = brief(purpose, 90), brief(text, 170)
        page.text(FIRST + 2, purpose, "ruled wrap indent", FIRST + 4)
        page.text(FIRST + 5, text, "ruled wrap indent", LAST - 1)
        page.link(LAST, "Evidence" if evidence else "", evidence, "ruled right")
        spans = ((id, FIRST, FIRST), (purpose, FIRST + 2, FIRST + 4), (text, FIRST + 5, LAST - 1))
        page.down_lines(min(max(page.lines(*span) for span in spans), 8), 5)

    def _more(self, count: int, where: str) -> None:
        if count > 0:
            self._page.text(FIRST, f"and {count:,} more, {where}", "null")
            self._page.down(18)


def _task(item: ShownRow) -> str:
    if item.verdict is Verdict.REVIEW:
        return _TASKS[Verdict.REVIEW]
    return "Run it: this run left it out." if item.case.automated else _TASKS[Verdict.MANUAL]


def _requirements(item: ShownRow) -> list[str]:
    return [name for part in re.split(r"[,;\n]", item.row.text(Field.REQUIREMENT)) if (name := " ".join(part.split()))]
