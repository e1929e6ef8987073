"""The Summary sheet. Its first screen answers "can we ship?"."""

from collections import Counter
from collections.abc import Mapping, Sequence

from xltest.history.records import Records, Stamp
from xltest.model import VERSION
from xltest.model.problems import Cell
from xltest.model.results import Run
from xltest.model.sheets import SUMMARY_SHEET, Field, Suite
from xltest.model.verdicts import Verdict
from xltest.reports.excel.counting import Counting
from xltest.reports.excel.page import GREY, RULE, Page, brief
from xltest.reports.excel.sections import FIRST, LAST, WIDTHS, Sections, heading
from xltest.reports.excel.shown_rows import ShownRow
from xltest.values.numbers import show_count
from xltest.values.times import show_seconds
from xltest.xlsx.areas import on_sheet
from xltest.xlsx.writer import NewWorkbook

_ORDER = (Verdict.PASS, Verdict.FAIL, Verdict.ERROR, Verdict.BLOCKED, Verdict.REVIEW, Verdict.MANUAL, Verdict.SKIPPED)
_BARS = ("4E9F63", "D0453F", "E08A3C", "8E7CC3", "E6B93D", "6FA0D0", "A6A6A6", "D0D0D0")
_TOP = 7  # The row of the first total, as Excel numbers it.
_CELL = {verdict: f"$C${row}" for row, verdict in enumerate((*_ORDER, None), _TOP)}
_ALL = f"$C${_TOP + len(_CELL)}"
_NO_VERDICT = "No verdict"
_ROOM = 7000  # What the banner leaves of the 8,192 characters that a formula may have.


class SummarySheet(Page):
    def __init__(self, workbook: NewWorkbook, suite: Suite, run: Run, items: Sequence[ShownRow]) -> None:
        self._run, self._items = run, items
        self._counts = Counter(item.verdict for item in items)
        self._counting = Counting(suite, items)
        self._when = f"{run.started.day} {run.started:%B %Y, %H:%M}"
        super().__init__(workbook, SUMMARY_SHEET, WIDTHS, f"{run.name}, {self._when}")
        self.sheet.center_horizontally()

    def write(self, records: Records, links: Mapping[str, Cell]) -> None:
        run = self._run
        self.text(FIRST, "Test results", "title bottom")
        self.down(36)
        where, who = run.environment and f"environment {run.environment}", run.user and f"run by {run.user}"
        self.text(FIRST, "  ·  ".join(filter(None, (run.name, self._when, where, who))), "grey top")
        self.down(21)
        self._banner()
        self._remarks()
        self.down(5)
        self._chart()
        self._totals()
        Sections(self, self._counting, self._items, links).write(run.changes)
        self._about(records)

    def _banner(self) -> None:
        """One sentence, as a formula and as the text that the formula gives now. No typing lifts the gate's `holds`."""
        totals, holds = self._counts, self._run.holds
        automated = {item.row.id for item in self._items if item.case.automated}
        unproven = sum(each.id in automated for each in holds)
        reviews = [item for item in self._items if item.record and item.record.verdict is Verdict.REVIEW]
        # Skipped, typed over a Review, leaves it as open as it was.
        skipped_reviews = self._counting.counts([Verdict.SKIPPED], reviews, Field.ID)[0].removeprefix("=")
        skipped_reviews = skipped_reviews if 0 < len(skipped_reviews) < _ROOM else "0"
        passed, failed, skipped = (totals[each] for each in (Verdict.PASS, Verdict.FAIL, Verdict.SKIPPED))
        passed_at, failed_at, skipped_at = (_CELL[each] for each in (Verdict.PASS, Verdict.FAIL, Verdict.SKIPPED))
        waiting = totals.total() - passed - failed - skipped
        waiting_at = (
            "(" + "+".join(at for each, at in _CELL.items() if at not in (passed_at, failed_at, skipped_at)) + ")"
        )
        tally = f"{passed} of {totals.total()} passed" + f", {failed} failed" * bool(failed)
        tally += f", {waiting} still open" * bool(waiting) + f", {skipped} skipped" * bool(skipped)
        tally_at = f'{passed_at}&" of "&{_ALL}&" passed"' + "".join(
            f'&IF({at}>0,", "&{at}&" {what}","")'
            for at, what in ((failed_at, "failed"), (waiting_at, "still open"), (skipped_at, "skipped"))
        )
        why = f"xltest has not passed {show_count(unproven, 'automated case')}" if unproven else "see the reason below"
        done = f"Not ready: {why}. " if holds else "Ready: "
        lead = "Not ready: " if failed or waiting or not passed else done
        lead_at = f'IF(OR({failed_at}>0,{waiting_at}>0,{passed_at}=0,{skipped_reviews}>0),"Not ready: ","{done}")'
        colour = Verdict.FAIL if failed else Verdict.PASS if lead == "Ready: " else Verdict.REVIEW
        self.text(FIRST, "", f"banner {colour}", LAST)
        self.formula(FIRST, f"={lead_at}&{tally_at}", lead + tally, f"banner {colour}")
        rules = {
            Verdict.FAIL: f"={failed_at}>0",
            Verdict.PASS: f'=LEFT($B${self.row + 1},5)="Ready"',
            Verdict.REVIEW: "=1=1",
        }
        for verdict, rule in rules.items():
            how = {"type": "formula", "criteria": rule, "stop_if_true": True}
            self.colour_if((self.row, FIRST, self.row, LAST), verdict, how)
        self.down(34)

    def _remarks(self) -> None:
        run, items = self._run, self._items
        places = "; ".join(f"{name} ({address})" for name, address in run.connections.items())
        remarks = [f"Against {brief(places, 200)}."] * bool(places) + ["The run was interrupted."] * run.interrupted
        if run.left_out:
            remarks.append(
                f"This run left out {show_count(run.left_out)}, counted apart below with any earlier verdicts."
            )
        if approved := sum(bool(item.result and item.result.approved) for item in items):
            remarks.append(f"{show_count(approved, 'case')} passed with a result that a tester approved earlier.")
        # The rows that did not pass are listed further down.
        open_rows = {
            item.row.id for item in items if item.verdict not in (Verdict.PASS, Verdict.SKIPPED) and item.case.automated
        }
        held = [each for each in run.holds if each.id not in open_rows]
        remarks += [f"{each.id or each.at or 'In the way'}: {brief(each.reason, 300)}" for each in held[:3]]
        remarks += [f"xltest status lists {len(held) - 3:,} more."] * (len(held) > 3)
        text = " ".join(remarks)
        self.text(FIRST, text, "grey wrap", LAST)
        self.down_lines(self.lines(text, FIRST, LAST) if text else 0, 8 if text else 6)

    def _totals(self) -> None:
        totals, items, left_out = self._counts, self._items, self._run.left_out
        ran = Counter(item.verdict for item in items if item.result)
        formulas: dict[Verdict | None, str] = dict(zip(_ORDER, self._counting.counts(_ORDER, items), strict=True))
        self.text(FIRST, "Verdict" if formulas[Verdict.PASS] else "As when it ran", "header indent")
        for column, title in enumerate(
            ("Cases", "This run", "Left out") if left_out else ("Cases", "Share"), FIRST + 1
        ):
            self.text(column, title, "header right")
        self.down(19)
        formulas[None] = f"=MAX(0,{_ALL}-SUM({_CELL[_ORDER[0]]}:{_CELL[_ORDER[-1]]}))"
        for verdict, at in _CELL.items():
            self.text(FIRST, verdict or _NO_VERDICT, f"ruled indent {verdict or 'grey'}")
            self.formula(FIRST + 1, formulas[verdict], totals[verdict], "ruled count bold")
            if left_out:
                self.number(FIRST + 2, ran[verdict], "ruled count grey")
                self.number(FIRST + 3, totals[verdict] - ran[verdict], "ruled count grey")
            else:
                share = totals[verdict] / max(len(items), 1)
                self.formula(FIRST + 2, f"={at}/MAX({_ALL},1)", share, "ruled share grey")
            self.down(18)
        self.text(FIRST, "Total", "bold indent")
        for column, count in enumerate((len(items), ran.total(), left_out) if left_out else (len(items),), FIRST + 1):
            self.number(column, count, "count bold" if column == FIRST + 1 else "count grey")
        self.down(19)

    def _chart(self) -> None:
        last = _TOP + len(_CELL) - 1
        font = {"name": "Calibri", "size": 9, "color": GREY}
        chart = self.workbook.book.add_chart({"type": "bar"})
        chart.add_series(
            {
                "name": "Cases",
                "categories": "=" + on_sheet(SUMMARY_SHEET, f"$B${_TOP}:$B${last}"),
                "categories_data": [str(verdict or _NO_VERDICT) for verdict in _CELL],
                "values": "=" + on_sheet(SUMMARY_SHEET, f"$C${_TOP}:$C${last}"),
                "values_data": [self._counts[verdict] for verdict in _CELL],
                "points": [{"fill": {"color": f"#{colour}"}} for colour in _BARS],
                "gap": 45,
            }
        )
        chart.set_title({"none": True})
        chart.set_legend({"none": True})
        chart.set_chartarea({"border": {"none": True}, "fill": {"none": True}})
        ticks = {"num_font": font, "major_tick_mark": "none", "minor_tick_mark": "none"}
        chart.set_y_axis({"reverse": True, "line": {"color": "#BFBFBF"}, **ticks})
        grid = {"visible": True, "line": {"color": RULE, "width": 0.5}}
        # Left to itself, the axis of a small run counts in halves.
        steps = {"major_unit": 1} if len(self._items) <= 12 else {}
        scale = {"min": 0, "num_format": "#,##0", "label_position": "high", **steps}
        chart.set_x_axis({"line": {"none": True}, "major_gridlines": grid, **scale, **ticks})
        # Each bar is level with its row of the totals.
        chart.set_plotarea({"layout": {"x": 0.17, "y": 0.105, "width": 0.79, "height": 0.79}})
        chart.set_size({"width": 466, "height": 242})
        self.sheet.insert_chart(self.row, FIRST + 4, chart, {"x_offset": 4, "description": "Cases by verdict"})

    def _about(self, records: Records) -> None:
        run = self._run
        heading(self, "About this run", 9 + len(run.connections))
        offset = f"{run.started:%z}"
        took = show_seconds((run.finished - run.started).total_seconds())
        facts = [
            ("Run by", " on ".join(filter(None, (run.user, run.host)))),
            ("Started", f"{run.started:%Y-%m-%d %H:%M:%S} (UTC{offset[:3]}:{offset[3:]}), and took {took}"),
            ("Environment", run.environment),
            *(("Connection", f"{name}: {address}") for name, address in run.connections.items()),
            *(("Also verdicts from", _earlier_run(stamp, records.stamps[0])) for stamp in records.stamps[1:11]),
            ("Input", run.name),
            ("Input SHA-256", run.sha256),
            ("Version", f"xltest {VERSION}"),
            *(("Note", notice) for notice in run.notices[:20]),
            ("Note", "Counts follow verdicts typed in later. The release gate, xltest status, also finds edited rows."),
        ]
        for label, text in facts:
            if text:
                self.text(FIRST, label, "grey top")
                self.text(FIRST + 1, text, "wrap top", LAST)
                self.down_lines(min(self.lines(text, FIRST + 1, LAST), 20))
        self.text(FIRST, "Signed off by", "grey bottom")
        self.text(FIRST + 1, "", "signed bottom", FIRST + 5)
        self.text(FIRST + 6, "Date ", "grey bottom right")
        self.text(FIRST + 7, "", "signed bottom", LAST)
        self.down(38)


def _earlier_run(stamp: Stamp, latest: Stamp) -> str:
    places = stamp.unlike(latest)
    by = f" by {stamp.user}" if stamp.user else ""
    return f"The run of {stamp.started:%Y-%m-%d %H:%M}{by}" + (
        f", in another environment: {places[0]}" if places else ""
    )
